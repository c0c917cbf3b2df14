"""Draws line charts, alone or in a stack: their lines, bands and doubtful points, and the names at their ends."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.markers import CARETDOWN, CARETUP
from matplotlib.text import Annotation
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from w2vtui.results.charts import Lines, Series, Stack
from w2vtui.results.line_labels import Remarks, name_ticks, remarks_of
from w2vtui.results.looks import COLOURS, DASHES, GRID, MARKERS, SOFT, numbers
from w2vtui.results.placing import spread
from w2vtui.results.sheet import PIXELS, WIDTH, Sheet

Look = dict[str, Any]
_MOST_MARKED = 30  # points of a line
_END_NAME, _END_GAP, _END_PITCH = 80, 12, 9.5  # the room for a name at the end of its line
_Y_AXIS = 56  # about the room that it takes, with the margins
_CLIPPED = "An arrowhead marks a value or an interval that runs off the scale."


class _Curve:
    """A series as arrays, in which NaN is whatever it lacks."""

    def __init__(self, series: Series) -> None:
        self.name = series.name
        self.x, self.y = np.array(series.x, float), np.array(series.y, float)
        intervals = [interval or (np.nan, np.nan) for interval in series.intervals or [None] * len(self.x)]
        self.low, self.high = np.array(intervals, float).reshape(-1, 2).T
        self.is_known = np.isfinite(self.y)
        self.is_doubtful = self.is_known & np.array(series.is_doubtful or [False] * len(self.x), bool)
        self.is_sure = self.is_known & ~self.is_doubtful

    def extent(self) -> list[float]:
        """The values that the axis must show."""
        values = np.array([self.y, self.low, self.high])[:, self.is_sure]
        return list(values[np.isfinite(values)])


def _look(number: int) -> Look:
    return {
        "color": COLOURS[number % len(COLOURS)],
        "dashes": DASHES[number % len(DASHES)],
        "marker": MARKERS[number % len(MARKERS)],
    }


def _set_scale(axes: Axes, chart: Lines, curves: Sequence[_Curve]) -> None:
    """By the sure points and their intervals, so that a thin period cannot flatten the rest."""
    values = [value for curve in curves for value in curve.extent()]
    if len(values) < 2 or min(values) == max(values):
        values += [value for curve in curves for value in curve.y[curve.is_known]]
    if chart.is_logarithmic and any(value > 0 for value in values):
        axes.set_yscale("log")
        values = [value for value in values if value > 0]
    elif values and 0 <= min(values) < max(values) / 3:
        values.append(0)
    if values:
        axes.update_datalim([(0, min(values)), (0, max(values))], updatex=False)
    axes.autoscale_view(scalex=False)
    low, high = axes.set_ylim(axes.get_ylim())
    if axes.get_yscale() == "log" and high / low >= 10:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 1e3 else (1,)))
    else:
        axes.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(numbers())
    axes.grid(color=GRID, lw=0.5)
    if low < 0 < high and min(values, default=0) < 0:
        axes.axhline(0, color="#888888", lw=0.6, zorder=1)


def _draw_curve(axes: Axes, curve: _Curve, look: Look, are_joined: bool, among: int) -> bool:
    """Returns whether any of it runs off the scale."""
    x, y, colour, is_dense = curve.x, curve.y, look["color"], len(curve.x) > _MOST_MARKED
    before, after = np.append(False, curve.is_sure)[:-1], np.append(curve.is_sure, False)[1:]
    is_on_line = curve.is_sure & (before | after) & are_joined
    if are_joined:
        line = {"color": colour, "dashes": look["dashes"]}
        axes.plot(x, np.where(curve.is_sure, y, np.nan), **line, lw=1 if is_dense else 1.3, zorder=3)
        if curve.is_doubtful.any():
            axes.plot(x, y, color=colour, lw=0.5, alpha=0.6)
        if np.isfinite(curve.low).any():
            shade = 0.2 if among <= 3 else 0.6 / among
            axes.fill_between(x, curve.low, curve.high, is_on_line.tolist(), color=colour, alpha=shade, lw=0)
    bottom, top = axes.get_ylim()
    low, high = curve.low.clip(bottom, top), curve.high.clip(bottom, top)
    is_alone = curve.is_sure & ~is_on_line
    # Among many points, the intervals of the doubtful ones would hide all else.
    is_dotted = curve.is_doubtful & (np.count_nonzero(curve.is_doubtful) * among <= 60)
    axes.vlines(x[is_alone], low[is_alone], high[is_alone], colour, lw=1)
    axes.vlines(x[is_dotted], low[is_dotted], high[is_dotted], colour, ":", lw=0.7)
    mark: Look = {"ls": "", "color": colour, "marker": look["marker"], "ms": 2.5 if is_dense else 3.8, "zorder": 4}
    is_filled, is_hollow = is_alone if is_dense else curve.is_sure, curve.is_doubtful & (y >= bottom) & (y <= top)
    axes.plot(x[is_filled], y[is_filled], **mark, mew=0.7)
    axes.plot(x[is_hollow], y[is_hollow], **mark, mew=0.7, mfc="white")
    is_above = curve.is_doubtful & (y > top) | is_dotted & (curve.high > top)
    is_below = curve.is_doubtful & (y < bottom) | is_dotted & (curve.low < bottom)
    mark |= {"ms": 4.5, "mew": 0}
    for is_off, edge, head in ((is_above, top, CARETUP), (is_below, bottom, CARETDOWN)):
        mark["marker"] = head
        axes.plot(x[is_off], np.full(is_off.sum(), edge), **mark)
    return bool((is_above | is_below).any())


def _needs_names(chart: Lines, title: str) -> bool:
    return len(chart.series) > 1 or any(
        series.name.lower() not in f"{title} {chart.title} {chart.y_label}".lower() for series in chart.series
    )


def _end_width(sheet: Sheet, chart: Lines, height: float, span: tuple[float, float]) -> float:
    """The room that names take at the ends of their lines; or none, if they must go in a legend."""
    curves = [curve for curve in map(_Curve, chart.series) if curve.is_known.any()]
    widths = [sheet.measure(sheet.fitted(curve.name, WIDTH))[0] for curve in curves]
    reach_the_end = all(curve.x[curve.is_known].max() >= np.interp(0.8, (0, 1), span) for curve in curves)
    fit = 0 < max(widths, default=0) <= _END_NAME and len(curves) * _END_PITCH <= height and len(curves) <= 8
    return max(widths) + _END_GAP if chart.are_joined and reach_the_end and fit else 0


def _name_end(sheet: Sheet, axes: Axes, curve: _Curve, look: Look) -> Annotation:
    """Its height is settled after the layout."""
    last = np.flatnonzero(curve.is_known)[-1]
    end = curve.x[last], np.clip(curve.y[last], *axes.get_ylim())
    leader = {"arrowstyle": "-", "color": look["color"], "lw": 0.4, "shrinkA": 1, "shrinkB": 4, "relpos": (0, 0.5)}
    place = {"xytext": (1.02, 0.5), "textcoords": "axes fraction", "va": "center", "annotation_clip": False}
    return axes.annotate(sheet.fitted(curve.name, WIDTH), end, **place, arrowprops=leader)  # type: ignore[arg-type]


def _settle_ends(sheet: Sheet, axes: Axes, names: Sequence[Annotation]) -> None:
    height = sheet.size(axes)[1]
    wanted = [(axes.transData.transform(name.xy)[1] - axes.bbox.y0) / PIXELS for name in names]
    for name, place in zip(names, spread(wanted, _END_PITCH, _END_PITCH / 2, height - _END_PITCH / 2), strict=True):
        name.set_y(place / height)


def _x_limits(charts: Sequence[Lines]) -> tuple[float, float]:
    places = [x for chart in charts for series in chart.series for x in series.x]
    places += [x for chart in charts for x, _ in chart.ticks]
    first, last, count = min(places, default=0), max(places, default=1), len(set(places))
    stands_apart = not all(chart.are_joined for chart in charts)
    margin = (last - first) * (0.5 / max(count - 1, 1) if stands_apart else 0.03) or 1
    return first - margin, last + margin


def draw_lines(sheet: Sheet, stack: Stack) -> list[str]:
    charts, span = stack.charts, _x_limits(stack.charts)
    height = {1: 200, 2: 130}.get(len(charts), max(60, 330 / len(charts)))
    is_named = [_needs_names(chart, stack.title) for chart in charts]
    end_widths = [
        named and _end_width(sheet, chart, height, span) for chart, named in zip(charts, is_named, strict=True)
    ]
    width = WIDTH - _Y_AXIS - max(end_widths)
    strips, notes = remarks_of(sheet, charts, width / (span[1] - span[0]))
    heights = [each for above in strips for each in (*(strip.height for strip in above), height)]
    panels = iter(sheet.panels(*heights))
    names = [series.name for chart, named in zip(charts, is_named, strict=True) if named for series in chart.series]
    looks = {name: _look(number) for number, name in enumerate(dict.fromkeys(names))}
    legend: dict[str, Line2D] = {}
    ends: dict[Axes, list[Annotation]] = {}
    is_clipped = False
    for chart, above, named, end_width in zip(charts, strips, is_named, end_widths, strict=True):
        axes = _panel(sheet, chart, above, [next(panels) for _ in range(len(above) + 1)])
        axes.set_xlim(span)
        curves = list(map(_Curve, chart.series))
        _set_scale(axes, chart, curves)
        for at, curve in enumerate(curves):
            look = looks[curve.name] if named else _look(0) | ({"color": SOFT} if looks else {})
            if not chart.are_joined:
                curve.x = curve.x + _dodge(chart, at)
            is_clipped |= _draw_curve(axes, curve, look, chart.are_joined, len(curves))
            if end_width and curve.is_known.any():
                ends.setdefault(axes, []).append(_name_end(sheet, axes, curve, look))
            elif named and curve.is_known.any():
                legend[curve.name] = _sample(look, chart.are_joined, len(curve.x))
    notes += _label_x(sheet, axes, charts, width / (span[1] - span[0]))
    footnotes = [stack.footnote, *(chart.footnote for chart in charts), _CLIPPED if is_clipped else "", *notes]
    footnote = " ".join(filter(None, dict.fromkeys(footnotes)))
    sheet.finish(stack.title, charts[-1].x_label, [(line, name) for name, line in legend.items()], footnote)
    for axes, labels in ends.items():
        _settle_ends(sheet, axes, labels)
    return notes


def _panel(sheet: Sheet, chart: Lines, strips: Sequence[Remarks], panels: Sequence[Axes]) -> Axes:
    """Writes a chart's heading and remarks, and returns the axes for its lines."""
    if chart.title:
        panels[0].set_title(sheet.fitted(chart.title, WIDTH - 150, 2, size=8.5), loc="left", size=8.5, pad=4)
    for strip, axes in zip(strips, panels, strict=False):
        strip.draw(sheet, axes)
    sheet.label_y(panels[-1], chart.y_label, 8)
    return panels[-1]


def _dodge(chart: Lines, number: int) -> float:
    """How far a series stands beside its category, so that its intervals hide no other's."""
    gaps = np.diff(np.unique([x for series in chart.series for x in series.x]))
    count = len(chart.series)
    return float((number - (count - 1) / 2) * min(0.15, 0.7 / count) * (gaps.min() if len(gaps) else 1))


def _sample(look: Look, are_joined: bool, points: int) -> Line2D:
    if not are_joined:
        return Line2D([], [], ls="", color=look["color"], marker=look["marker"], ms=3.8)
    marker = "" if points > _MOST_MARKED else look["marker"]
    return Line2D([], [], color=look["color"], dashes=look["dashes"], marker=marker, lw=1.3, ms=3.8)


def _label_x(sheet: Sheet, axes: Axes, charts: Sequence[Lines], scale: float) -> list[str]:
    if named := next((chart for chart in reversed(charts) if chart.ticks), None):
        return name_ticks(sheet, axes, named, scale)
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)  # without commas, as these may be years
    are_whole = all(isinstance(x, int) for chart in charts for series in chart.series for x in series.x)
    axes.locator_params("x", integer=are_whole)
    return []
