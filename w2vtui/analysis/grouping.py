"""Documents in groups, by the values of a field or by periods of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.study import Study
from w2vtui.corpus.amounts import Amounts, are_ordered, is_known, likeliest
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import Condition
from w2vtui.corpus.date_forms import DAY, MONTH, UNITS, Dates
from w2vtui.corpus.fields import Fields
from w2vtui.corpus.names import folded
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.results.table import lazily

_DATE_STEPS = {"month": MONTH, "day": DAY}
_MOST_YEARS = 100  # in a step. Among numbers such as 1262304000, so small a step can only mean years.
MOST_PERIODS = 1000
_FEWEST_YEARS, _MOST_TICKS = 5, 8  # along a chart


@dataclass(frozen=True)
class Groups:
    field: str
    step: str
    names: list[str]  # a value, or where a period starts
    labels: list[str]  # such as 1840–1849
    spans: list[str]  # as shown: the labels, cut to where the data begin and end
    conditions: Sequence[str]  # that each group's documents meet
    of_document: NDArray[np.intp]  # -1 for one that is not chosen or has no value
    notes: list[str]

    @property
    def extent(self) -> str:
        """Such as 1790 to 2021."""
        return f"{self.spans[0].partition('–')[0]} to {self.spans[-1].rpartition('–')[2]}"

    def sums(self, by_document: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.bincount(self.of_document + 1, by_document, len(self.names) + 1)[1:].astype(np.int64)


Codes = NDArray[np.intp]


class Parted(NamedTuple):
    places: Codes  # each used value's group, or -1
    names: list[str]
    labels: list[str]
    spans: list[str]
    tests: list[list[tuple[str, str]]]  # for each group, the signs and values of its conditions


def _named(places: Codes, names: list[str]) -> Parted:
    return Parted(places, names, names, names, [[("=", name)] for name in names])


def _span(start: float, end: float) -> str:
    return f"{start:.12g}" if start == end else f"{start:.12g}–{end:.12g}"


def _numbered(periods: NDArray[np.float64]) -> tuple[Codes, range]:
    """Each period's place or -1, and all from the first to the last, so that empty ones show too."""
    known = is_known(periods)
    every = range(int(periods[known].min()), int(periods[known].max()) + 1) if known.any() else range(0)
    return np.where(known, periods - every.start, -1).astype(np.intp), every


def _by_date(amounts: Amounts, used: Codes, unit: int) -> Parted:
    def periods(dates: Dates) -> NDArray[np.float64]:
        dates = dates[used]
        is_fit = is_known(dates) & (dates["unit"] >= unit)
        return np.where(is_fit, dates["local"].astype(f"M8[{UNITS[unit]}]").view(np.int64), np.nan)

    places, every = _numbered(amounts.agreed(amounts.dates, periods))
    names = list(map(str, np.array(every, np.int64).view(f"M8[{UNITS[unit]}]")))
    return _named(places, names)


def _size(step: str) -> float:
    try:
        size = 1.0 if step == "year" else float(step)
    except ValueError:
        size = 0
    if not 0 < size < math.inf:
        raise UsageError(f"--step must be a number above 0, year, month or day, not {step!r}.")
    return size


def _by_size(amounts: Amounts, used: Codes, step: str) -> Parted:
    size = _size(step)
    readings = amounts.sizes(as_dates=amounts.may_be_dates and size <= _MOST_YEARS)
    with np.errstate(over="ignore", invalid="ignore"):
        periods = amounts.agreed(readings, lambda sizes: np.floor(np.round(sizes[used] / size, 9)))
        if is_known(periods).any() and not np.nanmax(periods) - np.nanmin(periods) <= MOST_PERIODS:
            cause = f"A step of {step} cuts {amounts.name} into over {MOST_PERIODS:,} periods."
            raise UsageError(cause, "Use a larger one.")
    places, every = _numbered(periods)
    sizes = likeliest(readings)[used][places >= 0]
    is_whole = size.is_integer() and not (sizes % 1 > 0).any()
    low, high = sizes.min(initial=np.inf), sizes.max(initial=-np.inf)
    edges = [(at * size, (at + 1) * size) for at in every]
    return Parted(
        places,
        [f"{start:.12g}" for start, _ in edges],
        [_span(start, end - is_whole) for start, end in edges],
        [_span(max(start, low), min(end - is_whole, high)) for start, end in edges],
        [[(">=", f"{start:.12g}"), ("<", f"{end:.12g}")] for start, end in edges],
    )


