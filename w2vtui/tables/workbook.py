"""Spreadsheets: xlsx, xls, ods and their kin. Each cell is read as the text that it would be in a CSV file."""

import copy
import datetime
import io
import pickle
import re
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, islice
from typing import IO

from w2vtui import limits
from w2vtui.bounded import parent
from w2vtui.bounded.child import input_file, step
from w2vtui.display import counted, listed
from w2vtui.errors import LimitError, W2VError
from w2vtui.files.streams import ExpansionLimit
from w2vtui.tables.grid import Grid
from w2vtui.tables.input_table import Cells, Columns, InputTable, Row, heading_key
from w2vtui.tables.sniffing import could_be_header, filled, sheet_layout

_BATCH_CELLS = 2**16
_ABOUT_THE_DATA = re.compile(r"(?i)(read.?me|notes?|about|info(rmation)?|cover|instructions|code.?book|legend)")


def _as_text(value: object) -> str:
    match value:
        case str():
            return value.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
        case bool():
            return str(value).upper()
        case float():  # a spreadsheet has no other numbers, and shows 15 digits of them
            return str(int(value)) if value.is_integer() and abs(value) < 2**63 else f"{value:.15g}"
        case datetime.timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _parse(name: str, comment: re.Pattern[str] | None) -> Generator[tuple[str, int, bytes], None, None]:
    """In a child. Batches of each visible sheet's rows: its name, how many cells they fill, and the rows, pickled."""
    import python_calamine as calamine

    content = input_file().read()
    step(name, len(content))
    expansion = ExpansionLimit(name, len(content))
    try:
        book = calamine.load_workbook(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet or about.visible != calamine.SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name)
            rows = sheet.iter_rows() if sheet.width else iter(())
            while batch := [list(map(_as_text, row)) for row in islice(rows, _BATCH_CELLS // (sheet.width + 1) + 1)]:
                if comment:
                    batch = [[""] * len(row) if comment.match("\t".join(row)) else row for row in batch]
                try:
                    expansion.add(len(packed := pickle.dumps(batch)))
                except W2VError:
                    reason = f"expands to over {limits.EXPANSION_RATIO} times its size, which is the limit"
                    raise LimitError(name, reason, "If it is real data, save it as CSV.") from None
                yield about.name, sum(map(filled, batch)), packed
    except calamine.PasswordError:
        raise LimitError(name, "has a password", "Save a copy without one.") from None
    except calamine.CalamineError as error:
        reason = f"cannot be read as a spreadsheet ({str(error)[:100]})"
        raise LimitError(name, reason, "Open it and save it again, as .xlsx or CSV.") from None


class Sheet(Grid):
    def __init__(self, book: str, title: str, batches: list[tuple[int, bytes]], expected: Sequence[str]) -> None:
        self.title = title
        self.size = sum(size for size, _ in batches)
        self._batches = [packed for _, packed in batches]  # a million rows of strings would take gigabytes
        head = (cells for _, cells in self._uneven_rows())
        super().__init__(book, sheet_layout(list(islice(head, 50)), expected), "row")

    def _uneven_rows(self) -> Iterator[Cells]:
        return enumerate(chain.from_iterable(map(pickle.loads, self._batches)), 1)

    def shape(self) -> frozenset[str] | int:
        """Sheets that go on with one table share it."""
        return frozenset(map(heading_key, self.headings)) if could_be_header(self.layout.rows) else len(self.headings)


class Workbook(InputTable):
    """The sheets that have the columns asked for, as one table. Where no heading tells, the largest and its like."""

    separator = "\t"

    def __init__(self, name: str, stream: IO[bytes], expected: Sequence[str], comment: re.Pattern[str] | None) -> None:
        batches: dict[str, list[tuple[int, bytes]]] = {}
        for title, size, packed in parent.stream(name, _parse, name, comment, file=stream):
            batches.setdefault(title, []).append((size, packed))
        sheets = [Sheet(name, title, found, expected) for title, found in batches.items()]
        self._sheets = [sheet for sheet in sheets if sheet.size] or [Sheet(name, "", [], expected)]
        for sheet in self._sheets if len(self._sheets) > 1 else ():
            sheet.name = f"{name} (sheet {sheet.title})"

        def merit(sheet: Sheet) -> tuple[int, bool]:
            return sum(map(sheet.has, set(expected))), not _ABOUT_THE_DATA.fullmatch(sheet.title.strip())

        best = max(map(merit, self._sheets))
        self._likely = [sheet for sheet in self._sheets if merit(sheet) == best]
        shape = max(self._likely, key=lambda sheet: sheet.size).shape()
        self._alike = [sheet for sheet in self._likely if sheet.shape() == shape]
        self._main = self._alike[0]
        super().__init__(name, self._main.headings, "row")

    def tables(self) -> Sequence[InputTable]:
        groups = {self._main.shape(): self._alike}
        for sheet in self._sheets:
            if sheet.shape() != self._main.shape():
                groups.setdefault(sheet.shape(), []).append(sheet)
        return [self._only(sheets) for sheets in groups.values()] if len(groups) > 1 else [self]

    def _only(self, sheets: list[Sheet]) -> "Workbook":
        book = copy.copy(self)
        book._sheets = book._likely = book._alike = sheets
        book._main = sheets[0]
        book.name, book.headings = sheets[0].name, sheets[0].headings
        return book

    def name_of(self, column: str) -> str:
        return self._main.name_of(column)

    def choices(self) -> list[str]:
        return list(dict.fromkeys(name for sheet in (self._main, *self._sheets) for name in sheet.choices()))

    def choice_error(self, cause: str, flag: str) -> W2VError:
        error = self._main.choice_error(cause, flag)
        others = [
            f"The sheet {sheet.title} has: {listed([name[:40] for name in sheet.choices()], 6)}."
            for sheet in self._sheets
            if sheet not in self._alike
        ]
        return W2VError(cause, " ".join([error.remedy, *others[:3]]))

    def select(self, columns: Columns) -> Iterator[Row]:
        named = [column for column in columns.values() if not self.is_position(column)]
        sheets = [sheet for sheet in self._sheets if all(map(sheet.has, named))] if named else self._alike
        if not sheets and self.headings:
            flag, column = next((flag, name) for flag, name in columns.items() if name in named and not self.has(name))
            raise self.choice_error(f"{self.name} has no column {column!r}.", flag)
        for sheet in sheets:
            if len(sheets) == 1:
                yield from sheet.select(columns)
            else:
                yield from ((row, cells, {"sheet": sheet.title} | rest) for row, cells, rest in sheet.select(columns))
            self.notes += sheet.notes
        if len(self._sheets) > 1:
            read = f"Read {counted(len(sheets), 'sheet')} of {self.name}: {listed([sheet.title for sheet in sheets])}"
            passed = [sheet.title for sheet in self._sheets if sheet not in sheets]
            self.notes.insert(0, f"{read}; not {listed(passed)}." if passed else f"{read}.")

    def _later_rows(self) -> Iterator[Cells]:
        """Those of the sheets that go on with the first, with their cells in its order."""
        first, *later = self._alike
        for sheet in later:
            rows = sheet.all_cells()
            if sheet.headings == first.headings:
                yield from islice(rows, 1, None)
            elif could_be_header(sheet.layout.rows):
                keys = list(map(heading_key, sheet.headings))
                places = [keys.index(heading_key(heading)) for heading in first.headings]
                yield from ((row, [cells[at] for at in places]) for row, cells in islice(rows, 1, None))
            else:
                yield from rows

    def all_cells(self) -> Iterator[Cells]:
        return chain(self._main.all_cells(), self._later_rows())

    def _uneven_rows(self) -> Iterator[Cells]:
        """Lists and questions have no columns that could tell which sheet is meant."""
        if len(self._likely) > len(self._alike):
            titles = listed([sheet.title for sheet in self._likely])
            raise W2VError(f"{self.name} has several sheets: {titles}.", "Hide all but one, or save that one alone.")
        return chain(self._main._uneven_rows(), self._later_rows())
