"""The times of events, as numbers that sort as they do. One form must fit them all, and give the only order."""

import math
import re
from collections.abc import Callable, Generator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from w2vtui.errors import W2VError

GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
DATES = (
    "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d %b %Y",
    "%b %d, %Y",
)  # fmt: skip
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_ISO_DAY, _ISO_CLOCK = r"[1-9]\d{3}-\d\d-\d\d", r"[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_EPOCH, _UNREAD = datetime(1970, 1, 1, tzinfo=UTC), np.iinfo(np.int64).min
_EXACT = 2**53  # as a float
_REMEDY = "Write all the times as numbers, or as 2024-01-31 09:30."


class UnfitError(Exception):
    """The time at this index is not in the form that was tried."""

    def __init__(self, index: int) -> None:
        self.index = index


def _number(text: str) -> float:
    number = int(text) if text.isdecimal() else float(text.replace(",", "."))  # nanoseconds need an int
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _grouped_number(text: str) -> float:
    if "," in text and not GROUPED.fullmatch(text):
        raise ValueError(text)
    return _number(text.replace(",", ""))


def _microseconds(time: datetime) -> int:
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // timedelta(microseconds=1)


def _iso_time(text: str) -> int:
    return _microseconds(datetime.fromisoformat(text.removesuffix(" UTC")))


def _written_time(text: str, date: str) -> int:
    for clock in _CLOCKS:
        with suppress(ValueError):
            return _microseconds(datetime.strptime(text, date + clock))
    return _UNREAD


def joined(blocks: list[NDArray[Any]]) -> NDArray[Any]:
    """The blocks as one array, without rounding large whole numbers to floats."""
    is_mixed = len({block.dtype for block in blocks}) > 1
    is_large = is_mixed and any(np.abs(block).max() >= _EXACT for block in blocks)
    return np.concatenate(blocks, dtype=object if is_large else None)


class Times:
    """A block of times. Arrow reads the usual spellings at once, and Python the rest, one at a time."""

    def __init__(self, texts: Any) -> None:
        self.texts = texts

    def _all_match(self, pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(self.texts, f"^(?:{pattern})$")).as_py())

    def _each(self, parse: Callable[[str], float]) -> list[float]:
        values: list[float] = []
        try:
            for text in self.texts.to_pylist():
                values.append(parse(text))
        except (ValueError, OverflowError):
            raise UnfitError(len(values)) from None
        return values

    def _each_number(self, parse: Callable[[str], float]) -> NDArray[Any]:
        values = self._each(parse)
        return np.array(values, float if max(map(abs, values)) < _EXACT else object)

    def as_numbers(self) -> NDArray[Any]:
        with suppress(pa.ArrowInvalid):
            if pc.all(pc.ascii_is_decimal(self.texts)).as_py():
                return np.asarray(self.texts.cast(pa.int64()))
            if self._all_match(r"-?\d{1,15}([.,]\d+)?"):
                return np.asarray(pc.replace_substring(self.texts, ",", ".").cast(pa.float64()))
        return self._each_number(_number)

    def as_grouped_numbers(self) -> NDArray[Any]:
        return self._each_number(_grouped_number)

    def as_iso(self) -> NDArray[Any]:
        with suppress(pa.ArrowInvalid):
            if self._all_match(f"{_ISO_DAY}({_ISO_CLOCK})?"):
                return np.asarray(self.texts.cast(pa.timestamp("us")).cast(pa.int64()))
            if self._all_match(rf"{_ISO_DAY}{_ISO_CLOCK}(Z|[-+][01]\d:?[0-5]\d)"):
                return np.asarray(self.texts.cast(pa.timestamp("us", "UTC")).cast(pa.int64()))
        return np.array(self._each(_iso_time), np.int64)

    @cached_property
    def _days_and_clocks(self) -> tuple[Any, Any]:
        """The day and the time of day of each. Even where all times differ, few of these do."""
        parts = pc.extract_regex(self.texts, r"(?s)^(?P<day>[^:]*?)(?P<clock>\s+\d\d?:.*)?$")
        days = pc.if_else(parts.is_valid(), parts.field("day"), self.texts)
        return days.dictionary_encode(), parts.field("clock").fill_null("").dictionary_encode()

    def as_written(self, date: str, parse: Callable[[str, str], int]) -> NDArray[Any]:
        if parse(self.texts[0].as_py(), date) == _UNREAD:
            raise UnfitError(0)
        days, clocks = (
            np.array([parse(text, form) for text in part.dictionary.to_pylist()], np.int64)[np.asarray(part.indices)]
            for part, form in zip(self._days_and_clocks, (date, ""), strict=True)
        )
        if (unread := (days == _UNREAD) | (clocks == _UNREAD)).any():
            raise UnfitError(int(unread.argmax()))
        return np.asarray(days + clocks - parse("", ""))  # a bare clock falls on strptime's own first day


def forms(grouped: bool) -> list[Callable[[Times], NDArray[Any]]]:
    parse = cache(_written_time)

    def written(date: str) -> Callable[[Times], NDArray[Any]]:
        return lambda times: times.as_written(date, parse)

    numbers = [Times.as_numbers, Times.as_grouped_numbers] if grouped else [Times.as_numbers]
    return [*numbers, Times.as_iso, *map(written, DATES)]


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
    """Returns a number for each time, which sorts as it does. It yields only so that the work can be stopped."""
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