def _bounds(breaks: str) -> list[str]:
    bounds = list(dict.fromkeys(filter(None, map(str.strip, breaks.split(",")))))
    if not bounds or not all(are_ordered([bound]) for bound in bounds):
        raise UsageError(f"--breaks must be numbers or dates, such as 1861,1933, not {breaks!r}.")
    if len(bounds) >= MOST_PERIODS:
        raise UsageError(f"--breaks makes over {MOST_PERIODS:,} periods.", "Give fewer.")
    return bounds


def _by_breaks(amounts: Amounts, used: Codes, breaks: str, notes: list[str]) -> Parted:
    """Each break begins a period."""
    if not are_ordered(amounts.texts):
        return _named(np.full(len(used), -1), [])
    places, passed = np.zeros(len(used)), {}
    for bound in _bounds(breaks):
        verdicts = amounts.compared(bound, lambda signs: np.where(is_known(signs), signs >= 0, -1), True)[used]
        has_passed = np.where(verdicts < 0, np.nan, verdicts)
        if 0 < (count := np.nansum(has_passed)) < is_known(has_passed).sum() and count not in passed:
            places, passed[count] = places + has_passed, bound
        else:
            notes.append(f"The break at {bound} parts no documents, and was left out.")
    if not passed:
        some = listed([amounts.texts[code] for code in used.tolist()], 3)
        raise W2VError(f"No break parts the documents, whose {amounts.name} is {some}.", "Give one within their range.")
    bounds = [passed[count] for count in sorted(passed, reverse=True)]
    sizes = likeliest(amounts.sizes(amounts.are_dates))[used]
    low, high = np.nanmin(sizes), np.nanmax(sizes)
    if all(bound.isdecimal() and low < int(bound) <= high for bound in bounds) and not (sizes % 1 > 0).any():
        names = [f"{low:.12g}", *bounds]
        labels = [_span(start, end - 1) for start, end in pairwise([low, *map(int, bounds), high + 1])]
    else:
        names = [amounts.texts[used[np.nanargmin(_positions(amounts)[used])]], *bounds]
        labels = [f"before {bounds[0]}", *(f"{a} to {b}" for a, b in pairwise(bounds)), f"from {bounds[-1]}"]
    tests = [[("<", bounds[0])], *([(">=", a), ("<", b)] for a, b in pairwise(bounds)), [(">=", bounds[-1])]]
    return Parted(np.nan_to_num(places, nan=-1).astype(np.intp), names, labels, labels, tests)


def _by_value(fields: Fields, typed: str, used: Codes, in_order: bool) -> Parted:
    written = fields.columns[fields.name_of(typed)].values
    firsts: dict[str, int] = {}
    first_of = [firsts.setdefault(folded(written[code]), code) for code in used.tolist()]
    codes = np.array([firsts[key] for key in sorted(firsts)], np.intp)
    if are_ordered(firsts):
        amounts = fields.amounts(typed)
        ranks = (amounts.ranks() if in_order else amounts.likeliest_ranks())[codes]
        codes = codes[np.lexsort((ranks, ranks < 0))]
    places = np.zeros(len(written), np.intp)
    places[codes] = np.arange(len(codes))
    names = [written[code] for code in codes.tolist()]
    return _named(places[first_of], names)


def group_by(
    study: Study,
    typed: str,
    step: str = "",
    in_order: bool = False,
    breaks: str = "",
    among: NDArray[np.bool_] | None = None,
) -> Groups:
    """The chosen documents, or some of them, in groups. As in a condition, values that differ only in case are one.

    With `in_order`, values whose order is in doubt are refused.
    """
    field = study.documents.fields.name_of(typed)
    key = (typed, step, in_order and not step, breaks)
    if among is not None:
        return _grouped(study, among, *key)
    return study.remembered(f"groups by {field}", key, lambda: _grouped(study, study.is_chosen, *key))


