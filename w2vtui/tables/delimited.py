"""Rows of cells between separators: CSV, TSV and their kin."""

import csv
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from w2vtui import limits
from w2vtui.tables.grid import Grid
from w2vtui.tables.input_table import Cells, Columns, LineBuffer, Row
from w2vtui.tables.sniffing import Dialect, find_layout

Parsed = TypeVar("Parsed")


class Delimited(Grid):
    def __init__(self, name: str, lines: LineBuffer, expected: Sequence[str], is_loose: bool = False) -> None:
        csv.field_size_limit(limits.RECORD_CHARACTERS)
        self._lines, self._line = lines, 1
        self._is_loose = is_loose
        super().__init__(name, find_layout(lines.head, expected, is_loose), "line")
        self.dialect = self.layout.dialect
        self.separator = self.dialect.separator

    def select_blocks(
        self, columns: Columns, size: int, parse: Callable[[str, int], Parsed | None]
    ) -> Iterator[Parsed | Row]:
        """`parse` gets a block of text and its first line. What it turns down is read row by row."""
        rows = self.select(columns)
        while self.headings:
            while self._lines.waiting and (row := next(rows, None)):
                yield row
            if not (text := self._lines.read(size)):
                return
            if (parsed := parse(text, self._line)) is None:
                self._lines.put_back_text(text)
            else:
                self._line += text.count("\n")
                yield parsed

    def _uneven_rows(self) -> Iterator[Cells]:
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for line in self._lines:
                taken.append(line)
                yield line

        while True:
            try:
                for cells in self.dialect.reader(taking()):
                    if len(taken) > 1 and self.separator == "\t" and self._are_whole_rows(taken):
                        cells = self._with_stray_mark(taken)
                        break
                    self._line += (count := len(taken))
                    taken.clear()
                    is_short_header = self._line - count == 1 and self.layout.has_row_names
                    yield self._line - count, ["", *cells] if is_short_header else cells
                else:
                    return
            except csv.Error as error:
                if not self.dialect.escaped and self.dialect.has_escapes("".join(taken)):
                    self.dialect = self.dialect._replace(escaped=True)
                    self._lines.put_back(taken)
                    taken.clear()
                    continue
                if not (cells := self._with_stray_mark(taken)):
                    raise self._unreadable(self._line, str(error)) from None
            self._lines.put_back(taken[1:])
            self._line += 1
            taken.clear()
            yield self._line - 1, cells

    def _with_stray_mark(self, lines: list[str]) -> list[str]:
        """The cells of the first of these lines, if it is a row by itself. A quotation mark in it misled the parser."""
        unquoted = next(Dialect(self.separator, False).reader(lines[:1], strict=False))
        if self.separator == "\t" and self._are_whole_rows(lines[:1]):
            return unquoted
        if lines[0].count('"') % 2:
            # Text is full of commas, so the next lines must bear out that no quoted cell goes on in them.
            is_row = len(unquoted) == len(self.headings) > 1 and len(lines) > 1 and self._are_whole_rows(lines[1:4])
            return unquoted if is_row else []
        cells = next(self.dialect.reader(lines[:1], strict=False))
        return cells if len(lines) == 1 and (self._is_loose or len(self.headings) in (1, len(cells))) else []

    def _are_whole_rows(self, lines: list[str]) -> bool:
        if self.separator != "\t":
            widths = {len(next(self.dialect.reader([line], strict=False))) for line in lines if line.strip()}
            return widths == {len(self.headings)}
        tabs = {line.count("\t") for line in lines if line.strip()}
        return (len(self.headings) > 1 and tabs == {len(self.headings) - 1}) or (self._is_loose and 0 not in tabs)
