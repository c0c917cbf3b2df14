"""Documents in groups, by the values of a field or by periods of it."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.study import Study
from w2vtui.corpus.conditions import is_ordered, number
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError

_DATE_STEPS = {"month": 7, "day": 10}  # characters of an ISO date
_MOST_PERIODS = 1000


@dataclass(frozen=True)
class Groups:
    field: str
    names: list[str]  # a value, or where a period starts
    labels: list[str]  # as shown, such as 1840–1849
    of_document: NDArray[np.intp]  # -1 for one that is not chosen or has no value
    notes: list[str]

    def sums(self, by_document: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.bincount(self.of_document + 1, by_document, len(self.names) + 1)[1:].astype(np.int64)


def _amount(value: str) -> float | None:
    """A number, or a date's year."""
    amount = number(value)
    return int(value[:4]) if amount is None and is_ordered(value) else amount


def _used_values(study: Study, field: str) -> dict[int, str]:
    column = study.documents.fields.columns[field]
    return {code: column.values[code] for code in np.unique(column.codes[study.is_chosen]).tolist() if code}


def _periods(field: str, values: dict[int, str], step: str) -> tuple[dict[int, str], dict[str, str]]:
    """Each value's period, and the label of every period in order, empty ones too."""
    if step in _DATE_STEPS:
        length = _DATE_STEPS[step]
        names = {code: value[:length] for code, value in values.items() if re.match(r"\d{4}-\d\d", value)}
        names = {code: name for code, name in names.items() if len(name) == length}
        return names, {name: name for name in sorted(names.values())}
    if (size := number(step)) is None or size <= 0:
        raise UsageError(f"--step must be a number above 0, month or day, not {step!r}.")
    amounts = {code: amount for code, value in values.items() if (amount := _amount(value)) is not None}
    if amounts and not (max(amounts.values()) - min(amounts.values())) / size <= _MOST_PERIODS:
        raise UsageError(f"A step of {step} cuts {field} into over {_MOST_PERIODS:,} periods.", "Use a larger one.")
    bins = {code: math.floor(round(amount / size, 9)) for code, amount in amounts.items()}
    is_whole = size.is_integer() and all(float(amount).is_integer() for amount in amounts.values())
    labels = {
        f"{at * size:.12g}": f"{at * size:.12g}" + f"–{(at + 1) * size - is_whole:.12g}" * (not is_whole or size > 1)
        for at in range(min(bins.values(), default=0), max(bins.values(), default=-1) + 1)
    }
    return {code: f"{at * size:.12g}" for code, at in bins.items()}, labels


def group_by(study: Study, typed: str, step: str = "") -> Groups:
    """Values that differ only in case are one group, as they are one in a condition."""
    field = study.documents.fields.name_of(typed)
    values = _used_values(study, field)
    if step:
        names, labels = _periods(field, values, step)
        if values and not names:
            wanted = "dates such as 2024-01-31" if step in _DATE_STEPS else "numbers or dates"
            raise W2VError(f"--step needs {wanted}, and {field} has {listed(sorted(values.values()), 3)}.")
    else:
        spellings: dict[str, str] = {}
        names = {code: spellings.setdefault(value.casefold(), value) for code, value in values.items()}
        ordered = sorted(
            spellings.values(), key=lambda name: (number(name) is None, number(name) or 0, name.casefold())
        )
        labels = {name: name for name in ordered}
    if not names:
        raise W2VError(f"None of the documents has a value for {field}.")
    column, index = study.documents.fields.columns[field], {name: at for at, name in enumerate(labels)}
    of_code = np.full(len(column.values), -1)
    of_code[list(names)] = [index[name] for name in names.values()]
    of_document = np.where(study.is_chosen, of_code[column.codes], -1)
    missing = int(np.count_nonzero(study.is_chosen & (of_document < 0)))
    notes = [f"Left out: {counted(missing, 'document')} with no {field}{' that fits a period' * bool(step)}."]
    return Groups(field, list(labels), list(labels.values()), of_document, notes if missing else [])


def round_step(study: Study, field: str, most: int = 12) -> str:
    """A step that gives no more than so many periods; none for categories, or for values that are few already."""
    values = list(_used_values(study, study.documents.fields.name_of(field)).values())
    amounts = [amount for value in values if (amount := _amount(value)) is not None]
    if len(values) <= most or 2 * len(amounts) <= len(values):
        return ""
    low, high = min(amounts), max(amounts)
    if number(values[0]) is None:
        if high - low < 2:
            return "month" if len({value[:7] for value in values}) > 2 else "day"
        high = max(high, low + most / 2 + 1)  # a step of a date is a whole number of years
    scale = 10.0 ** math.floor(math.log10((high - low) / most or 1))
    return next(f"{size * scale:.12g}" for size in (1, 2, 5, 10, 20) if (high - low) / (size * scale) < most)
