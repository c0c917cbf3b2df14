"""Charts in the terminal: curves, and the bars of position weights."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.text import Text
from textual.widget import Widget

from w2vtui.model.positions import offsets, placed_dimensions
from w2vtui.model.tables import Floats
from w2vtui.tui.text import Palette, lines, palette, plain
from w2vtui.tui.widgets.canvas import Canvas
from w2vtui.tui.widgets.drawn import Drawn

_FEWEST_ROWS = 5  # that a caption must leave
_EIGHTHS = " ▁▂▃▄▅▆▇█"


class Line(NamedTuple):
    x: Any
    y: Any
    colour: int = 0  # of the theme's series


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers."""
    least = (high - low) / max(most, 2)
    step = next(step for times in (1, 2, 5, 10) if (step := times * 10 ** math.floor(math.log10(least))) >= least)
    return [number * step for number in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


class Chart(Drawn):
    def __init__(self, title: str, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel")
        self.border_title = title
        self.logarithmic = False
        self._lines: list[Line] = []
        self._x_end = 1.0
        self._from_zero = False
        self._caption = ""

    def show(self, curves: Sequence[Line], x_end: float, from_zero: bool = False, caption: str = "") -> None:
        """`caption` says what the chart means, where there is room for it."""
        self._lines = [line for line in map(self._finite, curves) if len(line.x)]
        self._x_end = x_end or 1
        self._from_zero = from_zero
        self._caption = caption
        self.draw_again()

    def _finite(self, line: Line) -> Line:
        x, y = np.asarray(line.x, float), np.asarray(line.y, float)
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        return Line(x, np.log10(np.maximum(y, 1e-9)) if self.logarithmic else y, line.colour)

    def draw(self, width: int, height: int) -> list[Text]:
        colours = palette(self)
        caption = textwrap.wrap(self._caption, max(width - 2, 1))
        caption = caption if height - len(caption) >= _FEWEST_ROWS else []
        above = [plain(f" {line}", colours.muted) for line in caption]
        rows = height - len(caption) - 1
        if not self._lines or rows < 1 or width < 12:
            return above
        low = min(line.y.min() for line in self._lines)
        high = max(line.y.max() for line in self._lines)
        margin = max((high - low) * 0.03, abs(high) * 1e-3) or 0.5
        low = min(0, low) if self._from_zero else low - margin
        high += margin

        def row_of(value: Any) -> Any:
            return (high - value) / (high - low) * (rows - 1 / 4) + 1 / 8  # between the middles of the outer dots

        digits = max(3, 2 - math.floor(math.log10(high - low)))  # that tell a logarithmic axis's ticks apart
        labels = {
            int(row_of(tick)): f"{10**tick:.{digits}g}" if self.logarithmic else f"{tick:g}"
            for tick in round_ticks(low, high, min(max(rows // 2, 4), 8))
        }
        indent = min(max(map(len, labels.values()), default=0) + 1, 8)
        columns = width - indent - 2
        canvas = Canvas(width, rows + 1)
        for row in range(rows):
            label = labels.get(row, "").rjust(indent)
            canvas.put(0, row, (label, colours.muted), ("┤" if row in labels else "│", colours.faint))
        canvas.put(indent + 1, rows, (self._scale(columns), colours.muted))
        for line in self._lines:
            starts = np.arange(0, len(line.x), -(-len(line.x) // (2 * columns)))  # at most a point for each dot
            x, y = (np.add.reduceat(values, starts) / np.diff([*starts, len(values)]) for values in (line.x, line.y))
            across = indent + 1 + np.clip(x / self._x_end, 0, 1) * (columns - 1 / 2) + 1 / 4
            canvas.line(np.column_stack([across, row_of(y)]), colours.series[line.colour % len(colours.series)])
        return above + canvas.rows()

    def _scale(self, width: int) -> str:
        scale = ""
        for tick in round_ticks(0, self._x_end, min(width // 5, 10, max(int(self._x_end), 1))):
            label = f"{tick:g}"
            at = min(max(round(tick / self._x_end * (width - 1)) - len(label) // 2, 0), width + 1 - len(label))
            if at > len(scale) or not scale:
                scale = scale.ljust(at) + label
        return scale


def position_bars(table: Floats, width: int, height: int, colours: Palette) -> Text:
    """A bar is the root mean square of an offset's weights. Where not all fit, the nearest are shown."""
    sizes = np.sqrt(np.square(table[:, : placed_dimensions(table.shape[1])]).mean(axis=1))
    size_at = dict(zip(offsets(len(table) // 2), np.nan_to_num(sizes, posinf=0).tolist(), strict=True))
    reach = max(1, min(len(table) // 2, (width - 1) // 2))
    step = max(1, min(width // (2 * reach + 1), 4))
    top = max(*size_at.values(), 1e-9)
    rows = max(height - 1, 1)

    def cell(offset: int, row: int) -> str:
        eighths = round((size_at.get(offset, 0) / top * rows - row) * 8)
        return (_EIGHTHS[min(max(eighths, 0), 8)] * max(step - 1, 1)).ljust(step)

    bars = ["".join(cell(offset, row) for offset in range(-reach, reach + 1)) for row in reversed(range(rows))]
    half = reach * step
    scale = f"{f'−{reach}':<{half}}{'•':^{max(step - 1, 1)}}{f'+{reach}':>{half}}"
    return lines(
        *(Text(line, colours.primary, no_wrap=True) for line in bars), Text(scale, colours.muted, no_wrap=True)
    )


class PositionChart(Widget):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.display = False
        self.border_title = "Position weights"
        self.border_subtitle = "how much each nearby place counts"
        self._table: Floats | None = None

    def show(self, table: Floats | None) -> None:
        if table is not self._table:
            self._table = table
            self.display = table is not None
            self.refresh()

    def render(self) -> Text:
        return Text() if self._table is None else position_bars(self._table, *self.size, palette(self))
