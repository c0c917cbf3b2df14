import math

import numpy as np
import pytest

from w2vtui.model.huffman import build_tree
from w2vtui.model.vocabulary import keep_probabilities, noise_probabilities, select
from w2vtui.training.reference import Prediction, predict, step

COUNTS = np.array([40, 20, 9, 9, 5, 2, 1])
TREE = build_tree(COUNTS)
WINDOWS = {
    "skipgram": [Prediction([1], 2, [3, 3, 5]), Prediction([1], 2, [0, 4, 6]), Prediction([4], 0, [1])],
    "cbow": [Prediction([0, 3, 3, 6], 2, [5, 5, 0])],
}


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("architecture", WINDOWS)
def test_a_step_follows_the_gradient_by_finite_differences(architecture, objective):
    weights = np.random.default_rng(0).normal(size=(2, 7, 3))

    def loss(at):
        return sum(predict(*at, prediction, objective, TREE).loss for prediction in WINDOWS[architecture])

    gradient = np.zeros_like(weights)
    for place in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[place] = 1e-6
        gradient[place] = (loss(weights + nudge) - loss(weights - nudge)) / 2e-6
    after = weights.copy()
    step(*after, WINDOWS[architecture], objective, 0.1, TREE)
    np.testing.assert_allclose((weights - after) / 0.1, gradient, atol=1e-6)


def test_the_classic_cbow_update_gives_each_word_the_whole_error():
    weights = np.random.default_rng(0).normal(size=(2, 7, 3))
    exact, classic = weights.copy(), weights.copy()
    step(*exact, WINDOWS["cbow"], "negative", 0.1)
    step(*classic, WINDOWS["cbow"], "negative", 0.1, cbow_update="classic")
    np.testing.assert_allclose(classic[0] - weights[0], 4 * (exact[0] - weights[0]))


def test_first_losses():
    w_in, w_out, prediction = np.ones((7, 3)), np.zeros((7, 3)), Prediction([0], 6, [1, 2, 3])
    assert predict(w_in, w_out, prediction, "softmax").loss == pytest.approx(math.log(7))
    assert predict(w_in, w_out, prediction, "negative").loss == pytest.approx(4 * math.log(2))
    assert predict(w_in, w_out, prediction, "hierarchical", TREE).loss == pytest.approx(6 * math.log(2))


def test_the_tree_is_optimal_and_its_probabilities_sum_to_one():
    assert COUNTS @ np.diff(TREE.starts) == 3 + 8 + 17 + 26 + 46 + 86
    assert (np.diff(TREE.node_totals(COUNTS)) <= 0).all()
    w_in, w_out = np.random.default_rng(0).normal(size=(2, 7, 3))
    losses = [predict(w_in, w_out, Prediction([0], word), "hierarchical", TREE).loss for word in range(7)]
    assert np.exp(-np.array(losses)).sum() == pytest.approx(1)


def test_subsampling_chances():
    assert keep_probabilities(np.array([99, 1]), 1e-3)[1] == pytest.approx(0.4162, abs=1e-4)
    assert keep_probabilities(np.array([99, 1]), 0).tolist() == [1, 1]


@pytest.mark.parametrize(("exponent", "first"), [(1, 0.8), (0, 0.5), (-1, 0.2), (0.5, 2 / 3), (900, 1), (-900, 0)])
def test_noise_takes_any_exponent(exponent, first):
    assert noise_probabilities(np.array([400, 100]), exponent)[0] == pytest.approx(first)


def test_the_vocabulary_is_by_falling_count_then_code_point():
    vocabulary = select(["b", "é", "a", "Z", "rare", "top"], np.array([5, 5, 5, 5, 4, 9]), 5, max_vocab=4)
    assert vocabulary.words == ["top", "Z", "a", "b"]
    assert (vocabulary.dropped_count("é"), vocabulary.dropped_count("rare")) == (5, 4)
