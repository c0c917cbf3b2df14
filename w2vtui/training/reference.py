"""word2vec in plain NumPy: slow, obvious, and what the kernels are tested against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.huffman import Tree

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Prediction:
    """The mean of some input rows predicts a word. Skip-gram has one input; CBOW has the whole context."""

    inputs: Sequence[int]
    target: int
    noise: Sequence[int] = ()
    weights: Matrix | None = None  # of each input's position, by which it is multiplied


@dataclass(frozen=True)
class Outcome:
    """How one prediction went, for each output row that took part."""

    rows: NDArray[np.intp]
    labels: Matrix  # the probability that was wanted: 1 or 0
    scores: Matrix
    probabilities: Matrix
    loss: float


def _weights(prediction: Prediction) -> Matrix | float:
    return 1.0 if prediction.weights is None else prediction.weights


def hidden_of(w_in: Matrix, prediction: Prediction) -> Matrix:
    return np.asarray((_weights(prediction) * w_in[list(prediction.inputs)]).mean(axis=0))


def predict(w_in: Matrix, w_out: Matrix, prediction: Prediction, objective: str, tree: Tree | None = None) -> Outcome:
    hidden = hidden_of(w_in, prediction)
    if objective == "softmax":
        rows, scores = np.arange(len(w_out)), w_out @ hidden
        log_probabilities = scores - np.logaddexp.reduce(scores)
        labels = (rows == prediction.target).astype(float)
        return Outcome(rows, labels, scores, np.exp(log_probabilities), -float(log_probabilities[prediction.target]))
    if objective == "hierarchical":
        assert tree is not None
        nodes, branches = tree.path(prediction.target)
        rows, signs = nodes.astype(np.intp), branches.astype(float)
    else:
        rows = np.array([prediction.target, *prediction.noise])
        signs = np.array([1.0] + [-1.0] * len(prediction.noise))
    scores = w_out[rows] @ hidden
    loss = float(np.logaddexp(0, -signs * scores).sum())
    return Outcome(rows, (signs + 1) / 2, scores, np.exp(-np.logaddexp(0, -scores)), loss)


def step(
    w_in: Matrix,
    w_out: Matrix,
    predictions: Sequence[Prediction],
    objective: str,
    rate: float,
    tree: Tree | None = None,
    cbow_update: str = "exact",
    longest_move: float = 0.0,
) -> list[Outcome]:
    """One step of gradient descent on the predictions' summed loss, in place.

    Under every objective, dLoss/dscore = probability - label. With score = u . h, that error times h is the gradient
    of u, and times u the gradient of h, of which each of h's n inputs is owed 1/n. `classic` gives each all of it.
    `longest_move` is for the pairs of one window, which have the same outputs.
    """
    old_in, old_out = w_in.copy(), w_out.copy()
    outcomes = [predict(old_in, old_out, prediction, objective, tree) for prediction in predictions]
    errors = [outcome.probabilities - outcome.labels for outcome in outcomes]
    if longest_move and predictions:
        mean = np.mean([hidden_of(old_in, prediction) for prediction in predictions], axis=0)
        moves = rate * np.abs(errors).sum(axis=0) * (mean @ mean)
        errors = [error * longest_move / np.maximum(moves, longest_move) for error in errors]
    for prediction, outcome, error in zip(predictions, outcomes, errors, strict=True):
        inputs = list(prediction.inputs)
        share = 1 / len(inputs) if cbow_update == "exact" else 1
        np.add.at(w_out, outcome.rows, -rate * np.outer(error, hidden_of(old_in, prediction)))
        np.add.at(w_in, inputs, -rate * share * _weights(prediction) * (error @ old_out[outcome.rows]))
    return outcomes


def position_gradients(
    w_in: Matrix, w_out: Matrix, prediction: Prediction, outcome: Outcome, cbow_update: str
) -> Matrix:
    """h is the mean of weight * input, so each is owed the gradient of h times the other."""
    share = 1 / len(prediction.inputs) if cbow_update == "exact" else 1
    of_hidden = (outcome.probabilities - outcome.labels) @ w_out[outcome.rows]
    return np.asarray(share * w_in[list(prediction.inputs)] * of_hidden)


def composed(own: Matrix, ngrams: Matrix, members: Sequence[Sequence[int]]) -> Matrix:
    """Under subwords, a word's input vector is its own row plus the mean of its n-grams' rows."""
    return np.asarray(own + [ngrams[list(rows)].sum(axis=0) / max(len(rows), 1) for rows in members])


def share_out(changes: Matrix, own: Matrix, ngrams: Matrix, members: Sequence[Sequence[int]], own_share: float) -> None:
    """Move each composed vector by its change: a share through its own row, and the rest through every n-gram's."""
    for word, rows in enumerate(members):
        own[word] += changes[word] * (own_share if len(rows) else 1)
        np.add.at(ngrams, list(rows), changes[word] * (1 - own_share))
