"""The ways to make word vectors of a model's tables."""

import copy
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from w2vtui.errors import UsageError, W2VError
from w2vtui.lists.saved_lists import asking
from w2vtui.model.model import Model
from w2vtui.model.tables import Floats
from w2vtui.settings import MATRICES
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import PartReader, Vectors

_WEIGHTS_OF_OUTPUTS = {"mean": 1, "blend": 2, "tapered": 3}
# Uses. A rare word's output row was moved by few contexts and much noise, and would draw it near to unrelated words.
_HALF_TAPERED_AT = 100


class Embedding:
    """A model, ready for questions."""

    def __init__(self, model: Model, lexicon: Lexicon | None = None) -> None:
        """Copies of one run's weights share a lexicon, and so its indexes."""
        self.model = model
        self.vocabulary = model.vocabulary
        self.settings = model.settings
        self.record = model.record
        self.lexicon = lexicon or Lexicon(
            model.vocabulary, model.settings, model.record.origin if model.record else None
        )
        self._vectors: dict[str, Vectors] = {}
        self.derived: dict[str, Any] = {}  # what other modules work out from the weights
        self._reader: PartReader | None = None

    def reading(self, reader: PartReader) -> "Embedding":
        """The same, in which a word may have a condition."""
        other = copy.copy(self)
        other._reader = reader
        return other

    def using_lists(self) -> AbstractContextManager[None]:
        """Within it, a list's name means the one that came with this model, if one did."""
        return asking(self.record.lists_at_hand() if self.record else None)

    @property
    def default_matrix(self) -> str:
        return self.settings.matrix if self.settings else "in"

    @property
    def has_items(self) -> bool:
        return bool(self.settings and self.settings.has_items)

    @property
    def matrices(self) -> tuple[str, ...]:
        return MATRICES if self.settings and self.settings.objective != "hierarchical" else ("in",)

    def vectors(self, matrix: str | None = None) -> Vectors:
        matrix = matrix or self.default_matrix
        if matrix not in self._vectors:
            ngrams = None if matrix == "out" else self.model.tables.get("subwords")
            self._vectors[matrix] = Vectors(self.lexicon, self._combine(matrix), ngrams)
        return self._vectors[matrix].reading(self._reader) if self._reader else self._vectors[matrix]

    def _combine(self, matrix: str) -> Floats:
        if matrix not in MATRICES:
            raise UsageError(f"There is no matrix called {matrix!r}.", f"Choose from: {', '.join(MATRICES)}.")
        if matrix not in self.matrices:
            reason = "its output rows are tree nodes, not words" if self.settings else "imported vectors have only one"
            kind = "hierarchical model" if self.settings else "file"
            raise W2VError(f"This {kind} has no '{matrix}' matrix: {reason}.", "Use --matrix in.")
        if matrix in ("in", "out"):
            return self.model.inputs if matrix == "in" else self.model.tables["out"]
        inputs, outputs = self.model.inputs, self.model.tables["out"]
        if matrix == "concat":
            return np.hstack([inputs, outputs])
        weights = np.full((len(inputs), 1), _WEIGHTS_OF_OUTPUTS[matrix], np.float32)
        if matrix == "tapered":
            counts = self.vocabulary.known_counts[:, None]
            weights *= counts / (counts + _HALF_TAPERED_AT)
        mean = np.empty(inputs.shape, np.float32)
        for start in range(0, len(mean), 256):  # in parts that stay in the cache between the operations
            part = slice(start, start + 256)
            np.multiply(outputs[part], weights[part], out=mean[part])
            mean[part] += inputs[part]
            mean[part] /= 1 + weights[part]
        return mean


_OBJECTIVES = {"hierarchical": "hierarchical softmax", "softmax": "full softmax"}
_MATRICES = {
    "in": "the input vectors",
    "out": "the output vectors",
    "mean": "the mean of the input and output vectors",
    "concat": "the input and output vectors joined",
    "blend": "the input and output vectors weighted one to two",
    "tapered": f"the input and output vectors weighted 1 to 3n / (n + {_HALF_TAPERED_AT}), for a word seen n times,",
}


def about_model(embedding: Embedding, names_files: bool = True) -> str:
    """A phrase, such as "a word2vec model (...) trained on ..."."""
    words = len(embedding.vocabulary)
    dim = embedding.model.dim
    if alignment := embedding.model.alignment:
        if not names_files:
            return f"vectors turned into the space of another model ({words:,} words, {dim} dimensions)"
        turned = f"turned into the space of {alignment.target} by {alignment.basis}"
        return f"the vectors of {alignment.source}, {turned} ({words:,} words, {dim} dimensions)"
    if not (record := embedding.record):
        return f"imported vectors ({words:,} words, {dim} dimensions)"
    settings, progress = record.settings, record.progress
    parts = [
        "CBOW" if settings.architecture == "cbow" else "skip-gram",
        _OBJECTIVES.get(settings.objective, f"{settings.negative} negative samples"),
    ]
    if settings.positions:
        parts.append("position weights")
    if settings.subwords:
        parts.append("subwords")
    parts.append(f"{dim} dimensions, window {settings.window}, minimum count {settings.min_count}")
    parts.append(f"subsampling {settings.sample:g}, learning rate {settings.lr:g}, seed {settings.seed}")
    done = "" if progress.complete else f" of which {progress.share:.0%} done"
    if done and settings.merge > 1:
        done = f" in each of {settings.merge} runs,{done}"
    parts.append(f"epochs {settings.epochs}{done}")
    if (runs := embedding.model.runs_averaged) > 1:
        parts.append(f"the mean of {runs}{' finished' if done else ''} runs aligned by orthogonal Procrustes")
    elif settings.merge > 1:
        parts.append("the first run alone")
    if record.continued:
        parts.append("continued from another model")
    unnamed = "a synthetic corpus" if record.origin.synthetic else "one corpus"
    corpus = f"{record.origin.title() if names_files else unnamed} ({record.origin.tokens:,} tokens)"
    return f"a word2vec model ({', '.join(parts)}) trained with {record.trained_with} on {corpus}"


def about_vectors(embedding: Embedding, matrix: str | None, names_files: bool = True) -> str:
    """A sentence."""
    which = f"{_MATRICES[matrix or embedding.default_matrix]} of " if embedding.record else ""
    return f"Words were represented by {which}{about_model(embedding, names_files)}."
