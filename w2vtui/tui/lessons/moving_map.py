"""A map of words that are still being trained."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from w2vtui.model.vocabulary import Vocabulary
from w2vtui.training.reference import Matrix
from w2vtui.tui.lessons.sheet import Sheet
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Vectors

_EASE = 0.15  # of the way to the best view, in one frame


def vectors_of(vocabulary: Vocabulary, matrix: Matrix) -> Vectors:
    """For the same queries as any trained model's."""
    return Vectors(Lexicon(vocabulary), matrix.astype(np.float32))


def units(matrix: Matrix) -> Matrix:
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))


class Plane:
    """It leans towards the points' two principal components. Finding those afresh would make the map flip and spin."""

    def __init__(self, dim: int) -> None:
        self.axes = np.eye(dim, 2)

    def follow(self, points: Matrix, level: Matrix | None = None) -> None:
        """`level` is a direction that should come to run from left to right."""
        spread = np.cov(points.T)
        pull = spread @ self.axes
        # The nearest pair of unit axes at right angles: it adds no turn of its own.
        left, _, right = np.linalg.svd(self.axes + 4 * _EASE * pull / (np.trace(spread) or 1), full_matrices=False)
        self.axes = left @ right
        if level is not None:
            x, y = level @ self.axes
            angle = np.clip(np.arctan2(y, x), -0.5, 0.5) * _EASE
            self.axes = self.axes @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]


def draw_map(sheet: Sheet, places: Matrix, marks: Sequence[tuple[str, str, str]], width: int) -> Matrix:
    """A mark is a symbol, a label and a style, and the first have first claim on the room. Gives each one's cell."""
    span = np.ptp(places, axis=0)
    shares = 0.5 + (places - places.min(axis=0) - span / 2) / np.where(span > 1e-9, span, 1)
    margin = np.array([9, sheet.is_roomy])
    room = np.array([width, sheet.left]) - 1 - 2 * margin
    cells = np.round(shares * room + margin + np.array([0, sheet.y]))
    spots = cells.astype(int).tolist()
    for (x, y), (symbol, _, style) in zip(spots, marks, strict=True):
        if sheet.is_free(x, y, 1):
            sheet.put(x, y, (symbol, style))
    for (x, y), (_, label, style) in zip(spots, marks, strict=True):
        size = cell_len(label) + 2
        sides = [(x - size, y), (x + 1, y)][:: 1 if x < width / 2 else -1]  # outwards, clear of the lines
        for left, line in [*sides, (x - size // 2, y - 1), (x - size // 2, y + 1)] * bool(label):
            if line >= sheet.y and left + size <= width and sheet.is_free(left, line, size):
                sheet.put(left, line, (f" {label} ", style))
                break
    return np.asarray(cells + 0.5)


def draw_arrow(sheet: Sheet, start: Matrix, end: Matrix, style: str) -> None:
    """Its head is half-way, where no word hides it."""
    (x, y), (across, down) = ((start + end) / 2).astype(int).tolist(), end - start
    if sheet.is_free(x, y, 1):
        sheet.put(x, y, ("◀▶"[int(across > 0)] if abs(across) > 2 * abs(down) else "▲▼"[int(down > 0)], style))
    sheet.line([start, end], style)