def _grouped(study: Study, among: NDArray[np.bool_], typed: str, step: str, in_order: bool, breaks: str) -> Groups:
    fields = study.documents.fields
    field = fields.name_of(typed)
    column = fields.columns[field]
    used = 1 + np.flatnonzero(np.bincount(column.codes[among])[1:])
    if not len(used):
        raise W2VError(f"None of the documents has a value for {field}.")
    notes: list[str] = []
    if breaks:
        parted = _by_breaks(fields.amounts(typed), used, breaks, notes)
    elif not step:
        parted = _by_value(fields, typed, used, in_order)
    elif step in _DATE_STEPS:
        parted = _by_date(fields.amounts(typed), used, _DATE_STEPS[step])
    else:
        parted = _by_size(fields.amounts(typed), used, step)
    if not parted.names:
        wanted = "dates such as 2024-01-31" if step in _DATE_STEPS else "numbers or dates"
        some = listed([column.values[at] for at in used], 3)
        raise W2VError(f"{'--breaks' if breaks else '--step'} needs {wanted}, and {field} has {some}.")
    of_code = np.full(len(column.values), -1)
    of_code[used] = parted.places
    of_document = np.where(among, of_code[column.codes], -1)
    if missing := int(np.count_nonzero(among & (of_document < 0))):
        lacking = f"{field} that fits a period" if step or breaks else field
        notes.append(f"Left out: {counted(missing, 'document')} with no {lacking}.")
    conditions = lazily(lambda tests: "; ".join(str(Condition(typed, sign, (at,))) for sign, at in tests), parted.tests)
    return Groups(field, step, parted.names, parted.labels, parted.spans, conditions, of_document, notes)


def _positions(amounts: Amounts, as_dates: bool = False) -> NDArray[np.float64]:
    """Each text's number, or its date in years."""
    if not (as_dates or amounts.are_dates):
        return np.asarray(likeliest(amounts.readings), float)
    dates = likeliest(amounts.dates)
    return np.where(is_known(dates), 1970 + dates["local"].astype("M8[s]").astype(float) / (365.2425 * 86400), np.nan)


class Axis(NamedTuple):
    """Where groups lie along a chart."""

    places: list[float]
    ticks: list[tuple[float, str]]  # none, where the places speak for themselves
    is_ordered: bool


def axis_of(study: Study, typed: str, groups: Groups, are_named: bool = False) -> Axis:
    """A period lies in the middle of its documents. Categories lie at 0, 1, 2 and so on.

    With `are_named`, the ticks are the periods even where plain numbers would do.
    """
    fields, numbers = study.documents.fields, np.arange(len(groups.names), dtype=float)
    column, is_in = fields.columns[groups.field], groups.of_document >= 0
    if are_ordered(column.values):
        amounts = fields.amounts(typed)
        is_in_years = bool(groups.step) and amounts.may_be_dates
        are_dates = amounts.are_dates or (
            is_in_years and (groups.step in _DATE_STEPS or _size(groups.step) <= _MOST_YEARS)
        )
        positions = _positions(amounts, are_dates)[column.codes[is_in]]
        lows, highs = np.full(len(numbers), np.nan), np.full(len(numbers), np.nan)
        np.fmin.at(lows, groups.of_document[is_in], positions)
        np.fmax.at(highs, groups.of_document[is_in], positions)
        if (has_place := is_known(lows))[groups.sums(is_in) > 0].all():
            places = np.interp(numbers, numbers[has_place], (lows + highs)[has_place] / 2).tolist()
            is_brief = are_dates and places[-1] - places[0] < _FEWEST_YEARS
            ticks = list(zip(places, groups.spans, strict=True))[:: -(-len(places) // _MOST_TICKS)]
            return Axis(places, ticks if is_brief or are_named else [], True)
    return Axis(numbers.tolist(), list(zip(numbers.tolist(), groups.spans, strict=True)), False)


def round_step(field: FieldCensus, most: int = 12) -> str:
    """A step that gives no more than so many periods; none for categories, or for values that are few already."""
    if field.distinct <= most or not field.is_ordered:
        return ""
    low, high = field.extent
    if field.are_dates:
        if high // 12 - low // 12 < 2:
            return "month" if high - low >= 2 else "day"
        low, high = low // 12, max(high // 12, low // 12 + most / 2 + 1)  # a step is a whole number of years
    scale = 10.0 ** math.floor(math.log10((high - low) / most or 1))
    return next(f"{size * scale:.12g}" for size in (1, 2, 5, 10, 20) if (high - low) / (size * scale) < most)
