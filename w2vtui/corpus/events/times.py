"""Puts events in order. One form must fit all their times, and give the only order."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from w2vtui.corpus.events.time_forms import GROUPED, Times, UnfitError, forms, joined
from w2vtui.errors import W2VError

_REMEDY = "Write all the times as numbers, or as 2024-01-31 09:30."


class FoundTimes(NamedTuple):
    times: Times
    file: str
    unit: str
    places: NDArray[np.uint32]

    def quoted(self, index: int) -> str:
        return f"{self.times.texts[index].as_py()[:40]!r} on {self.unit} {self.places[index]:,} of {self.file}"


def _first_grouped(blocks: list[FoundTimes]) -> str:
    for block in blocks:
        index = pc.index(pc.match_substring_regex(block.times.texts, f"^{GROUPED.pattern}$"), True).as_py()
        if index >= 0:
            return block.quoted(index)
    return ""


def _same_order(first: NDArray[Any], second: NDArray[Any]) -> bool:
    order = np.argsort(first)
    first, second = first[order], second[order]
    return bool(np.array_equal(first[1:] > first[:-1], second[1:] > second[:-1]) and (second[1:] >= second[:-1]).all())


def sort_keys(blocks: list[FoundTimes], decimal_comma: bool) -> Generator[str, None, NDArray[Any]]:
    """It yields only to give a chance to stop."""
    grouped = "" if decimal_comma else _first_grouped(blocks)
    keys, furthest = None, (0, 0)
    for form in forms(bool(grouped)):
        values: list[NDArray[Any]] = []
        try:
            for block in blocks:
                values.append(form(block.times))
                yield ""
        except UnfitError as error:
            furthest = max(furthest, (len(values), error.index))
            continue
        if keys is None:
            keys = joined(values)
        elif not _same_order(keys, joined(values)):
            if grouped:
                cause = f"In {grouped}, the comma could mark thousands or decimals."
                raise W2VError(cause, "Write thousands with no comma. For decimals, add --decimal-comma.")
            raise W2VError(f"Dates such as {blocks[0].quoted(0)} could have the day or the month first.", _REMEDY)
    if keys is None:
        time = blocks[furthest[0]].quoted(furthest[1])
        raise W2VError(f"The time {time} cannot be read, or differs in form from those above.", _REMEDY)
    return keys
