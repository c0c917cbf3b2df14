"""Draws a word map, and lets the user move about in it."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from w2vtui.tui.text import Palette, palette, plain
from w2vtui.tui.widgets.canvas import Canvas
from w2vtui.tui.widgets.drawn import Drawn
from w2vtui.vectors.map_layout import View, lay_out
from w2vtui.vectors.word_map import WordMap

_GROUP_MARKS = "•◆▪▴×+○"  # so that colour is not all that tells groups apart
_QUERY_MARK, _CLOSENESS_MARKS = "◆", "●•·"
_ZOOM_STEP = 1.4


def _looks(word_map: WordMap, drawn: list[int], colours: Palette) -> dict[int, tuple[str, str]]:
    """Each point's mark and style. Answers fall into thirds by their closeness; other words go by their group."""
    subject, words, looks = word_map.subject, word_map.words, {}
    ranked = sorted(
        (at for at in drawn if words[at] in subject.closeness), key=lambda at: -subject.closeness[words[at]]
    )
    shades = (f"bold {colours.primary}", "", colours.muted)
    for at in drawn:
        group = subject.groups[words[at]]
        if subject.is_clusters:
            looks[at] = _GROUP_MARKS[group % len(_GROUP_MARKS)], colours.series[group % len(colours.series)]
        elif at in ranked:
            third = 3 * ranked.index(at) // len(ranked)
            looks[at] = _CLOSENESS_MARKS[third], shades[third]
        else:
            looks[at] = (_QUERY_MARK, f"bold {colours.accent}") if group else ("●", colours.primary)
    return looks


