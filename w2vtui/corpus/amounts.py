"""The one reader of a column's numbers and dates, for conditions, periods, events and scores.

A column is read as a whole, since 14/03/2020 tells what 02/11/2021 means. Where several conventions fit all of it,
each gives a reading, and a question is refused only if they answer it differently.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.date_forms import DAY, ORDERS, UNITS, YEAR, Dates, counted_dates, dates_of, hours_of, no_dates
from w2vtui.corpus.number_forms import COMMA, POINT, Letters, numbers_of
from w2vtui.errors import W2VError

Readings = dict[str, NDArray[Any]]  # by convention, the likeliest first; the key is "" where none is needed

CONVENTIONS = (*ORDERS, POINT, COMMA)
_FIRST = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}
_TO_SHAPE = str.maketrans("123456789", "0" * 9)
_BLOCK = 2**16  # texts
_SAMPLE = 300  # texts
_MOSTLY = 0.9
_TIME_WORDS = {"time", "date", "datetime", "timestamp", "ts", "utc", "epoch", "created", "published", "posted", "day"}


def with_convention(typed: str) -> tuple[str, str]:
    """Parts `date:dmy` into a name and a convention, which may be none."""
    name, _, convention = typed.rpartition(":")
    convention = convention.strip().lower()
    return (name.strip(), convention) if name and convention in CONVENTIONS else (typed, "")


def words_of(name: str) -> list[str]:
    """Of a heading such as InvoiceDate or created_utc."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def names_a_time(name: str) -> bool:
    return bool(_TIME_WORDS.intersection(words_of(name)))


def _shapes(texts: Sequence[str]) -> Iterator[tuple[str, NDArray[np.intp], Letters]]:
    """Each shape that has a digit, with its rows and their bytes. A million dates have only a few shapes."""
    for first in range(0, len(texts), _BLOCK):
        block = texts[first : first + _BLOCK]
        if (text := "\0".join(block)).count("\0") >= len(block):
            text = "\0".join(text.replace("\0", "?") for text in block)
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
            text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
        numbers: dict[str, int] = {}
        codes = np.array([numbers.setdefault(shape, len(numbers)) for shape in text.translate(_TO_SHAPE).split("\0")])
        letters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
        starts = np.append(0, np.flatnonzero(letters == 0) + 1)
        in_order, ends = np.argsort(codes, kind="stable"), [0, *np.cumsum(np.bincount(codes)).tolist()]
        for shape, code in numbers.items():
            if "0" in shape:
                rows = in_order[ends[code] : ends[code + 1]]
                windows = np.ndarray((len(letters) - len(shape) + 1, len(shape)), np.uint8, letters, strides=(1, 1))
                yield shape, first + rows, windows[starts[rows]]


def is_known(reading: NDArray[Any]) -> NDArray[np.bool_]:
    values = reading["local"] if reading.dtype.names else reading
    return np.asarray(values == values)


def _enter(whole: Readings, rows: NDArray[np.intp], found: Readings) -> None:
    """Adds some rows to a column's readings. What needs no convention is true under every one."""
    for name, values in found.items():
        if values.dtype == object:  # whole numbers too long for a float
            whole.update({way: reading.astype(object, copy=False) for way, reading in whole.items()})
        if name not in whole:
            whole[name] = whole[""].copy()
        for way in [name] if name else list(whole):
            whole[way][rows] = values


def _fitting(whole: Readings, asked: str) -> Readings:
    """The conventions that read all that any does. If the column mixes them, each is helped out by the others."""
    whole = {name: whole[name] for name in CONVENTIONS if name in whole} or whole
    known = {name: is_known(reading) for name, reading in whole.items()}
    by_any = np.any(list(known.values()), axis=0)
    fitting = [asked] if asked in whole else [name for name in whole if known[name][by_any].all()]
    for name in fitting or whole:
        for other in whole:
            is_lacking = known[other] & ~is_known(whole[name])
            whole[name][is_lacking] = whole[other][is_lacking]
    return {name: whole[name] for name in fitting or whole}


