"""Draws a word map, and lets the user move about in it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import BindingType

from w2vtui.analysis.word_map import WordMap
from w2vtui.tui import requests
from w2vtui.tui.keys import key
from w2vtui.tui.text import Palette, palette, plain
from w2vtui.tui.widgets.canvas import Canvas
from w2vtui.tui.widgets.plane_view import GROUP_MARKS, PlaneView, Viewport, cells_of, room_for, shortened

_QUERY_MARK, _CLOSENESS_MARKS = "◆", "●•·"
_LONGEST_LABEL = 36
_CELLS_FOR_A_WORD = 33  # twelve words in the map of an 80 × 24 screen


@dataclass(frozen=True)
class PointLabel:
    point: int
    x: int
    y: int
    text: str


@dataclass(frozen=True)
class Placement:
    cells: NDArray[np.float64]  # of every point, in view or not
    markers: dict[tuple[int, int], int]
    labels: list[PointLabel]


def _by_importance(word_map: WordMap) -> list[int]:
    """The query's words, and then the best answers; on an axis, from both ends inwards."""
    strong = list(range(word_map.content.strong))
    rest = list(range(word_map.content.strong, len(word_map.places)))
    if word_map.content.axis:
        rest = [point for pair in zip(rest, reversed(rest), strict=True) for point in pair]
    return list(dict.fromkeys(strong + rest))


