"""Finds a table's separator and its first row."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from w2vtui.tables.headers import is_quantity
from w2vtui.tables.lines import HEAD_LINES
from w2vtui.tables.table import heading_key

_HEADER_WITHIN = 30  # rows


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


class Dialect(NamedTuple):
    separator: str  # a space stands for any run of white space
    quoted: bool

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if self.separator == " ":
            return (line.split() for line in lines)
        if self.separator == "::":
            return (line.rstrip("\n").split("::") for line in lines)
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type,unused-ignore]

    def first_rows(self, head: list[str]) -> list[list[str]]:
        rows = []
        with suppress(csv.Error):
            for row in islice(self.reader(head), _HEADER_WITHIN):
                rows.append(row)
        return rows


class Layout(NamedTuple):
    dialect: Dialect
    above: int  # rows, such as a title
    rows: list[list[str]]  # the first few after those

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def is_even(self) -> bool:
        return self.width > 1 and all(len(row) == self.width for row in self.rows if filled(row))


def _dialects(head: list[str]) -> list[Dialect]:
    """Spreadsheets quote the cells of a TSV file; scripts mostly do not, and leave stray quotation marks in them."""
    tabs = Dialect("\t", True)
    try:
        list(tabs.reader(head))
    except csv.Error as error:
        if len(head) < HEAD_LINES or "end of data" not in str(error):
            tabs = Dialect("\t", False)
    return [tabs, *(Dialect(separator, True) for separator in ",;|")]


def _best(head: list[str], dialects: list[Dialect], headings: set[str]) -> Layout:
    """From the row that holds the headings or, failing that, the first one that is as wide as most."""

    def merit(layout: Layout) -> tuple[int, bool, int, int]:
        cells, widths = layout.rows[0], [len(row) for row in layout.rows if row]
        regular = 4 * widths.count(len(cells)) >= 3 * len(widths) and filled(cells) > 1
        fullness = min(filled(cells), max(2, len(cells) - 1)) if regular else 0
        return len(headings.intersection(map(heading_key, cells))), regular, fullness, -layout.above

    parsed = [(dialect, dialect.first_rows(head)) for dialect in dialects]
    layouts = [Layout(dialect, at, rows[at:]) for dialect, rows in parsed for at, row in enumerate(rows) if filled(row)]
    return max(layouts, key=merit, default=Layout(dialects[0], 0, [[""]]))


def _with_sparse_rows(layout: Layout, head: list[str]) -> Layout:
    """Where there is no header, a row with blank cells at the top is data, and no title."""
    rows = layout.dialect.first_rows(head)
    first = next((at for at, row in enumerate(rows) if len(row) == layout.width and filled(row) > 1), layout.above)
    return Layout(layout.dialect, first, rows[first:]) if first < layout.above else layout


def find_layout(head: list[str], expected: Sequence[str]) -> Layout:
    headings = {heading_key(column) for column in expected if not column.isdecimal()}
    numbers = [int(column) for column in expected if column.isdecimal()]

    def named(layout: Layout) -> int:
        return len(headings.intersection(map(heading_key, layout.rows[0])))

    usual = _best(head, _dialects(head), headings)
    if named(usual):
        return usual
    colons, spaces = (_best(head, [Dialect(separator, False)], headings) for separator in ("::", " "))
    layout = usual
    if colons.is_even() and not colons.above and (colons.width > usual.width or not usual.is_even()):
        layout = colons
    elif usual.width == 1 and spaces.is_even() and not spaces.above and (named(spaces) or sum(numbers) > 1):
        layout = spaces  # prose has spaces too, so only where one column cannot be meant
    elif any(map(is_quantity, usual.rows[0])):
        layout = _with_sparse_rows(usual, head)
    return layout
