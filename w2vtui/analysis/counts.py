"""Where a word is: its counts by document, or by the values of a field."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.grouping import group_by
from w2vtui.analysis.question import Subject, TextQuestion, argument, parameter, top
from w2vtui.analysis.study import Study
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UsageError
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import LazyList, Table

_MOST_DRAWN = 25


class Presence(NamedTuple):
    """How many of the documents, or of a field's values, have a word."""

    word: str
    by: str
    having: int
    total: int
    highest_rate: float
    documents_of: Callable[[int], NDArray[np.intp]]  # a row of the table


def word() -> Any:
    return argument("WORD", "a word, several in a row, @LIST, or word[condition]")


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
        counts, notes = study.counts(term), list(term.notes)
        is_chosen = study.is_chosen if term.among is None else term.among
        name_of: Callable[[int], str]
        span_of: Callable[[int], str]
        if self.by:
            groups = group_by(study, self.by, self.step, among=term.among)
            kind, row_of = groups.field, groups.of_document
            name_of, span_of = groups.labels.__getitem__, groups.spans.__getitem__
            among = np.arange(len(groups.labels))
            uses, *sizes = (groups.sums(values) for values in (counts, study.lengths, study.is_chosen, counts > 0))
            notes += groups.notes
            documents = study.description(groups.of_document >= 0)
        else:
            kind, row_of = "document", np.arange(len(counts))
            name_of = span_of = study.documents.name
            among = np.flatnonzero(is_chosen)
            uses, sizes = counts, [study.lengths]
            documents = study.description(is_chosen)
        rates = 1e6 * uses / np.maximum(sizes[0], 1)
        order = among[np.argsort(-rates[among], kind="stable")][: self.top]

        def rows(
            part: slice, rates: NDArray[Any] = rates, name: Callable[[int], str] = span_of
        ) -> list[tuple[Any, ...]]:
            numbers = (values[order[part]].tolist() for values in (uses, rates, *sizes))
            return list(zip(map(name, order[part].tolist()), *numbers, strict=True))

        headings = ("name", "count", "per_million", "tokens", "documents", "documents_with")[: 3 + len(sizes)]
        table = Table(headings, LazyList(len(order), partial(rows, name=name_of)))
        bars = [Bar(name, rate, remark=f"{count:,}") for name, count, rate, *_ in rows(slice(_MOST_DRAWN))]
        footnote = "Beside each bar is the count."
        if len(bars) < len(among):
            footnote += f" The {len(bars)} highest of {len(among):,} are shown."
        having = int(np.count_nonzero(uses[among]))
        return Finding(
            f"{term.name} by {kind}",
            table,
            f"Occurrences of {term.description()} were counted by {kind} in {documents}, per million tokens.",
            chart=Bars(f"{term.name}, by {kind}", kind, "per million tokens", bars, footnote),
            notes=notes,
            shown=lambda: Table(headings, LazyList(len(order), partial(rows, rates=np.rint(rates).astype(int)))),
            details=Presence(
                term.name, kind, having, len(among), bars[0].value, lambda at: np.flatnonzero(row_of == order[at])
            ),
        )
