"""What a figure shows, and the kinds of file that it can be. Nothing here draws, so any result can carry one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass, replace
from pathlib import Path
from typing import Any

from w2vtui.errors import UsageError

Interval = tuple[float, float] | None
MOST_BARS = 60  # that fit a page; any more are left out, with a note
FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float]  # NaN leaves a gap
    intervals: Sequence[Interval] = ()  # of each point, drawn as a band
    is_doubtful: Sequence[bool] = ()  # of each point. It is drawn hollow, and does not set the axis.
    remarks: Sequence[str] = ()  # of each point, such as its period's neighbours


@dataclass(frozen=True)
class Lines:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    is_logarithmic: bool = False  # in y
    footnote: str = ""
    ticks: Sequence[tuple[float, str]] = ()  # places along x and their names, in place of plain numbers
    are_joined: bool = True  # if not, x holds categories, and each point stands alone with its interval


@dataclass(frozen=True)
class Stack:
    """Line charts one above the other, which share their x."""

    title: str
    charts: Sequence[Lines]
    footnote: str = ""


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    interval: Interval = None
    remark: str = ""  # written beside it
    is_doubtful: bool = False  # drawn hollow
    group: str = ""  # bars of a group share a colour, which a legend names


@dataclass(frozen=True)
class Bars:
    """Horizontal, the first on top."""

    title: str
    name_label: str
    value_label: str
    bars: Sequence[Bar]
    footnote: str = ""  # says what intervals, remarks and hollow bars mean


@dataclass(frozen=True)
class Point:
    label: str  # may be empty
    x: float
    y: float
    group: int = 0
    is_strong: bool = False


@dataclass(frozen=True)
class Scatter:
    title: str
    x_label: str
    y_label: str
    points: Sequence[Point]  # the most important first
    edges: Sequence[tuple[int, int]] = ()
    footnote: str = ""
    groups: Sequence[str] = ()  # the name of each `Point.group`, for a legend. Points of any other are grey.
    is_ordered: bool = False  # the groups are steps of a scale, such as years


AnyChart = Lines | Stack | Bars | Scatter


def reworded(part: Any, change: Callable[[str], str]) -> Any:
    """A chart, or a part of one, with each of its texts changed."""
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{name: reworded(value, change) for name, value in vars(part).items()})
    if isinstance(part, list | tuple):
        return tuple(reworded(each, change) for each in part)
    return change(part) if isinstance(part, str) else part


def named_format(path: Path) -> str | None:
    ending = path.suffix.lower().removeprefix(".")
    return ending if ending in FORMATS else None


def figure_format(path: Path) -> str:
    if format := named_format(path):
        return format
    raise UsageError(f"A figure cannot be saved as {path.name or path}.", "End the name with .svg, .pdf or .png.")
