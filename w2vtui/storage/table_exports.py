"""Exports that are tables about the vectors, not the vectors themselves."""

from pathlib import Path

import numpy as np

from w2vtui.files.atomic import compressing_write
from w2vtui.files.table import Table
from w2vtui.vectors.vectors import Vectors, best_rows

_MOST_COSINES = 2**24


def export_neighbours(vectors: Vectors, path: Path, top: int) -> None:
    """Every word's nearest, as CSV with one pair a line."""
    units, words, vocabulary = vectors.units(slice(None)), vectors.words, vectors.lexicon.vocabulary
    columns = ("word", "rank", "neighbour", "score", *(("label", "neighbour_label") if vocabulary.labels else ()))
    batch = max(1, _MOST_COSINES // len(units))
    with compressing_write(path) as file:
        file.write(Table(columns, []).as_csv().encode("utf-8-sig"))
        for start in range(0, len(units), batch):
            rows = []
            for row, cosines in enumerate(units[start : start + batch] @ units.T, start):
                cosines[row] = cosines[vectors.zero_rows] = -np.inf
                for rank, other in enumerate(best_rows(cosines, top) if vectors.norms[row] else [], 1):
                    titles = (vocabulary.labels[row], vocabulary.labels[other]) if vocabulary.labels else ()
                    rows.append((words[row], rank, words[other], float(cosines[other]), *titles))
            file.write(Table(columns, rows).as_csv(header=False).encode())
