"""A map of words that are still being trained."""

from collections.abc import Sequence

import numpy as np

from w2vtui.model.vocabulary import Vocabulary
from w2vtui.training.reference import Matrix
from w2vtui.tui.lessons.sheet import Sheet
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.map_layout import View, lay_out
from w2vtui.vectors.vectors import Vectors
from w2vtui.vectors.word_map import Subject, WordMap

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


def draw_map(sheet: Sheet, places: Matrix, marks: Sequence[tuple[str, str, str]], width: int, strong: int) -> Matrix:
    """A mark is a symbol, a label and a style; the first `strong` keep their places. Gives each one's cell."""
    labels = [label for _, label, _ in marks]
    layout = lay_out(WordMap(Subject("", {}, strong), labels, places), width, sheet.left, View())
    for (x, y), point in layout.markers.items():
        sheet.put(x, sheet.y + y, (marks[point][0], marks[point][2]))
    for label in layout.labels:
        sheet.put(label.x, sheet.y + label.y, (label.text, marks[label.point][2]))
    return np.asarray(np.floor(layout.cells) + np.array([0.5, sheet.y + 0.5]))
