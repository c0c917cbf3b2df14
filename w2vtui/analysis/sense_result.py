"""What `senses` found: each use's sense, and the senses with their words and their shares over time."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.passages import Uses, passage_record
from w2vtui.analysis.periods import Periods
from w2vtui.analysis.sense_sorting import Sorting
from w2vtui.analysis.shares import FEWEST_USES, PeriodShares
from w2vtui.analysis.study import Study
from w2vtui.corpus.concordance import Passage
from w2vtui.display import counted
from w2vtui.results.charts import AnyChart, Bar, Bars, Lines, Series, Stack
from w2vtui.results.table import LazyList, Table

_TYPICAL, _CANDIDATES = 3, 20  # passages
_MOST_PANELS = 6
_SHOWN_CONTEXT = 50  # characters on each side


class Sense(NamedTuple):
    number: int  # from 1
    name: str  # that a person gave it, or empty
    words: list[str]
    share: float
    moved: int  # of its uses, by a person
    uses: Uses  # the moved ones first, and then the most typical

    def label(self, most: int = 3) -> str:
        words = map(self.uses.study.lexicon.vocabulary.label, self.words[:most])
        return f"{self.number} {self.name or ', '.join(words)}".strip()

    def typical(self, context: int) -> list[Passage]:
        """No two are the same, and they are from different documents where the best allow it."""
        best = list({passage.text: passage for passage in self.uses.passages(context)[:_CANDIDATES]}.values())
        documents = [passage.document for passage in best]
        return [best[at] for at in sorted(range(len(best)), key=lambda at: documents[at] in documents[:at])[:_TYPICAL]]


class OverTime(NamedTuple):
    periods: Periods
    unit: str  # what the intervals are over
    shares: list[PeriodShares]

    def records(self) -> list[dict[str, Any]]:
        groups = self.periods.groups
        return [
            {"period": name, "label": label, "sense": sense, "count": share.uses, "share": share.share}
            | {"low": share.low, "high": share.high, "uses": period.uses, "doubtful": period.is_doubtful}
            for name, label, period in zip(groups.names, groups.labels, self.shares, strict=True)
            for sense, share in enumerate(period.shares, 1)
        ]

    def series(self, sense: int, name: str) -> Series:
        shares = [period.shares[sense] for period in self.shares]
        return Series(
            name,
            self.periods.axis.places,
            [math.nan if share.share is None else 100 * share.share for share in shares],
            [None if low is None or high is None else (100 * low, 100 * high) for _, _, low, high in shares],
            [period.is_doubtful for period in self.shares],
        )


@dataclass(frozen=True)
class WordSenses:
    study: Study
    word: str
    senses: list[Sense]
    uses: Uses  # all of them, in the text's order
    labels: NDArray[np.intp]  # of those, from 0
    over_time: OverTime | None
    sorting: Sorting
    is_corrected: bool
    are_clear: bool | None  # None if a person made them

    def _use_records(self) -> LazyList[dict[str, Any]]:
        passages = self.uses.passages()

        def records(part: slice) -> list[dict[str, Any]]:
            pairs = zip(passages[part], self.labels[part].tolist(), strict=True)
            return [{**passage_record(self.study, passage), "sense": label + 1} for passage, label in pairs]

        return LazyList(len(passages), records)

    def as_json(self) -> dict[str, Any]:
        senses = [
            {"sense": sense.number, "count": len(sense.uses), "words": sense.words, "name": sense.name}
            | {"share": sense.share, "typical": [passage_record(self.study, one) for one in sense.typical(80)]}
            for sense in self.senses
        ]
        return {
            "word": self.word,
            "clear": self.are_clear,
            "corrected": self.is_corrected,
            "senses": senses,
            "unit": self.over_time and self.over_time.unit,
            "periods": self.over_time.records() if self.over_time else [],
            "uses": self._use_records(),
        }

    def table(self) -> Table:
        """The numbers of the chart."""
        described = [(sense.name, " ".join(sense.words)) for sense in self.senses]
        if self.over_time:
            records = self.over_time.records()
            rows = [(*record.values(), *described[record["sense"] - 1]) for record in records]
            return Table((*records[0], "name", "words"), rows)
        rows = [(sense.number, len(sense.uses), sense.share, *described[sense.number - 1]) for sense in self.senses]
        return Table(("sense", "count", "share", "name", "words"), rows)

    def shown(self) -> Table:
        rows: list[tuple[str, str]] = []
        for sense in self.senses:
            words = ", ".join(map(self.study.lexicon.vocabulary.label, sense.words))
            size = f"{counted(len(sense.uses), 'use')}, {sense.share:.0%}"
            rows.append((f"Sense {sense.number} {sense.name}".strip() + f" ({size})", words))
            rows += [*((f"  {one.place}", one.text) for one in sense.typical(_SHOWN_CONTEXT)), ("", "")]
        if not self.over_time or len(self.senses) == 1:
            return Table(("", ""), rows[:-1])
        periods, unit, shares = self.over_time
        rows.append((periods.groups.field, f"each sense's share, with its 95% interval by {unit}"))
        for label, period in zip(periods.groups.spans, shares, strict=True):
            cells = (
                f"{sense}: {share:4.0%} ({low:.0%}–{high:.0%})".ljust(19)
                for sense, (_, share, low, high) in enumerate(period.shares, 1)
                if period.uses
            )
            rows.append((f"  {label} ({counted(period.uses, 'use')})", " ".join(cells)))
        return Table(("", ""), rows)

    def chart(self) -> Lines | Bars:
        where = f" Only documents with {self.study.scope.where}." if self.study.scope.where else ""
        about = f"{counted(len(self.uses), 'use')}.{where}"
        if self.is_corrected:
            about += " The senses were corrected by hand."
        elif not self.are_clear:
            about += " No clear senses were found." if len(self.senses) == 1 else " They are not all clearly apart."
        if not self.over_time:
            bars = [Bar(sense.label(), 100 * sense.share, remark=f"{len(sense.uses):,}") for sense in self.senses]
            return Bars(f"Senses of {self.word}", "sense", "% of uses", bars, f"{about} Beside each bar is the count.")
        periods, unit, shares = self.over_time
        about += f" Intervals are 95%, by {unit}."
        if any(period.is_doubtful and period.uses for period in shares):
            about += f" A hollow point rests on under {FEWEST_USES} uses, or on one {unit}."
        field, axis = periods.groups.field, periods.axis
        series = [self.over_time.series(at, sense.label()) for at, sense in enumerate(self.senses)]
        title = f"Senses of {self.word}, by {field}"
        return Lines(title, field, "% of uses", series, footnote=about, ticks=axis.ticks, are_joined=axis.is_ordered)

    def figure(self) -> AnyChart:
        """With a panel for each sense if they are few, since their intervals would hide each other."""
        chart = self.chart()
        if not (isinstance(chart, Lines) and 1 < len(self.senses) <= _MOST_PANELS):
            return chart
        panels = [
            replace(chart, title=f"Sense {sense.label(5)}", series=[replace(series, name="")], footnote="")
            for sense, series in zip(self.senses, chart.series, strict=True)
        ]
        return Stack(chart.title, panels, chart.footnote)
