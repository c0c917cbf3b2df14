"""Text along the x axis of a line chart: the names of its places, and remarks on its points.

A `scale` is in printer's points to a unit of x.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from matplotlib.axes import Axes

from w2vtui.results.charts import Lines, Series
from w2vtui.results.looks import SOFT
from w2vtui.results.sheet import Sheet

_SIZE, _LINE = 6.2, 7.6  # of remarks
_MOST_WORDS, _WIDEST_WORD, _MOST_STRIPS = 4, 64, 4
_SLANTED = 10  # the room that a slanted name takes along the axis


def _stride(places: Sequence[float], widths: Sequence[float], gap: float) -> int:
    """The least step at which texts centred on these places are clear of each other."""
    texts = list(zip(places, widths, strict=True))

    def is_clear(step: int) -> bool:
        return all(
            b - a >= (first + second) / 2 + gap for (a, first), (b, second) in zip(texts, texts[step:], strict=False)
        )

    return next(filter(is_clear, count(1)))


def name_ticks(sheet: Sheet, axes: Axes, chart: Lines, scale: float) -> list[str]:
    """On one line, or two. Failing that, periods are named at steps, and categories aslant. Returns notes."""
    ticks = sorted(chart.ticks)
    places, whole = [x for x, _ in ticks], [sheet.fitted(name, 110, size=7.5) for _, name in ticks]
    broken = [re.sub(r"(?<=–)(?=.)| ", "\n", name, count=1) for name in whole]

    def stride(names: Sequence[str]) -> int:
        return _stride([x * scale for x in places], [sheet.measure(name, size=7.5)[0] for name in names], 5)

    step = stride(whole)
    if step > 1 and stride(broken) == 1:
        axes.set_xticks(places, broken, size=7.5)
    elif step == 1 or chart.are_joined:
        axes.set_xticks(places[::step], whole[::step], size=7.5)
    else:
        room = min(b - a for a, b in pairwise(places)) * scale
        step = _stride([x * scale for x in places], [0] * len(places), 7.5)
        angle, va = (45, "top") if room >= _SLANTED else (90, "center")
        axes.set_xticks(
            places[::step], whole[::step], size=6.8, ha="right", va=va, rotation=angle, rotation_mode="anchor"
        )
        return [f"Of the {len(places):,} categories, one in {step} is named."] if step > 1 else []
    return []


@dataclass(frozen=True)
class Remarks:
    """A strip above a chart, with a column of words for each point. Crowded columns take turns on two tiers."""

    name: str
    columns: Sequence[tuple[float, str]]
    tiers: int
    is_whole: bool

    @classmethod
    def of(cls, sheet: Sheet, series: Series, name: str, scale: float) -> "Remarks":
        remarks = sorted((x, remark) for x, remark in zip(series.x, series.remarks, strict=True) if remark)
        thinned = remarks[:: 1 + len(remarks) // 60]  # more could never fit, and are slow to measure
        columns = [(x, _column(sheet, remark)) for x, remark in thinned]
        widths = [sheet.measure(text, size=_SIZE)[0] for _, text in columns]
        step = _stride([x * scale for x, _ in columns], widths, 4)
        columns = columns[:: (step + 1) // 2]
        return cls(name, columns, min(step, 2), len(columns) == len(remarks))

    @property
    def height(self) -> float:
        return self.tiers * (4 + _LINE * max(text.count("\n") + 1 for _, text in self.columns))

    def draw(self, sheet: Sheet, axes: Axes) -> None:
        across = axes.get_xaxis_transform()
        paper = {"facecolor": "white", "lw": 0, "pad": 0}  # which hides the stems of the tier above
        for at, (x, text) in enumerate(self.columns):
            foot = at % self.tiers / self.tiers + 4 / self.height
            axes.plot((x, x), (0, foot), color="#999999", lw=0.4, transform=across)
            style = {"size": _SIZE, "color": SOFT, "ha": "center", "va": "bottom", "linespacing": _LINE / _SIZE}
            axes.text(x, foot, text, style, transform=across, bbox=paper)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        axes.set_yticks([])
        sheet.label_y(axes, self.name, 7)


def _column(sheet: Sheet, remark: str) -> str:
    words = remark.split(", " if ", " in remark else " ")
    return "\n".join(sheet.fitted(word, _WIDEST_WORD, size=_SIZE) for word in words[:_MOST_WORDS])


def remarks_of(sheet: Sheet, charts: Sequence[Lines], scale: float) -> tuple[list[list[Remarks]], list[str]]:
    """The strips above each chart, and notes. Remarks that several series share are written once."""
    strips, seen = list[list[Remarks]](), set[tuple[str, ...]]()
    for chart in charts:
        own = {tuple(series.remarks): series for series in chart.series if any(series.remarks)}
        room = max(0, _MOST_STRIPS - len(seen))
        fresh = [series for remarks, series in own.items() if remarks not in seen][:room]
        strips.append([Remarks.of(sheet, series, series.name if len(own) > 1 else "", scale) for series in fresh])
        seen |= set(own)
    is_whole = len(seen) <= _MOST_STRIPS and all(strip.is_whole for above in strips for strip in above)
    return strips, [] if is_whole else ["Words are written above only those points where they fit."]
