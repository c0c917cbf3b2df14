"""Conditions on fields, such as year>=1880 or author=Eliot,Hardy."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.amounts import are_ordered, is_known
from w2vtui.corpus.fields import Fields
from w2vtui.corpus.names import did_you_mean, folded
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.tables.cells import is_blank

_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(r"([^=!<>]+)(<=|>=|!=|==?|<|>)([^=<>].*)?", re.DOTALL)


def _split(text: str, separator: str) -> list[str]:
    """The parts between those separators that are outside quotation marks."""
    return [part.strip() for part in re.findall(rf'(?:"[^"]*"|[^{separator}])+', text) if part.strip()]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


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
        return (self._verdicts(fields) < 0)[column.codes]

    def holds(self, fields: Fields, notes: list[str], forgives: bool = False) -> NDArray[np.bool_]:
        column = fields.columns[fields.name_of(self.field)]
        if not self.is_cut:
            return np.asarray(self._is_among(fields, notes, forgives)[column.codes] == (self.sign == "="))
        verdicts = self._verdicts(fields)[column.codes]
        if len(undecided := column.codes[verdicts < 0]):
            example = f", such as {column.values[code]!r}" if (code := undecided.max()) else ""
            left_out = counted(len(undecided), "document")
            notes.append(f"{self} leaves out {left_out} with no {self.field} that compares{example}.")
        return np.asarray(verdicts > 0)

    def _verdicts(self, fields: Fields) -> NDArray[np.intp]:
        """For each of the field's values: 1 if it meets the cut, 0 if it fails, and -1 if it does not compare."""
        values, bound, compare = fields.columns[fields.name_of(self.field)].values, self.values[0], _ORDERS[self.sign]
        if are_ordered([bound]):
            amounts = fields.amounts(self.field)
            return amounts.compared(bound, lambda signs: np.where(is_known(signs), compare(signs, 0), -1), True)
        if are_ordered(values):
            raise W2VError(
                f"{self.field} holds numbers or dates, such as {values[1]}, and {bound!r} is neither.",
                "Write one as 1200.5, 2024 or 2024-01-31.",
            )
        bound = folded(bound)
        return np.array([-1, *(compare(folded(value), bound) for value in values[1:])])

    def _is_among(self, fields: Fields, notes: list[str], forgives: bool) -> NDArray[np.bool_]:
        """For each of the field's values."""
        values = fields.columns[fields.name_of(self.field)].values
        keys, parts = list(map(folded, values)), list(map(folded, self.values))
        # Unquoted, "Eliot, George" is one value if a document has it.
        whole = [key for key in keys if "," in key and _split(key, ",") == parts]
        wanted, known = dict(zip(whole or parts, whole or self.values, strict=True)), set(keys)
        found, missing, is_ordered = np.array([key in wanted for key in keys]), [], are_ordered(values)
        for key, target in wanted.items():
            if (is_ordered or key not in known) and are_ordered([target]):  # 1860 is also 1860.0, or 4 April 1860
                found |= (same := fields.amounts(self.field).compared(target, lambda signs: signs == 0, False))
                known.update([key] if same.any() else [])
            if key not in known:
                missing.append(target)
        if missing:
            cause = f"No document has {self.field} {listed(list(map(repr, missing)), 20)}."
            hint = f"For a blank, write {self.field}{self.sign}. " if is_blank(missing[0]) else ""
            hint = hint or ("" if is_ordered else did_you_mean(missing[0], values[1:100_000]))
            remedy = f"{hint}Its values are {listed(sorted(values[1:], key=str.casefold), 40)}."
            # A list of years may well name one that has no document. A name that has none is a slip.
            is_gap = is_ordered and all(are_ordered([target]) for target in missing)
            if not (forgives or (is_gap and (found.any() or self.sign == "!="))):
                raise W2VError(cause, remedy)
            notes.append(f"{cause} {remedy}")
        return found


def parse_conditions(setting: str) -> list[Condition]:
    """The conditions of a setting, which semicolons part."""
    conditions = []
    for text in _split(setting, ";"):
        match = _CONDITION.fullmatch(text)
        values = tuple(map(_unquoted, _split(match[3] or "", ","))) if match else ()
        if match and match[2] in _ORDERS and len(values) > 1 and are_ordered([match[3].strip()]):
            values = (match[3].strip(),)  # such as 1,000
        if not match or (match[2] in _ORDERS and len(values) != 1):
            raise UsageError(f"{text!r} is not a condition.", 'Write one such as "year>=1880" or "author=Eliot,Hardy".')
        conditions.append(Condition(match[1].strip(), match[2].replace("==", "="), values or ("",)))
    return conditions


def chosen_by(setting: str, fields: Fields, notes: list[str], forgives: bool = False) -> NDArray[np.bool_]:
    """The documents for which all the conditions hold. There must be one.

    With `forgives`, a value that no document has is only noted.
    """
    said: list[str] = []
    chosen = np.ones(fields.length, bool)
    for condition in parse_conditions(setting):
        chosen &= condition.holds(fields, said, forgives)
    if not chosen.any():
        raise W2VError(f"No document meets {setting}.", " ".join(said) or "`w2vtui documents` lists their fields.")
    notes += said
    return chosen
