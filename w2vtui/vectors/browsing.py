"""The vocabulary as a list to search and sort."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.results.table import Table
from w2vtui.vectors.filters import matching
from w2vtui.vectors.vectors import Vectors

ORDERS = ("rank", "norm", "word")


@dataclass(frozen=True)
class Listing:
    vectors: Vectors
    rows: NDArray[np.intp]

    def entry(self, position: int) -> tuple[str, int, int | None, float]:
        row = int(self.rows[position])
        return (
            self.vectors.words[row],
            row + 1,
            self.vectors.lexicon.vocabulary.count(row),
            float(self.vectors.norms[row]),
        )

    def table(self, most: int | None = None) -> Table:
        return Table(("word", "rank", "count", "norm"), [self.entry(at) for at in range(len(self.rows[:most]))])


def browse(vectors: Vectors, pattern: str = "", order: str = "rank") -> Listing:
    vocabulary = vectors.lexicon.vocabulary
    rows, norms = np.arange(len(vectors)), vectors.norms
    if pattern:
        rows = rows[
            matching(vectors.words, pattern) | (matching(vocabulary.labels, pattern) if vocabulary.labels else False)
        ]
    if order == "norm":
        rows = rows[np.argsort(-norms[rows], kind="stable")]
    elif order == "word":
        rows = np.array(sorted(rows.tolist(), key=vectors.words.__getitem__), np.intp)
    return Listing(vectors, rows)
