"""What documents a corpus has, in brief: their kinds, and the values of each field."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.conditions import DATE, is_ordered, number
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import Column, Fields
from w2vtui.display import counted, listed

_MOST_LISTED = 300  # values


@dataclass(frozen=True)
class FieldCensus:
    name: str
    values: dict[str, int]  # with their documents, in order; only the commonest, if there are many
    distinct: int
    is_ordered: bool  # numbers or dates
    span: tuple[str, str]  # the least and the greatest, if it is ordered

    def summary(self) -> str:
        if self.is_ordered and self.distinct > 3:
            return f"{self.span[0]} to {self.span[1]}"
        return listed(list(self.values), 3) if self.distinct <= 3 else counted(self.distinct, "value")


@dataclass(frozen=True)
class Census:
    total: int
    kinds: Counter[str]  # of the chosen documents
    fields: list[FieldCensus]  # of all

    def summary(self) -> str:
        chosen, whole = self.kinds.total(), counted(self.total, "document")
        kinds = ", ".join(
            f"{count:,} {kind}" if len(self.kinds) > 1 else kind for kind, count in self.kinds.most_common()
        )
        return f"{whole if chosen == self.total else f'{chosen:,} of {whole}'} ({kinds})"


def _order(value: str) -> tuple[float, str]:
    return number(value) or 0, value.casefold()


def _span(values: list[str], commonest: Collection[str]) -> tuple[str, str]:
    """The first and last date or, where those are the fewer, the least and greatest number."""
    if sum(bool(DATE.fullmatch(value)) for value in commonest) > sum(number(value) is not None for value in commonest):
        dates = list(filter(DATE.fullmatch, values))
        return min(dates), max(dates)
    numbers = np.array(list(map(number, values)), float)
    return values[np.nanargmin(numbers)], values[np.nanargmax(numbers)]


def census_of_field(name: str, column: Column, is_counted: NDArray[np.bool_] | slice) -> FieldCensus:
    counts = np.bincount(column.codes[is_counted], minlength=len(column.values))
    counts[0] = 0  # of documents with no value
    used = np.flatnonzero(counts)
    commonest = used[np.argsort(-counts[used], kind="stable")[:_MOST_LISTED]]
    values = {column.values[code]: int(counts[code]) for code in commonest.tolist()}
    ordered = 2 * sum(map(is_ordered, values)) > len(values)
    span = _span([column.values[code] for code in used.tolist()], values) if ordered else ("", "")
    return FieldCensus(name, {value: values[value] for value in sorted(values, key=_order)}, len(used), ordered, span)


def census_of_fields(fields: Fields, is_counted: NDArray[np.bool_] | slice = slice(None)) -> list[FieldCensus]:
    return [census_of_field(name, column, is_counted) for name, column in fields.columns.items()]


def take_census(documents: Documents, is_chosen: NDArray[np.bool_]) -> Census:
    kinds: Counter[str] = Counter()
    sizes = np.bincount(documents.text_of[is_chosen], minlength=len(documents.texts))
    for text, size in zip(documents.texts, sizes.tolist(), strict=True):
        kinds[text.kind] += size
    return Census(len(documents), +kinds, census_of_fields(documents.fields))
