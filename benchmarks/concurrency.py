"""Accuracy against the number of sentences in flight on a GPU, emulated on the CPU.

The emulation keeps what makes concurrency cost accuracy. All streams read the output rows before any adds its change,
and an input row's change stays in its stream's ring until the window has passed it.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

from benchmarks.bench import Bench, table
from w2vtui.model.vocabulary import BLOCK, ID_MASK, noise_probabilities
from w2vtui.pipeline.plan import Plan
from w2vtui.storage.exporters import write_with_words
from w2vtui.training.cuda_layout import merge_damping
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import fresh_weights
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Vectors

_CASES = [(1, False), (512, False), (512, True), (2048, True)]  # sentences in flight, and whether they are damped
_WINDOW, _RING, _OUTPUTS = 5, 11, 6


@numba.njit(nogil=True, fastmath=True, error_model="numpy")
def _train(streams: Any, noise: Any, w_in: Any, w_out: Any, stiff_in: Any, stiff_out: Any, first_rate: float) -> None:
    length, count = streams.shape
    width = w_in.shape[1]
    ring, moved = np.zeros((2, count, _RING, width), np.float32)
    changes, rows = np.zeros((count, _OUTPUTS, width), np.float32), np.zeros((count, _OUTPUTS), np.int64)
    error, drawn = np.zeros(width, np.float32), 0
    for centre in range(-_WINDOW, length - _WINDOW):
        rate, newest = np.float32(first_rate * (1 - centre / length)), (centre + _WINDOW) % _RING
        for stream in range(count):
            for column in range(width):
                ring[stream, newest, column] = w_in[streams[centre + _WINDOW, stream], column]
                moved[stream, newest, column] = 0
            if centre < _WINDOW:
                continue
            for k in range(_OUTPUTS):
                drawn += 1
                rows[stream, k] = noise[drawn % len(noise)] if k else streams[centre, stream]
            changes[stream] = 0
            radius = np.random.randint(1, _WINDOW + 1)
            for place in range(centre - radius, centre + radius + 1):
                x, change = ring[stream, place % _RING], moved[stream, place % _RING]
                error[:] = 0
                for k in range(_OUTPUTS * (place != centre)):
                    y, score = w_out[rows[stream, k]], np.float32(0)
                    for column in range(width):
                        score += x[column] * y[column]
                    g = np.float32(rate * ((k == 0) - 1 / (1 + math.exp(-min(max(score, -20), 20)))))
                    for column in range(width):
                        error[column] += g * y[column]
                        changes[stream, k, column] += g * x[column]
                for column in range(width):
                    x[column] += error[column]
                    change[column] += error[column]
        for stream in range(count * (centre >= _WINDOW)):
            for k in range(_OUTPUTS):
                share = np.float32(1 / (1 + rate * stiff_out[rows[stream, k]]))
                for column in range(width):
                    w_out[rows[stream, k], column] += share * changes[stream, k, column]
            oldest = streams[centre - _WINDOW, stream]
            share = np.float32(1 / (1 + rate * stiff_in[oldest]))
            for column in range(width):
                w_in[oldest, column] += share * moved[stream, (centre - _WINDOW) % _RING, column]


def _emulate(training: TrainingInput, in_flight: int, damped: bool) -> Vectors:
    chance = np.random.default_rng(1)
    entries = training.lookup_table[training.corpus.ids & ID_MASK]
    kept = (entries >> 32)[chance.integers(2**31, size=len(entries)) < entries & 0xFFFFFFFF].astype(np.int32)
    length = BLOCK // 2
    blocks = chance.permutation(kept[: len(kept) - len(kept) % (length * in_flight)].reshape(-1, length))
    noise = chance.choice(len(training.counts), 10**7 + 1, p=noise_probabilities(training.counts, 0.75))
    w_in, w_out = fresh_weights(training.shape).values()
    streams = blocks.reshape(in_flight, -1).T.copy()
    _train(streams, noise, w_in, w_out, *merge_damping(training, in_flight if damped else 1), training.settings.lr)
    return Vectors(Lexicon(training.vocabulary), w_in[:, : training.settings.dim])


def measure(bench: Bench) -> None:
    training, rows = Plan([str(bench.wiki)], {"preset": "classic", "epochs": 1}).training_input(), []
    with ThreadPoolExecutor(2) as pool:
        for (in_flight, damped), vectors in zip(
            _CASES, pool.map(lambda case: _emulate(training, *case), _CASES), strict=True
        ):
            with (path := bench.work / "emulated.bin").open("wb") as file:
                write_with_words(vectors, file, binary=True)
            quality = bench.quality(path)
            rows.append(
                [
                    in_flight,
                    "yes" if damped else "no",
                    quality["analogy"],
                    quality["wordsim"],
                    float(vectors.norms[:100].mean()),
                ]
            )
    table(("In flight, one epoch", "Damped", "Analogy %", "WordSim-353", "Norm of the top 100 words"), rows)
