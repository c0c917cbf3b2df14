"""A timeline as a figure: meaning above, and frequency below."""

import math
from statistics import median

from w2vtui.analysis.course import FEWEST_SCORED, Course, Period
from w2vtui.results.charts import Interval, Lines, Series, Stack


def _interval(low: float | None, high: float | None) -> Interval:
    return None if low is None or high is None else (low, high)


def _meaning(name: str, periods: list[Period], anchor: int, has_remarks: bool) -> Series:
    nears = [period.near[anchor] for period in periods]
    return Series(
        name,
        [period.x for period in periods],
        [math.nan if near.score is None else near.score for near in nears],
        [_interval(near.low, near.high) for near in nears],
        [period.is_doubtful for period in periods],
        [", ".join(period.similar[:2]) for period in periods] if has_remarks else (),
    )


def _are_thin(periods: list[Period]) -> list[bool]:
    """Also a doubtful stub of a period, such as the first, whose wide interval would set the scale."""
    usual = median(period.tokens for period in periods)
    return [period.thin or (period.is_doubtful and period.tokens < usual / 4) for period in periods]


def _frequency(name: str, periods: list[Period]) -> Series:
    return Series(
        name,
        [period.x for period in periods],
        [period.per_million if period.tokens else math.nan for period in periods],
        [_interval(period.low, period.high) for period in periods],
        _are_thin(periods),
    )


def _caption(course: Course) -> str:
    marks = "Bands" if course.is_ordered else "Lines"
    parts = [f"{marks} are 95% intervals, {course.design()}."]
    if course.conditions:
        parts.append(f"Only documents with {course.conditions}.")
    if course.are_chosen and course.anchors:
        parts.append(course.verdict())
    marked = [pair for periods in course.groups.values() for pair in zip(periods, _are_thin(periods), strict=True)]
    if any(period.tokens and (is_thin or (period.is_doubtful and period.similar)) for period, is_thin in marked):
        parts.append("A hollow point rests on few documents or few uses.")
    if course.has_curves and any(period.uses < FEWEST_SCORED for period in course.periods):
        parts.append(f"A period with under {FEWEST_SCORED} uses has no similarity.")
    return " ".join(parts)


def chart_of(course: Course) -> Stack:
    """With a split, each anchor has a chart of its own, so that a colour always means one group."""

    def lines(y_label: str, series: list[Series]) -> Lines:
        return Lines("", course.field, y_label, series, ticks=course.ticks, are_joined=course.is_ordered)

    groups, anchors = course.groups.items(), list(enumerate(course.anchors))
    if course.split:
        above = [
            lines(f"similarity to {to}", [_meaning(group, periods, at, False) for group, periods in groups])
            for at, to in anchors
        ]
    else:
        series = [_meaning(to, course.periods, at, at == 0) for at, to in anchors]
        above = (
            [lines("similarity" if len(series) > 1 else f"similarity to {series[0].name}", series)] if series else []
        )
    below = lines("per million tokens", [_frequency(group or course.word, periods) for group, periods in groups])
    title = f"{course.word}, by {course.field}" + (f" and {course.split}" if course.split else "")
    return Stack(title, [*above, below], _caption(course))
