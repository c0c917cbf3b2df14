"""Rows of cells between separators: CSV, TSV and their kin."""

import csv
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from w2vtui import limits
from w2vtui.display import counted, shell_line
from w2vtui.errors import W2VError
from w2vtui.tables.input_table import MOST_FIELDS, Cells, Columns, InputTable, LineBuffer, Row, heading_key
from w2vtui.tables.sniffing import Dialect, could_be_header, filled, find_layout, is_header

Parsed = TypeVar("Parsed")


class Delimited(InputTable):
    def __init__(self, name: str, lines: LineBuffer, expected: Sequence[str], is_loose: bool = False) -> None:
        csv.field_size_limit(limits.RECORD_CHARACTERS)
        self._lines, self._line = lines, 1
        self._is_loose = is_loose
        self.layout = find_layout(lines.head, expected, is_loose)
        self.separator = self.layout.dialect.separator
        is_empty = not any(map(str.strip, lines.head))
        super().__init__(name, [] if is_empty else [cell.strip() for cell in self.layout.rows[0]], "line")
        # These follow from the choice of columns.
        self.has_header = False
        self.chosen: list[int] = []
        self.others: dict[str, int] = {}

    def name_of(self, column: str) -> str:
        return super().name_of(column) if self.has_header else column

    def choice_error(self, cause: str, flag: str) -> W2VError:
        if could_be_header(self.layout.rows):
            return super().choice_error(cause, flag)
        cells = ", ".join(f"{at} ({cell[:20]})" for at, cell in enumerate(self.headings[:12], 1))
        return W2VError(cause, f"Choose with {flag} from: {cells}.")

    def _choose(self, columns: Columns) -> None:
        self.chosen = [self.place(column, flag) for flag, column in columns.items()]
        by_number = all(map(self.is_position, columns.values()))
        self.has_header = not by_number or is_header(self.layout.rows)
        if above := sum(map(bool, map(filled, self.layout.dialect.first_rows(self._lines.head)[: self.layout.above]))):
            self.notes.append(f"Passed over {counted(above, 'row')} above the table in {self.name}.")
        if by_number:
            self._note_first_row(next(iter(columns)))
        keys = [heading_key(heading) for heading in self.headings]
        others = [at for at in range(len(keys)) if at not in self.chosen]
        for at in others[:MOST_FIELDS]:
            is_named = self.has_header and keys[at] and keys.index(keys[at]) == at
            self.others[self.headings[at] if is_named else str(at + 1)] = at
        if len(others) > MOST_FIELDS:
            self._note_many_fields()

    def _note_first_row(self, flag: str) -> None:
        row = f"The first row of {self.name} ({', '.join(self.headings)[:60]})"
        heading = self.headings[self.chosen[0]]
        if self.has_header:
            self.notes.append(f"{row} was taken for its header. If it is data, add a header above it.")
        elif heading and could_be_header(self.layout.rows):
            self.notes.append(f"{row} was read as data. If it is a header, use {flag} {shell_line([heading])}.")

    def select(self, columns: Columns) -> Iterator[Row]:
        if not self.headings:
            return
        self._choose(columns)
        chosen, others = self.chosen, list(self.others.items())
        for line, cells in self._rows():
            line += "".join(cells[: chosen[0]]).count("\n")
            yield line, [cells[at] for at in chosen], {name: cells[at] for name, at in others}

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

    def all_cells(self) -> Iterator[Cells]:
        return self._rows() if self.headings else iter(())

    def _rows(self) -> Iterator[Cells]:
        """All as wide as the first. A header is left out wherever it comes again, as in files that were joined."""
        width = len(self.headings)
        above = self.layout.above
        first = self.headings[0]
        for number, (line, cells) in enumerate(self._uneven_rows()):
            if number < above:
                continue
            if len(cells) > width and filled(cells[width:]):
                if width > 1:
                    raise self._unreadable(line, f"it has {len(cells)} cells, and the first row has {width}")
                cells = [self.separator.join(cells)]
            is_heading = self.has_header and cells and cells[0].strip("\ufeff ") == first
            is_heading = is_heading and [cell.strip() for cell in cells[1:]] == self.headings[1:]
            # One cell is as likely to be text as a repeated header.
            if not is_heading or (width == 1 and number > above):
                yield line, cells if len(cells) == width else (cells + [""] * width)[:width]

    def _uneven_rows(self) -> Iterator[Cells]:
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for line in self._lines:
                taken.append(line)
                yield line

        while True:
            dialect = Dialect("\t", False)  # for a line whose quotation mark was only text
            try:
                for cells in self.layout.dialect.reader(taking()):
                    if len(taken) > 1 and self._are_whole_rows(taken):
                        break
                    self._line += (count := len(taken))
                    taken.clear()
                    yield self._line - count, cells
                else:
                    return
            except csv.Error as error:
                if not self._are_whole_rows(taken[:1]):
                    if not self._is_loose or len(taken) > 1 or taken[0].count('"') % 2:
                        raise self._unreadable(self._line, str(error)) from None
                    dialect = self.layout.dialect
            cells = next(dialect.reader(taken[:1], strict=False))
            self._lines.put_back(taken[1:])
            self._line += 1
            taken.clear()
            yield self._line - 1, cells

    def _are_whole_rows(self, lines: list[str]) -> bool:
        """Of a TSV file, since text is full of the other separators."""
        tabs = {line.count("\t") for line in lines if line.strip()}
        are_even = len(self.headings) > 1 and tabs == {len(self.headings) - 1}
        return self.separator == "\t" and (are_even or (self._is_loose and 0 not in tabs))

    def _unreadable(self, line: int, reason: str) -> W2VError:
        return W2VError(
            f"The row at line {line:,} of {self.name} cannot be read: {reason}.",
            "Put quotation marks around a cell that holds the separator, and double those inside it.",
        )