def _likely_marks(readings: Readings) -> Readings:
    """Chooses for 1,200 and 1.200, where nothing else in the column does.

    Beside whole numbers, a decimal would lack its last zero, and several would not all have three places.
    """
    if len(readings) < 2:
        return readings
    point, comma = (readings[mark].astype(float) for mark in (POINT, COMMA))
    is_small = (point == comma) & (np.abs(point) < 1000) & (point % 1 == 0)

    def are_thousands(values: NDArray[np.float64]) -> bool:
        return bool(is_small.any() and (len(np.unique(values)) > 2 or (values % 10 == 0).any()))

    with_comma, with_point = point[np.abs(point) > np.abs(comma)], comma[np.abs(comma) > np.abs(point)]
    is_point = are_thousands(with_comma) if len(with_comma) else not are_thousands(with_point)
    return {POINT: readings[POINT]} if is_point else readings


def _likely_orders(readings: Readings) -> Readings:
    """Nearly any 31/01/24 could have its year first, but that is no rival if it scatters the dates further."""
    if "ymd" in readings and len(readings) > 1 and is_known(readings["ymd"]).any():
        spans = {name: np.ptp(dates["local"][is_known(dates)]) for name, dates in readings.items()}
        if spans.pop("ymd") >= min(spans.values()):
            return {name: readings[name] for name in spans}
    return readings


def _keys(reading: NDArray[Any]) -> NDArray[Any]:
    return (reading["local"] - reading["zone"].astype("m8[m]")).view(np.int64) if reading.dtype.names else reading


def _ranks(reading: NDArray[Any]) -> NDArray[np.intp]:
    known, ranks = is_known(reading), np.full(len(reading), -1)
    ranks[known] = np.unique(_keys(reading)[known], return_inverse=True)[1]
    return ranks


def _signs(values: NDArray[Any], bound: NDArray[Any]) -> NDArray[np.float64]:
    """A date is cut to the bound's unit, so that date<=1880 takes in all of that year."""
    known = is_known(values)
    if values.dtype.names:
        for unit in range(min(bound["unit"][0], DAY)):  # 1880 is neither before nor after June of that year
            as_cut = f"M8[{UNITS[unit]}]"
            known &= (values["unit"] != unit) | (values["local"].astype(as_cut) != bound["local"].astype(as_cut))
        values, bound = (dates["local"].astype(f"M8[{UNITS[bound['unit'][0]]}]") for dates in (values, bound))
    signs = np.full(len(values), np.nan)
    signs[known] = (values[known] > bound).astype(float) - (values[known] < bound)
    return signs


