"""Facts about documents, such as an author or a year, held as columns so that a million rows stay small."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.amounts import Amounts, with_convention
from w2vtui.corpus.names import did_you_mean, folded, plain, tidied
from w2vtui.display import listed
from w2vtui.errors import W2VError

ADD_FIELDS = "Add --fields-from or --metadata."
HELD_OUT = "held_out_events"  # under --hold-out-latest, a basket's field for how many it ends with
LONGEST_VALUE = 300  # characters. Anything longer is text, and no fact to choose documents by.


class NoFieldsError(W2VError):
    """A question needs a field, and the documents have none."""


@dataclass(frozen=True, eq=False)
class Column:
    values: list[str]  # distinct; the first is "", for a document without one
    codes: NDArray[np.uint32]  # by document
    amounts: dict[str, Amounts] = field(default_factory=dict)  # of the values, by convention, once they are read

    def renamed(self, values: list[str]) -> "Column":
        """With these in place of its values. Those that are now the same become one."""
        numbers: dict[str, int] = {}
        codes = np.array([numbers.setdefault(value, len(numbers)) for value in values], np.uint32)
        return Column(list(numbers), codes[self.codes])

    def without_lookalikes(self) -> "Column":
        """Values that differ only in how they were composed or spaced become one."""
        text = "|".join(self.values)
        if text.isascii() and text.isprintable() and "  " not in text:
            return self
        keys = list(map(plain, self.values))
        spellings = {key: tidied(value) for key, value in zip(keys[::-1], self.values[::-1], strict=True)}
        spellings |= {key: key for key, value in zip(keys, self.values, strict=True) if key == value}
        return self.renamed([spellings[key] for key in keys])


@dataclass(frozen=True, eq=False)
class Fields:
    length: int
    columns: dict[str, Column]

    def of(self, document: int) -> dict[str, str]:
        return {
            name: value for name, column in self.columns.items() if (value := column.values[column.codes[document]])
        }

    def cells(self, document: int) -> list[str]:
        """A document's values, blank ones too, as a table's row ends with them."""
        return [column.values[column.codes[document]] for column in self.columns.values()]

    def after(self, headings: tuple[str, ...]) -> tuple[str, ...]:
        """A table's own headings, and then one for each field."""
        return (*headings, *(f"{name} (field)" if name in headings else name for name in self.columns))

    def name_of(self, typed: str) -> str:
        """The name of a field that was typed in any case, and perhaps with a convention, as in date:dmy."""
        for wanted in (typed, with_convention(typed)[0]):
            for name in (wanted, *self.columns):
                if name in self.columns and folded(name) == folded(wanted):
                    return name
        cause = f"The documents have no field called {typed!r}."
        if not self.columns:
            raise NoFieldsError(cause, ADD_FIELDS)
        raise W2VError(
            cause, f"{did_you_mean(typed, self.columns.keys())}The fields are {listed(list(self.columns), 30)}."
        )

    def amounts(self, typed: str) -> Amounts:
        """A field's values as numbers or dates."""
        name, convention = self.name_of(typed), with_convention(typed)[1]
        column = self.columns[name]
        if convention not in column.amounts:
            column.amounts[convention] = Amounts(name, column.values, convention)
        return column.amounts[convention]

    def taken(self, documents: NDArray[np.integer]) -> "Fields":
        columns = {name: replace(column, codes=column.codes[documents]) for name, column in self.columns.items()}
        return Fields(len(documents), columns)


class FieldsBuilder:
    def __init__(self) -> None:
        self._length = 0
        self._columns: dict[str, tuple[dict[str, int], array[int]]] = {}

    def _column(self, name: str) -> tuple[dict[str, int], "array[int]"]:
        """Filled up to the documents so far."""
        numbers, codes = self._columns.get(name) or self._columns.setdefault(name, ({"": 0}, array("I")))
        if len(codes) < self._length:
            codes.frombytes(bytes(4 * (self._length - len(codes))))
        return numbers, codes

    def add(self, values: Mapping[str, str]) -> None:
        """One document."""
        for name, value in values.items():
            if (value := value.strip()) and len(value) <= LONGEST_VALUE:
                numbers, codes = self._column(name)
                codes.append(numbers.setdefault(value, len(numbers)))
        self._length += 1

    def extend(self, fields: Fields) -> None:
        for name, column in fields.columns.items():
            numbers, codes = self._column(name)
            renumbered = np.array([numbers.setdefault(value, len(numbers)) for value in column.values], np.uint32)
            codes.frombytes(renumbered[column.codes].tobytes())
        self._length += fields.length

    def finish(self) -> Fields:
        filled = {name: self._column(name) for name in self._columns}
        columns = {name: Column(list(numbers), np.array(codes, np.uint32)) for name, (numbers, codes) in filled.items()}
        return Fields(self._length, columns)
