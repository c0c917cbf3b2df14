import numpy as np
import pytest

import w2vtui
from tests.helpers import topics_text
from w2vtui.compat.fasttext import (
    FastText,
    FastTextKeyedVectors,
    load_facebook_model,
    load_facebook_vectors,
    save_facebook_model,
)

STEMS = {"a": "garden", "b": "harbour", "c": "violin", "d": "copper"}
TEXT = [[STEMS[word[0]] + word[1] for word in line.split()] for line in topics_text(400).splitlines()]
ASKED = ["garden1", "copper9", "gardens"]


@pytest.fixture
def model():
    return FastText(TEXT, vector_size=16, sg=1, workers=1, sample=0, bucket=3000)


def test_unknown_words_have_vectors_in_every_file(model):
    assert "gardens" in model.wv and "gardens" not in model.wv.key_to_index
    assert all(word.startswith("garden") for word, _ in model.wv.most_similar("gardens"))
    model.save("model")
    model.wv.save("vectors")
    save_facebook_model(model, "model.bin")
    for wv in (FastText.load("model").wv, FastTextKeyedVectors.load("vectors"), load_facebook_vectors("model.bin")):
        assert wv.index_to_key == model.wv.index_to_key and np.allclose(wv[ASKED], model.wv[ASKED], atol=1e-5)
    assert np.allclose(w2vtui.load("model").vectors["garden1"], model.wv["garden1"], atol=1e-5)
    assert w2vtui.load("model").vectors.most_similar("gardens")[0][0].startswith("garden")


def test_gensim_reads_our_rows_as_we_do(model):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    save_facebook_model(model, "model.bin")
    theirs = fasttext.load_facebook_model("model.bin")
    assert np.allclose(theirs.wv[ASKED], model.wv[ASKED], atol=1e-5)
    assert np.allclose(theirs.wv.vectors_vocab, model.wv.vectors_vocab, atol=1e-4)
    assert np.array_equal(theirs.syn1neg, model.syn1neg)


def test_a_fasttext_file_trains_on_and_a_new_word_starts_from_its_ngrams(model):
    save_facebook_model(model, "model.bin")
    loaded, more = load_facebook_model("model.bin"), [["gardens", "garden1"]] * 50
    loaded.build_vocab(more, update=True)
    assert np.allclose(before := loaded.wv["gardens"].copy(), model.wv["gardens"], rtol=0.05, atol=0.01)
    loaded.train(more, total_examples=50, epochs=1)
    assert loaded.wv.index_to_key == [*model.wv.index_to_key, "gardens"]
    assert not np.allclose(loaded.wv["gardens"], before)


def test_own_rows_can_be_edited_but_not_locked(model):
    before, model.wv.vectors_vocab[0] = model.wv.vectors.copy(), 9
    model.train(TEXT, total_examples=len(TEXT), epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    assert (model.wv.vectors[0] > before[0] + 0.1).all() and np.allclose(model.wv.vectors[1:], before[1:], atol=1e-4)
    model.wv.vectors_ngrams_lockf = np.zeros(1)
    with pytest.raises(ValueError, match="vectors_ngrams_lockf"):
        model.train(TEXT, total_examples=len(TEXT), epochs=1)
