"""Rows of cells under a header, as a CSV file and a spreadsheet's sheet both have them."""

from abc import abstractmethod
from collections.abc import Iterator

from w2vtui.display import counted, shell_line
from w2vtui.errors import W2VError
from w2vtui.tables.input_table import MOST_FIELDS, Cells, Columns, InputTable, Row, heading_key
from w2vtui.tables.sniffing import TableLayout, could_be_header, filled, further_headers, is_header


class Grid(InputTable):
    def __init__(self, name: str, layout: TableLayout, unit: str) -> None:
        super().__init__(name, [cell.strip() for cell in layout.rows[0]] if filled(layout.rows[0]) else [], unit)
        self.layout = layout
        # These follow from the choice of columns.
        self.has_header = False
        self.chosen: list[int] = []
        self.others: dict[str, int] = {}

    @abstractmethod
    def _uneven_rows(self) -> Iterator[Cells]: ...

    def _unreadable(self, line: int, reason: str) -> W2VError:
        return W2VError(
            f"The row at line {line:,} of {self.name} cannot be read: {reason}.",
            "Put quotation marks around a cell that holds the separator, and double those inside it.",
        )

    def name_of(self, column: str) -> str:
        return super().name_of(column) if self.has_header else column

    def choices(self) -> list[str]:
        return super().choices() if could_be_header(self.layout.rows) else []

    def choice_error(self, cause: str, flag: str) -> W2VError:
        if could_be_header(self.layout.rows):
            return super().choice_error(cause, flag)
        cells = ", ".join(f"{at} ({cell[:20]})" for at, cell in enumerate(self.headings[:12], 1))
        return W2VError(cause, f"Choose with {flag} from: {cells}.")

    def _choose(self, columns: Columns) -> None:
        self.chosen = [self.place(column, flag) for flag, column in columns.items()]
        by_number = all(map(self.is_position, columns.values()))
        self.has_header = not by_number or is_header(self.layout.rows)
        if self.layout.titles:
            self.notes.append(f"Passed over {counted(self.layout.titles, 'row')} above the table in {self.name}.")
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

    def all_cells(self) -> Iterator[Cells]:
        return self._rows() if self.headings else iter(())

    def _rows(self) -> Iterator[Cells]:
        """All as wide as the first. A header is left out wherever it comes again, as in files that were joined."""
        width = len(self.headings)
        above = self.layout.above
        first, last_header = self.headings[0], above + further_headers(self.layout.rows)
        for number, (line, cells) in enumerate(self._uneven_rows()):
            if number < above or above < number <= last_header:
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