def lay_out(word_map: WordMap, width: int, height: int, view: Viewport, first: int | None = None) -> Placement:
    """As many words as the room suits, each beside its dot. `first` is drawn whatever its rank.

    Other words are left out, except among clusters and chosen words, where a bare dot still shows the shape.
    """
    content = word_map.content
    order = _by_importance(word_map)
    usual = max(float(np.mean([min(len(label), width // 2) for label in word_map.labels] or [0])) / 9, 1)
    most = max(int(width * height / _CELLS_FOR_A_WORD / usual), content.strong, 2)
    framed = order if content.is_clusters else order[:most]
    if first is not None and first not in framed:
        framed = [*framed, first]
        order = list(dict.fromkeys([*order[: content.strong], first, *order]))
    cells = cells_of(word_map.places, framed, width, height, view)
    spots = np.floor(cells).astype(int).tolist()
    in_view = [point for point in order if 0 <= spots[point][0] < width and 0 <= spots[point][1] < height]
    taken = np.zeros((height, width), bool)
    markers = {}
    labels = list[PointLabel]()
    bare = []
    for point in in_view:
        x, y = spots[point]
        text = shortened(word_map.labels[point], min(max(x - 1, width - x - 2, 4), _LONGEST_LABEL))
        if len(labels) < most and (room := room_for(cell_len(text), x, y, taken)):
            markers[x, room[0]] = point
            cells[point, 1] = cells[point, 1] + room[0] - y
            labels.append(PointLabel(point, room[1], room[0], text))
        elif content.is_clusters or point < content.strong:
            bare.append(point)
    for point in bare:
        x, y = spots[point]
        if not taken[y, max(x - 2, 0) : x + 3].any():
            markers.setdefault((x, y), point)
    return Placement(cells, markers, labels)


def _looks(word_map: WordMap, drawn: list[int], colours: Palette) -> dict[int, tuple[str, str]]:
    """Each point's mark and style. Answers fall into thirds by their closeness; other words go by their group."""
    content = word_map.content
    words = word_map.words
    looks = {}
    ranked = sorted(
        (at for at in drawn if words[at] in content.closeness), key=lambda at: -content.closeness[words[at]]
    )
    shades = (f"bold {colours.primary}", "", colours.muted)
    for at in drawn:
        group = content.groups[words[at]]
        if content.is_clusters:
            looks[at] = GROUP_MARKS[group % len(GROUP_MARKS)], colours.series[group % len(colours.series)]
        elif at in ranked:
            third = 3 * ranked.index(at) // len(ranked)
            looks[at] = _CLOSENESS_MARKS[third], shades[third]
        else:
            looks[at] = (_QUERY_MARK, f"bold {colours.accent}") if group else ("●", colours.primary)
    return looks


class MapView(PlaneView):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("next", "select(1)", "Next word", "On the map: select the next word; Enter goes to it"),
        key("previous", "select(-1)", "Previous word", show=False),
        key("go", "go", "Go to", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.word_map: WordMap | None = None
        self.selected: str | None = None
        self._in_view: list[int] = []
        self._words_at: dict[tuple[int, int], str] = {}  # by cell

    def points_in_view(self) -> list[int] | None:
        """None when all are."""
        if not self.word_map or self.viewport == Viewport() or not self.size:
            return None
        width, height = self.size
        cells = lay_out(self.word_map, width, height, self.viewport).cells.tolist()
        return [at for at, (x, y) in enumerate(cells) if 0 <= x < width and 0 <= y < height]

    def show(self, word_map: WordMap) -> None:
        """Another map of the same thing keeps the zoom, and lies as the last did."""
        earlier = self.word_map
        if earlier and (earlier.content.title, earlier.axes) == (word_map.content.title, word_map.axes):
            self.word_map = word_map.turned_like(earlier)
            self._move(self.viewport)
        else:
            self.word_map = word_map
            self._move(Viewport())

    def _label_border(self) -> None:
        if not (drawn := self.word_map):
            return
        if drawn.axes:
            legend = f"across: {drawn.axes[0]}"
            if not drawn.content.axis or self.size.width > 60:
                legend += f" · up: {drawn.axes[1]}"
        elif drawn.content.closeness:
            legend = "● closest  • close  · further" if self.size.width > 36 else "● closer  · further"
        else:
            legend = "a colour for each cluster" if drawn.content.is_clusters else "words used alike lie together"
        if self.viewport.zoom > 1:
            legend += f"  ×{self.viewport.zoom:.1f}"
        self.border_title = plain(f"Map: {drawn.content.title}")
        self.border_subtitle = plain(legend)

    def say(self, message: str) -> None:
        self.word_map = None
        super().say(message)

    def select(self, word: str | None) -> None:
        if word != self.selected:
            self.selected = word
            self.draw_again()

    def draw(self, width: int, height: int) -> list[Text]:
        colours = palette(self)
        if self.word_map is None:
            return self._message_lines(width, height)
        words, content = self.word_map.words, self.word_map.content
        chosen = words.index(self.selected) if self.selected in content.groups and self.selected else None
        layout = lay_out(self.word_map, width, height, self.viewport, chosen)
        self._in_view = sorted(layout.markers.values())
        looks = _looks(self.word_map, self._in_view, colours)

        canvas = Canvas(width, height)
        self._words_at = {cell: words[point] for cell, point in layout.markers.items()}
        for label in layout.labels:
            _, style = looks[label.point]
            canvas.put(label.x, label.y, (label.text, f"{style} reverse" if label.point == chosen else style))
            self._words_at |= {(label.x + at, label.y): words[label.point] for at in range(cell_len(label.text))}
        for (x, y), point in layout.markers.items():
            canvas.put(x, y, looks[point])
        for label in layout.labels:  # lines keep their distance
            canvas.put(label.x - 1, label.y, " ")
            canvas.put(label.x + cell_len(label.text), label.y, " ")
        for ends in self.word_map.edges:
            canvas.line(np.floor(layout.cells[list(ends)]) + 0.5, colours.muted)
        return canvas.rows()

    def action_select(self, step: int) -> None:
        if words := [self.word_map.words[at] for at in self._in_view] if self.word_map else []:
            self.select(words[(words.index(self.selected) + step) % len(words)] if self.selected in words else words[0])

    def action_go(self) -> None:
        if self.selected is not None:
            self.post_message(requests.Explore(self.selected, is_word=True))

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self)
        if self.word_map and place is not None and place in self._words_at and not self._dragged:
            self.post_message(requests.Explore(self._words_at[place], is_word=True))
