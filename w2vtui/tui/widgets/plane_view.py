"""What every map shares: where points fall among the cells, room for their labels, zooming and panning."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from w2vtui.display import printable
from w2vtui.tui.keys import key
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets.drawn import Drawn

GROUP_MARKS = "•◆▪▴×+○"  # so that colour is not all that tells groups apart
_ZOOM_STEP = 1.4
_NUDGES = (0, -1, 1, -2, 2)  # rows by which a dot may move, to make room for its label


@dataclass(frozen=True)
class Viewport:
    """The part that is shown. The whole map runs from 0 to 1 each way."""

    x: float = 0.5
    y: float = 0.5
    zoom: float = 1.0


def cells_of(
    places: NDArray[np.float64], framed: list[int], width: int, height: int, view: Viewport
) -> NDArray[np.float64]:
    """The framed points fill the whole map."""
    if not len(places):
        return places
    places = places * [1, -1]
    low = places[framed].min(axis=0)
    span = np.ptp(places[framed], axis=0)
    shares = 0.5 + (places - low - span / 2) / np.where(span > 1e-9, span, 1)
    room = np.array([max(width - 4 - width // 8, 1), max(height - (3 if height > 16 else 1), 0.9)])
    return np.asarray((shares - [view.x, view.y]) * view.zoom * room + [width / 2 - width // 24, height / 2])


def shortened(label: str, most: int) -> str:
    label = printable(label)
    label = label if cell_len(label[:1]) else "◌" + label  # a combining mark needs something to sit on
    return label if cell_len(label) <= most else set_cell_size(label, most - 1) + "…"


def room_for(size: int, x: int, y: int, taken: NDArray[np.bool_]) -> tuple[int, int] | None:
    """The row of a dot and the start of its label, with two clear cells each side, so that whose dot it is is plain."""
    height, width = taken.shape
    for line in (y + nudge for nudge in _NUDGES if 0 <= y + nudge < height):
        for left in (x + 2, x - size - 1):
            start, end = min(left, x), max(left + size, x + 1)
            if start >= 0 and end <= width and not taken[line, max(start - 2, 0) : end + 2].any():
                taken[line, start:end] = True
                return line, left
    return None


class PlaneView(Drawn, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("zoom in", "zoom(1)", "Zoom in", "On the map: zoom in, as the wheel does"),
        key("zoom out", "zoom(-1)", "Zoom out", "On the map: zoom out", show=False),
        key("reset", "whole", "Whole map", "On the map: show all of it", show=False),
        Binding("left", "pan(-1, 0)", "Pan", key_display="←↑↓→"),
        Binding("right", "pan(1, 0)", show=False),
        Binding("up", "pan(0, -1)", show=False),
        Binding("down", "pan(0, 1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Map"
        self.viewport = Viewport()
        self._message = ""
        self._dragged = False

    def _label_border(self) -> None:
        raise NotImplementedError

    def on_resize(self) -> None:
        self._label_border()

    def say(self, message: str) -> None:
        self._message = message
        self.border_title = "Map"
        self.border_subtitle = ""
        self.draw_again()

    def _message_lines(self, width: int, height: int) -> list[Text]:
        wrapped = plain(self._message, palette(self).muted).wrap(self.app.console, max(width, 1), justify="center")
        return [*[Text()] * ((height - len(wrapped)) // 2), *wrapped]

    def _move(self, view: Viewport) -> None:
        self.viewport = Viewport(min(max(view.x, 0), 1), min(max(view.y, 0), 1), view.zoom)
        self._label_border()
        self.draw_again()

    def action_zoom(self, steps: int) -> None:
        zoom = min(max(self.viewport.zoom * _ZOOM_STEP**steps, 1), 60)
        self._move(replace(self.viewport, zoom=zoom) if zoom > 1.01 else Viewport())

    def action_pan(self, across: float, down: float) -> None:
        view = self.viewport
        self._move(Viewport(view.x + across / view.zoom / 8, view.y + down / view.zoom / 8, view.zoom))

    def action_whole(self) -> None:
        self._move(Viewport())

    def on_mouse_down(self) -> None:
        self._dragged = False

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and (event.delta_x or event.delta_y):
            self._dragged = True
            self.action_pan(-8 * event.delta_x / self.size.width, -8 * event.delta_y / self.size.height)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        """Towards the pointer."""
        closer = 8 * (1 - 1 / _ZOOM_STEP)
        self.action_pan((event.x / self.size.width - 0.5) * closer, (event.y / self.size.height - 0.5) * closer)
        self.action_zoom(1)

    def on_mouse_scroll_down(self) -> None:
        self.action_zoom(-1)
