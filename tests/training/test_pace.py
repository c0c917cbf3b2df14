"""Steps suit the corpus: walks on a graph get smaller ones, and text keeps the rate that was asked for."""

import numpy as np
import pytest

from w2vtui.compat import Word2Vec
from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.model.vocabulary import select
from w2vtui.settings import Settings
from w2vtui.training.pace import pace_for
from w2vtui.training.training_input import TrainingInput

NODES = 36
STEPS = [-2, -1, 1, 2]  # the graph is a ring on which each node has these four neighbours


def walks(offsets=STEPS):
    steps = np.random.default_rng(0).choice(offsets, (10 * NODES, 40))
    return ((np.arange(10 * NODES)[:, None] + steps.cumsum(axis=1)) % NODES).tolist()


def share_of_neighbours_found(sentences, **arguments):
    wv = Word2Vec(sentences, vector_size=16, sg=1, sample=0, epochs=1, min_count=1, workers=1, **arguments).wv
    nearest = [[wv.similarity(node, (node + step) % NODES) for step in range(1, NODES)] for node in range(NODES)]
    return np.isin(np.argsort(nearest)[:, -4:] + 1, np.mod(STEPS, NODES)).mean()


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=["negative", "hierarchical"])
def test_a_small_graph_is_learned_at_a_high_rate_with_wide_windows(objective):
    assert share_of_neighbours_found(walks(), alpha=0.1, window=25, **objective) > 0.8


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=["negative", "hierarchical"])
def test_rare_words_do_not_set_the_pace_of_a_small_graph(objective):
    rare = [[NODES + at, NODES + at + 1] for at in range(100)]
    assert share_of_neighbours_found(walks() + rare, alpha=0.1, window=25, **objective) > 0.8


def test_a_dense_graph_keeps_more_of_its_rate():
    def share(offsets):
        corpus = encode_token_lists(np.array(walks(offsets)).astype(str).tolist())
        settings = Settings(window=15, sample=0)
        return TrainingInput(corpus, select(corpus.words, corpus.counts, 1), settings).pace.share

    assert share(range(1, 33)) == pytest.approx(2 * share(STEPS), rel=0.03)  # (32 / 4) ** (1 / 2 * 2 / 3)


def test_text_keeps_its_rate_and_its_shared_steps():
    pace = pace_for(Settings(), tokens=17_000_000, sentence=700, uses=14, successors=lambda: 12)
    assert (pace.rate_at(0), pace.is_careful) == (Settings.lr, False)
    assert pace.rate_at(0.5) == pytest.approx((Settings.lr + Settings.min_lr) / 2, rel=1e-3)


def test_a_tiny_run_has_the_mean_rate_of_gensims_stairs():
    pace = pace_for(Settings(lr=0.01, min_lr=0.0, epochs=2), tokens=15_000, sentence=10, uses=1, successors=lambda: 1)
    stairs = np.average([1, 1 - 10 / 30, 1 - 15 / 30, 1 - 25 / 30], weights=[10, 5, 10, 5])
    assert np.mean([pace.rate_at(done) for done in np.linspace(0, 1, 1001)]) == pytest.approx(0.01 * stairs, rel=1e-3)
