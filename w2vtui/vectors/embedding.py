"""The matrices of one model, and the ways to make word vectors of them."""

import numpy as np

from w2vtui.errors import UsageError, W2VError
from w2vtui.settings import MATRICES
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Floats, Vectors


class Embedding:
    def __init__(self, lexicon: Lexicon, w_in: Floats, w_out: Floats | None = None, synthetic: bool = False) -> None:
        self.lexicon = lexicon
        self.vocabulary = lexicon.vocabulary
        self.settings = lexicon.settings  # None for imported vectors
        self.w_in, self.w_out = w_in, w_out
        self.synthetic = synthetic
        self._vectors: dict[str, Vectors] = {}

    @property
    def default_matrix(self) -> str:
        return self.settings.matrix if self.settings else "in"

    @property
    def matrices(self) -> tuple[str, ...]:
        return MATRICES if self.settings and self.settings.objective != "hierarchical" else ("in",)

    def vectors(self, matrix: str | None = None) -> Vectors:
        matrix = matrix or self.default_matrix
        if matrix not in self._vectors:
            self._vectors[matrix] = Vectors(self.lexicon, self._combine(matrix))
        return self._vectors[matrix]

    def _combine(self, matrix: str) -> Floats:
        if matrix not in MATRICES:
            raise UsageError(f"There is no matrix called {matrix!r}.", f"Choose from: {', '.join(MATRICES)}.")
        if matrix not in self.matrices:
            reason = "its output rows are tree nodes, not words" if self.settings else "imported vectors have only one"
            kind = "hierarchical model" if self.settings else "file"
            raise W2VError(f"This {kind} has no '{matrix}' matrix: {reason}.", "Use --matrix in.")
        if matrix == "in":
            return self.w_in
        assert self.w_out is not None
        if matrix == "out":
            return self.w_out
        if matrix == "concat":
            return np.hstack([self.w_in, self.w_out])
        mean = np.empty(self.w_in.shape, np.float32)
        for start in range(0, len(mean), 256):  # in parts that stay in the cache between the two operations
            part = slice(start, start + 256)
            np.add(self.w_in[part], self.w_out[part], out=mean[part])
            mean[part] *= 0.5
        return mean
