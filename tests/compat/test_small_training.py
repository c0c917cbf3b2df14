"""A few sentences, for a model of many words."""

import pickle
import tracemalloc

import numpy as np
import pytest

from w2vtui.compat import FastText, Word2Vec, epochs
from w2vtui.training.trainer import DivergedError

WORDS = 8000
SENTENCES = [[f"w{word}" for word in sentence] for sentence in np.random.default_rng(0).zipf(1.2, (4, 50)) % WORDS]
KINDS = {
    "shared noise": (Word2Vec, {"sg": 1}),
    "both objectives, wide windows": (Word2Vec, {"sg": 1, "hs": 1, "window": 40, "ns_exponent": 1.5}),
    "subwords": (FastText, {"sg": 1, "bucket": 5000}),
}


def model_of(kind, words=WORDS):
    model = KINDS[kind][0](vector_size=16, min_count=1, workers=1, sorted_vocab=0, **KINDS[kind][1])
    model.build_vocab_from_freq({f"w{word}": words // (word + 1) for word in reversed(range(words))})
    for name in {"syn1", "syn1neg"} & set(vars(model)):  # so that a row which is not copied shows
        getattr(model, name)[:] = model.wv.vectors
    return model


def train(model):
    return model.train(SENTENCES, total_examples=4, epochs=2, compute_loss=True)


def arrays(model):
    return [model.wv.vectors, getattr(model, "syn1", None), model.syn1neg]


@pytest.mark.parametrize("kind", KINDS)
def test_copying_only_the_rows_in_use_changes_nothing(kind, monkeypatch):
    small = model_of(kind)
    whole = pickle.loads(pickle.dumps(small))
    counts = train(small), train(small)
    monkeypatch.setattr(epochs, "_is_small", lambda _: False)
    assert counts == (train(whole), train(whole)) and small.running_training_loss == whole.running_training_loss > 0
    np.testing.assert_equal(arrays(pickle.loads(pickle.dumps(small))), arrays(whole))


@pytest.mark.parametrize("kind", KINDS)
def test_it_copies_no_matrix_and_builds_no_table(kind):
    def peak_bytes(model):
        tracemalloc.start()
        train(model)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    _, fewer, more = (peak_bytes(model_of(kind, words)) for words in (WORDS, WORDS, 2 * WORDS))
    assert (more - fewer) / WORDS < 4 * 16  # less than a row for each word more


def test_what_a_script_changes_between_calls_is_used():
    model = model_of("shared noise")
    train(model)
    for change in (lambda: model.wv.set_vecattr("w5", "count", 10**6), lambda: setattr(model, "ns_exponent", 0)):
        change()
        copy = pickle.loads(pickle.dumps(model))
        assert train(model) == train(copy)
        np.testing.assert_equal(arrays(model), arrays(copy))


def test_subwords_move_other_words_but_not_their_own_rows():
    model = model_of("subwords")
    wv, absent = model.wv, model.wv.key_to_index["w1000"]
    own, before = wv.vectors_vocab[absent].copy(), wv.vectors.copy()
    train(model)
    after = wv.vectors
    wv.adjust_vectors()
    assert (wv.vectors_vocab[absent] == own).all() and (after != before).any(axis=1).sum() > 1000
    np.testing.assert_equal(after, wv.vectors)


def test_divergence_is_noticed_and_leaves_the_model_as_it_was():
    model = model_of("shared noise")
    model.syn1neg[model.wv.key_to_index["w1"]] = np.nan
    before = model.wv.vectors.copy()
    with pytest.raises(DivergedError):
        train(model)
    np.testing.assert_equal(model.wv.vectors, before)
