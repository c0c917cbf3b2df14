"""A `Model` goes to other processes, and comes back from them."""

import gc
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller

import pytest

import w2vtui
from tests.helpers import SMALL, topics_text

OF_WORDS = [methodcaller("query", "a1 + a2"), methodcaller("tokenize", ["A1, b2"]), methodcaller("info")]
OF_TEXT = [*OF_WORDS, methodcaller("passages", "a1"), methodcaller("search", "a1 a2")]


def trained():
    """Its only text is a copy in the cache."""
    return w2vtui.train(iter(topics_text(300).splitlines()), **SMALL, sample=0)


def exported(library, name):
    w2vtui.load(library).export(name)
    return w2vtui.load(name)


@pytest.mark.filterwarnings("ignore::UserWarning")  # what a study gives away
@pytest.mark.parametrize(
    ("make", "questions"),
    [
        (lambda _: trained(), OF_TEXT),
        (w2vtui.load, [*OF_TEXT, methodcaller("counts", "bank", by="author")]),
        (lambda library: exported(library, "m.study"), OF_TEXT),
        (lambda library: exported(library, "m.bin"), OF_WORDS),
    ],
    ids=["trained", "loaded", "study", "imported"],
)
def test_a_copy_gives_the_same_answers_and_outlives_the_model(library, make, questions):
    model = make(library)
    answers = [ask(model) for ask in questions]
    pickled = pickle.dumps(model)
    del model
    gc.collect()
    copy = pickle.loads(pickled)
    assert [ask(copy) for ask in questions] == answers


def test_a_callback_s_model_leaves_its_run_behind():
    copies = []
    w2vtui.train("facts", **SMALL, epochs=2, callback=lambda model: copies.append(pickle.loads(pickle.dumps(model))))
    assert [len(copy.loss) for copy in copies] == [1, 2]


def test_a_spawned_pool_trains_one_and_asks_another(library):
    loaded, ask = w2vtui.load(library), methodcaller("passages", "a1")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert ask(loaded) == pool.submit(ask, loaded).result()
        theirs = pool.submit(trained).result()
    assert ask(theirs)
