"""A table of results, for a screen, JSON or a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar, overload

from w2vtui.display import counted, listed, printable

Item = TypeVar("Item")
Made = TypeVar("Made")
_PAGE, _BATCH = 4, 4096  # items that are made at once: for a screen, and for going through them all


class LazyList(Sequence[Item]):
    """A list whose items are made when they are read, so that a million rows cost only those that show."""

    def __init__(self, length: int, make: Callable[[slice], list[Item]]) -> None:
        self._length = length
        self._make = make
        self._page = lru_cache(128)(lambda number: make(slice(number * _PAGE, (number + 1) * _PAGE)))

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, at: int) -> Item: ...
    @overload
    def __getitem__(self, at: slice) -> list[Item]: ...
    def __getitem__(self, at: int | slice) -> Item | list[Item]:
        if isinstance(at, slice):
            return self._make(at)
        page, place = divmod(range(self._length)[at], _PAGE)
        return self._page(page)[place]

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(batches(self))


def lazily(make: Callable[[Any], Made], items: Any) -> LazyList[Made]:
    """Like `map`, for a list or an array."""
    return LazyList(len(items), lambda part: [make(item) for item in items[part]])


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """A lazy list in parts, and any other whole."""
    if not isinstance(items, LazyList):
        return iter([items])
    return (items[start : start + _BATCH] for start in range(0, max(len(items), 1), _BATCH))


def looks_like_formula(value: Any) -> bool:
    return isinstance(value, str) and printable(value).lstrip().startswith(("=", "+", "-", "@"))


def apostrophe_notes(values: Iterable[Any], remedy: str = "Add --verbatim to get words as they are.") -> list[str]:
    found = list(dict.fromkeys(filter(looks_like_formula, values)))
    examples = listed([value[:20] for value in found], 3)
    note = f"An apostrophe keeps spreadsheets from running {counted(len(found), 'value')}: {examples}."
    return [f"{note} {remedy}"] if found else []


def _cell(value: Any, verbatim: bool) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a word as a formula."""
    if isinstance(value, str) and not verbatim:
        return f"'{printable(value)}" if looks_like_formula(value) else printable(value)
    return f"{value:.6g}" if isinstance(value, float) else value


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: Sequence[Any]  # tuples; a `LazyList`, where there may be very many
    has_prose: bool = False  # its last column is a paragraph, which a terminal wraps below the one before

    def record(self, row: tuple[Any, ...]) -> dict[str, Any]:
        return dict(zip(self.columns, row, strict=True))

    def records(self) -> list[dict[str, Any]]:
        return [self.record(row) for row in self.rows]

    def with_column(self, name: str, values: Iterable[Any]) -> "Table":
        return Table((*self.columns, name), [(*row, value) for row, value in zip(self.rows, values, strict=True)])

    def cells(self) -> Iterable[Any]:
        return (value for row in self.rows for value in row)

    def as_csv(self, delimiter: str = ",", header: bool = True, verbatim: bool = False) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL, lineterminator="\n")
        rows = chain([self.columns], self.rows) if header else self.rows
        writer.writerows([_cell(value, verbatim) for value in row] for row in rows)
        return text.getvalue()

    def as_csv_file(self, verbatim: bool = False) -> bytes:
        """CSV with a byte-order mark, without which Excel assumes a legacy encoding."""
        return self.as_csv(verbatim=verbatim).encode("utf-8-sig", "backslashreplace")
