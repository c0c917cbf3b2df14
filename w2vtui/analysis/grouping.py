"""Documents in groups, by the values of a field or by periods of it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.study import Study
from w2vtui.corpus.amounts import Amounts, are_ordered, is_known, likeliest
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.date_forms import DAY, MONTH, UNITS, Dates
from w2vtui.corpus.fields import Fields
from w2vtui.corpus.names import folded
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError

_DATE_STEPS = {"month": MONTH, "day": DAY}
_MOST_YEARS = 100  # in a step. Among numbers such as 1262304000, so small a step can only mean years.
MOST_PERIODS = 1000


@dataclass(frozen=True)
class Groups:
    field: str
    step: str
    names: list[str]  # a value, or where a period starts
    labels: list[str]  # as shown, such as 1840–1849
    of_document: NDArray[np.intp]  # -1 for one that is not chosen or has no value
    notes: list[str]

    def sums(self, by_document: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.bincount(self.of_document + 1, by_document, len(self.names) + 1)[1:].astype(np.int64)


Codes = NDArray[np.intp]
Parted = tuple[Codes, list[str], list[str]]  # each used value's group or -1, and the groups' names and labels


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
    return places, names, names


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
    is_whole = size.is_integer() and not (likeliest(readings)[used] % 1 > 0).any()
    names = [f"{at * size:.12g}" for at in every]
    labels = [f"{at * size:.12g}–{(at + 1) * size - is_whole:.12g}" for at in every]
    return places, names, names if is_whole and size == 1 else labels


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
    return places[first_of], names, names


def group_by(study: Study, typed: str, step: str = "", in_order: bool = False) -> Groups:
    """The chosen documents in groups. Values that differ only in case are one, as they are in a condition.

    With `in_order`, values whose order is in doubt are refused.
    """
    field = study.documents.fields.name_of(typed)
    key = (typed, step, in_order and not step)
    return study.remembered(f"groups by {field}", key, lambda: _grouped(study, *key))


def _grouped(study: Study, typed: str, step: str, in_order: bool) -> Groups:
    fields = study.documents.fields
    field = fields.name_of(typed)
    column = fields.columns[field]
    used = 1 + np.flatnonzero(np.bincount(column.codes[study.is_chosen])[1:])
    if not len(used):
        raise W2VError(f"None of the documents has a value for {field}.")
    if not step:
        places, names, labels = _by_value(fields, typed, used, in_order)
    elif step in _DATE_STEPS:
        places, names, labels = _by_date(fields.amounts(typed), used, _DATE_STEPS[step])
    else:
        places, names, labels = _by_size(fields.amounts(typed), used, step)
    if not names:
        wanted = "dates such as 2024-01-31" if step in _DATE_STEPS else "numbers or dates"
        raise W2VError(f"--step needs {wanted}, and {field} has {listed([column.values[at] for at in used], 3)}.")
    of_code = np.full(len(column.values), -1)
    of_code[used] = places
    of_document = np.where(study.is_chosen, of_code[column.codes], -1)
    notes = []
    if missing := int(np.count_nonzero(study.is_chosen & (of_document < 0))):
        lacking = f"{field} that fits a period" if step else field
        notes.append(f"Left out: {counted(missing, 'document')} with no {lacking}.")
    return Groups(field, step, names, labels, of_document, notes)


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
