"""Documents in groups, by the values of a field or by periods of it."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.study import Study
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import amount, number
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError

_DATE_STEPS = {"month": 7, "day": 10}  # characters of an ISO date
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


def _periods(field: str, values: dict[int, str], step: str) -> tuple[dict[int, str], dict[str, str]]:
    """Each value's period, and the label of every period in order, empty ones too."""
    if step in _DATE_STEPS:
        length = _DATE_STEPS[step]
        starts = {code: value[:length] for code, value in values.items()}
        dates = {start for start in set(starts.values()) if len(start) == length and re.match(r"\d{4}-\d\d", start)}
        return {code: start for code, start in starts.items() if start in dates}, {date: date for date in sorted(dates)}
    if (size := number(step)) is None or size <= 0:
        raise UsageError(f"--step must be a number above 0, month or day, not {step!r}.")
    amounts = {code: found for code, value in values.items() if (found := amount(value)) is not None}
    distinct = set(amounts.values())
    if distinct and not (max(distinct) - min(distinct)) / size <= MOST_PERIODS:
        raise UsageError(f"A step of {step} cuts {field} into over {MOST_PERIODS:,} periods.", "Use a larger one.")
    bins = {found: math.floor(round(found / size, 9)) for found in distinct}
    is_whole = size.is_integer() and all(float(found).is_integer() for found in distinct)
    starts, labels = {}, {}
    for at in range(min(bins.values(), default=0), max(bins.values(), default=-1) + 1):
        name = starts[at] = f"{at * size:.12g}"
        end = (at + 1) * size - 1 if is_whole else (at + 1) * size
        labels[name] = name if is_whole and size == 1 else f"{name}–{end:.12g}"
    return {code: starts[bins[found]] for code, found in amounts.items()}, labels


def group_by(study: Study, typed: str, step: str = "") -> Groups:
    """The chosen documents in groups. Values that differ only in case are one, as they are in a condition."""
    field = study.documents.fields.name_of(typed)
    return study.remembered(f"groups by {field}", step, lambda: _grouped(study, field, step))


def _grouped(study: Study, field: str, step: str) -> Groups:
    column = study.documents.fields.columns[field]
    used = np.flatnonzero(np.bincount(column.codes[study.is_chosen]))
    values = {code: column.values[code] for code in used.tolist() if code}
    if step:
        names, labels = _periods(field, values, step)
        if values and not names:
            wanted = "dates such as 2024-01-31" if step in _DATE_STEPS else "numbers or dates"
            raise W2VError(f"--step needs {wanted}, and {field} has {listed(sorted(values.values()), 3)}.")
    else:
        spellings: dict[str, str] = {}
        names = {code: spellings.setdefault(value.casefold(), value) for code, value in values.items()}
        labels = {name: name for name in sorted(spellings.values(), key=_numbers_first)}
    if not names:
        raise W2VError(f"None of the documents has a value for {field}.")
    index = {name: at for at, name in enumerate(labels)}
    of_code = np.full(len(column.values), -1)
    of_code[list(names)] = [index[name] for name in names.values()]
    of_document = np.where(study.is_chosen, of_code[column.codes], -1)
    notes = []
    if missing := int(np.count_nonzero(study.is_chosen & (of_document < 0))):
        lacking = f"{field} that fits a period" if step else field
        notes.append(f"Left out: {counted(missing, 'document')} with no {lacking}.")
    return Groups(field, step, list(labels), list(labels.values()), of_document, notes)


def _numbers_first(name: str) -> tuple[float, str]:
    value = number(name)
    return math.inf if value is None else value, name.casefold()


def round_step(field: FieldCensus, most: int = 12) -> str:
    """A step that gives no more than so many periods; none for categories, or for values that are few already."""
    if field.distinct <= most or not field.is_ordered:
        return ""
    first, last = field.span
    low, high = amount(first) or 0, amount(last) or 0
    if number(first) is None:
        if high - low < 2:
            months = 12 * (high - low) + int(last[5:7]) - int(first[5:7]) + 1
            return "month" if months > 2 else "day"
        high = max(high, low + most / 2 + 1)  # a step of a date is a whole number of years
    scale = 10.0 ** math.floor(math.log10((high - low) / most or 1))
    return next(f"{size * scale:.12g}" for size in (1, 2, 5, 10, 20) if (high - low) / (size * scale) < most)
