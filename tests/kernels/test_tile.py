"""The kernel trains a short text; the reference then replays the very steps that the kernel planned."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.model import positions
from w2vtui.model.subwords import OWN_SHARE
from w2vtui.pipeline.plan import Plan
from w2vtui.settings import Settings
from w2vtui.training import cpu, reference
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.reference import Prediction
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import fresh_weights

RATE = 0.05


def engine_for(sentences, windows=None, **choices):
    corpus = encode_token_lists(sentences)
    settings = Settings(**{"epochs": 1, "sample": 0, "lr": RATE, "min_lr": RATE, "dim": 16, **choices})
    training = TrainingInput(corpus, Plan(corpus).vocabulary(corpus, replace(settings, min_count=1)), settings)
    schedule = replace(training.schedule, windows=windows or training.schedule.windows)
    return training, CpuEngine(training, fresh_weights(training.shape), schedule.start())


def finish(engine):
    engine.compile()
    engine.start(engine.progress().schedule.tickets)
    engine.wait(None)


def planned_noise(training, engine, centres):
    """For each step: its centres, each with its noise words."""
    own, variant, negative = engine.workspaces[0], engine.variant, training.settings.negative
    rows = (own.outputs - engine.shared.w_out.ctypes.data) // variant.row_bytes
    if variant.windows == 1:
        starts = iter(own.starts)
        for centre in range(centres):
            neighbours = own.high[centre] - own.low[centre] - 1
            for pair in range(neighbours if variant.per_pair else min(neighbours, 1)):
                places = range((start := next(starts)) + 1, start + 1 + negative) if variant.negative else []
                yield [(centre, pair, [rows[at] for at in places if own.signs[at]])]
        return
    steps = -(-centres // variant.windows)
    for step in range(steps):
        noise = rows[step * variant.tiles * variant.tile + variant.first_noise :][:negative]
        together = range(step, centres, steps) if variant.cbow else range(centres)[step * variant.windows :]
        yield [(centre, 0, noise[noise != own.words[centre]].tolist()) for centre in together[: variant.windows]]


def planned_steps(training, engine, centres):
    """For each step: its predictions, each with its centre and the offsets of its inputs."""
    own, variant = engine.workspaces[0], engine.variant
    for windows in planned_noise(training, engine, centres):
        step = []
        for centre, pair, noise in windows:
            places = [at for at in range(own.low[centre], own.high[centre]) if at != centre]
            if variant.per_pair:  # the last neighbour takes the centre's turn
                places = [places[-1] if own.low[centre] + pair == centre else own.low[centre] + pair]
            word, context = own.words[centre], own.words[places].tolist()
            if variant.cbow:
                predictions = [Prediction(context, word, noise)] if context else []
            else:
                predictions = [
                    Prediction([word], other) if variant.softmax else Prediction([other], word, noise)
                    for other in context
                ]
            step += [(prediction, centre, [at - centre for at in places]) for prediction in predictions]
        yield step


def replay(training, engine, tables):
    """The whole text is one batch. Returns the loss of each prediction."""
    settings, members, losses = training.settings, training.vocabulary.ngram_members, []
    ngrams = members and np.split(members.rows, members.starts[1:-1])
    w_in = reference.composed(tables["in"], tables["subwords"], ngrams) if members else tables["in"]
    entered, weights = w_in.copy(), tables["positions"].copy() if settings.positions else None
    placed = positions.placed_dimensions(settings.dim)
    for step in planned_steps(training, engine, 61):
        places = [[positions.offsets(settings.window).index(at) for at in offsets] for *_, offsets in step]
        predictions = [
            replace(prediction, weights=weights[rows]) if settings.positions else prediction
            for (prediction, *_), rows in zip(step, places, strict=True)
        ]
        before = w_in.copy(), tables["out"].copy()
        rule = (settings.objective, settings.lr, training.tree, settings.cbow_update, training.pace.longest_move)
        outcomes = reference.step(w_in, tables["out"], predictions, *rule)
        for (_, centre, _), rows, *result in zip(step, places, predictions, outcomes, strict=True):
            if settings.positions and centre % positions.LEARNING_EVERY == 0:
                gradients = reference.position_gradients(*before, *result, settings.cbow_update)
                tables["positions"][rows, :placed] -= settings.lr * positions.RATE * gradients[:, :placed]
        losses += [outcome.loss for outcome in outcomes]
    if members:
        reference.share_out(w_in - entered, tables["in"], tables["subwords"], ngrams, OWN_SHARE)
    return losses


def check_against_reference(scale=1.0, **choices):
    generator = np.random.default_rng(0)
    # So few words that rows recur within a window, among the noise, and across tiles. Some share no n-gram.
    sentences = [[f"w{word}" for word in generator.zipf(1.3, length) % 13] for length in (1, 2, 3, 9, 30, 1, 15)]
    training, engine = engine_for(sentences, **choices)
    dim, tables = training.settings.dim, engine.weights()
    for name, table in tables.items():
        used = table[:, : min(dim, positions.placed_dimensions(dim)) if name == "positions" else dim]
        used += generator.normal(0, scale * dim**-0.25, used.shape)
    start, expected = ({name: table[:, :dim].astype(float) for name, table in tables.items()} for _ in range(2))
    finish(engine)
    losses = replay(training, engine, expected)
    for name, table in tables.items():
        moved = np.abs(expected[name] - start[name]).max()
        assert np.abs(table[:, :dim] - expected[name]).max() < min(2e-4, moved / 200) + 3e-7 and moved > 0, name
        assert not table[:, dim:].any()
    np.testing.assert_allclose(engine.progress().loss_bins.sum(axis=0), [sum(losses), len(losses)], rtol=1e-4)


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("dim", [pytest.param(1, marks=pytest.mark.slow), 13, 16])
def test_all_six_variants(architecture, objective, dim):
    check_against_reference(architecture=architecture, objective=objective, dim=dim)


@pytest.mark.parametrize(
    "choices",
    [
        {"architecture": "cbow", "cbow_update": "exact"},
        {"window": 40, "fixed_window": True, "lr": 0.005, "min_lr": 0.005},
        {"window": 1},
        {"objective": "hierarchical", "scale": 2.0, "lr": 0.2, "min_lr": 0.2},  # steps so large that they are limited
        {"scale": 2.0, "lr": 0.2, "min_lr": 0.2},
        {"scale": 4.0, "lr": 0.001, "min_lr": 0.001},  # badly wrong predictions count in full
        {"share_negatives": False, "negative": 1, "dim": 100},
        pytest.param({"negative": 18, "dim": 301, "lr": 0.01, "min_lr": 0.01}, marks=pytest.mark.slow),
        {"windows": 1},  # as where windows are very wide
        pytest.param({"windows": 1, "architecture": "cbow"}, marks=pytest.mark.slow),
        pytest.param(
            {"architecture": "cbow", "positions": True, "subwords": True, "negative": 12, "dim": 40},
            marks=pytest.mark.slow,
        ),
        pytest.param(
            {"architecture": "cbow", "positions": True, "objective": "hierarchical", "cbow_update": "exact", "dim": 13},
            marks=pytest.mark.slow,
        ),
        {"subwords": True},
    ],
    ids=str,
)
def test_odd_settings(choices):
    check_against_reference(**choices)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("unit", "choices"),
    [
        ((8, 16), {"negative": 6, "dim": 37}),
        ((8, 16), {"architecture": "cbow", "positions": True, "dim": 37}),
        ((16, 32), {"negative": 6, "dim": 70}),
        ((4, 32), {"architecture": "cbow", "negative": 7, "dim": 37}),
        ((8, 16), {"objective": "hierarchical", "dim": 100}),
        ((8, 16), {"objective": "hierarchical", "architecture": "cbow", "dim": 200}),
        ((16, 32), {"objective": "hierarchical", "dim": 100}),
        ((4, 32), {"objective": "hierarchical", "dim": 21}),
        ((4, 16), {"objective": "hierarchical", "dim": 21}),
    ],
    ids=str,
)
def test_the_tile_shapes_of_other_cpus(monkeypatch, unit, choices):
    monkeypatch.setattr(cpu, "vector_unit", lambda: unit)
    check_against_reference(**choices)


@pytest.mark.slow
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
    table = training.alias_table
    own_chance = (table & 0xFFFFFFFF) / 2**31
    weights = np.array([16, 4, 1, 1]) ** 0.75
    np.testing.assert_allclose((own_chance + np.bincount(table >> 32, 1 - own_chance, 4)) / 4, weights / weights.sum())
    finish(engine)
    steps = [prediction for step in planned_steps(training, engine, 220) for prediction, *_ in step]
    assert all(step.target not in step.noise for step in steps)
    for_rare_words = [word for step in steps if step.target >= 2 for word in step.noise]
    assert 0.5 < for_rare_words.count(0) / len(for_rare_words) < 0.85
