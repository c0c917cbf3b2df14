"""What a timeline found: a word's periods, each with its rate, its neighbours and its likeness to other words."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.results.table import Table

FEWEST_DOCUMENTS = 5
FEWEST_EXPECTED = 5  # uses, at the word's rate in all the periods
FEWEST_SCORED = 10  # uses, below which a period has no vector
FEWEST_SURE = 20  # uses, below which its vector is doubtful
CHANGED_AT = 0.01  # a p-value. People try many words, and one in twenty would mislead too often.


class Nearness(NamedTuple):
    """A period's cosine with a word, a list or an axis. The figures are None where its uses are too few."""

    to: str
    score: float | None = None
    low: float | None = None
    high: float | None = None
    spread: float | None = None  # the standard deviation over the model and its replicas, if it has any


class Period(NamedTuple):
    period: str  # where it starts
    label: str  # as shown. It begins and ends where the data do: 2020–2021
    whole_label: str  # 2020–2039
    group: str  # its value of the field that splits the lines; empty without one
    x: float  # its place along a chart
    members: NDArray[np.intp]  # its documents' numbers
    condition: str  # that they meet, beside the question's own, as `where` takes it
    units: int
    uses: int
    per_million: float
    low: float | None
    high: float | None
    tokens: int
    thin: bool  # it has too little text to trust its rate
    neighbours: list[str]  # the words that stand near it
    stability: list[float]  # of each neighbour: the share of resamples in which it stays near the top
    similar: list[str]  # the words that are used like it; none where its uses are too few
    near: list[Nearness]  # one for each of the course's anchors

    @property
    def documents(self) -> int:
        return len(self.members)

    @property
    def is_doubtful(self) -> bool:
        """Whether what it says of meaning rests on little."""
        return self.thin or self.uses < FEWEST_SURE

    @property
    def marked(self) -> str:
        return f"{self.label}*" if self.is_doubtful else self.label


class Course(NamedTuple):
    """A word's periods, in order. With a split, each group's periods follow those of the group before."""

    word: str
    field: str
    periods: list[Period]
    anchors: list[str]  # what each period is compared with; none if no period has uses enough
    are_chosen: bool  # the anchors were not asked for
    change: float | None  # the p-value of a difference in use between the periods; None if too few can be compared
    unit: str  # what the anchors' intervals are over: a field, "document" or "use"
    rate_unit: str  # the same for the rates. It differs only where too few units use the word.
    step: str  # as it was given or chosen
    split: str  # a field, or empty
    is_ordered: bool  # the periods are times or numbers, and not categories
    ticks: list[tuple[float, str]]  # places along x and their names; none if x is plain numbers
    conditions: str  # on the documents

    @property
    def groups(self) -> dict[str, list[Period]]:
        """Without a split there is one, whose name is empty."""
        groups: dict[str, list[Period]] = {}
        for period in self.periods:
            groups.setdefault(period.group, []).append(period)
        return groups

    @property
    def has_changed(self) -> bool:
        return self.change is not None and self.change <= CHANGED_AT

    @property
    def has_curves(self) -> bool:
        return any(near.score is not None for period in self.periods for near in period.near)

    def design(self) -> str:
        return f"by {self.unit}" + ("" if self.unit == self.rate_unit else f" (for rates, by {self.rate_unit})")

    def verdict(self) -> str:
        """Whether its contexts changed, and where the anchors came from."""
        by = f"{self.field} and {self.split}" if self.split else self.field
        if self.change is None:
            said = "Too few periods have uses enough to compare."
        elif self.has_changed:
            said = f"Its contexts differ by {by} (p ≤ {self.change:g})."
        else:
            said = f"No clear change in its contexts (p = {self.change:.2g}, over {CHANGED_AT})."
        if not (self.are_chosen and self.anchors):
            return said
        names = " and ".join(f"“{anchor}”" for anchor in self.anchors)
        verb = "were" if len(self.anchors) > 1 else "was"
        return f"{said} {names} {verb} chosen {'to show how' if self.has_changed else 'as a near neighbour'}."

    def caveat(self) -> str:
        little = f"fewer than {FEWEST_DOCUMENTS} documents or {FEWEST_SURE} uses, or little text"
        return f"A period with * has {little}." if any(period.is_doubtful for period in self.periods) else ""

    def _record(self, period: Period) -> dict[str, Any]:
        return {
            "period": period.period,
            "label": period.whole_label,
            "documents": period.documents,
            "count": period.uses,
            "per_million": period.per_million,
            "low": period.low,
            "high": period.high,
            "tokens": period.tokens,
            "thin": period.thin,
            "neighbours": period.neighbours,
            "stability": period.stability,
            "span": period.label,
            **({"group": period.group} if self.split else {}),
            "unit": self.unit,
            "units": period.units,
            "doubtful": period.is_doubtful,
            "similar": period.similar,
        }

    def records(self) -> list[dict[str, Any]]:
        return [
            {**self._record(period), "near": [{**near._asdict(), "chosen": self.are_chosen} for near in period.near]}
            for period in self.periods
        ]

    def table(self) -> Table:
        def cell(value: Any) -> Any:
            if not isinstance(value, list):
                return value
            return " ".join(item if isinstance(item, str) else f"{item:.2f}" for item in value)

        has_spread = any(near.spread is not None for period in self.periods for near in period.near)
        figures = Nearness._fields[1 : 4 + has_spread]
        rows = [
            (
                *map(cell, self._record(period).values()),
                *(getattr(near, key) for near in period.near for key in figures),
            )
            for period in self.periods
        ]
        return Table((*self._record(self.periods[0]), *(f"{key} {to}" for to in self.anchors for key in figures)), rows)

    def shown(self) -> Table:
        def cells(period: Period) -> tuple[Any, ...]:
            rate = "" if period.low is None else f" ({period.low:,.0f}–{period.high:,.0f})"
            scores = (
                "" if near.score is None else f"{near.score:.2f} ({near.low:.2f} to {near.high:.2f})"
                for near in period.near
            )
            return (
                *([period.group] if self.split else []),
                period.marked,
                period.uses,
                f"{period.per_million:,.0f}{rate}" if period.tokens else "",
                *scores,
                ", ".join(period.similar[:4]),
            )

        headings = (self.field, "count", "per million", *(f"~ {to}" for to in self.anchors), "used like")
        rows = [cells(period) for period in self.periods if period.documents or not self.split]
        return Table((self.split, *headings) if self.split else headings, rows)
