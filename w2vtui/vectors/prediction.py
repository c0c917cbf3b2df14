"""What the model itself predicts, from its output matrix."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.model.huffman import build_tree
from w2vtui.model.vocabulary import noise_probabilities
from w2vtui.vectors.embedding import Embedding


def probabilities(embedding: Embedding, rows: list[int]) -> NDArray[np.float64]:
    """P(word | the mean of these input rows), for every word."""
    settings, counts = embedding.settings, embedding.vocabulary.counts
    tables = embedding.model.tables
    if settings is None or counts is None:
        raise W2VError("Predictions need the output matrix, which imported vectors lack.", "Train a model here.")
    if "out" not in tables:
        raise W2VError("Predictions need the whole tree of a hierarchical model.", "Open it without --limit.")
    scores = (tables["out"] @ tables["in"][rows].mean(axis=0)).astype(np.float64)
    if settings.objective == "hierarchical":
        tree = build_tree(counts)
        return np.exp(np.add.reduceat(-np.logaddexp(0, -tree.signs * scores[tree.nodes]), tree.starts[:-1]))
    weights = np.exp(scores - scores.max())
    if settings.objective == "negative":  # there a score estimates the log of a ratio to the noise distribution
        weights *= noise_probabilities(counts, settings.ns_exponent)
    return np.asarray(weights / weights.sum())
