"""Exports that are CSV."""

from typing import IO

import numpy as np

from w2vtui.files.table import Table
from w2vtui.vectors.vectors import Vectors, best_rows

_MOST_COSINES = 2**24


def export_vectors(vectors: Vectors, file: IO[bytes], verbatim: bool) -> None:
    """A word and its numbers on each line. Nine digits restore a float32."""
    file.write(Table(("word", *(f"v{at + 1}" for at in range(vectors.dim))), []).as_csv().encode())
    for word, row in zip(vectors.words, vectors.matrix, strict=True):
        cell = Table((), [(word,)]).as_csv(header=False, verbatim=verbatim)[:-1]
        file.write((cell + ",%.9g" * len(row) % tuple(row.tolist()) + "\n").encode())


def export_neighbours(vectors: Vectors, file: IO[bytes], top: int, verbatim: bool) -> None:
    """Every word's nearest, as CSV with one pair a line."""
    units, words, vocabulary = vectors.units(slice(None)), vectors.words, vectors.lexicon.vocabulary
    columns = ("word", "rank", "neighbour", "score", *(("label", "neighbour_label") if vocabulary.labels else ()))
    batch = max(1, _MOST_COSINES // len(units))
    file.write(Table(columns, []).as_csv().encode())
    for start in range(0, len(units), batch):
        rows = []
        for row, cosines in enumerate(units[start : start + batch] @ units.T, start):
            cosines[row] = cosines[vectors.zero_rows] = -np.inf
            for rank, other in enumerate(best_rows(cosines, top) if vectors.norms[row] else [], 1):
                titles = (vocabulary.labels[row], vocabulary.labels[other]) if vocabulary.labels else ()
                rows.append((words[row], rank, words[other], float(cosines[other]), *titles))
        file.write(Table(columns, rows).as_csv(header=False, verbatim=verbatim).encode())
