"""Exports that are CSV."""

from collections.abc import Callable, Iterable
from typing import IO

import numpy as np

from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.results.table import Table
from w2vtui.vectors.top_k import Rows
from w2vtui.vectors.vectors import Vectors


def _cell(text: str, verbatim: bool) -> str:
    return Table((), [(text,)]).as_csv(header=False, verbatim=verbatim)[:-1] if text else ""


def export_vectors(vectors: Vectors, file: IO[bytes], verbatim: bool) -> None:
    """A word and its numbers on each line. Nine digits restore a float32."""
    file.write(Table(("word", *(f"v{at + 1}" for at in range(vectors.dim))), []).as_csv().encode())
    for word, row in zip(vectors.words, vectors.matrix, strict=True):
        file.write((_cell(word, verbatim) + ",%.9g" * len(row) % tuple(row.tolist()) + "\n").encode())


def export_rankings(
    vocabulary: Vocabulary,
    file: IO[bytes],
    heading: str,
    blocks: Iterable[tuple[int, Rows, Floats]],
    verbatim: bool,
    progress: Callable[[float], None],
) -> None:
    """Every word's best rows as `top_k` gives them, with one pair a line. A score of -inf is left out."""
    columns = ("word", "rank", heading, "score", *(("label", f"{heading}_label") if vocabulary.labels else ()))
    file.write(Table(columns, []).as_csv().encode())
    words = [_cell(word, verbatim) for word in vocabulary.words]
    labels = [f",{_cell(label, verbatim)}" for label in vocabulary.labels or ()] or [""] * len(words)
    for start, best, scores in blocks:
        for row, (others, values) in enumerate(zip(best, scores, strict=True), start):
            lines = [
                f"{words[row]},{rank},{words[other]},{value:.6g}{labels[row]}{labels[other]}\n"
                for rank, (other, value) in enumerate(zip(others.tolist(), values.tolist(), strict=True), 1)
                if value > -np.inf
            ]
            file.write("".join(lines).encode())
        progress((start + len(best)) / len(words))
