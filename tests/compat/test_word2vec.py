import pickle
import threading

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.compat import KeyedVectors, Word2Vec
from w2vtui.training.trainer import Trainer

# As SMALL, so that they share its kernel.
PLAIN = {"vector_size": 16, "sg": 1, "workers": 1, "min_count": 1, "sample": 0}
TEXT = [line.split() for line in topics_text(600).splitlines()]


def knows_topics(wv, words):
    return all(other[0] == word[0] for word in words for other, _ in wv.most_similar(word, topn=5))


def train(model, text=TEXT, **arguments):
    return model.train(text, total_examples=len(text), **{"epochs": 1, **arguments})


class Watcher:
    def __init__(self, at_epoch_end):
        self.events, self.at_epoch_end = [], at_epoch_end

    def __getattr__(self, event):
        return lambda model: self.events.append(self.at_epoch_end(model) if event == "on_epoch_end" else event)


def test_the_constructor_trains_as_its_two_steps_do_from_lists_or_a_file():
    model, steps = Word2Vec(TEXT, **PLAIN), Word2Vec(**PLAIN)
    steps.build_vocab(TEXT)
    assert train(steps, epochs=5) == (24_000, 24_000)
    from_file = Word2Vec(corpus_file=write("text.txt", topics_text(600)), **PLAIN)
    assert knows_topics(model.wv, model.wv.index_to_key)
    assert np.array_equal(model.wv.vectors, steps.wv.vectors) and np.array_equal(model.syn1neg, from_file.syn1neg)
    assert (model.corpus_count, model.corpus_total_words, model.train_count) == (600, 4800, 1)
    assert {word[0] for word, _ in model.predict_output_word(["b1", "b2", "unknown"], topn=5)} == {"b"}


@pytest.mark.parametrize(
    "arguments",
    [{}, {"max_final_vocab": 20}, {"max_vocab_size": 35}, {"trim_rule": lambda word, *_: "abc".find(word[0]) % 3}],
)
def test_vocabulary_and_first_vectors_are_gensims(arguments):
    models = pytest.importorskip("gensim.models")
    ours, theirs = (kind(min_count=110, **arguments) for kind in (Word2Vec, models.Word2Vec))
    for model in (ours, theirs):
        model.build_vocab(TEXT)
        model.build_vocab([["new", "a1"]] * 200, update=True)
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert np.array_equal(ours.wv.expandos["count"], theirs.wv.expandos["count"])
    assert np.array_equal(ours.wv.vectors, theirs.wv.vectors)


def test_an_update_keeps_indices_and_a_saved_model_trains_on_alike_and_opens_elsewhere():
    model = Word2Vec(TEXT, **PLAIN)
    words, vectors = list(model.wv.index_to_key), model.wv.vectors.copy()
    more = [line.split() for line in topics_text(600, topics="ef").splitlines()] + [[7, ""]]
    model.build_vocab(more, update=True)
    assert model.wv.index_to_key[:40] == words and np.array_equal(model.wv.vectors[:40], vectors)
    model.save("model")
    copies = [Word2Vec.load("model"), pickle.loads(pickle.dumps(model))]
    for each in (model, *copies):
        train(each, more, epochs=5)
        assert each.wv.index_to_key == model.wv.index_to_key and np.array_equal(each.wv.vectors, model.wv.vectors)
    assert np.array_equal(model.wv.vectors[:40], vectors) and model.wv.similarity("e1", "e2") > 0.9
    model.save("model")
    opened = w2vtui.load("model")
    assert opened.vectors.words[0][0] in "ef" and opened.complete and not opened.settings["positions"]
    assert np.array_equal(opened.vectors["e1"], model.wv["e1"])
    w2vtui.train(TEXT, start_from=opened, **SMALL).save("ours.w2v")
    assert np.array_equal(Word2Vec.load("ours.w2v").wv["a1"], w2vtui.load("ours.w2v").vectors["a1"])


