"""Fits a word map into a grid of character cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len, set_cell_size

from w2vtui.display import printable
from w2vtui.vectors.word_map import WordMap

_LONGEST_LABEL = 24


@dataclass(frozen=True)
class View:
    """The part that is shown. The whole map runs from 0 to 1 each way."""

    x: float = 0.5
    y: float = 0.5
    zoom: float = 1.0


@dataclass(frozen=True)
class Label:
    point: int
    x: int
    y: int
    text: str


@dataclass(frozen=True)
class Layout:
    cells: NDArray[np.float64]  # of every point, in view or not
    markers: dict[tuple[int, int], int]
    labels: list[Label]


def _cells(word_map: WordMap, width: int, height: int, view: View) -> NDArray[np.float64]:
    places = word_map.places * [1, -1]
    if not len(places):
        return places
    span = np.ptp(places, axis=0)
    shares = 0.5 + (places - places.min(axis=0) - span / 2) / np.where(span > 1e-9, span, 1)
    room = np.array([max(width - 10, 1), max(height - 2, 1)])
    return np.asarray((shares - [view.x, view.y]) * view.zoom * room + [width / 2, height / 2])


def _shortened(label: str) -> str:
    label = printable(label)
    label = label if cell_len(label[:1]) else "◌" + label  # a combining mark needs something to sit on
    return label if cell_len(label) <= _LONGEST_LABEL else set_cell_size(label, _LONGEST_LABEL - 1) + "…"


def lay_out(word_map: WordMap, width: int, height: int, view: View, first: int | None = None) -> Layout:
    """Labels are placed in order of importance, and never touch. A word with no room for one is left a dot."""
    cells = _cells(word_map, width, height, view)
    spots = {
        point: (x, y)
        for point, (x, y) in enumerate(np.floor(cells).astype(int).tolist())
        if 0 <= x < width and 0 <= y < height
    }
    order = sorted(spots, key=lambda point: point != first)
    markers: dict[tuple[int, int], int] = {}
    for point in order:
        if point < word_map.subject.strong or point == first:
            markers.setdefault(spots[point], point)
    written, labels = np.zeros((height, width + 2), bool), []  # with a spare column on each side
    for point in order:
        (x, y), text = spots[point], _shortened(word_map.labels[point])
        size = cell_len(text)
        if written[y, x : x + 3].any() and (x, y) not in markers:
            continue
        middle = max(0, min(x - size // 2, width - size))
        for left, line in ((x + 2, y), (x - size - 1, y), (middle, y - 1), (middle, y + 1)):
            inside = 0 <= left <= width - size and 0 <= line < height
            if (
                inside
                and not written[line, left : left + size + 2].any()
                and not any((at, line) in markers for at in range(left - 1, left + size + 1))
            ):
                written[line, left + 1 : left + size + 1] = True
                markers.setdefault((x, y), point)
                labels.append(Label(point, left, line, text))
                break
    for point in order:
        x, y = spots[point]
        if not written[y, x : x + 3].any():
            markers.setdefault((x, y), point)
    return Layout(cells, markers, labels)
