"""gensim's reader of fastText's own files is the oracle."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vtui
from tests.helpers import SMALL, shared_data
from w2vtui import W2VError
from w2vtui.model.subwords import ngram_hashes

gensim = pytest.importorskip("gensim.models.fasttext")

STEMS = ["walk", "grüß", "книг", "किताब", "東京都", "𝒜𝒷𝒸"]
UNKNOWN = [f"{stem}zq" for stem in STEMS]


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=9), min_size=1), st.integers(1, 4), st.integers(4, 7))
def test_ngrams_hash_as_in_fasttext(words, min_n, max_n):
    owners, hashes = ngram_hashes(words, min_n, max_n)
    for at, word in enumerate(words):
        assert sorted(hashes[owners == at].tolist()) == sorted(gensim.ft_ngram_hashes(word, min_n, max_n, 2**32))


@pytest.mark.parametrize("name", ["fasttext-native.bin", "lee_fasttext.bin", "lee_fasttext_new.bin"])
def test_real_files_of_both_layouts_open_with_their_ngrams(name):
    path = shared_data(f"formats/{name}")
    ours, theirs = w2vtui.load(path).vectors, gensim.load_facebook_vectors(str(path))
    assert ours.words == theirs.index_to_key
    np.testing.assert_allclose(ours.matrix, theirs.vectors, atol=1e-5)
    for word in UNKNOWN if theirs.bucket else ():
        np.testing.assert_allclose(ours[word], theirs[word], atol=1e-5)


@pytest.fixture
def model():
    sentences = [[stem + ending for ending in ("", "s", "ed", "ов")] for stem in STEMS] * 50
    model = w2vtui.train(sentences, **SMALL, subwords=True, sample=0)
    model.save("m.w2v")
    return model


@pytest.mark.parametrize("matrix", ["in", "mean", "concat", "blend", "tapered"])
def test_an_export_points_known_and_unknown_words_the_same_way(cli, model, matrix):
    assert cli("export", "m.w2v", "m.bin", "--format", "fasttext", "--matrix", matrix).status == 0
    ours = model.vectors_of(matrix)
    w2vtui.load("m.bin").save("again.w2v")
    for theirs in (gensim.load_facebook_vectors("m.bin"), w2vtui.load("again.w2v").vectors):
        assert all(cosine(ours[word], theirs[word]) > 0.9999 for word in ours.words + UNKNOWN)


def test_vectors_without_ngrams_export_too(cli, royal):
    cli("export", royal, "m.bin", "--format", "fasttext")
    assert (
        gensim.load_facebook_vectors("m.bin")["queen"].tolist()
        == w2vtui.load("m.bin").vectors["queen"].tolist()
        == [0, 3, 3]
    )


def test_a_limit_keeps_the_ngrams_and_a_cut_file_is_refused(cli, model):
    cli("export", "m.w2v", "m.bin", "--format", "fasttext")
    few = w2vtui.load("m.bin", limit=3).vectors
    assert len(few) == 3 and cosine(few["walkzq"], model.vectors["walkzq"]) > 0.9999
    whole = Path("m.bin").read_bytes()
    for size in (10, 70, 200, 1000, len(whole) // 2):
        Path("cut.bin").write_bytes(whole[:size])
        with pytest.raises(W2VError, match="damaged or cut"):
            w2vtui.load("cut.bin")
