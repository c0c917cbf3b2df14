"""What the model itself predicts, from its output matrix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.model import positions
from w2vtui.model.huffman import build_tree
from w2vtui.model.vocabulary import noise_probabilities
from w2vtui.vectors.embedding import Embedding


def probabilities(embedding: Embedding, context: Sequence[str], offsets: Sequence[int] = ()) -> NDArray[np.float64]:
    """P(word | these words), for every word. Without their offsets from it, they may be anywhere in its window."""
    settings, counts = embedding.settings, embedding.vocabulary.counts
    tables = embedding.model.tables
    if settings is None or counts is None:
        raise W2VError("Predictions need the output matrix, which imported vectors lack.", "Train a model here.")
    if "out" not in tables:
        raise W2VError("Predictions need the whole tree of a hierarchical model.", "Open it without --limit.")
    inputs = np.array([embedding.vectors("in").resolve(word).vector for word in context])
    if "positions" in tables:
        places = positions.offsets(settings.window)
        reached = [1 if settings.fixed_window else settings.window + 1 - abs(offset) for offset in places]
        anywhere = np.average(tables["positions"], axis=0, weights=reached).astype(np.float32)
        inputs *= tables["positions"][[places.index(offset) for offset in offsets]] if offsets else anywhere
    scores = (tables["out"] @ inputs.mean(axis=0)).astype(np.float64)
    if settings.objective == "hierarchical":
        tree = build_tree(counts)
        return np.exp(np.add.reduceat(-np.logaddexp(0, -tree.signs * scores[tree.nodes]), tree.starts[:-1]))
    weights = np.exp(scores - scores.max())
    if settings.objective == "negative":  # there a score estimates the log of a ratio to the noise distribution
        weights *= noise_probabilities(counts, settings.ns_exponent)
    return np.asarray(weights / weights.sum())
