"""Draws bar charts and maps."""

from collections import Counter
from itertools import cycle
from math import isfinite
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from w2vtui.results.charts import MOST_BARS, Bars, Scatter
from w2vtui.results.looks import COLOURS, FILLS, GRID, HATCHES, INKS, MARKERS, SOFT, numbers
from w2vtui.results.placing import Coordinates, place_labels
from w2vtui.results.sheet import PIXELS, WIDTH, Legend, Sheet

_CROWD = 120  # labels, beyond which a map takes a whole page
_MOST_GROUPS, _MOST_STEPS = 45, 14  # that a legend names


def draw_bars(sheet: Sheet, chart: Bars) -> list[str]:
    bars = chart.bars[:MOST_BARS]
    has_remarks, most_lines = any(bar.remark for bar in bars), 2 if len(bars) <= 30 else 1
    names = [sheet.fitted(bar.name, WIDTH * (0.25 if has_remarks else 0.4), most_lines) for bar in bars]
    remarks = [sheet.fitted(bar.remark, WIDTH * 0.36, most_lines, size=7) for bar in bars if has_remarks]
    tallest = max((sheet.measure(text)[1] for text in [*names, *remarks]), default=0)
    pitch = max(tallest + 2, 17 if len(bars) <= 20 else 11)
    (axes,), rows = sheet.panels(pitch * len(bars) + 16), range(len(bars))
    looks = dict(zip(dict.fromkeys(bar.group for bar in bars), zip(cycle(FILLS), cycle(HATCHES)), strict=False))
    for row, bar in enumerate(bars):
        fill, hatch = looks[bar.group]
        if isfinite(bar.value):
            fill, dashes = ("white", "--") if bar.is_doubtful else (fill, "-")
            axes.barh(row, bar.value, 0.7, color=fill, hatch=hatch, edgecolor=SOFT, lw=0.5, ls=dashes)
        if bar.interval:
            axes.plot(bar.interval, (row, row), color="black", lw=0.9, marker="|", ms=4, mew=0.9)
    axes.set_yticks(rows, names)
    axes.set_ylim(max(len(bars), 1) - 0.4, -0.6)
    axes.tick_params("y", length=0)
    if has_remarks:
        side = axes.secondary_yaxis("right")
        side.set_yticks(rows, remarks, size=7, color=SOFT)
        side.tick_params(length=0)
        side.spines[:].set_visible(False)
    axes.axvline(0, color="black", lw=0.6)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(numbers())
    axes.grid(axis="x", color=GRID, lw=0.5)
    notes = [f"The first {len(bars)} of {len(chart.bars):,} bars are drawn."] if len(bars) < len(chart.bars) else []
    legend = [
        (Patch(facecolor=fill, hatch=hatch, edgecolor=SOFT, lw=0.5), group)
        for group, (fill, hatch) in looks.items()
        if group
    ]
    sheet.label_y(axes, chart.name_label)
    sheet.finish(chart.title, chart.value_label, legend, " ".join([chart.footnote, *notes]).strip())
    return notes


def _group_looks(chart: Scatter) -> tuple[dict[int, dict[str, Any]], list[int]]:
    """The marker of each group that has one of its own, and those that the legend names."""
    sizes = Counter(point.group for point in chart.points)
    if not chart.groups:
        return {at: {"color": INKS[at % len(INKS)], "marker": MARKERS[at % len(MARKERS)]} for at in sizes}, []
    named = [at for at, _ in sizes.most_common() if 0 <= at < len(chart.groups)]
    if chart.is_ordered:  # from dark to light, in grey too
        shades = colormaps["viridis"](np.linspace(0, 0.95, len(chart.groups)))
        steps = np.unique(np.linspace(0, len(named) - 1, min(len(named), _MOST_STEPS)).round()).astype(int)
        looks = {at: {"color": shades[at], "marker": "o", "mec": SOFT, "mew": 0.3} for at in named}
        return looks, [sorted(named)[step] for step in steps]
    named = sorted(named[:_MOST_GROUPS])
    return {
        at: {"color": colour, "marker": marker} for at, colour, marker in zip(named, cycle(COLOURS), cycle(MARKERS))
    }, named


def _draw_points(axes: Axes, chart: Scatter, places: Coordinates, radius: float) -> Legend:
    looks, named = _group_looks(chart)
    plain: dict[str, Any] = {"ls": "", "ms": radius * 1.8, "mew": 0, "zorder": 3}
    other: dict[str, Any] = {"color": "#bbbbbb", "marker": "o"}
    groups = np.array([point.group for point in chart.points], int)
    is_other = ~np.isin(groups, list(looks))
    axes.plot(*places[is_other].T, **plain | other)
    for group, look in looks.items():
        axes.plot(*places[groups == group].T, **plain | look)
    entries = [(looks[at], chart.groups[at]) for at in named] + ([(other, "other")] if is_other.any() else [])
    plain["ms"] = 5
    return [(Line2D([], [], **plain | look), name) for look, name in entries]


def draw_scatter(sheet: Sheet, chart: Scatter) -> list[str]:
    points = chart.points
    labelled = [at for at, point in enumerate(points) if point.label]
    is_crowded = len(labelled) > _CROWD
    sheet.width = 520 if is_crowded else WIDTH
    (axes,) = sheet.panels(640 if is_crowded else 350)
    size = 6 if is_crowded else 8 if len(points) <= _CROWD else 6.5
    radius = 1.4 if is_crowded or len(points) > 1000 else 2.6 if chart.groups else 2.2
    places = np.array([(point.x, point.y) for point in points], float).reshape(-1, 2)
    legend = _draw_points(axes, chart, places, radius)
    axes.add_collection(LineCollection([places[list(ends)] for ends in chart.edges], colors="#c4c4c4", lw=0.8))
    axes.margins(0.05 if is_crowded else 0.09)
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(numbers())
    sheet.label_y(axes, chart.y_label)
    sheet.finish(chart.title, chart.x_label, legend, chart.footnote)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())

    def in_data(place: tuple[float, float]) -> tuple[float, float]:
        x, y = axes.transData.inverted().transform(np.array(place) * PIXELS)
        return x, y

    labels = []
    for point in (points[at] for at in labelled):
        style = {"size": size, "weight": "bold" if point.is_strong else "normal"}
        text, ink = sheet.fitted(point.label, 150, 1, **style), SOFT if chart.groups else INKS[point.group % len(INKS)]
        labels.append(axes.text(point.x, point.y, text, style, color=ink, ha="center", va="center"))
    sizes = np.array([sheet.size(label) for label in labels]).reshape(-1, 2)
    frame = (np.array(axes.bbox.extents) / PIXELS + [2, 2, -2, -2]).tolist()
    places = np.vstack([places[labelled], np.delete(places, labelled, axis=0)])
    found, leaders = place_labels(axes.transData.transform(places) / PIXELS, sizes, frame, radius), []
    for label, start, place in zip(labels, places, found, strict=False):
        if place is None:
            label.remove()
            continue
        label.set_position(in_data(place.centre))
        leaders += [np.array([start, in_data(place.leader)])] if place.leader else []
    axes.add_collection(LineCollection(leaders, colors="#777777", lw=0.35), autolim=False)
    left = found.count(None)
    return [f"No room was found for the labels of {left:,} of the {len(points):,} points."] if left else []
