"""The real gensim makes the models, and gives the expected answers."""

from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import topics_text
from w2vtui import W2VError, from_gensim

gensim = pytest.importorskip("gensim.models")

PLAIN = {"vector_size": 16, "sg": 1, "workers": 1, "min_count": 1, "sample": 0}
TEXT = [line.split() for line in topics_text(600).splitlines()]
LATER = [["novel", "a1", "novel", "a2"]] * 200


def updated(model):
    """Its commonest word is then its last."""
    model.build_vocab(LATER, update=True)
    model.train(LATER, total_examples=len(LATER), epochs=2)
    return model


def saved(theirs):
    from_gensim(theirs).save("m.w2v")
    return w2vtui.load("m.w2v")


def assert_same_answers(ours, wv, *unknown):
    for key in [*wv.index_to_key, *unknown]:
        assert np.allclose(ours.vectors[str(key)], wv[key], atol=1e-6)
    for key in [*wv.index_to_key[::7], *unknown]:
        words, cosines = zip(*ours.vectors.most_similar(str(key)), strict=True)
        assert list(words) == [str(word) for word, _ in wv.most_similar(key)]
        assert cosines == pytest.approx([cosine for _, cosine in wv.most_similar(key)], abs=1e-5)


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("Word2Vec", {}),
        ("Word2Vec", {"hs": 1, "negative": 0}),
        ("Word2Vec", {"hs": 1, "window": 9999, "seed": None, "sample": 50}),
        ("FastText", {"bucket": 500}),
        ("FastText", {"bucket": 500, "hs": 1, "negative": 0, "min_n": 5}),
        ("FastText", {"max_n": 0}),
    ],
)
def test_it_gives_gensim_s_answers_and_trains_on(kind, arguments, whole):
    theirs = updated(getattr(gensim, kind)(TEXT, **PLAIN | arguments))
    ours = saved(theirs if whole else theirs.wv)
    assert_same_answers(ours, theirs.wv, *(["novels", "zzyzx"] if "bucket" in arguments else []))
    assert ours.vectors.words[0] == "novel" and bool(ours.settings) == whole
    if "window" not in arguments and "bucket" not in arguments and "hs" not in arguments:  # others need more kernels
        later = w2vtui.train(
            [*TEXT, *[["b1", "fresh", "b2"]] * 50], start_from=ours, threads=1, preset="classic", sample=0
        )
        assert later.vectors.most_similar("fresh")[0][0].startswith("b")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_training_goes_on_from_its_outputs_counts_and_settings(cli):
    theirs = updated(gensim.Word2Vec(TEXT, **PLAIN, window=3, alpha=0.03))
    ours = saved(theirs)
    outputs = ours.vectors_of("out")
    assert all(np.array_equal(outputs[word], theirs.syn1neg[row]) for word, row in theirs.wv.key_to_index.items())
    assert "trained with gensim" in "".join(cli("query", "m.w2v", "a1", "--explain")[1:])
    assert (ours.settings["window"], ours.settings["lr"]) == (3, 0.03)
    later = w2vtui.train(TEXT, start_from=ours, threads=1, epochs=1, lr=1e-9)  # too low to move anything
    assert later.settings["window"] == 3 and np.allclose(later.vectors_of("out")["b1"], outputs["b1"], atol=1e-4)
    counts = {row["word"]: row["count"] for row in later.words(top=100)}
    assert counts["novel"] == 400 and counts["b1"] == 2 * theirs.wv.get_vecattr("b1", "count")


def test_keys_become_text():
    theirs = gensim.Word2Vec(
        [[100 + "abcd".index(word[0]) * 10 + int(word[1]) for word in line] for line in TEXT], **PLAIN
    )
    assert_same_answers(saved(theirs), theirs.wv)
    odd = gensim.KeyedVectors(2, count=7)
    for at, key in enumerate([2.5, ("a", 1), b"caf\xc3\xa9", "", "a\0b", "\ud800"]):
        odd.index_to_key[at], odd.vectors[at] = key, (1, at)
    assert saved(odd).vectors.words == ["2.5", "('a', 1)", "café", "", r"a\x00b", r"\ud800"]


def test_it_is_a_copy_and_takes_what_a_script_added():
    theirs = gensim.Word2Vec(TEXT, **PLAIN, null_word=1)
    theirs.wv.add_vectors(["added"], np.ones((1, 16)))
    theirs.alpha = -0.01
    with pytest.warns(UserWarning, match="lr must be") as caught:
        ours = from_gensim(theirs)
    assert caught[0].filename == __file__
    theirs.wv.vectors[:] = 0
    assert ours.vectors["added"].all() and not ours.vectors_of("out")["added"].any() and len(ours.vectors) == 41


def test_what_cannot_be_converted_is_refused():
    clashing, broken = gensim.KeyedVectors(2), gensim.KeyedVectors(2)
    clashing.add_vectors([7, "7"], np.eye(2))
    broken.add_vectors(["a"], [[np.nan, 1]])
    cut = gensim.FastText(TEXT, **PLAIN, bucket=500).wv
    cut.vectors_ngrams = cut.vectors_ngrams[:400]
    for given, message in [
        (cut, "lacks some of its buckets"),
        ("m.model", "Load a file with gensim"),
        (gensim.Word2Vec(), "no words"),
        (gensim.Doc2Vec(), "model.dv"),
        (clashing, "both spelled '7'"),
        (broken, "not finite"),
    ]:
        with pytest.raises(W2VError, match=message):
            from_gensim(given)


@pytest.mark.parametrize("part", [lambda model: model, lambda model: model.wv])
def test_the_code_in_the_refusal_of_a_pickle_converts_it(cli, part):
    theirs = gensim.FastText(TEXT, **PLAIN, bucket=500)
    part(theirs).save("it's.model", sep_limit=10)
    refusal = cli("query", "it's.model", "a1")
    assert refusal.status == 1 and not Path("it's.model.w2v").exists()
    exec(refusal.err.partition("in Python: ")[2], {})
    assert_same_answers(w2vtui.load("it's.model.w2v"), theirs.wv, "a1s")
