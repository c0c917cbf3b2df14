"""What a figure shows. Nothing here draws, so any result can carry one at no cost."""

from collections.abc import Sequence
from dataclasses import dataclass

Interval = tuple[float, float] | None
MOST_BARS = 60  # that fit a page; any more are left out, with a note


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Lines:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    is_logarithmic: bool = False  # in y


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
    label: str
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


Chart = Lines | Bars | Scatter