class MapView(Drawn, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "plus,equals_sign", "zoom(1)", "Zoom in", key_display="+", tooltip="In the map: zoom in, as the wheel does"
        ),
        Binding("minus", "zoom(-1)", "Zoom out", show=False, tooltip="In the map: zoom out"),
        Binding("left", "pan(-1, 0)", "Pan", key_display="←↑↓→", tooltip="In the map: pan, as dragging does"),
        Binding("right", "pan(1, 0)", show=False),
        Binding("up", "pan(0, -1)", show=False),
        Binding("down", "pan(0, 1)", show=False),
        Binding("0", "whole", "Whole map", show=False, tooltip="In the map: show all of it"),
        Binding("n", "select(1)", "Next word", tooltip="In the map: select the next word; Enter goes to it"),
        Binding("N", "select(-1)", show=False),
        Binding("enter", "go", show=False),
    ]

    class Chosen(Message):
        def __init__(self, word: str) -> None:
            super().__init__()
            self.word = word

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Map"
        self.word_map: WordMap | None = None
        self.view = View()
        self.selected: str | None = None
        self._message = ""
        self._in_view: list[int] = []
        self._dragged = False
        self._covered = 0

    def points_in_view(self) -> list[int] | None:
        """None when all are."""
        if not self.word_map or self.view == View() or not self.size:
            return None
        width, height = self.size
        cells = lay_out(self.word_map, width, height, self.view).cells.tolist()
        return [at for at, (x, y) in enumerate(cells) if 0 <= x < width and 0 <= y < height]

    def show(self, word_map: WordMap) -> None:
        if not self.word_map or (self.word_map.subject.title, self.word_map.axes) != (
            word_map.subject.title,
            word_map.axes,
        ):
            self.view = View()
        self.word_map = word_map
        self._move(self.view)

    def leave_room(self, cells: int) -> None:
        """Tabs cover so much of the top border."""
        self._covered = cells
        self._label_border()

    def on_resize(self) -> None:
        self._label_border()

    def _label_border(self) -> None:
        if not (drawn := self.word_map):
            return
        title, zoom = plain(f"Map: {drawn.subject.title}"), self.view.zoom
        self.border_title = title if title.cell_len <= self.size.width - self._covered - 5 else "Map"
        if drawn.axes:
            key = f"across: {drawn.axes[0]}" + f" · up: {drawn.axes[1]}" * (
                not drawn.subject.axis or self.size.width > 60
            )
        elif drawn.subject.closeness:
            key = "● closest  • close  · further" if self.size.width > 36 else "● closer  · further"
        else:
            key = "a colour for each cluster" if drawn.subject.is_clusters else "words used alike lie together"
        self.border_subtitle = plain(key + f"  ×{zoom:.1f}" * (zoom > 1))

    def say(self, message: str) -> None:
        self.word_map, self._message = None, message
        self.border_title, self.border_subtitle = "Map", ""
        self.draw_again()

    def select(self, word: str | None) -> None:
        if word != self.selected:
            self.selected = word
            self.draw_again()

    def _move(self, view: View) -> None:
        self.view = View(min(max(view.x, 0), 1), min(max(view.y, 0), 1), view.zoom)
        self._label_border()
        self.draw_again()

    def draw(self, width: int, height: int) -> list[Text]:
        colours = palette(self)
        if self.word_map is None:
            wrapped = plain(self._message, colours.muted).wrap(self.app.console, max(width, 1), justify="center")
            return [*[Text()] * ((height - len(wrapped)) // 2), *wrapped]
        words, subject = self.word_map.words, self.word_map.subject
        chosen = words.index(self.selected) if self.selected in subject.groups and self.selected else None
        layout = lay_out(self.word_map, width, height, self.view, chosen)
        self._in_view = sorted(layout.markers.values())
        looks = _looks(self.word_map, self._in_view, colours)

        def style(point: int, is_label: bool) -> Style:
            look = f"{looks[point][1]} {'reverse' * (is_label and point == chosen)}".strip()
            return Style.parse(look) + Style(meta={"point": words[point]})

        canvas = Canvas(width, height)
        for label in layout.labels:
            canvas.put(label.x, label.y, (label.text, style(label.point, True)))
        for (x, y), point in layout.markers.items():
            canvas.put(x, y, (looks[point][0], style(point, False)))
        for label in layout.labels:  # lines keep their distance
            canvas.put(label.x - 1, label.y, " ")
            canvas.put(label.x + cell_len(label.text), label.y, " ")
        for ends in self.word_map.edges:
            canvas.line(np.floor(layout.cells[list(ends)]) + 0.5, colours.muted)
        return canvas.rows()

    def action_zoom(self, steps: int) -> None:
        zoom = min(max(self.view.zoom * _ZOOM_STEP**steps, 1), 60)
        self._move(replace(self.view, zoom=zoom) if zoom > 1.01 else View())

    def action_pan(self, across: float, down: float) -> None:
        view = self.view
        self._move(View(view.x + across / view.zoom / 8, view.y + down / view.zoom / 8, view.zoom))

    def action_whole(self) -> None:
        self._move(View())

    def action_select(self, step: int) -> None:
        if words := [self.word_map.words[at] for at in self._in_view] if self.word_map else []:
            self.select(words[(words.index(self.selected) + step) % len(words)] if self.selected in words else words[0])

    def action_go(self) -> None:
        if self.selected is not None:
            self.post_message(self.Chosen(self.selected))

    def on_mouse_down(self) -> None:
        self._dragged = False

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and (event.delta_x or event.delta_y):
            self._dragged = True
            self.action_pan(-8 * event.delta_x / self.size.width, -8 * event.delta_y / self.size.height)

    def on_click(self, event: events.Click) -> None:
        if "point" in event.style.meta and not self._dragged:
            self.post_message(self.Chosen(event.style.meta["point"]))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        """Towards the pointer."""
        closer = 8 * (1 - 1 / _ZOOM_STEP)
        self.action_pan((event.x / self.size.width - 0.5) * closer, (event.y / self.size.height - 0.5) * closer)
        self.action_zoom(1)

    def on_mouse_scroll_down(self) -> None:
        self.action_zoom(-1)
