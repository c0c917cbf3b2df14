"""Checks of the GPU path. test_cuda.py runs them on the simulator, and `make gpu-check` on a real GPU."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numba import config, cuda

import w2vtui
from tests.helpers import topics_text, write
from tests.kernels.test_tile import engine_for, finish
from w2vtui.kernels import cuda_device
from w2vtui.kernels.cuda_plan import NOISE_SEED
from w2vtui.kernels.examples import REDRAWS
from w2vtui.kernels.rng import draw
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.storage.model_file import save_model
from w2vtui.training import cuda as cuda_engine
from w2vtui.training import reference
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.cuda import CudaEngine
from w2vtui.training.reference import Prediction
from w2vtui.training.weights import fresh_weights

# The simulator runs the kernel on NumPy's scalars, which warn when a hash wraps around.
pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")
# Few words, so that rows recur within a window and among the noise.
SENTENCES = [list("a"), list("abacdeafa"), list("gb")]


def test_there_is_a_device():
    assert cuda.is_available()


def noise_of(training, seed, centre, target):
    alias, outputs = training.alias_table.tolist(), training.settings.negative + 1

    def word(counter):
        with warnings.catch_warnings(action="ignore"):
            bits = int(draw.py_func(seed, counter))
        slot = (bits >> 31) * len(alias) >> 31
        return slot if bits % 2**31 < alias[slot] % 2**32 else alias[slot] >> 32

    tries = [[word((centre * outputs + k) * (REDRAWS + 1) + n) for n in range(REDRAWS + 1)] for k in range(1, outputs)]
    return [next(word for word in words if word != target) for words in tries if set(words) != {target}]


@pytest.mark.parametrize(
    ("choices", "first"),
    [
        ({"dim": 45, "window": 3, "negative": 6, "fixed_window": True}, 0),
        ({"dim": 45, "window": 2, "negative": 2, "architecture": "cbow"}, 0),
        ({"dim": 7, "window": 2, "negative": 2, "architecture": "cbow", "cbow_update": "exact", "sample": 0.1}, 4),
    ],
    ids=["skip-gram", "CBOW", "exact CBOW, subsampled, from the middle of a ticket"],
)
def test_every_step_agrees_with_the_reference_on_the_windows_that_the_cpu_draws(choices, first):
    training, cpu = engine_for(SENTENCES, **{**choices, "dim": 16, "negative": 5})
    finish(cpu)
    own, start = cpu.workspaces[0], replace(cpu._start, next_ticket=1, unfinished=[(0, first)])
    training = replace(training, settings=replace(training.settings, **choices))
    settings, dim = training.settings, choices["dim"]
    weights = fresh_weights(training.shape)
    for matrix in weights.values():
        matrix[:, :dim] = np.random.default_rng(matrix.any().item()).normal(0, dim**-0.25, (len(matrix), dim))
    expected = [matrix[:, :dim].astype(float) for matrix in weights.values()]
    gpu = CudaEngine(training, weights, start)
    gpu.compile()
    finish(gpu)

    seed, losses = gpu.plan(np.zeros((1, 2), np.int64))[0][0, NOISE_SEED], []
    centres = np.count_nonzero(own.chances[:12] % 2**31 < training.lookup_table[training.corpus.ids & ID_MASK] % 2**32)
    for centre in range(first, centres):
        context = [own.words[at] for at in range(own.low[centre], own.high[centre]) if at != centre]
        word, inputs = own.words[centre], [context] if settings.architecture == "cbow" else [[row] for row in context]
        predictions = [Prediction(rows, word, noise_of(training, seed, centre, word)) for rows in inputs if rows]
        outcomes = reference.step(*expected, predictions, "negative", settings.lr, None, settings.cbow_update)
        losses += [outcome.loss for outcome in outcomes]
    assert len(losses) >= 3
    for matrix, wanted in zip(gpu.weights().values(), expected, strict=True):
        np.testing.assert_allclose(matrix[:, :dim], wanted, atol=2e-4)
        assert not matrix[:, dim:].any()
    np.testing.assert_allclose(gpu.progress().loss_bins.sum(axis=0), [sum(losses), len(losses)], rtol=1e-3)
    assert gpu.progress().complete


def test_ids_that_do_not_fit_go_in_pieces_and_either_device_finishes_the_others_run(monkeypatch):
    # Three blocks, of which subsampling leaves a few tokens each.
    training, cpu = engine_for([list("abcdefgh") * 4] * 130, sample=3e-5, window=2, epochs=1)
    start = replace(cpu.progress(), next_ticket=2, unfinished=[(0, 1)])
    cpu = CpuEngine(training, cpu.weights(), start)
    finish(cpu)
    monkeypatch.setattr(cuda_device, "room_for_ids", lambda: 0)
    gpu = CudaEngine(training, fresh_weights(training.shape), start)
    finish(gpu)
    assert gpu.progress().tokens_done == cpu.progress().tokens_done > 0
    assert gpu.progress().loss_bins[:, 1].tolist() == cpu.progress().loss_bins[:, 1].tolist()
    assert gpu.progress().loss_bins[:, 1].sum() > 0


def test_a_run_stopped_on_one_device_resumes_on_the_other(cli, monkeypatch):
    choices = {"preset": "classic", "dim": 16, "window": 1, "sample": 0, "min_count": 1, "epochs": 8, "threads": 1}
    run = Run(Plan([str(write("a.txt", "a b c\n"))], {**choices, "device": "cuda"}, write("m.w2v", "")))
    launch = CudaEngine._launch

    def launch_once(engine, before):
        run.stop()
        return launch(engine, before)

    monkeypatch.setattr(CudaEngine, "_launch", launch_once)
    stopped = run.execute()
    assert 0 < stopped.record.progress.share < 1 and stopped.tables["out"].any()
    for device in ("cpu", "cuda"):
        monkeypatch.setattr(CudaEngine, "_launch", launch)
        save_model(stopped, Path(f"{device}.w2v.partial"))
        summary = cli("resume", f"{device}.w2v", "--device", device, "--json").json
        assert summary["settings"]["device"] == device and None not in summary["loss"]
        assert w2vtui.load(f"{device}.w2v")._model.record.progress.tokens_done == 24


def test_settings_too_large_for_shared_memory_are_refused():
    with pytest.raises(w2vtui.W2VError, match=r"too large for the GPU.*--device cpu"):
        w2vtui.train(SENTENCES, device="cuda", min_count=1, dim=300, window=50)


def test_launches_grow_to_a_fifth_of_a_second_and_no_further():
    sizes = [10]
    for _ in range(5):
        sizes.append(cuda_engine.next_launch_size(sizes[-1], sizes[-1] * 1e-3))
    assert sizes == [10, 40, 160, 200, 200, 200]


def test_no_more_sentences_are_in_flight_than_the_card_runs(monkeypatch):
    training, cpu = engine_for([[f"w{word}" for word in range(1024)]] * 20)
    assert CudaEngine(training, cpu.weights(), cpu.progress())._in_flight == 8
    monkeypatch.setattr(cuda_engine, "resident_blocks", lambda _: 3)
    assert CudaEngine(training, cpu.weights(), cpu.progress())._in_flight == 3


@pytest.mark.skipif(config.ENABLE_CUDASIM, reason="the simulator runs one block at a time")
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_many_blocks_at_once_reach_the_cpus_loss(architecture):
    corpus = write("a.txt", topics_text(200_000, topics=[f"t{number}x" for number in range(2000)]))
    runs = (
        Run(Plan([str(corpus)], {"preset": "classic", "architecture": architecture, "device": device}))
        for device in ("cpu", "cuda")
    )
    cpu, gpu = (run.execute().record.progress.loss_by_epoch()[-1] for run in runs)
    assert gpu == pytest.approx(cpu, rel=0.1)
