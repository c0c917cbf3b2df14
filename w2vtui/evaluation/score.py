"""A score, with its interval and its baselines."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from w2vtui.evaluation.intervals import Numbers, Spread, correlation_interval, share_interval, spread_of_share
from w2vtui.results.charts import Interval
from w2vtui.results.table import Table

_BASELINE_NAMES = {
    "popular": "most popular",
    "basket": "same basket",
    "knn": "item-kNN",
    "ease": "EASE",
    "random": "random clusters",
    "mean": "plain mean",
    "shuffled": "shuffled lists",
}


@dataclass(frozen=True)
class Measure:
    """What the scores of one kind are, in words."""

    name: str
    method: str
    mistakes_title: str = ""  # with {} for the set
    mistake_columns: tuple[str, ...] = ("a", "b", "c", "expected", "answer")
    query: str = ""  # that looks into a mistake, with {} for its cells
    is_correlation: bool = False  # or else a share


HIT_RATE = Measure(
    "hit rate",
    "The hit rate is the share of held-out items among the k that were recommended; its interval is over baskets.",
)


@dataclass(frozen=True)
class Score:
    """How well some vectors did on one task, or on one section of it."""

    name: str
    kind: str  # "hits", "field", or that of a set of questions
    score: float | None  # None if it cannot be told
    answered: int
    total: int
    sections: list["Score"] = field(default_factory=list)
    mistakes: list[tuple[Any, ...]] = field(default_factory=list)  # for pairs: all of them, the worst placed first
    path: Path | None = None  # of the questions
    baselines: dict[str, float | None] = field(default_factory=dict)
    # For each question in order: from 0 to 1, or NaN if it was not answered.
    outcomes: Numbers | None = field(default=None, compare=False)
    measure: Measure = HIT_RATE
    spread: Spread | None = field(default=None, compare=False)  # if none, the outcomes are independent
    notes: list[str] = field(default_factory=list)  # on what was left out

    @property
    def uncertainty(self) -> Spread | None:
        return self.spread or (None if self.outcomes is None else spread_of_share(self.outcomes))

    @cached_property
    def interval(self) -> Interval:
        """The 95% interval over samples of questions. Too few give none."""
        if self.score is None or (spread := self.uncertainty) is None:
            return None
        find = correlation_interval if self.measure.is_correlation else share_interval
        return find(self.score, self.answered, spread)

    def named_baselines(self) -> dict[str, float | None]:
        return {_BASELINE_NAMES.get(name, name): value for name, value in self.baselines.items()}

    def strongest_baseline(self) -> tuple[str, float] | None:
        known = [(name, value) for name, value in self.named_baselines().items() if value is not None]
        return max(known, key=lambda baseline: baseline[1], default=None)

    @property
    def is_beaten(self) -> bool:
        """Whether a baseline lies above its interval."""
        return bool(self.interval and (strongest := self.strongest_baseline()) and strongest[1] > self.interval[1])

    def verdict(self) -> str:
        """How it stands to the strongest baseline. One within its interval is level with it."""
        if self.score is None or not self.interval or not (strongest := self.strongest_baseline()):
            return ""
        name, value = strongest
        if self.is_beaten:
            return f"A baseline wins: {name} has {self.figure(value)}, and this model {self.figure(self.score)}."
        if value < self.interval[0]:
            return f"This model beats every baseline; the best is {name}, with {self.figure(value)}."
        return f"Too close to call: {name} has {self.figure(value)}, and this model {self.figure(self.score)}."

    def mistake_table(self) -> Table:
        return Table(self.measure.mistake_columns, self.mistakes)

    def figure(self, value: float | None) -> str:
        return "n/a" if value is None else f"{value:.3f}" if self.measure.is_correlation else f"{value:.1%}"

    def interval_text(self) -> str:
        if self.interval:
            return " to ".join(map(self.figure, self.interval))
        return "too few to tell" if self.score is not None and self.uncertainty else ""

    def baselines_text(self) -> str:
        known = [(name, value) for name, value in self.named_baselines().items() if value is not None]
        return ", ".join(f"{name}: {self.figure(value)}" for name, value in known)

    def text(self) -> str:
        baselines = "" if self.score is None else self.baselines_text()
        return f"{self.figure(self.score)} ({baselines})" if baselines else self.figure(self.score)

    def summary(self) -> str:
        interval = f" ({self.interval_text()})" if self.interval else ""
        return "; ".join(filter(None, [self.figure(self.score) + interval, self.baselines_text()]))

    def coverage(self) -> str:
        return f"{self.answered:,} of {self.total:,} answered"

    def as_json(self) -> dict[str, Any]:
        summary = {name: getattr(self, name) for name in ("name", "kind", "score", "answered", "total")}
        summary["low"], summary["high"] = self.interval or (None, None)
        summary |= {"baseline": self.baselines.get("popular")} if self.kind == "hits" else {}
        summary |= {"baselines": self.baselines} if self.baselines else {}
        return summary | ({"sections": [section.as_json() for section in self.sections]} if self.sections else {})
