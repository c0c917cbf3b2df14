"""Where a word is: its counts by document, or by the values of a field."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.grouping import group_by
from w2vtui.analysis.study import Study, Term
from w2vtui.display import listed
from w2vtui.figures.charts import Bar, Bars
from w2vtui.figures.finding import Finding
from w2vtui.files.table import Table

_MOST_DRAWN = 25


def by_document(study: Study, term: Term) -> NDArray[np.intp]:
    return np.bincount(study.documents.holding(term.found[:, 0]), minlength=len(study.documents))


def described(term: Term) -> str:
    return f"“{term.name}”" if term.words == [term.name] else f"the words of {term.name} ({listed(term.words, 30)})"


def count(study: Study, word: str, field: str = "", step: str = "", most: int | None = None) -> Finding:
    """The highest rate first."""
    term = study.term(word)
    counts, notes = by_document(study, term), list(term.notes)
    name_of: Callable[[int], str]
    if field:
        groups = group_by(study, field, step)
        field, name_of, among = groups.field, groups.labels.__getitem__, np.arange(len(groups.labels))
        columns = [groups.sums(values) for values in (counts, study.lengths, study.is_chosen, counts > 0)]
        notes += groups.notes
    else:
        name_of, among = study.documents.name, np.flatnonzero(study.is_chosen)
        columns = [counts, study.lengths]
    rates = 1e6 * columns[0] / np.maximum(columns[1], 1)
    order = among[np.argsort(-rates[among], kind="stable")][:most]
    cells = [
        list(map(name_of, order.tolist())),
        *(values[order].tolist() for values in (columns[0], rates, *columns[1:])),
    ]
    headings = ("name", "count", "per_million", "tokens", "documents", "documents_with")[: len(cells)]
    table, kind = Table(headings, list(zip(*cells, strict=True))), field or "document"
    bars = [Bar(row[0], row[2], remark=f"{row[1]:,}") for row in table.rows[:_MOST_DRAWN]]
    shown = f" The {len(bars)} highest of {len(among):,} are shown." * (len(bars) < len(among))
    return Finding(
        f"{term.name} by {kind}",
        table,
        f"Occurrences of {described(term)} were counted by {kind} in {study.description()}, per million tokens.",
        ["counts", term.name, *["--by", field] * bool(field), *["--step", step] * bool(step), *study.scope.arguments()],
        Bars(f"{term.name}, by {kind}", kind, "per million tokens", bars, f"Beside each bar is the count.{shown}"),
        notes=notes,
    )
