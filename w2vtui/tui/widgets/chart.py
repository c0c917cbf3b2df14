"""A line chart, in Braille dots."""

import math
import textwrap
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from rich.text import Text

from w2vtui.tui.text import palette
from w2vtui.tui.widgets.drawn import Drawn

_DOTS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])  # a cell's, by row and column
_FEWEST_ROWS = 5  # that a caption must leave


class Line(NamedTuple):
    x: Any
    y: Any
    colour: int = 0  # of the theme's series


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers."""
    least = (high - low) / max(most, 2)
    step = next(step for times in (1, 2, 5, 10) if (step := times * 10 ** math.floor(math.log10(least))) >= least)
    return [number * step for number in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _dots(x: Any, y: Any, width: int, height: int) -> Any:
    """The Braille pattern of each cell, for a line through points that are given as shares of the area."""
    x, y = np.clip(x, 0, 1) * (2 * width - 1), (1 - np.clip(y, 0, 1)) * (4 * height - 1)
    along = np.append(0, np.cumsum(np.maximum(abs(np.diff(x)), abs(np.diff(y)))))
    steps = np.append(np.arange(0, along[-1], 1.0), along[-1])
    across, down = (np.rint(np.interp(steps, along, values)).astype(int) for values in (x, y))
    cells = np.zeros((height, width), int)
    np.bitwise_or.at(cells, (down // 4, across // 2), _DOTS[down % 4, across % 2])
    return cells


class Chart(Drawn):
    def __init__(self, title: str, label: Callable[[float], str] = "{:.3g}".format, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel")
        self.border_title = title
        self.logarithmic = False
        self._label = label
        self._lines: list[Line] = []
        self._x_end, self._from_zero, self._caption = 1.0, False, ""
        self._shown: object = None

    def show(self, lines: Sequence[Line], x_end: float, from_zero: bool = False, caption: str = "") -> None:
        """`caption` says what the chart means, where there is room for it."""
        lines = [line for line in map(self._finite, lines) if len(line.x)]
        state = ([(x.tobytes(), y.tobytes(), colour) for x, y, colour in lines], x_end, from_zero, caption)
        if state != self._shown:
            self._shown, self._lines = state, lines
            self._x_end, self._from_zero, self._caption = x_end or 1, from_zero, caption
            self.draw_again()

    def _finite(self, line: Line) -> Line:
        x, y = np.asarray(line.x, float), np.asarray(line.y, float)
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        return Line(x, np.log10(np.maximum(y, 1e-9)) if self.logarithmic else y, line.colour)

    def draw(self, width: int, height: int) -> list[Text]:
        colours = palette(self)
        caption = textwrap.wrap(self._caption, max(width - 2, 1))
        caption = caption if height - len(caption) >= _FEWEST_ROWS else []
        above, rows = [Text.assemble((f" {line}", colours.muted)) for line in caption], height - len(caption) - 1
        if not self._lines or rows < 1 or width < 12:
            return above
        low, high = min(line.y.min() for line in self._lines), max(line.y.max() for line in self._lines)
        margin = max((high - low) * 0.03, abs(high) * 1e-3) or 0.5
        low, high = min(0, low) if self._from_zero else low - margin, high + margin
        labels = {
            (int((high - tick) / (high - low) * (4 * rows - 1) + 0.5)) // 4: self._label(
                10**tick if self.logarithmic else tick
            )
            for tick in _ticks(low, high, min(max(rows // 2, 4), 8))
        }
        indent = min(max(map(len, labels.values()), default=0) + 1, 8)
        plot = self._plot(low, high, width - indent - 2, rows)
        axis = [
            Text.assemble(
                (labels.get(row, "").rjust(indent), colours.muted), ("┤" if row in labels else "│", colours.faint)
            )
            for row in range(rows)
        ]
        scale = Text.assemble(" " * (indent + 1), (self._scale(width - indent - 2), colours.muted))
        return [*above, *(left + right for left, right in zip(axis, plot, strict=True)), scale]

    def _plot(self, low: float, high: float, width: int, height: int) -> list[Text]:
        series = palette(self).series
        cells, owners = np.zeros((2, height, width), int)
        for line in self._lines:
            starts = np.arange(0, len(line.x), -(-len(line.x) // (2 * width)))  # at most a point for each dot
            x, y = (np.add.reduceat(values, starts) / np.diff([*starts, len(values)]) for values in line[:2])
            dots = _dots(x / self._x_end, (y - low) / (high - low), width, height)
            cells |= dots
            owners[dots > 0] = line.colour % len(series)
        rows = []
        for patterns, colours in zip(np.where(cells, cells + 0x2800, 32).tolist(), owners.tolist(), strict=True):
            marks = iter(map(chr, patterns))
            rows.append(
                Text.assemble(*(("".join(next(marks) for _ in run), series[at]) for at, run in groupby(colours)))
            )
        return rows

    def _scale(self, width: int) -> str:
        scale = ""
        for tick in _ticks(0, self._x_end, min(width // 5, 10, max(int(self._x_end), 1))):
            label = f"{tick:g}"
            at = min(max(round(tick / self._x_end * (width - 1)) - len(label) // 2, 0), width + 1 - len(label))
            if at > len(scale) or not scale:
                scale = scale.ljust(at) + label
        return scale
