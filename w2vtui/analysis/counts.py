"""Where a word is: its counts by document, or by the values of a field."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.grouping import group_by
from w2vtui.analysis.question import Subject, TextQuestion, argument, parameter, top
from w2vtui.analysis.study import Study, Term
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import listed
from w2vtui.errors import UsageError
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table

_MOST_DRAWN = 25


def by_document(study: Study, term: Term) -> NDArray[np.intp]:
    return np.bincount(study.documents.holding(term.found[:, 0]), minlength=len(study.documents))


def described(term: Term) -> str:
    return f"“{term.name}”" if term.words == [term.name] else f"the words of {term.name} ({listed(term.words, 30)})"


def word() -> Any:
    return argument("WORD", "a word, several in a row, or @LIST")


def step() -> Any:
    return parameter("", "group numbers or years by N; for dates also month or day", metavar="N")


@dataclass(frozen=True)
class Counts(TextQuestion):
    """A word's count in each document, or for each value of a field. The highest rate comes first."""

    HAS_FIGURE = True

    word: str = word()
    by: str = parameter("", "count by this field's values (default: by document)", metavar="FIELD")
    _: KW_ONLY
    step: str = step()
    top: int | None = top(None, "rows")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step and not self.by:
            raise UsageError("--step needs --by.")

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        term = study.term(self.word)
        counts, notes = by_document(study, term), list(term.notes)
        name_of: Callable[[int], str]
        if self.by:
            groups = group_by(study, self.by, self.step)
            kind, name_of, among = groups.field, groups.labels.__getitem__, np.arange(len(groups.labels))
            columns = [groups.sums(values) for values in (counts, study.lengths, study.is_chosen, counts > 0)]
            notes += groups.notes
        else:
            kind, name_of, among = "document", study.documents.name, np.flatnonzero(study.is_chosen)
            columns = [counts, study.lengths]
        rates = 1e6 * columns[0] / np.maximum(columns[1], 1)
        order = among[np.argsort(-rates[among], kind="stable")][: self.top]
        cells = [
            list(map(name_of, order.tolist())),
            *(values[order].tolist() for values in (columns[0], rates, *columns[1:])),
        ]
        headings = ("name", "count", "per_million", "tokens", "documents", "documents_with")[: len(cells)]
        table = Table(headings, list(zip(*cells, strict=True)))
        bars = [Bar(name, rate, remark=f"{uses:,}") for name, uses, rate, *_ in table.rows[:_MOST_DRAWN]]
        footnote = "Beside each bar is the count."
        if len(bars) < len(among):
            footnote += f" The {len(bars)} highest of {len(among):,} are shown."
        return Finding(
            f"{term.name} by {kind}",
            table,
            f"Occurrences of {described(term)} were counted by {kind} in {study.description()}, per million tokens.",
            chart=Bars(f"{term.name}, by {kind}", kind, "per million tokens", bars, footnote),
            notes=notes,
            shown=lambda: Table(headings, [(name, uses, round(rate), *rest) for name, uses, rate, *rest in table.rows]),
        )
