"""Draws each kind of chart. Colour never stands alone: dashes, hatching or markers go with it."""

from itertools import cycle
from math import isfinite

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from w2vtui.results.charts import MOST_BARS, Bars, Lines, Scatter
from w2vtui.results.placing import place_labels
from w2vtui.results.sheet import PIXELS, WIDTH, Sheet

# From Okabe and Ito's colours for colour-blind readers, in an order that alternates dark and light.
_COLOURS = ("#0072b2", "#e69f00", "#000000", "#56b4e9", "#d55e00", "#009e73", "#cc79a7")
_FILLS = ("#56b4e9", "#f5d58a", "#009e73", "#dddddd", "#d55e00", "#f0e442", "#cc79a7")  # a black interval shows on each
_INKS = ("#005a8e", "#a84400", "#00694d", "#8f3f6c", "#222222")  # dark enough for small text
_DASHES = ((), (5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (2.5, 2.5), (9, 2), (4, 1.5, 1, 1.5, 1, 1.5), (1, 4))
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "||||")
_MARKERS = "oD^svPX<>"
_GRID = "#e4e4e4"
_CROWD = 120  # points, beyond which a map takes a whole page


def _numbers() -> FuncFormatter:
    """In full, since a common factor in the corner is easily missed."""
    return FuncFormatter(lambda value, _: f"{round(value, 12) + 0:,.10g}".replace("-", "−"))


def draw_lines(chart: Lines) -> tuple[Sheet, list[str]]:
    sheet, legend = Sheet(), list[tuple[Artist, str]]()
    axes = sheet.axes
    for series, colour, dashes in zip(chart.series, cycle(_COLOURS), cycle(_DASHES)):
        marker = _MARKERS[len(legend) % len(_MARKERS)] if len(series.x) <= 30 else ""
        (line,) = axes.plot(series.x, series.y, color=colour, dashes=dashes, lw=1.3, marker=marker, ms=3.5)
        legend.append((line, series.name))
    if chart.is_logarithmic and any(y > 0 for series in chart.series for y in series.y):
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 1e3 else (1,)))
        if high / low < 10:
            axes.yaxis.set_major_locator(MaxNLocator(6))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(_numbers())
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)  # without commas, as these may be years
    axes.locator_params("x", integer=all(isinstance(x, int) for series in chart.series for x in series.x))
    axes.grid(color=_GRID, lw=0.5)
    sheet.finish(chart.title, (chart.x_label, chart.y_label), 220, legend if len(legend) > 1 else ())
    return sheet, []


def draw_bars(chart: Bars) -> tuple[Sheet, list[str]]:
    sheet, bars = Sheet(), chart.bars[:MOST_BARS]
    axes, rows = sheet.axes, range(len(bars))
    looks = dict(zip(dict.fromkeys(bar.group for bar in bars), zip(cycle(_FILLS), cycle(_HATCHES)), strict=False))
    for row, bar in enumerate(bars):
        fill, hatch = looks[bar.group]
        if isfinite(bar.value):
            fill, dashes = ("white", "--") if bar.is_doubtful else (fill, "-")
            axes.barh(row, bar.value, 0.7, color=fill, hatch=hatch, edgecolor="#333333", lw=0.5, ls=dashes)
        if bar.interval:
            axes.plot(bar.interval, (row, row), color="black", lw=0.9, marker="|", ms=4, mew=0.9)
    has_remarks, most_lines = any(bar.remark for bar in bars), 2 if len(bars) <= 30 else 1
    names = [sheet.fitted(bar.name, WIDTH * (0.25 if has_remarks else 0.4), most_lines) for bar in bars]
    remarks = [sheet.fitted(bar.remark, WIDTH * 0.36, most_lines, size=7) for bar in bars if has_remarks]
    axes.set_yticks(rows, names)
    axes.set_ylim(max(len(bars), 1) - 0.4, -0.6)
    axes.tick_params("y", length=0)
    if has_remarks:
        side = axes.secondary_yaxis("right")
        side.set_yticks(rows, remarks, size=7, color="#333333")
        side.tick_params(length=0)
        side.spines[:].set_visible(False)
    axes.axvline(0, color="black", lw=0.6)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(_numbers())
    axes.grid(axis="x", color=_GRID, lw=0.5)
    tallest = max((sheet.measure(text)[1] for text in [*names, *remarks]), default=0)
    pitch = max(tallest + 2, 17 if len(bars) <= 20 else 11)
    notes = [f"The first {len(bars)} of {len(chart.bars):,} bars are drawn."] if len(bars) < len(chart.bars) else []
    legend = [
        (Patch(facecolor=fill, hatch=hatch, edgecolor="#333333", lw=0.5), group)
        for group, (fill, hatch) in looks.items()
        if group
    ]
    footnote = " ".join([chart.footnote, *notes]).strip()
    sheet.finish(chart.title, (chart.value_label, chart.name_label), pitch * len(bars) + 24, legend, footnote)
    return sheet, notes


def draw_scatter(chart: Scatter) -> tuple[Sheet, list[str]]:
    points, is_crowded = chart.points, len(chart.points) > _CROWD
    sheet = Sheet(520 if is_crowded else WIDTH)
    axes, size, radius = sheet.axes, 6 if is_crowded else 8, 1.4 if is_crowded else 2.2
    places = np.array([(point.x, point.y) for point in points], float).reshape(-1, 2)
    groups = np.array([point.group for point in points], int)
    for group in np.unique(groups).tolist():
        ink, marker = _INKS[group % len(_INKS)], _MARKERS[group % len(_MARKERS)]
        axes.plot(*places[groups == group].T, ls="", color=ink, marker=marker, ms=radius * 1.8, mew=0, zorder=3)
    axes.add_collection(LineCollection([places[list(ends)] for ends in chart.edges], colors="#c4c4c4", lw=0.8))
    axes.margins(0.05 if is_crowded else 0.09)
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_numbers())
    sheet.finish(chart.title, (chart.x_label, chart.y_label), 640 if is_crowded else 360, footnote=chart.footnote)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())

    def in_data(place: tuple[float, float]) -> tuple[float, float]:
        x, y = axes.transData.inverted().transform(np.array(place) * PIXELS)
        return x, y

    labels = []
    for point in points:
        style = {"size": size, "weight": "bold" if point.is_strong else "normal"}
        text, ink = sheet.fitted(point.label, 150, 1, **style), _INKS[point.group % len(_INKS)]
        labels.append(axes.text(point.x, point.y, text, style, color=ink, ha="center", va="center"))
    sizes = np.array([sheet.size(label) for label in labels]).reshape(-1, 2)
    frame = (np.array(axes.bbox.extents) / PIXELS + [2, 2, -2, -2]).tolist()
    found, leaders = place_labels(axes.transData.transform(places) / PIXELS, sizes, frame, radius), []
    for label, start, place in zip(labels, places, found, strict=True):
        if place is None:
            label.remove()
            continue
        label.set_position(in_data(place.centre))
        leaders += [np.array([start, in_data(place.leader)])] if place.leader else []
    axes.add_collection(LineCollection(leaders, colors="#777777", lw=0.35), autolim=False)
    left = found.count(None)
    return sheet, [f"No room was found for the labels of {left:,} of the {len(points):,} points."] if left else []
