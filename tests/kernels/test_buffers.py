"""The kernel checks no bounds, so here every table and buffer lies between canaries."""

import numpy as np
import pytest

from tests.kernels.test_tile import engine_for, finish
from w2vtui import limits
from w2vtui.kernels.layout import LONGEST_BLOCK, Workspace
from w2vtui.model.vocabulary import BLOCK
from w2vtui.training import cpu, weights

CANARY = np.float32(0.0123)  # small, so that adding to it shows
MARGIN = 4096  # floats
# The second block begins with a sentence that runs to the end of the third, so it is as long as a block can be.
WORDS = [f"w{word}" for word in np.random.default_rng(0).zipf(1.2, LONGEST_BLOCK + 2 * BLOCK) % 700]
SENTENCES = [WORDS[:1], WORDS[1:BLOCK], WORDS[BLOCK : BLOCK + LONGEST_BLOCK - 1], WORDS[BLOCK + LONGEST_BLOCK - 1 :]]
# These share their compiled kernels with test_tile.py.
VARIANTS = [
    *(
        {"architecture": architecture, "objective": objective}
        for architecture in ("skipgram", "cbow")
        for objective in ("negative", "hierarchical", "softmax")
    ),
    {"windows": 1},
    pytest.param({"windows": 1, "architecture": "cbow"}, marks=pytest.mark.slow),
    {"share_negatives": False, "negative": 1, "dim": 100},
    pytest.param({"negative": 18, "dim": 301}, marks=pytest.mark.slow),
    {"subwords": True},
    pytest.param(
        {"architecture": "cbow", "positions": True, "subwords": True, "negative": 12, "dim": 40}, marks=pytest.mark.slow
    ),
]
LARGEST = [
    {"dim": 1},
    {"dim": limits.DIM, "architecture": "cbow"},
    {"negative": limits.NEGATIVE, "windows": 1},
    {"negative": 100, "architecture": "cbow"},
]


@pytest.fixture
def margins(monkeypatch):
    made, allocate = [], weights.aligned_zeros

    def between_canaries(rows, width):
        whole = allocate(1, rows * width + 2 * MARGIN)[0]
        for margin in (whole[:MARGIN], whole[-MARGIN:]):
            margin[:] = CANARY
            made.append(margin)
        return whole[MARGIN:-MARGIN].reshape(rows, width)

    for module in (weights, cpu):
        monkeypatch.setattr(module, "aligned_zeros", between_canaries)
    return made


def overruns(margins, **choices):
    usual = engine_for(SENTENCES, **{**choices, "window": 1})[1].variant
    steady = {"windows": usual.windows, "fixed_window": True, "lr": 1e-5, "min_lr": 1e-5}
    _, engine = engine_for(SENTENCES, **{**steady, **choices})
    finish(engine)
    assert engine.progress().tokens_done == len(WORDS)
    assert engine.workspaces[0].high.max() == LONGEST_BLOCK - 1 or len(engine.workspaces) > 1
    return sum((margin != CANARY).any() for margin in margins)


@pytest.mark.parametrize("choices", VARIANTS, ids=str)
def test_nothing_is_written_outside_a_buffer(margins, choices):
    widest = 100 if "dim" in choices else limits.WINDOW
    for window, threads in ((1, 1), (5, 3), (widest, 1)):
        assert not overruns(margins, **choices, window=window, threads=threads)


@pytest.mark.slow
@pytest.mark.parametrize("choices", LARGEST, ids=str)
def test_nor_at_the_limits(margins, choices):
    assert not overruns(margins, **choices, window=7, threads=2)


@pytest.mark.slow
@pytest.mark.parametrize("unit", [(8, 16), (4, 32)], ids=["AVX2", "NEON"])
@pytest.mark.parametrize("choices", [{"negative": 6, "dim": 37}, {"objective": "hierarchical", "dim": 21}], ids=str)
def test_nor_with_the_tiles_of_other_cpus(margins, monkeypatch, unit, choices):
    monkeypatch.setattr(cpu, "vector_unit", lambda: unit)
    assert not overruns(margins, **choices, window=7, threads=2)


@pytest.mark.parametrize(("name", "lacking"), [("entries", 2), ("before", 1), ("scores", 1), ("gradients", 1)])
def test_a_buffer_that_is_a_little_short_is_caught(margins, monkeypatch, name, lacking):
    allocate = cpu._buffers

    def with_one_short(layout, most):
        buffers = allocate(layout, most)
        if layout is Workspace:
            rows, *width = buffers[name].shape
            buffers[name] = cpu._zeros((rows - lacking, *width), buffers[name].dtype)
        return buffers

    monkeypatch.setattr(cpu, "_buffers", with_one_short)
    assert overruns(margins, window=5) == 1
