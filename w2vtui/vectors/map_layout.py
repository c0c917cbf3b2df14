"""Fits a word map into a grid of character cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len, set_cell_size

from w2vtui.display import printable
from w2vtui.vectors.word_map import WordMap

_LONGEST_LABEL = 36
_CELLS_FOR_A_WORD = 33  # twelve words in the map of an 80 × 24 screen
_NUDGES = (0, -1, 1, -2, 2)  # rows by which a dot may move, to make room for its label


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


def _by_importance(word_map: WordMap) -> list[int]:
    """The query's words, and then the best answers; on an axis, from both ends inwards."""
    strong, rest = list(range(word_map.subject.strong)), list(range(word_map.subject.strong, len(word_map.places)))
    if word_map.subject.axis:
        rest = [point for pair in zip(rest, reversed(rest), strict=True) for point in pair]
    return list(dict.fromkeys(strong + rest))


def _cells(places: NDArray[np.float64], framed: list[int], width: int, height: int, view: View) -> NDArray[np.float64]:
    """The framed points fill the whole map."""
    if not len(places):
        return places
    places = places * [1, -1]
    low, span = places[framed].min(axis=0), np.ptp(places[framed], axis=0)
    shares = 0.5 + (places - low - span / 2) / np.where(span > 1e-9, span, 1)
    room = np.array([max(width - 4 - width // 8, 1), max(height - 1 - 2 * (height > 16), 0.9)])
    return np.asarray((shares - [view.x, view.y]) * view.zoom * room + [width / 2 - width // 24, height / 2])


def _shortened(label: str, most: int) -> str:
    label = printable(label)
    label = label if cell_len(label[:1]) else "◌" + label  # a combining mark needs something to sit on
    return label if cell_len(label) <= most else set_cell_size(label, most - 1) + "…"


def _room_for(size: int, x: int, y: int, taken: NDArray[np.bool_]) -> tuple[int, int] | None:
    """The row of a dot and the start of its label, with two clear cells each side, so that whose dot it is is plain."""
    height, width = taken.shape
    for line in (y + nudge for nudge in _NUDGES if 0 <= y + nudge < height):
        for left in (x + 2, x - size - 1):
            start, end = min(left, x), max(left + size, x + 1)
            if start >= 0 and end <= width and not taken[line, max(start - 2, 0) : end + 2].any():
                taken[line, start:end] = True
                return line, left
    return None


def lay_out(word_map: WordMap, width: int, height: int, view: View, first: int | None = None) -> Layout:
    """As many words as the room suits, each beside its dot. `first` is drawn whatever its rank.

    Other words are left out, except among clusters and chosen words, where a bare dot still shows the shape.
    """
    subject, order = word_map.subject, _by_importance(word_map)
    usual = max(float(np.mean([min(len(label), width // 2) for label in word_map.labels] or [0])) / 9, 1)
    most = max(int(width * height / _CELLS_FOR_A_WORD / usual), subject.strong, 2)
    framed = order if subject.is_clusters else order[:most]
    if first is not None and first not in framed:
        framed, order = [*framed, first], list(dict.fromkeys([*order[: subject.strong], first, *order]))
    cells = _cells(word_map.places, framed, width, height, view)
    spots = np.floor(cells).astype(int).tolist()
    in_view = [point for point in order if 0 <= spots[point][0] < width and 0 <= spots[point][1] < height]
    taken, markers, labels, bare = np.zeros((height, width), bool), {}, list[Label](), []
    for point in in_view:
        x, y = spots[point]
        text = _shortened(word_map.labels[point], min(max(x - 1, width - x - 2, 4), _LONGEST_LABEL))
        if len(labels) < most and (room := _room_for(cell_len(text), x, y, taken)):
            markers[x, room[0]], cells[point, 1] = point, cells[point, 1] + room[0] - y
            labels.append(Label(point, room[1], room[0], text))
        elif subject.is_clusters or point < subject.strong:
            bare.append(point)
    for point in bare:
        x, y = spots[point]
        if not taken[y, max(x - 2, 0) : x + 3].any():
            markers.setdefault((x, y), point)
    return Layout(cells, markers, labels)
