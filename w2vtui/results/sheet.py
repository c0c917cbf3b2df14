"""The sheet that a chart is drawn on: its title, legend and footnote, and text that is measured to fit."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from w2vtui.display import printable

WIDTH = 468  # lengths are in printer's points; this is the text of a page with one-inch margins
DPI = 300
PIXELS = DPI / 72  # to a point
_MARGIN = 6
_LONGEST = 600  # characters; more could never fit
_LEFT_TO_RIGHT = "\u200e"


def shown(text: str) -> str:
    """Text as a figure holds it. Signs between right-to-left words are marked, or they would be read backwards."""
    text = printable(text[:_LONGEST])
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        return re.sub(r" [←→−+~]( →)? ", lambda sign: f"{_LEFT_TO_RIGHT}{sign[0]}{_LEFT_TO_RIGHT}", text)
    return text


class Sheet:
    def __init__(self, width: float = WIDTH) -> None:
        self.width = width
        self.figure = Figure((width / 72, 1), DPI)
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()  # type: ignore[no-untyped-call]
        self.axes = self.figure.add_subplot()

    def size(self, artist: Artist) -> tuple[float, float]:
        box = artist.get_window_extent(self._renderer)
        return box.width / PIXELS, box.height / PIXELS

    def measure(self, text: str, **style: Any) -> tuple[float, float]:
        return self.size(Text(text=text, figure=self.figure, **style))

    def fitted(self, text: str, width: float, most_lines: int = 1, **style: Any) -> str:
        """Text wrapped to a width, and cut short with an ellipsis if that is not enough."""
        text, lines = shown(text), list[str]()
        while self.measure(text, **style)[0] > width:
            ends = range(2, len(text))
            end = 1 + bisect_left(ends, True, key=lambda end: self.measure(text[:end] + "…", **style)[0] > width)
            if len(lines) + 1 == most_lines:
                text = text[:end] + "…"
                break
            end = text.rfind(" ", end // 2, end + 1) + 1 or end
            lines.append(text[:end].rstrip())
            text = text[end:]
        line = "\n".join([*lines, text])
        return re.sub("(?m)^", _LEFT_TO_RIGHT, line) if _LEFT_TO_RIGHT in line else line

    def finish(
        self,
        title: str,
        labels: tuple[str, str],
        height: float,
        legend: Sequence[tuple[Artist, str]] = (),
        footnote: str = "",
    ) -> None:
        """Lays everything out around axes of about this height, after which nothing moves."""
        figure, room = self.figure, self.width - 2 * _MARGIN
        heading = figure.text(0, 0, self.fitted(title, room, 3, size=10, weight="bold"), size=10, weight="bold")
        note = figure.text(0, 0, self.fitted(footnote, room, 8, size=7), size=7, color="#333333")
        key = self._legend(legend, room) if legend else None
        below_key = self.size(note)[1] + _MARGIN if footnote else 0
        below, above = below_key + (self.size(key)[1] + _MARGIN if key else 0), self.size(heading)[1] + 2 * _MARGIN
        self.axes.set_ylabel(self.fitted(labels[1], max(height - 20, 60), 2, size=9))
        height = max(height, self.size(self.axes.yaxis.label)[1] + 20)
        total = below + height + 36 + above
        figure.set_size_inches(self.width / 72, total / 72)
        heading.set(position=(_MARGIN / self.width, 1 - _MARGIN / total), va="top")
        note.set(position=(_MARGIN / self.width, _MARGIN / total), va="bottom")
        if key:
            key.set_bbox_to_anchor((0.5, below_key / total))
        engine = ConstrainedLayoutEngine(
            rect=(0, below / total, 1, 1 - (below + above) / total), w_pad=_MARGIN / 72, h_pad=4 / 72
        )
        engine.execute(figure)
        self.axes.set_xlabel(self.fitted(labels[0], self.size(self.axes)[0], 3, size=9))
        self._thin_ticks()
        engine.execute(figure)

    def _legend(self, entries: Sequence[tuple[Artist, str]], room: float) -> Any:
        names = [self.fitted(name, room - 60, 2) for _, name in entries]
        columns = max(1, min(len(names), int(room // (max(self.measure(name)[0] for name in names) + 50))))
        handles = [handle for handle, _ in entries]
        return self.figure.legend(handles, names, loc="lower center", ncols=columns, frameon=False, handlelength=3)

    def _thin_ticks(self) -> None:
        widest = max((self.measure(label.get_text())[0] for label in self.axes.get_xticklabels()), default=0)
        self.axes.locator_params(
            "x", nbins=max(1, min(8, int(self.size(self.axes)[0] / (widest + 10)))), steps=[1, 2, 5, 10]
        )
