"""The kernel trains a short text; the reference then replays the very steps that the kernel planned."""

import os
import subprocess
import sys

import numpy as np
import pytest

from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.model.vocabulary import select
from w2vtui.settings import Settings
from w2vtui.training import cpu_layout, reference
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.reference import Prediction
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import fresh_weights

RATE = 0.05


def engine_for(sentences, **choices):
    corpus = encode_token_lists(sentences)
    settings = Settings(**{"epochs": 1, "sample": 0, "lr": RATE, "min_lr": RATE, "dim": 16, **choices})
    training = TrainingInput(corpus, select(corpus.words, corpus.counts, 1), settings)
    start = training.schedule.start()
    return training, CpuEngine(training, fresh_weights(training.shape), start)


def finish(engine):
    engine.start()
    engine.wait(None)


def planned_steps(training, engine, centres):
    own, variant, settings = engine.workspaces[0], engine.variant, training.settings
    rows = (own.outputs - engine.shared.w_out.ctypes.data) // variant.row_bytes
    draws = (
        [rows[at] for at in range(start + 1, start + 1 + settings.negative) if own.signs[at]] for start in own.starts
    )
    for centre in range(centres):
        places = [own.high[centre] - 1 if at == centre else at for at in range(own.low[centre], own.high[centre] - 1)]
        word, context = own.words[centre], own.words[places].tolist()
        if not context:
            continue
        if variant.per_pair:
            yield from ([Prediction([neighbour], word, next(draws))] for neighbour in context)
            continue
        noise = next(draws) if variant.negative else []
        if variant.cbow:
            yield [Prediction(context, word, noise)]
        elif variant.softmax:
            yield [Prediction([word], neighbour) for neighbour in context]
        else:
            yield [Prediction([neighbour], word, noise) for neighbour in context]


def check_against_reference(scale=1.0, **choices):
    generator = np.random.default_rng(0)
    # So few words that rows recur within a window, among the noise, and across tiles.
    sentences = [[f"w{word}" for word in generator.zipf(1.3, length) % 13] for length in (1, 2, 3, 9, 30, 1, 15)]
    training, engine = engine_for(sentences, **choices)
    settings = training.settings
    for matrix in engine.weights().values():
        matrix[:, : settings.dim] = generator.normal(0, scale * settings.dim**-0.25, (len(matrix), settings.dim))
    expected = [matrix[:, : settings.dim].astype(float) for matrix in engine.weights().values()]
    finish(engine)
    losses = [
        outcome.loss
        for predictions in planned_steps(training, engine, 61)
        for outcome in reference.step(
            *expected, predictions, settings.objective, settings.lr, training.tree, settings.cbow_update
        )
    ]
    for matrix, wanted in zip(engine.weights().values(), expected, strict=True):
        np.testing.assert_allclose(matrix[:, : settings.dim], wanted, atol=2e-4)
        assert not matrix[:, settings.dim :].any()
    np.testing.assert_allclose(engine.progress().loss_bins.sum(axis=0), [sum(losses), len(losses)], rtol=1e-4)


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("dim", [1, 13, 16])
def test_all_six_variants(architecture, objective, dim):
    check_against_reference(architecture=architecture, objective=objective, dim=dim)


@pytest.mark.parametrize(
    "choices",
    [
        {"architecture": "cbow", "cbow_update": "exact"},
        {"window": 40, "fixed_window": True, "lr": 0.005, "min_lr": 0.005},
        {"window": 1},
        {"scale": 4.0, "lr": 0.001, "min_lr": 0.001},  # badly wrong predictions count in full
        {"share_negatives": False, "negative": 1, "dim": 100},
        {"negative": 18, "dim": 301, "lr": 0.01, "min_lr": 0.01},
    ],
    ids=str,
)
def test_odd_settings(choices):
    check_against_reference(**choices)


@pytest.mark.parametrize(
    ("unit", "choices"),
    [((8, 16), {"negative": 6, "dim": 37}), ((4, 32), {"objective": "hierarchical", "dim": 21})],
    ids=["AVX2", "NEON"],
)
def test_the_tile_shapes_of_other_cpus(monkeypatch, unit, choices):
    monkeypatch.setattr(cpu_layout, "vector_unit", lambda: unit)
    check_against_reference(**choices)


def test_a_generic_cpu_target():
    code = f"import runpy; runpy.run_path({__file__!r})['check_against_reference'](dim=21)"
    subprocess.run([sys.executable, "-c", code], env={**os.environ, "NUMBA_CPU_NAME": "generic"}, check=True)


def test_windows_are_even_on_both_sides_and_stay_in_their_sentence():
    _, engine = engine_for([list("abcde") * 200, list("ab"), list("cde") * 300], window=4)
    finish(engine)
    own, centres = engine.workspaces[0], np.arange(1902)
    left, right = centres - own.low[:1902], own.high[:1902] - 1 - centres
    assert (left == right)[5:995].all()
    np.testing.assert_allclose(np.bincount(left[5:995])[1:] / 990, [0.25] * 4, atol=0.05)
    assert (own.high[:1000].max(), own.low[1000], own.high[1001], own.low[1002:1902].min()) == (1000, 1000, 1002, 1002)


def test_every_pair_is_trained_once_an_epoch_across_blocks():
    lengths = np.random.default_rng(0).integers(1, 2000, 40).tolist()
    _, engine = engine_for([["a", "b"][: 1 + (n > 1)] + ["c"] * (n - 2) for n in lengths], window=1, epochs=3)
    finish(engine)
    assert engine.progress().loss_bins[:, 1].sum() == 3 * sum(2 * (length - 1) for length in lengths)
    assert engine.progress().tokens_done == 3 * sum(lengths)


def test_subsampling_keeps_its_share():
    _, engine = engine_for([["a"] * 990 + ["b"] * 10] * 100, architecture="cbow", sample=0.01)
    finish(engine)
    kept = 0.01 + 0.99 * (np.sqrt(0.01 / 0.99) + 0.01 / 0.99)
    assert engine.progress().loss_bins[:, 1].sum() == pytest.approx(100_000 * kept, rel=0.03)


def test_noise_follows_the_counts_and_is_never_the_target():
    training, engine = engine_for([list("aaaaaaaaaaaaaaaabbbbcd") * 10])
    table = training.alias_table()
    own_chance = (table & 0xFFFFFFFF) / 2**31
    weights = np.array([16, 4, 1, 1]) ** 0.75
    np.testing.assert_allclose((own_chance + np.bincount(table >> 32, 1 - own_chance, 4)) / 4, weights / weights.sum())
    finish(engine)
    steps = [predictions[0] for predictions in planned_steps(training, engine, 220)]
    assert all(step.target not in step.noise for step in steps)
    for_rare_words = [word for step in steps if step.target >= 2 for word in step.noise]
    assert 0.5 < for_rare_words.count(0) / len(for_rare_words) < 0.85