class Amounts:
    """The numbers and dates among some texts. Each result has an entry for every text."""

    def __init__(self, name: str, texts: Sequence[str], convention: str = "") -> None:
        self.name, self.texts, self._convention = name, texts, convention
        numbers, dates = {"": np.full(len(texts), np.nan)}, {"": no_dates(len(texts))}
        for shape, rows, letters in _shapes(texts):
            _enter(numbers, rows, numbers_of(shape, letters) or hours_of(shape, letters))
            _enter(dates, rows, dates_of(shape, letters, convention))
        self._numbers = _likely_marks(_fitting(numbers, convention))
        self._written = _likely_orders(_fitting(dates, convention))

    @cached_property
    def _has_written_dates(self) -> bool:
        """A year alone is a number too, so it counts for neither side."""
        is_date, is_number = (is_known(likeliest(readings)) for readings in (self._written, self._numbers))
        return bool((is_date & ~is_number).sum() > (is_number & ~is_date).sum())

    @cached_property
    def _counted(self) -> Readings:
        """The numbers as dates, if nearly all can be."""
        numbers = likeliest(self._numbers).astype(float)
        dates = counted_dates(numbers, may_be_days="date" in words_of(self.name))
        return {"": dates} if is_known(dates).sum() > _MOSTLY * np.count_nonzero(numbers > 0) else {}

    @property
    def are_dates(self) -> bool:
        return self._has_written_dates or (names_a_time(self.name) and self.may_be_dates)

    @property
    def may_be_dates(self) -> bool:
        """As 1262304000 may, whatever its column is called."""
        return self._has_written_dates or bool(self._counted)

    @property
    def dates(self) -> Readings:
        return self._written if self._has_written_dates else self._counted or self._written

    @property
    def readings(self) -> Readings:
        """As what most of the texts are."""
        return self._written if self._has_written_dates else self._numbers

    def sizes(self, as_dates: bool) -> Readings:
        """A float for each: a date's year, or else its number."""

        def size(dates: Dates, numbers: NDArray[Any]) -> NDArray[np.float64]:
            years = np.where(is_known(dates), dates["local"].astype("M8[Y]").astype(np.int64) + 1970, np.nan)
            is_counted = as_dates and not self._has_written_dates
            return years if is_counted else np.where(is_known(numbers), numbers.astype(float), years)

        if as_dates:
            return {name: size(dates, likeliest(self._numbers)) for name, dates in self.dates.items()}
        return {name: size(likeliest(self._written), numbers) for name, numbers in self._numbers.items()}

    def agreed(self, readings: Readings, answer: Callable[[NDArray[Any]], NDArray[Any]]) -> NDArray[Any]:
        """The answer, if every reading gives the same."""
        first, *others = map(answer, readings.values())
        if all(np.array_equal(first, other, equal_nan=True) for other in others):
            return first
        raise self._doubt(readings)

    def _doubt(self, readings: Readings) -> W2VError:
        are_dates = set(readings) <= set(ORDERS)
        first, *others = (self._written if are_dates else self._numbers).values()
        differs = is_known(first) & np.any([first != other for other in others], axis=0)
        ways = f"{' or '.join(map(_FIRST.__getitem__, readings))} first" if are_dates else "thousands or decimals"
        choices = " or ".join(f"{self.name}:{name}" for name in readings)
        return W2VError(
            f"In {self.name}, {self.texts[int(differs.argmax())]!r} could have {ways}.",
            f"Say which: write {choices} in place of {self.name}.",
        )

    def ranks(self) -> NDArray[np.intp]:
        """Places in order, which equal amounts share; -1 for a text that is none."""
        return self.agreed(self.readings, _ranks)

    def sort_keys(self) -> NDArray[Any]:
        """As good as ranks where every text is an amount, and quicker."""
        return self.ranks() if len(self.readings) > 1 else _keys(likeliest(self.readings))

    def likeliest_ranks(self) -> NDArray[np.intp]:
        """For where the order is only a convenience."""
        return _ranks(likeliest(self.readings))

    def compared(self, bound: str, test: Callable[[NDArray[np.float64]], NDArray[Any]], is_cut: bool) -> NDArray[Any]:
        """Applies a test to each text's side of the bound: -1, 0, 1, or NaN."""
        typed = Amounts("date", [bound], self._convention)
        year = likeliest(typed._written)[0]
        is_year = is_known(year) and year["unit"] == YEAR and "1900" <= str(year["local"]) < "2100"
        if typed._has_written_dates or (is_year and (self.are_dates or (is_cut and self.may_be_dates))):
            readings, bounds = self.dates, typed._written
        elif self._has_written_dates and typed._counted:
            readings, bounds = self._written, typed._counted
        else:
            readings, bounds = self.sizes(True) if self._has_written_dates else self._numbers, typed._numbers
        answers = {}
        for name, reading in readings.items():
            # What is typed follows the column's convention, if that has one.
            own = [name] if name in bounds else [POINT] if POINT in bounds else list(bounds)
            answers[name], *others = (test(_signs(reading, bounds[way])) for way in own)
            if not all(np.array_equal(answers[name], other) for other in others):
                raise W2VError(f"{bound!r} could have the day or the month first.", "Write it as 2024-01-31.")
        return self.agreed(answers, lambda answer: answer)


def likeliest(readings: Readings) -> NDArray[Any]:
    return next(iter(readings.values()))


def are_ordered(texts: Iterable[str]) -> bool:
    """Whether most are numbers or dates, to judge by a sample."""
    texts = list(filter(None, texts))
    sample = texts[:: len(texts) // _SAMPLE + 1]
    return bool(2 * is_known(likeliest(Amounts("", sample).readings)).sum() > len(sample))
