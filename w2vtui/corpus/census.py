"""What documents a corpus has, in brief: their kinds, and the values of each field."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.conditions import is_ordered, number
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import Column
from w2vtui.display import counted, listed

_MOST_LISTED = 300  # values


@dataclass(frozen=True)
class FieldCensus:
    name: str
    values: dict[str, int]  # with their documents, in order; only the commonest, if there are many
    distinct: int
    is_ordered: bool  # numbers or dates
    span: tuple[str, str]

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


def _of_field(name: str, column: Column) -> FieldCensus:
    counts = np.bincount(column.codes, minlength=len(column.values))
    commonest = 1 + np.argsort(-counts[1:], kind="stable")[:_MOST_LISTED]
    values = {column.values[at]: int(counts[at]) for at in commonest.tolist() if counts[at]}
    ordered = 2 * sum(map(is_ordered, values)) > len(values)
    ends = [value for value in column.values if is_ordered(value)] if ordered else [""]
    return FieldCensus(
        name,
        {value: values[value] for value in sorted(values, key=_order)},
        int(np.count_nonzero(counts[1:])),
        ordered,
        (min(ends, key=_order), max(ends, key=_order)),
    )


def take_census(documents: Documents, is_chosen: NDArray[np.bool_]) -> Census:
    kinds: Counter[str] = Counter()
    sizes = np.bincount(documents.text_of[is_chosen], minlength=len(documents.texts))
    for text, size in zip(documents.texts, sizes.tolist(), strict=True):
        kinds[text.kind] += size
    return Census(len(documents), +kinds, [_of_field(*item) for item in documents.fields.columns.items()])