def test_callbacks_see_each_epoch_and_change_nothing():
    def at_epoch_end(model):
        model.save("epoch")
        return model.get_latest_training_loss(), w2vtui.load("epoch").settings["epochs"], model.wv["a1"].copy()

    watcher = Watcher(at_epoch_end)
    model = Word2Vec(TEXT, epochs=2, compute_loss=True, callbacks=[watcher], **PLAIN)
    begin, epoch, first, _, second, end = watcher.events
    assert (begin, epoch, end, first[1], second[1]) == ("on_train_begin", "on_epoch_begin", "on_train_end", 1, 2)
    assert 0 < second[0] - first[0] < first[0] and not np.array_equal(first[2], second[2])
    assert np.array_equal(model.wv.vectors, Word2Vec(TEXT, epochs=2, **PLAIN).wv.vectors)


def test_a_corpus_that_changes_is_read_in_each_epoch():
    class Walks:
        texts = iter([TEXT, *([line for line in TEXT if line[0][0] == topic] * 5 for topic in "abcd")])

        def __iter__(self):
            return iter(next(self.texts))

    model = Word2Vec(Walks(), epochs=4, **PLAIN)
    model.save("model")
    assert knows_topics(model.wv, model.wv.index_to_key) and w2vtui.load("model").complete
    edited = [["a1", "a2"]]
    assert train(model, edited, epochs=3, callbacks=[Watcher(lambda _: edited[0].append("a3"))]) == (9, 9)


def test_training_starts_from_edited_vectors_and_never_repeats_its_random_numbers():
    model, results = Word2Vec(**PLAIN), []
    model.build_vocab(TEXT)
    for _ in range(2):
        model.wv.vectors[:], model.syn1neg[:] = 0.25, 0
        train(model, start_alpha=1e-3)
        results.append(model.wv.vectors.copy())
    assert np.allclose(results, 0.25, atol=0.1) and not np.array_equal(*results)


def test_ctrl_c_keeps_what_was_learned_and_leaves_no_thread(monkeypatch):
    def interrupt_second_epoch(trainer):
        if trainer.engine.progress().tokens_done > 4800:
            raise KeyboardInterrupt
        observe(trainer)

    model, observe, threads = Word2Vec(**PLAIN), Trainer._observe, threading.active_count()
    model.build_vocab(TEXT)
    monkeypatch.setattr(Trainer, "_observe", interrupt_second_epoch)
    with pytest.raises(KeyboardInterrupt):
        train(model, epochs=5)
    assert model.syn1neg.any() and model.train_count == 0 and threading.active_count() <= threads


def test_text_that_teaches_nothing_is_no_error():
    model = Word2Vec([["alone"], ["apart"], []], **PLAIN)
    model.save("model")
    assert Word2Vec.load("model").wv.index_to_key == ["apart", "alone"] and model.corpus_count == 3


@pytest.mark.parametrize("arguments", [{"cbow_mean": 0}, {"null_word": 1}, {"negative": 0}, {"workers": -1}])
def test_what_cannot_be_honoured_is_refused_by_name(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        Word2Vec(**arguments)


def test_a_lock_holds_or_slows_its_word_while_the_others_learn():
    model = Word2Vec(**PLAIN | {"workers": 2})
    model.build_vocab(TEXT)
    before, model.wv.vectors_lockf = model.wv.vectors.copy(), np.array([0, 0.001] + [1] * 38)
    train(model, TEXT * 5, epochs=5)
    moved = np.linalg.norm(model.wv.vectors - before, axis=1)
    assert moved[0] == 0 < moved[1] < moved[2:].min() / 2 and knows_topics(model.wv, model.wv.index_to_key[2:])


def test_scores_follow_the_paths_of_the_tree_and_survive_saving():
    model = Word2Vec(hs=1, negative=0, window=1, **PLAIN)
    model.build_vocab(TEXT)
    model.build_vocab([["new"]] * 500, update=True)  # so that the rows are out of order
    model.syn1[:] = np.random.default_rng(1).normal(size=model.syn1.shape) * 5
    model.wv.vectors[:] = model.wv.vectors[0]
    pairs = [[word, word] for word in model.wv.index_to_key]
    assert np.exp(model.score(pairs) / 2).sum() == pytest.approx(1, abs=1e-4)
    model.save("model")
    model.wv.save("vectors")
    assert np.array_equal(Word2Vec.load("model").score(pairs), model.score(pairs))
    assert len(KeyedVectors.load("vectors").get_vecattr("new", "code")) < len(model.wv.get_vecattr("a1", "code"))
    assert model.estimate_memory()["syn1"] == model.syn1.nbytes
