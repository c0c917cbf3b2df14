"""Conditions on fields, such as year>=1880 or author=Eliot,Hardy."""

import difflib
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.fields import LONGEST_VALUE, Column, Fields
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError

SortKey = Callable[[str], Any]  # a value as it is compared; None if it cannot be
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(r"([^=!<>]+)(<=|>=|!=|==?|<|>)([^=<>].*)?", re.DOTALL)
DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T].*)?)?")
_WRITTEN_DATE = re.compile(r"\d+[-/. ]\w+[-/. ]\d+.*")


def _split(text: str, separator: str) -> list[str]:
    """The parts between those separators that are outside quotation marks."""
    return [part.strip() for part in re.findall(rf'(?:"[^"]*"|[^{separator}])+', text) if part.strip()]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def number(text: str) -> float | None:
    try:
        return value if math.isfinite(value := float(text)) else None
    except ValueError:
        return None


def is_ordered(value: str) -> bool:
    return amount(value) is not None


def _as_number(value: str) -> float | None:
    """Whole numbers stay exact, since long IDs would round to the same float."""
    if not value.isdecimal():
        return number(value)
    return int(value if len(value) <= LONGEST_VALUE else Decimal(value))  # `int` refuses a very long text


def amount(value: str) -> float | None:
    """A number, or a date's year."""
    return int(value[:4]) if DATE.fullmatch(value) else _as_number(value)


@cache
def _as_date(length: int) -> SortKey:
    return lambda value: value.replace("T", " ")[:length] if DATE.fullmatch(value) else None


def _key_for(wanted: str) -> SortKey:
    """How values are read for comparing with this one.

    A date is cut to the precision of what is wanted, so that date<=1880 takes in all of that year.
    """
    if DATE.fullmatch(wanted):
        return _as_date(len(wanted))
    if number(wanted) is None:
        return str.casefold
    return amount if re.fullmatch(r"\d{4}", wanted) else _as_number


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

    @property
    def is_cut(self) -> bool:
        """Whether it parts the lower values from the higher, and does not name some."""
        return self.sign in _ORDERS

    def is_undecided(self, fields: Fields) -> NDArray[np.bool_]:
        """The documents that are known neither to meet it nor to fail: their value is blank, or does not compare."""
        column = fields.columns[fields.name_of(self.field)]
        if not self.is_cut:
            return np.asarray((column.codes == 0) & ("" not in self.values))
        read = _key_for(self.values[0])
        return np.array([True, *(read(value) is None for value in column.values[1:])])[column.codes]

    def holds(self, fields: Fields, notes: list[str]) -> NDArray[np.bool_]:
        column = fields.columns[fields.name_of(self.field)]
        if not self.is_cut:
            return np.asarray(self._is_among(column, notes) == (self.sign == "="))
        read, compare = _key_for(self.values[0]), _ORDERS[self.sign]
        bound, keys = read(self.values[0]), [None, *map(read, column.values[1:])]
        if undecided := int(np.count_nonzero(np.array([key is None for key in keys])[column.codes])):
            notes.append(f"{self} leaves out {counted(undecided, 'document')} with no {self.field} that compares.")
        return np.array([key is not None and compare(key, bound) for key in keys])[column.codes]

    def _is_among(self, column: Column, notes: list[str]) -> NDArray[np.bool_]:
        # Unquoted, "Eliot, George" is one value if a document has it.
        parts = [part.casefold() for part in self.values]
        whole = [value for value in column.values if "," in value and _split(value.casefold(), ",") == parts]
        wanted = {target: _key_for(target) for target in whole or self.values}
        found, missing = np.zeros(len(column.values), bool), []
        for read in dict.fromkeys(wanted.values()):  # one pass over the values serves all the targets of a kind
            targets = {read(target): target for target in wanted if wanted[target] is read}
            matches = {code: key for code, key in enumerate(map(read, column.values)) if key in targets}
            found[list(matches)] = True
            matched = set(matches.values())
            missing += [target for key, target in targets.items() if key not in matched]
        if missing:
            close = difflib.get_close_matches(missing[0], column.values[:10_000], 1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            known = listed(sorted(column.values[1:], key=str.casefold), 40)
            names = listed(list(map(repr, missing)), 20)
            notes.append(f"No document has {self.field} {names}.{hint} Its values are {known}.")
        return found[column.codes]


def parse_conditions(setting: str) -> list[Condition]:
    """The conditions of a setting, which semicolons part."""
    conditions = []
    for text in _split(setting, ";"):
        match = _CONDITION.fullmatch(text)
        values = tuple(map(_unquoted, _split(match[3] or "", ","))) if match else ()
        if not match or (match[2] in _ORDERS and len(values) != 1):
            raise UsageError(f"{text!r} is not a condition.", 'Write one such as "year>=1880" or "author=Eliot,Hardy".')
        if match[2] in _ORDERS and _WRITTEN_DATE.fullmatch(values[0]) and not DATE.fullmatch(values[0]):
            raise UsageError(
                f"{values[0]!r} would be compared as text.", "Write dates as 2024-01-31, in the table too."
            )
        conditions.append(Condition(match[1].strip(), match[2].replace("==", "="), values or ("",)))
    return conditions


def with_condition(setting: str, added: Condition) -> str:
    """A setting with one more condition.

    A further value of a field widens its list, where a second condition would leave nothing.
    """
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
        holds = condition.holds(fields, own := list[str]())
        if own and condition.sign == "=" and not holds.any():
            raise W2VError(" ".join(own))  # which names the values that are missing, and those that there are
        chosen &= holds
        said += own
    if not chosen.any():
        raise W2VError(f"No document meets {setting}.", " ".join(said) or "`w2vtui documents` lists their fields.")
    notes += said
    return chosen
