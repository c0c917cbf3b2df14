"""Facts about documents, such as an author or a year, held as columns so that a million rows stay small."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.display import listed
from w2vtui.errors import W2VError

ADD_FIELDS = "Add --fields-from or --metadata."
LONGEST_VALUE = 300  # characters. Anything longer is text, and no fact to choose documents by.


class NoFieldsError(W2VError):
    """A question needs a field, and the documents have none."""


@dataclass(frozen=True, eq=False)
class Column:
    values: list[str]  # distinct; the first is "", for a document without one
    codes: NDArray[np.uint32]  # by document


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
        """The name of a field that was typed in any case."""
        for name in (typed, *self.columns):
            if name in self.columns and name.casefold() == typed.casefold():
                return name
        cause = f"The documents have no field called {typed!r}."
        if not self.columns:
            raise NoFieldsError(cause, ADD_FIELDS)
        raise W2VError(cause, f"The fields are {listed(list(self.columns), 30)}.")

    def taken(self, documents: NDArray[np.integer]) -> "Fields":
        columns = {name: Column(column.values, column.codes[documents]) for name, column in self.columns.items()}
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
