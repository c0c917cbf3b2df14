"""The sheet that a chart is drawn on: its title, legend and caption, and text that is measured to fit."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from w2vtui.display import printable
from w2vtui.results.looks import SOFT

WIDTH = 468  # lengths are in printer's points; this is the text of a page with one-inch margins
DPI = 300
PIXELS = DPI / 72  # to a point
_MARGIN = 6
_LONGEST_LINE = 300  # characters; more could never fit
_LEFT_TO_RIGHT = "\u200e"

Legend = Sequence[tuple[Line2D | Patch, str]]


def shown(text: str) -> str:
    """Text as a figure holds it. Signs between right-to-left words are marked, or they would be read backwards."""
    text = printable(text)
    if _has_right_to_left(text):
        return re.sub(r" [←→−+~]( →)? ", lambda sign: f"{_LEFT_TO_RIGHT}{sign[0]}{_LEFT_TO_RIGHT}", text)
    return text


def _has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)


class Sheet:
    def __init__(self, method: str = "") -> None:
        """`method` ends the caption, in smaller type."""
        self.figure = Figure((WIDTH / 72, 1), DPI)
        self.width: float = WIDTH
        self._method = method
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()  # type: ignore[no-untyped-call]
        self._heights: dict[Axes, float] = {}

    def panels(self, *heights: float) -> list[Axes]:
        """Axes one above the other, which share their x."""
        grid = self.figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        self._heights = dict(zip(grid[:, 0], heights, strict=True))
        return list(self._heights)

    def size(self, artist: Artist) -> tuple[float, float]:
        box = artist.get_window_extent(self._renderer)
        return box.width / PIXELS, box.height / PIXELS

    def measure(self, text: str, **style: Any) -> tuple[float, float]:
        return self.size(Text(text=text, figure=self.figure, **style))

    def fitted(self, text: str, width: float, most_lines: int = 1, **style: Any) -> str:
        """Text wrapped to a width, and cut short with an ellipsis if that is not enough."""
        text, lines = shown(text[: _LONGEST_LINE * most_lines]), list[str]()
        while self.measure(text[:_LONGEST_LINE], **style)[0] > width:
            ends = range(2, min(len(text), _LONGEST_LINE))
            end = 1 + bisect_left(ends, True, key=lambda end: self.measure(text[:end] + "…", **style)[0] > width)
            if len(lines) + 1 == most_lines:
                text = text[:end] + "…"
                break
            end = text.rfind(" ", end // 2, end + 1) + 1 or end
            lines.append(text[:end].rstrip())
            text = text[end:]
        line = "\n".join([*lines, text])
        return re.sub("(?m)^", _LEFT_TO_RIGHT, line) if _LEFT_TO_RIGHT in line else line

    def label_y(self, axes: Axes, label: str, size: float = 9) -> None:
        axes.set_ylabel(self.fitted(label, max(self._heights[axes], 60), 3, size=size), size=size)

    def finish(self, title: str, x_label: str, legend: Legend = (), footnote: str = "") -> None:
        """Lays everything out around the panels, after which nothing moves."""
        figure, room = self.figure, self.width - 2 * _MARGIN
        heading = figure.text(0, 0, self.fitted(title, room, 3, size=10, weight="bold"), size=10, weight="bold")
        method = self._method and f"Method. {self._method}"
        upwards: list[Any] = [
            figure.text(0, 0, self.fitted(text, room, 40, size=size), size=size, color=SOFT, va="bottom")
            for text, size in ((method, 5.8), (footnote, 7))
            if text
        ]
        key = self._legend(legend, room) if legend else None
        bottoms = [_MARGIN + 0.0]
        for part in [*upwards, key] if key else upwards:
            bottoms.append(bottoms[-1] + self.size(part)[1] + 4)
        below, above = bottoms[-1] - 2, self.size(heading)[1] + 2 * _MARGIN

        def lay_out(total: float) -> None:
            figure.set_size_inches(self.width / 72, total / 72)
            rect = (0, below / total, 1, 1 - (below + above) / total)
            ConstrainedLayoutEngine(rect=rect, w_pad=_MARGIN / 72, h_pad=3 / 72, hspace=0).execute(figure)

        *_, lowest = self._heights
        total = below + above + sum(self._heights.values()) + 200  # room for any labels, until they are measured
        lay_out(total)
        lowest.set_xlabel(self.fitted(x_label, self.size(lowest)[0], 3, size=9))
        self._thin_ticks(lowest)
        lay_out(total)
        total += sum(height - self.size(axes)[1] for axes, height in self._heights.items())
        total += max(0, self.size(lowest.yaxis.label)[1] - self._heights[lowest])
        lay_out(total)
        figure.align_ylabels()
        heading.set(position=(_MARGIN / self.width, 1 - _MARGIN / total), va="top")
        for text, bottom in zip(upwards, bottoms, strict=False):
            text.set_position((_MARGIN / self.width, bottom / total))
        if key:
            key.set_bbox_to_anchor((0.5, bottoms[-2] / total))

    def _legend(self, entries: Legend, room: float) -> Any:
        size = 8 if len(entries) <= 8 else 7
        names = [self.fitted(name, room - 60 if len(entries) <= 8 else 150, 2, size=size) for _, name in entries]
        widest = max(self.measure(name, size=size)[0] for name in names)
        handles = [handle for handle, _ in entries]
        length = 1 if all(handle.get_linestyle() == "None" for handle in handles) else 3  # dashes need room
        columns = max(1, min(len(names), int(room // (widest + (length + 2) * size))))
        spacing = {
            "handlelength": length,
            "handletextpad": 0.4,
            "columnspacing": 1.5,
            "labelspacing": 0.35,
            "borderaxespad": 0,
        }
        return self.figure.legend(
            handles, names, loc="lower center", ncols=columns, frameon=False, fontsize=size, **spacing
        )

    def _thin_ticks(self, axes: Axes) -> None:
        if isinstance(locator := axes.xaxis.get_major_locator(), MaxNLocator):
            widest = max((self.measure(label.get_text())[0] for label in axes.get_xticklabels()), default=0)
            locator.set_params(nbins=max(1, min(8, int(self.size(axes)[0] / (widest + 10)))), steps=[1, 2, 5, 10])
