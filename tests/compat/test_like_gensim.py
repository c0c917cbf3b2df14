"""Where a script could not tell that it got another result. The expected values are gensim's."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.compat.test_word2vec import PLAIN, TEXT, train
from w2vtui import compat
from w2vtui.compat import fasttext
from w2vtui.storage.fasttext import END_MARK

SUBWORDS = PLAIN | {"bucket": 3000}
PATCH = "python -m w2vtui.patch"


@pytest.fixture
def gensim():
    return pytest.importorskip("gensim.models")


@pytest.mark.parametrize("hook", ["_do_train_job", "_train_epoch", "make_cum_table"])
def test_a_hook_that_would_never_run_is_refused(hook):
    mixin = type("Mixin", (), {hook: lambda *_: None})
    with pytest.raises(w2vtui.W2VError, match=f"Walker.{hook}.*{PATCH}"):
        type("Walker", (mixin, compat.Word2Vec), {})(TEXT, **PLAIN)
    model = compat.Word2Vec(TEXT, **PLAIN)
    setattr(model, hook, print)
    with pytest.raises(w2vtui.W2VError, match=hook):
        train(model)


def test_the_constructor_calls_a_subclass_s_own_steps():
    class Halved(compat.Word2Vec):
        def train(self, corpus_iterable, **arguments):
            self.trained = super().train(corpus_iterable[:300], **arguments)

    assert Halved(TEXT, **PLAIN).trained == (12_000, 12_000)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_a_script_s_own_attributes_are_saved_or_refused(kind):
    model = getattr(compat, kind)(TEXT, **(SUBWORDS if kind == "FastText" else PLAIN))
    model.meta, model.wv.mean, model.wv.vectors_lockf = {"year": [3, None]}, np.float32([1, 2]), np.zeros(1)
    model.wv.set_vecattr("a1", "tag", "noun")
    model.save("model")
    model.wv.save("vectors")
    assert type(model).load("model").meta == model.meta
    for wv in (type(model).load("model").wv, compat.KeyedVectors.load("vectors")):
        assert (wv.mean.tolist(), wv.mean.dtype, wv.vectors_lockf.tolist()) == ([1, 2], np.float32, [0])
        assert wv.get_vecattr("a1", "tag") == "noun"
    before, model.meta = Path("model").read_bytes(), {1: (2, 3)}
    with pytest.raises(w2vtui.W2VError, match=f"'meta'.*{PATCH}"):
        model.save("model")
    assert Path("model").read_bytes() == before


def test_buckets_stay_where_there_are_no_ngrams(gensim):
    for library in (gensim.fasttext, fasttext):
        assert library.FastTextKeyedVectors(64, 0, 0, 20000).bucket == 20000
        assert library.FastText(max_n=0).wv.bucket == 0
        model = library.FastText(TEXT, min_n=0, max_n=0, **SUBWORDS)
        assert "unseen" in model.wv and not model.wv["unseen"].any()
        assert model.wv.most_similar("a1")[0][0].startswith("a")
    fasttext.save_facebook_model(model, "model.bin")
    assert np.array_equal(fasttext.load_facebook_model("model.bin").wv.vectors, model.wv.vectors)


def test_the_file_decides_whether_loaded_vectors_have_ngrams():
    model = compat.FastText(TEXT, **SUBWORDS)
    model.wv.save("vectors")
    model.save("model")
    for name in ("vectors", "model"):
        loaded = compat.KeyedVectors.load(name)
        assert "a1s" in loaded and loaded["a1s"].any() and np.allclose(loaded["a1s"], model.wv["a1s"])


@pytest.mark.parametrize("sample", [1e-3, 40])
def test_an_update_counts_and_subsamples_by_its_own_text(gensim, sample):
    later = [["new", "a1", "newer", "a2"]] * 500 + [["b1"]] * 3
    theirs, ours = (
        library.Word2Vec(TEXT, **PLAIN | {"sample": sample, "min_count": 5}) for library in (gensim, compat)
    )
    for text in (later, [["c1", "c2"]] * 9):
        for model in (theirs, ours):
            model.build_vocab(text, update=True)
        ours.save("model")
        ours = compat.Word2Vec.load("model")
        assert ours.wv.index_to_key == theirs.wv.index_to_key
        for name in ("count", "sample_int"):
            assert np.allclose(ours.wv.expandos[name], theirs.wv.expandos[name], rtol=1e-6)
        assert train(ours, later, epochs=20) == pytest.approx(train(theirs, later, epochs=20), rel=0.1)


def test_an_array_of_whole_numbers_is_a_vector():
    vectors = compat.KeyedVectors(3)
    vectors.add_vectors(["x", "y", "z"], np.eye(3))
    assert vectors.most_similar(np.array([0, 0, 1]), topn=1) == [("z", 1)]


def test_an_own_row_moves_as_far_as_an_ngram(gensim):
    text = [["abcd", "wxyz", "klmn"]] * 50
    for library in (gensim, compat):
        model = library.FastText(**PLAIN, bucket=50_000)  # so that the words share none
        model.build_vocab(text)
        own, ngrams = model.wv.vectors_vocab.copy(), model.wv.vectors_ngrams.copy()
        train(model, text)
        moves = np.linalg.norm(model.wv.vectors_ngrams - ngrams, axis=1)
        for word, move in zip(model.wv.index_to_key, model.wv.vectors_vocab - own, strict=True):
            rows = gensim.fasttext.ft_ngram_hashes(word, 3, 6, 50_000)
            assert np.linalg.norm(move) == pytest.approx(np.median(moves[rows]), rel=1e-3)


def test_fasttext_s_own_file_keeps_its_total_and_its_end_mark(gensim):
    path = pytest.importorskip("gensim.test.utils").datapath("crime-and-punishment.bin")
    theirs, ours = gensim.fasttext.load_facebook_model(path), fasttext.load_facebook_model(path)
    fasttext.save_facebook_model(ours, "again.bin")
    again = gensim.fasttext.load_facebook_model("again.bin")
    assert ours.corpus_total_words == again.corpus_total_words == theirs.corpus_total_words
    for wv in (ours.wv, again.wv, fasttext.load_facebook_vectors(path)):
        assert np.allclose(wv[END_MARK], theirs.wv[END_MARK], atol=1e-5)
    # Outside compat it is as fastText itself printed it.
    printed = w2vtui.load(path.replace(".bin", ".vec")).vectors[END_MARK]
    w2vtui.load(path).export("exported.bin", "fasttext")
    assert np.allclose(w2vtui.load("exported.bin").vectors[END_MARK], printed, atol=1e-4)


@pytest.mark.parametrize("load", [compat.Word2Vec.load, compat.KeyedVectors.load, fasttext.FastTextKeyedVectors.load])
def test_a_pickle_is_refused_with_both_ways_on(load):
    Path("old.model").write_bytes(pickle.dumps({}))
    with pytest.raises(w2vtui.W2VError, match=f"(?s){PATCH}.*from_gensim"):
        load("old.model")
