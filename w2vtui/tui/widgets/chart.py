"""A line chart."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from w2vtui.tui.text import palette


class Line(NamedTuple):
    x: Any
    y: Any
    colour: int = 0  # of the theme's series


class _Ticks(NumericAxisFormatter):
    def __init__(self, label: Callable[[float], str], most: Callable[[], int]) -> None:
        self._label, self._most = label, most

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        return super().get_ticks(min_, max_, max(3, min(max_ticks, self._most())))

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [self._label(tick) for tick in ticks]


class Chart(PlotWidget, can_focus=False):
    def __init__(self, title: str, label: Callable[[float], str] = "{:.3g}".format, id: str | None = None) -> None:
        super().__init__(allow_pan_and_zoom=False, id=id, classes="panel")
        self.border_title = title
        self.logarithmic = False
        self._label = label
        self._drawn: object = None

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 6
        self.set_x_formatter(_Ticks("{:g}".format, lambda: self.size.width // 8))
        self.set_y_formatter(
            _Ticks(lambda y: self._label(10**y if self.logarithmic else y), lambda: self.size.height // 2)
        )

    def show(self, lines: Sequence[Line], x_end: float, from_zero: bool = False) -> None:
        """Drawing is slow, so lines are thinned to two points a column, and drawn only when they have changed."""
        colours = palette(self).series
        lines = [self._thinned(line) for line in lines if len(line.x)]
        state = ([(line.x.tobytes(), line.y.tobytes()) for line in lines], x_end, colours)
        if state == self._drawn:
            return
        self._drawn = state
        self.clear()
        low, high = (min(line.y.min() for line in lines), max(line.y.max() for line in lines)) if lines else (0, 1)
        margin = (high - low) * 0.05 or abs(high) * 0.05 or 0.5
        self.set_xlimits(0, x_end or 1)
        self.set_ylimits(min(0, low) if from_zero or not lines else low - margin, high + margin)
        for line in lines:
            x, y = (np.repeat(values, 2) if len(values) == 1 else values for values in (line.x, line.y))
            self.plot(x, y, colours[line.colour % len(colours)], HiResMode.BRAILLE)

    def _thinned(self, line: Line) -> Line:
        x, y = np.asarray(line.x, float), np.asarray(line.y, float)
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        if not len(x):
            x = y = np.zeros(1)
        starts = np.arange(0, len(x), -(-len(x) // max(2 * self.size.width, 40)))
        x, y = (np.add.reduceat(values, starts) / np.diff([*starts, len(values)]) for values in (x, y))
        return Line(x, np.log10(np.maximum(y, 1e-9)) if self.logarithmic else y, line.colour)
