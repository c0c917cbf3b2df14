"""What documents a corpus has, in brief: their kinds, and the values of each field."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.amounts import are_ordered, is_known, likeliest
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import Fields
from w2vtui.display import counted, listed

_MOST_LISTED = 300  # values


@dataclass(frozen=True)
class FieldCensus:
    name: str
    values: dict[str, int]  # with their documents, in order; only the commonest, if there are many
    distinct: int
    is_ordered: bool = False  # numbers or dates
    are_dates: bool = False
    span: tuple[str, str] = ("", "")  # the least and the greatest, if it is ordered
    extent: tuple[float, float] = (0, 0)  # the same as numbers; for dates, in months

    def summary(self) -> str:
        if self.is_ordered and self.distinct > 3:
            return f"{self.span[0]} to {self.span[1]}"
        return listed(list(self.values), 3) if self.distinct <= 3 else counted(self.distinct, "value")

    def middle(self) -> str:
        """Of an ordered field: the value that cuts the documents into about equal halves."""
        in_order = [value for value, count in self.values.items() for _ in range(min(count, 1000))]
        return in_order[len(in_order) // 2]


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


def census_of_field(fields: Fields, name: str, is_counted: NDArray[np.bool_] | slice) -> FieldCensus:
    column = fields.columns[name]
    counts = np.bincount(column.codes[is_counted], minlength=len(column.values))
    counts[0] = 0  # of documents with no value
    used = np.flatnonzero(counts)
    commonest = used[np.argsort(-counts[used], kind="stable")[:_MOST_LISTED]].tolist()
    commonest.sort(key=lambda code: column.values[code].casefold())

    def values() -> dict[str, int]:
        return {column.values[code]: int(counts[code]) for code in commonest}

    if not are_ordered(values()):
        return FieldCensus(name, values(), len(used))
    amounts = fields.amounts(name)
    reading = likeliest(amounts.dates)["local"] if amounts.are_dates else likeliest(amounts.readings)
    if not len(known := used[is_known(reading)[used]]):
        return FieldCensus(name, values(), len(used))
    commonest = [commonest[at] for at in np.argsort(reading[commonest], kind="stable")]
    ends = known[[reading[known].argmin(), reading[known].argmax()]]
    first, last = (column.values[code] for code in ends)
    if amounts.are_dates and len(first) > len("1880") and first.replace(".", "").isdecimal() and first.count(".") < 2:
        first, last = map(str, reading[ends].astype("M8[D]"))  # nobody can read 1262304000
    low, high = (reading[ends].astype("M8[M]") if amounts.are_dates else reading[ends]).astype(float).tolist()
    return FieldCensus(name, values(), len(used), True, amounts.are_dates, (first, last), (low, high))


def census_of_fields(fields: Fields, is_counted: NDArray[np.bool_] | slice = slice(None)) -> list[FieldCensus]:
    return [census_of_field(fields, name, is_counted) for name in fields.columns]


def take_census(documents: Documents, is_chosen: NDArray[np.bool_]) -> Census:
    kinds: Counter[str] = Counter()
    sizes = np.bincount(documents.text_of[is_chosen], minlength=len(documents.texts))
    for text, size in zip(documents.texts, sizes.tolist(), strict=True):
        kinds[text.kind] += size
    return Census(len(documents), +kinds, census_of_fields(documents.fields))
