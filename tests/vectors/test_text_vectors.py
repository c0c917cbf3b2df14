import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import write, write_vectors
from w2vtui.errors import UsageError
from w2vtui.model.subwords import Subwords
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.text_vectors import TextVectors

WORDS = ["the", "storm", "ship", "new", "york", "new_york", *(f"word{number}" for number in range(294))]
MATRIX = np.random.default_rng(0).normal(size=(300, 8)).astype(np.float32) * np.arange(4, 12, dtype=np.float32) + 20


def test_vectors_follow_the_stated_method():
    counts = 100_000 // np.arange(1, 301)
    shares = counts / counts.sum()
    variances, axes = np.linalg.eigh(np.cov(MATRIX.T, aweights=shares, ddof=0))
    whitened = (MATRIX - shares @ MATRIX) @ axes @ np.diag(variances**-0.35) @ axes.T
    words = whitened / np.linalg.norm(whitened, axis=1, keepdims=True) ** 0.5 * (0.0003 / (0.0003 + shares))[:, None]
    expected = words[[0, 1, 1, 20]].sum(axis=0)
    found = TextVectors(Lexicon(Vocabulary(WORDS, counts)), MATRIX).vector("the storm storm word14")
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


def test_a_text_is_spelled_as_the_model_spells_and_depends_on_no_other():
    texts = TextVectors(Lexicon(Vocabulary(WORDS)), MATRIX)
    assert list(texts.words("The storm-tossed ship's, “New York”.")) == ["the", "storm", "tossed", "ship", "new_york"]
    batch = texts.embed(iter(["word7 ship", "", "zzz", "the storm", "ship word7 zzz"]))
    assert np.array_equal(batch[3], pickle.loads(pickle.dumps(texts)).embed(["the storm"])[0])
    assert np.linalg.norm(batch, axis=1) == pytest.approx([1, 0, 0, 1, 1])
    assert np.array_equal(batch[0], batch[4])
    assert batch[3] @ texts.vector("storm") > batch[3] @ texts.vector("the")  # by rank, as there are no counts
    assert texts.embed([]).shape == (0, 8)
    for wrong in ("the storm", [["the", "storm"]], None):
        with pytest.raises(UsageError):
            texts.embed(wrong)


def test_unknown_words_are_composed_but_stop_words_are_not():
    subwords = Subwords.of(WORDS, 3, 4)
    ngrams = np.random.default_rng(1).normal(size=(len(subwords.used), 4)).astype(np.float32)
    texts = TextVectors(Lexicon(Vocabulary(WORDS, subwords=subwords, stop_words=frozenset({"word"}))), MATRIX, ngrams)
    assert texts.embed(["word12x", "word", "qqq"]).any(axis=1).tolist() == [True, False, False]


@pytest.mark.parametrize("matrix", [[[3, 4]], [[3, 4], [0, 0]], [[3, 4]] * 9])
def test_a_vocabulary_that_shows_no_spread_is_left_as_it_is(matrix):
    texts = TextVectors(Lexicon(Vocabulary(WORDS[: len(matrix)])), np.array(matrix, np.float32))
    assert texts.vector("the storm") == pytest.approx([0.6, 0.8])


def test_embed_writes_a_row_for_each_line_and_spares_other_files(cli):
    model, lines = write_vectors("v.txt", WORDS, MATRIX), ["the storm", "", "zzz", "ship\u2028york"]
    write("plain.txt", "\n".join(lines) + "\n")
    write("windows.txt.gz", gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    expected = TextVectors(Lexicon(Vocabulary(WORDS)), MATRIX).embed(lines)
    for name in ("plain.txt", "windows.txt.gz"):
        result = cli("embed", model, name, "-o", "out.npy")
        assert "2 of 4 lines had no known word" in result.err
        assert np.load("out.npy") == pytest.approx(expected, abs=1e-6)
    assert "Replaced out.npy" in result.err
    write("wide.txt", "the storm".encode("utf-16-le"))
    assert "not UTF-8" in cli("embed", model, "wide.txt", "-o", "out.npy").err
    assert len(np.load("out.npy")) == 4
    assert "the file of texts" in cli("embed", model, "plain.txt", "-o", "plain.txt", "--force").err
    assert "is not known to be a matrix" in cli("embed", model, "plain.txt", "-o", "wide.txt").err
    assert Path("plain.txt").read_text().startswith("the storm")
