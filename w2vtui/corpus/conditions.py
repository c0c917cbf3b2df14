"""Conditions on fields, such as year>=1880 or author=Eliot,Hardy."""

import difflib
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.fields import Column, Fields
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(r"([^=!<>]+)(<=|>=|!=|==?|<|>)([^=<>].*)?", re.DOTALL)
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T].*)?)?")
_WRITTEN_DATE = re.compile(r"\d+[-/. ]\w+[-/. ]\d+.*")


def _split(text: str, separator: str) -> list[str]:
    """Outside quotation marks."""
    return [part.strip() for part in re.findall(rf'(?:"[^"]*"|[^{separator}])+', text) if part.strip()]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def number(text: str) -> float | None:
    try:
        return value if math.isfinite(value := float(text)) else None
    except ValueError:
        return None


def is_ordered(value: str) -> bool:
    return number(value) is not None or _DATE.fullmatch(value) is not None


def _comparable(value: str, wanted: str) -> tuple[Any, Any] | None:
    """A date is cut to the precision of what is wanted, so that date<=1880 takes in all of that year."""
    if _DATE.fullmatch(value) and (_DATE.fullmatch(wanted) or re.fullmatch(r"\d{4}", wanted)):
        return value.replace("T", " ")[: len(wanted)], wanted.replace("T", " ")
    if (target := number(wanted)) is not None:
        if value.isdecimal() and wanted.isdecimal():  # long IDs would round to the same float, and `int` has a limit
            return Decimal(value), Decimal(wanted)
        return None if (found := number(value)) is None else (found, target)
    return None if _DATE.fullmatch(wanted) else (value.casefold(), wanted.casefold())


def _equals(value: str, wanted: str) -> bool:
    pair = _comparable(value, wanted)
    return pair is not None and pair[0] == pair[1]


@dataclass(frozen=True)
class Condition:
    field: str
    sign: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        written = [
            '"' + value.replace('"', '""') + '"' if re.search('[,;"]|^[=<>]|^$', value) else value
            for value in self.values
        ]
        return f"{self.field}{self.sign}{','.join(written)}"

    def holds(self, fields: Fields, notes: list[str]) -> NDArray[np.bool_]:
        column = fields.columns[fields.name_of(self.field)]
        if self.sign not in _ORDERS:
            return np.asarray(self._is_among(column, notes) == (self.sign == "="))
        pairs = [_comparable(value, self.values[0]) if value else None for value in column.values]
        if undecided := int(np.count_nonzero(np.array([pair is None for pair in pairs])[column.codes])):
            notes.append(f"{self} leaves out {counted(undecided, 'document')} with no {self.field} that compares.")
        return np.array([pair is not None and _ORDERS[self.sign](*pair) for pair in pairs])[column.codes]

    def _is_among(self, column: Column, notes: list[str]) -> NDArray[np.bool_]:
        # Unquoted, "Eliot, George" is one value if a document has it.
        wanted = [
            value
            for value in column.values
            if "," in value and _split(value.casefold(), ",") == [part.casefold() for part in self.values]
        ]
        found = np.zeros(len(column.values), bool)
        for target in wanted or self.values:
            equal = np.array([_equals(value, target) for value in column.values])
            found |= equal
            if not equal.any():
                close = difflib.get_close_matches(target, column.values[:10_000], 1)
                hint = "".join(f" Did you mean {value!r}?" for value in close)
                known = listed(sorted(column.values[1:], key=str.casefold), 40)
                notes.append(f"No document has {self.field} {target!r}.{hint} Its values are {known}.")
        return found[column.codes]


def parse_conditions(setting: str) -> list[Condition]:
    """Semicolons part them."""
    conditions = []
    for text in _split(setting, ";"):
        match = _CONDITION.fullmatch(text)
        values = tuple(map(_unquoted, _split(match[3] or "", ","))) if match else ()
        if not match or (match[2] in _ORDERS and len(values) != 1):
            raise UsageError(f"{text!r} is not a condition.", 'Write one such as "year>=1880" or "author=Eliot,Hardy".')
        if match[2] in _ORDERS and _WRITTEN_DATE.fullmatch(values[0]) and not _DATE.fullmatch(values[0]):
            raise UsageError(
                f"{values[0]!r} would be compared as text.", "Write dates as 2024-01-31, in the table too."
            )
        conditions.append(Condition(match[1].strip(), match[2].replace("==", "="), values or ("",)))
    return conditions


def with_condition(setting: str, added: Condition) -> str:
    """A further value of a field widens its list, where a second condition would leave nothing."""
    conditions = parse_conditions(setting)
    for old in [old for old in conditions if (old.field, old.sign) == (added.field, added.sign)]:
        conditions.remove(old)
        if added.sign not in _ORDERS:
            added = Condition(added.field, added.sign, tuple(dict.fromkeys(old.values + added.values)))
    return "; ".join(map(str, [*conditions, added]))


def chosen_by(setting: str, fields: Fields, notes: list[str]) -> NDArray[np.bool_]:
    """The documents for which all the conditions hold. There must be one."""
    said: list[str] = []
    chosen = np.ones(fields.length, bool)
    for condition in parse_conditions(setting):
        chosen &= condition.holds(fields, said)
    if not chosen.any():
        raise W2VError(f"No document has {setting}.", " ".join(said) or "`w2vtui documents` lists their fields.")
    notes += said
    return chosen
