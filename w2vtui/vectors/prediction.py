"""What the model itself predicts, from its output matrix."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.huffman import build_tree
from w2vtui.vectors.embedding import Embedding
from w2vtui.vocabulary import noise_chances


def probabilities(embedding: Embedding, rows: list[int]) -> NDArray[np.float64]:
    """P(word | the mean of these input rows), for every word."""
    settings, counts = embedding.settings, embedding.vocabulary.counts
    if embedding.w_out is None or settings is None or counts is None:
        raise W2VError("Predictions need the output matrix, which imported vectors lack.", "Train a model here.")
    scores = (embedding.w_out @ embedding.w_in[rows].mean(axis=0)).astype(np.float64)
    if settings.objective == "hierarchical":
        tree = build_tree(counts)
        return np.exp(np.add.reduceat(-np.logaddexp(0, -tree.signs * scores[tree.nodes]), tree.starts[:-1]))
    weights = np.exp(scores - scores.max())
    if settings.objective == "negative":  # there a score estimates the log of a ratio to the noise distribution
        weights *= noise_chances(counts, settings.ns_exponent)
    return np.asarray(weights / weights.sum())
