import random
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, write
from w2vtui.presets import resolve
from w2vtui.vectors.answers import ask

TOPICS = {"harbour": "sailor anchor", "kitchen": "butter pepper", "mountain": "glacier summit"}
RICH = {**SMALL, "architecture": "cbow", "positions": True, "subwords": True, "sample": 0}
FROZEN = {"lr": 1e-12, "epochs": 1}


def inflected_text(seed=0, endings=("", "s", "ish")):
    chance = random.Random(seed)
    stems = [[topic, *others.split()] for topic, others in TOPICS.items()]
    lines = (
        [stem + chance.choice(endings) for stem in chance.choices(group, k=6)]
        for group in chance.choices(stems, k=2000)
    )
    return "\n".join(map(" ".join, lines))


@pytest.fixture
def model():
    model = w2vtui.train(write("a.txt", inflected_text()), **RICH)
    model.save("m.w2v")
    return model


def test_position_weights_tell_before_from_after():
    """Each word is followed by the next of a ring, so only its side says what a neighbour predicts."""
    ring = [f"w{number}" for number in range(7)]
    losses = {}
    for positions in (False, True):
        chance = random.Random(0)
        pairs = [[ring[at], ring[(at + 1) % 7]] for at in chance.choices(range(7), k=20_000)]
        model = w2vtui.train(pairs, **RICH | {"subwords": False, "positions": positions, "window": 1, "lr": 0.1})
        losses[positions] = model._model.record.progress.loss_by_epoch()[-1]
    assert losses[True] < losses[False] * 0.7
    assert [ask(model._embedding, query).table.rows[0][0] for query in ("fill(w3 _)", "fill(_ w3)")] == ["w4", "w2"]


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_a_misspelt_word_is_composed_and_the_answer_says_so(cli, architecture):
    flags = [*SMALL_FLAGS, "--sample=0", "--subwords", "--architecture", architecture]
    cli("train", write("a.txt", inflected_text()), "-o", "m.w2v", *flags)
    result = cli("query", "m.w2v", "Harbourr", "--top", 5, "--json")
    assert "composed from its parts" in result.err and result.json["composed"] == ["harbourr"]
    assert all(found["word"].startswith(("harbour", "sailor", "anchor")) for found in result.json["results"])
    assert "not in the vocabulary" in cli("query", "m.w2v", "zzzz").err


@pytest.mark.parametrize(
    "query",
    [
        "harbourr - sailor + butter",
        "harbourr ~ sailor",
        "odd(harbourr, sailor, pepper)",
        "grid(harbourr, sailor)",
        "predict(harbourr)",
        "fill(harbourr _ sailor)",
        "axis(harbourr:kitchen)",
        "axis(harbour:kitchen; harbourr, butter)",
    ],
)
def test_every_query_and_its_map_take_an_unknown_word(cli, model, query):
    assert cli("query", "m.w2v", query, "--json").json["composed"] == ["harbourr"]
    assert "harbourr" in [point["word"] for point in cli("map", "m.w2v", query, "--json").json]


def test_the_file_and_a_limit_keep_every_vector(model):
    for loaded in (w2vtui.load("m.w2v"), w2vtui.load("m.w2v", limit=4)):
        assert np.array_equal(loaded.vectors.matrix, model.vectors.matrix[: len(loaded.vectors)])
        assert (
            np.array_equal(loaded.vectors["harbourr"], model.vectors["harbourr"]) and "harbourr" not in loaded.vectors
        )


@pytest.mark.filterwarnings("ignore:The run learned")
@pytest.mark.parametrize(
    "changes", [{}, {"subwords": False}, {"max_n": 4}, {"window": 2}, {"architecture": "skipgram"}]
)
def test_going_on_starts_every_old_word_where_it_was(model, changes):
    later = w2vtui.train(write("b.txt", inflected_text(1, ("ing", "ed"))), start_from=model, **FROZEN, **changes)
    assert len(later.vectors) > len(model.vectors)
    for word in model.vectors:
        np.testing.assert_allclose(later.vectors_of("in")[word], model.vectors_of("in")[word], atol=1e-5)
    if "window" in changes:
        np.testing.assert_allclose(later._model.tables["positions"], model._model.tables["positions"][3:7], atol=1e-6)
    if not changes:  # a new word starts from what its parts have learned
        assert later.vectors.similarity("harbouring", "sailor") > later.vectors.similarity("harbouring", "pepper") + 0.3


@pytest.mark.parametrize(
    "flags",
    ["--positions --architecture skipgram", "--positions --device cuda", "--positions --whole-basket", "--min-n 7"],
)
def test_what_cannot_work_is_refused(cli, flags):
    result = cli("train", write("a.txt", topics_text()), "-o", "m.w2v", *flags.split())
    assert result.status == 2 and flags.split()[0] in result.err and not Path("m.w2v").exists()


def test_a_preset_does_without_position_weights_where_it_must():
    assert resolve({}).positions and not resolve({}).subwords
    for choices in ({"preset": "classic"}, {"device": "cuda"}, {"architecture": "skipgram"}, {"whole_basket": True}):
        assert not resolve(choices).positions
