"""Going on from a model with other text than its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, learned_topics, same_weights, topics_text, write, write_vectors
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.prediction import probabilities

TOPICS = "abcdefgh"


def counts_of(model):
    vocabulary = model._model.vocabulary
    return {word: vocabulary.count(row) for row, word in enumerate(vocabulary.words)}


def topic_of(model, word):
    return {other[0] for other, _ in model.vectors.most_similar(word, topn=5)}


@pytest.fixture
def parent():
    return w2vtui.train(write("old.txt", topics_text(6000, topics=TOPICS)), **SMALL)


@pytest.fixture
def imported(parent):
    return w2vtui.load(write_vectors("v.txt", parent.vectors.words, parent.vectors.matrix))


@pytest.fixture
def later_text():
    """It lacks g and h, and the words that end in 9. `a0` is now of topic b, and `cnew` of topic c."""
    text = topics_text(3000, 1, "abcdef").replace("9", "8").replace("a0", "a1")
    return write("new.txt", text.replace("b0", "a0").replace("c0", "cnew"))


@pytest.mark.parametrize("kind", ["parent", "imported"])
def test_only_new_words_and_new_senses_move(request, kind, later_text):
    old = request.getfixturevalue(kind)
    new = w2vtui.train(later_text, start_from=old, **SMALL)
    assert topic_of(new, "a0") == {"b"} and topic_of(new, "cnew") == {"c"}
    assert all(np.array_equal(new.vectors[word], old.vectors[word]) for word in ("g1", "d9"))
    for word in ("d1", "e2", "f3"):  # as near to a word that the text lacks as it was
        absent = f"{word[0]}9"
        assert new.vectors.similarity(word, absent) == pytest.approx(old.vectors.similarity(word, absent), abs=0.005)
    likeliest = probabilities(Embedding(new._model), ["d1"]).argsort()[-5:]
    assert {new.vectors.words[row][0] for row in likeliest} == {"d"}


def test_more_epochs_on_the_new_text_still_keep_the_first_parent(imported, later_text):
    once = w2vtui.train(later_text, start_from=imported, **SMALL)
    twice = w2vtui.train(later_text, start_from=once, preset="classic", threads=1)
    assert np.array_equal(twice.vectors["d1"], imported.vectors["d1"]) and counts_of(twice) == counts_of(once)


def test_a_larger_text_takes_the_parents_words_into_its_own_space():
    old = w2vtui.train(write("old.txt", topics_text(1000)), **SMALL)
    text = topics_text(6000, 1, TOPICS).replace("9", "8")
    assert learned_topics(w2vtui.train(write("new.txt", text), start_from=old, threads=1).vectors)


@pytest.mark.parametrize("subwords", [False, True])
def test_a_stopped_run_answers_as_an_adapted_model_and_resumes_without_its_parent(imported, later_text, subwords):
    choices = {**SMALL, "subwords": subwords, "min_n": 2, "start_from": imported}
    stopped = w2vtui.train(later_text, output="m.w2v", callback=w2vtui.Model.stop, **choices)
    straight = w2vtui.train(later_text, **choices)
    Path("v.txt").unlink()
    for model in (stopped, w2vtui.load("m.w2v.partial")):
        assert not model.complete
        for word in ("d1", "g1"):
            np.testing.assert_allclose(model.vectors[word], imported.vectors[word], atol=1e-5)
    assert same_weights(w2vtui.resume("m.w2v"), straight) and w2vtui.load("m.w2v")._model.unsettled is None


def test_a_run_that_reads_all_of_its_parents_text_is_not_settled(topics):
    write("texts/one.txt", topics.read_text() + "rare rare rare\n")
    first = w2vtui.train("texts", **SMALL)
    write("texts/two.txt", "a1 a1 b2 b2\n")
    for sources in (["texts/one.txt"], ["texts"]):
        run = Run(Plan(sources, {"threads": 1}, parent=first._model))
        model = run.execute()
        assert np.array_equal(model.tables["in"], run.trainer.weights()["in"])
    before = counts_of(first)
    assert counts_of(w2vtui.Model(model)) == before | {"a1": before["a1"] + 2, "b2": before["b2"] + 2}


def test_a_file_that_only_a_grandparent_read_counts_once(topics):
    other = write("other.txt", topics_text(500, 1))
    second = w2vtui.train(other, start_from=w2vtui.train(topics, **SMALL), threads=1)
    assert counts_of(w2vtui.train([topics, other], start_from=second, threads=1)) == counts_of(second)


def test_rows_that_the_parent_did_not_choose_are_counted():
    rows = "".join(f"{1900 + at % 2},{line}\n" for at, line in enumerate(topics_text().splitlines()))
    table = write("t.csv", f"year,text\n{rows}")
    half = w2vtui.train(table, text_column="text", where="year=1900", **SMALL)
    assert sum(counts_of(w2vtui.train(table, start_from=half, where="year>0", threads=1)).values()) == 24_000


def test_imported_words_keep_their_order_and_are_never_hidden_as_rare(cli, imported):
    text = write("new.txt", topics_text(300, 1, "a") + "g1 a1\n")
    w2vtui.train(text, start_from=imported, output="m.w2v", **SMALL)
    rows = cli("query", "m.w2v", "g2", "--min-count=500", "--top=9", "--json").json["results"]
    assert {row["word"]: row["count"] for row in rows} == {f"g{n}": n if n == 1 else None for n in range(10) if n != 2}
    others = [
        [word for word in model.vectors.words if word[0] in "bcdef"] for model in (imported, w2vtui.load("m.w2v"))
    ]
    assert others[0] == others[1]


def test_the_case_and_ngrams_of_imported_vectors_are_inherited(imported, topics):
    cased = w2vtui.load(write_vectors("c.txt", ["A1", "a2"], np.eye(2, 16)))
    model = w2vtui.train(write("new.txt", topics.read_text().replace("a1", "A1")), start_from=cased, **SMALL)
    assert "a1" not in model.vectors.words and counts_of(model)["A1"] > 100
    assert not Plan([str(topics)], parent=imported._model).read()[1].keep_case

    source = w2vtui.train(topics, **SMALL, subwords=True, min_n=2, max_n=4)._model
    vocabulary = replace(source.vocabulary, counts=None)
    tables = {"in": source.inputs, "subwords": source.tables["subwords"]}
    old = w2vtui.Model(replace(source, vocabulary=vocabulary, tables=tables, record=None))
    new = w2vtui.train(write("new.txt", topics_text(500, 1)), start_from=old, **SMALL)
    np.testing.assert_allclose(new.vectors["azz"], old.vectors["azz"], atol=1e-6)


@pytest.mark.parametrize("subwords", [False, True])
def test_new_stop_words_are_left_out(parent, later_text, subwords):
    new = w2vtui.train(later_text, start_from=parent, stop_words=write("s", "d1"), subwords=subwords, threads=1)
    assert "d1" not in new.vectors.words
    np.testing.assert_allclose(new.vectors["g1"], parent.vectors["g1"], atol=1e-6)


def test_the_parents_cap_and_hold_out_do_not_bind_new_text(topics):
    old = w2vtui.train(topics, **SMALL, max_vocab=30, hold_out=True)
    text = write("new.txt", topics_text(seed=1, topics="ax"))
    new = w2vtui.train(text, start_from=old, threads=1)
    assert "x1" in new.vectors.words and not new._model.settings.hold_out
    assert len(w2vtui.train(topics, start_from=old, threads=1).vectors) == 30
    with pytest.raises(KeyError, match="no room under --max-vocab 30"):
        w2vtui.train(text, start_from=old, max_vocab=30, threads=1).vectors["x1"]
