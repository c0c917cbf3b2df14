"""A figure's lines in the terminal, each labelled in place, with one period marked."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rich.text import Text
from textual import events
from textual.message import Message

from w2vtui.results.charts import Lines, Series
from w2vtui.tui.text import Palette, palette, plain
from w2vtui.tui.widgets.canvas import Canvas
from w2vtui.tui.widgets.chart import round_ticks
from w2vtui.tui.widgets.drawn import Drawn

_FEWEST_ROWS = 5  # that the marked period's figures must leave
_ROOM_FOR_A_DOT, _ROOM_FOR_WHISKERS = 2, 4  # columns between periods
_MOST_WHISKERED = 2  # lines


def _is_sure(series: Series) -> NDArray[np.bool_]:
    is_doubtful = np.array(series.is_doubtful or [False] * len(series.y))
    return np.asarray(np.isfinite(series.y) & ~is_doubtful)


def _extent(chart: Lines) -> tuple[float, float]:
    """Of y. It holds 0, and the sure points with most of their intervals; doubtful ones count only if all are."""
    values: list[float] = []
    ends: list[float] = []
    for series in chart.series:
        for at in np.flatnonzero(_is_sure(series)).tolist():
            values.append(series.y[at])
            ends += (series.intervals and series.intervals[at]) or ()
    values = values or [value for series in chart.series for value in series.y if math.isfinite(value)]
    low, high = min(0, *values), max(0, *values)
    margin = (high - low) / 4
    low, high = max(min([low, *ends]), low - margin), min(max([high, *ends]), high + margin)
    return (low, high) if high > low else (0, 1)


def _figure(value: float, largest: float) -> str:
    digits = 2 if largest <= 1 else 1 if largest < 10 else 0
    return f"{round(value, digits) + 0:,.{digits}f}".replace("-", "−")


def _packed(parts: Sequence[Text], width: int) -> list[Text]:
    lines: list[Text] = []
    for part in parts:
        if lines and lines[-1].cell_len + 2 + part.cell_len <= width:
            lines[-1] += Text("  ") + part
        else:
            lines.append(Text(" ") + part)
    return lines


class _Plot:
    """The axes, and a margin on the right for the lines' names."""

    def __init__(self, chart: Lines, width: int, height: int, colours: Palette) -> None:
        self.canvas = Canvas(width, height)
        self._chart, self._colours, self._rows = chart, colours, height - 1
        self._low, self._high = _extent(chart)
        ticks = round_ticks(self._low, self._high, min(max(self._rows // 2, 4), 8))
        self._labels = {int(self._row(tick)): f"{tick:,g}".replace("-", "−") for tick in ticks}
        self._left = max(map(len, self._labels.values()), default=0) + 2
        longest = max(plain(series.name).cell_len for series in chart.series)
        self.has_names = 0 < longest <= max(width // 4, 10)  # longer ones are told by their colours, below
        self._right = width - 1 - (longest + 1 if self.has_names else 0)
        every = [x for series in chart.series for x in series.x]
        self._first, self._last = min(every), max(every)
        spacing = (self._right - self._left) / len(set(every))
        self._has_dots = spacing >= _ROOM_FOR_A_DOT or not chart.are_joined
        self.has_whiskers = spacing >= _ROOM_FOR_WHISKERS and len(chart.series) <= _MOST_WHISKERED

    def _row(self, value: float) -> float:
        share = (self._high - value) / (self._high - self._low)
        return min(max(share, 0), 1) * (self._rows - 1) + 0.5

    def column(self, x: float) -> int:
        share = (x - self._first) / (self._last - self._first) if self._last > self._first else 0.5
        return self._left + 1 + round(share * (self._right - self._left - 2))

    def axes(self) -> None:
        muted, end = self._colours.muted, 0
        for row in range(self._rows):
            label = self._labels.get(row, "").rjust(self._left - 1)
            self.canvas.put(0, row, (label, muted), ("┤" if row in self._labels else "│", self._colours.faint))
        ticks = self._chart.ticks or [(self._first, f"{self._first:g}")]
        if not self._chart.ticks and self._last > self._first:
            most = min((self._right - self._left) // 6, max(int(self._last - self._first), 2))
            ticks = [(x, f"{x:g}") for x in round_ticks(self._first, self._last, most)]
        for x, name in ticks:
            text = plain(name)
            text.truncate(12, overflow="ellipsis")
            start = min(max(self.column(x) - text.cell_len // 2, 0), self.canvas.width - text.cell_len)
            if start >= end:
                end = self.canvas.put(start, self._rows, (text.plain, muted)) + 1

    def line(self, series: Series, colour: str) -> None:
        """A stretch is dashed if it ends on a doubtful point, or passes a missing one."""
        is_sure, known = _is_sure(series), np.flatnonzero(np.isfinite(series.y)).tolist()
        for start, end in pairwise([*known, *known[-1:]] if self._chart.are_joined else []):
            points = [(self.column(series.x[at]) + 0.5, self._row(series.y[at])) for at in (start, end)]
            self.canvas.line(points, colour, dashed=not is_sure[start : end + 1].all())

    def whiskers(self, series: Series, colour: str) -> None:
        for x, ends in zip(series.x, series.intervals or (), strict=False):
            if ends:
                self.canvas.line([(self.column(x) + 0.5, self._row(end)) for end in ends], f"dim {colour}")

    def dots(self, series: Series, colour: str, marked: int | None = None) -> None:
        """Those of every period, or only the marked one."""
        is_sure = _is_sure(series)
        for at in [marked] if marked is not None else range(len(series.y) if self._has_dots else 0):
            if math.isfinite(value := series.y[at]):
                sign = "○" if not is_sure[at] else "•" if marked is None else "●"
                sign = "↑" if value > self._high else "↓" if value < self._low else sign
                self.canvas.put(self.column(series.x[at]), int(self._row(value)), (sign, colour))

    def interval(self, series: Series, colour: str, at: int) -> None:
        if series.intervals and (ends := series.intervals[at]):
            for row in range(int(self._row(ends[1])), int(self._row(ends[0])) + 1):
                self.canvas.put(self.column(series.x[at]), row, ("┃", colour))

    def rule(self, x: float) -> None:
        for row in range(self._rows):
            self.canvas.put(self.column(x), row, ("┊", self._colours.muted))

    def name(self, series: Series, colour: str) -> None:
        """In the free row that is nearest to the line's end."""
        if (known := np.flatnonzero(np.isfinite(series.y))).size and self.has_names:
            end, text = self._row(series.y[known[-1]]), plain(series.name)
            rows = sorted(range(self._rows), key=lambda row: abs(row + 0.5 - end))
            row = next((row for row in rows if self.canvas.is_free(self._right + 1, row, 1)), -1)
            self.canvas.put(self._right + 1, row, (text.plain, f"bold {colour}"))


class Curves(Drawn):
    class Clicked(Message):
        def __init__(self, x: float) -> None:
            super().__init__()
            self.x = x

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self.chart: Lines | None = None
        self._marked: float | None = None
        self._places: dict[float, int] = {}  # the column of each x

    def mark(self, x: float) -> None:
        """And draw the `chart` as it now is."""
        self._marked = x
        self.draw_again()

    def _marked_point(self, series: Series) -> int | None:
        return next((at for at, x in enumerate(series.x) if x == self._marked), None)

    def _figures(self, chart: Lines, inks: Sequence[str], with_intervals: bool) -> list[Text]:
        """Of the marked period."""
        muted, parts = palette(self).muted, []
        largest = max(map(abs, _extent(chart)))
        for series, ink in zip(chart.series, inks, strict=True):
            if (at := self._marked_point(series)) is None:
                continue
            part = plain(f"{series.name} ".lstrip(), ink)
            if not math.isfinite(series.y[at]):
                part += plain("–", muted)
            else:
                part += plain(_figure(series.y[at], largest), "bold")
                if with_intervals and series.intervals and (ends := series.intervals[at]):
                    low, high = (_figure(end, largest) for end in ends)
                    part += plain(f" ({low}{' to ' if ends[0] < 0 else '–'}{high})", muted)
            parts.append(part)
        return parts

    def draw(self, width: int, height: int) -> list[Text]:
        colours, chart = palette(self), self.chart
        if not chart or width < 24 or height < 3:
            return []
        if not any(math.isfinite(value) for series in chart.series for value in series.y):
            return [*[Text()] * (height // 2), plain("No period has enough uses.".center(width), colours.muted)]
        inks = [colours.series[at % len(colours.series)] for at in range(len(chart.series))]
        # Their room is the same in every period, so that the lines stand still as the mark moves.
        widest = sum(plain(series.name).cell_len + 24 for series in chart.series)
        room = min(-(-widest // width), len(chart.series), max(height - _FEWEST_ROWS - 1, 1))
        if len(figures := _packed(self._figures(chart, inks, True), width)) > room:
            figures = _packed(self._figures(chart, inks, False), width)
        plot = _Plot(chart, width, height - room, colours)
        self._places = {x: plot.column(x) for series in chart.series for x in series.x}
        plot.axes()
        lines = list(zip(chart.series, inks, strict=True))
        marks = [(series, ink, at) for series, ink in lines if (at := self._marked_point(series)) is not None]
        for mark in marks:
            plot.dots(*mark)
        for mark in marks:
            plot.interval(*mark)
        if self._marked is not None:
            plot.rule(self._marked)
        for series, ink in lines if plot.has_whiskers else ():
            plot.whiskers(series, ink)
        for series, ink in lines:
            plot.dots(series, ink)
            plot.line(series, ink)
            plot.name(series, ink)
        return [*plot.canvas.rows(), *figures[:room]]

    def on_click(self, event: events.Click) -> None:
        if self._places and (place := event.get_content_offset(self)):
            self.post_message(self.Clicked(min(self._places, key=lambda x: abs(self._places[x] - place.x))))
