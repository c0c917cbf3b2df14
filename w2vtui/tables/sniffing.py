"""Finds a table's separator, its first row, and whether that is a header."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from w2vtui.tables.cells import number
from w2vtui.tables.input_table import HEAD_LINES, heading_key

_QUANTITY = re.compile(r"(?i)[-+]?[$€£]?\.?\d[-+\d.,:/ etz]*(%|[ap]m|utc)?")  # a price, a date or a time
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W_]+")
_USUAL = re.compile(
    "(?i)(author|basket|body|category|class|comment|content|customer|date|datetime|description|doc|document|event"
    "|headline|id|index|invoice|item|label|message|movie|name|order|post|product|rating|review|score|sentence"
    "|sentiment|session|sku|song|summary|text|time|timestamp|title|track|tweet|user)(s|id)?"
)
_HEADER_WITHIN = 30  # rows
_SEPARATORS = "\t,;|"
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+(?:"(?![^\s,;|])|\Z)')
_QUOTED_HEADER = re.compile(r'"[^"]+"(?:([ \t,;|])"[^"]+")*\n')
_QUOTED_NAME = re.compile(r'"[^"]+"[ \t,;|]')
_DECIMAL = re.compile(r"(?<=[\t;|]) ?[-+−]?\d*,\d+(?:[eE][-+]?\d+)?(?=[\s;|]|\Z)")
_SPACED_DECIMAL = re.compile(r"(?<= )[-+−]?\d*,\d+(?:[eE][-+]?\d+)?(?!\S)")


class Header(NamedTuple):
    row: int
    places: list[int]  # of the headings that were sought


def bare(heading: str) -> str:
    """Its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def find_header(rows: Sequence[Sequence[str]], patterns: Sequence[str]) -> Header | None:
    """The first row with a heading for each pattern, which must match its bare form."""
    for row, cells in enumerate(rows):
        found = [[at for at, cell in enumerate(cells) if re.fullmatch(pattern, bare(cell))] for pattern in patterns]
        if all(found):
            return Header(row, [places[0] for places in found])
    return None


def is_quantity(cell: str) -> bool:
    return number(cell) is not None or bool(_QUANTITY.fullmatch(cell.strip()))


def _is_usual(cell: str) -> bool:
    words = _WORDS.findall(cell)
    return bool(words) and all(map(_USUAL.fullmatch, words))


def _is_code(cell: str) -> bool:
    return " " not in cell and any(map(str.isdigit, cell))


def _stands_out(top: str, below: list[str]) -> bool:
    if below and all(map(is_quantity, below)):
        return not _is_code(top) or len(below) > 2
    return len(below) > 2 and not _is_code(top) and all(map(_is_code, below))


def _columns(rows: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Each filled cell of the first row, and those below it."""
    first, *rest = ([cell.strip() for cell in row] for row in rows)
    rest = [row for row in rest if row != first]
    return [(top, [row[at] for row in rest if at < len(row) and row[at]]) for at, top in enumerate(first) if top]


def could_be_header(rows: list[list[str]]) -> bool:
    """Headings are short words that do not come again in their columns."""
    return all(len(top.split()) <= 5 and not is_quantity(top) and top not in below for top, below in _columns(rows))


def is_header(rows: list[list[str]]) -> bool:
    columns = _columns(rows)
    if len(columns) > 1 and [top for top, _ in columns] == [str(at) for at in range(len(columns))]:  # as pandas saves
        return not rows[0][0] or any(below and not any(map(is_quantity, below)) for _, below in columns[:2])
    if not columns or not could_be_header(rows):
        return False
    mostly_usual = 2 * sum(_is_usual(top) for top, _ in columns) >= len(columns)
    return mostly_usual or any(_stands_out(top, below) for top, below in columns)


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def further_headers(rows: list[list[str]]) -> int:
    """How many rows below the header describe the columns again, as Qualtrics' questions and import IDs do."""
    for at, row in enumerate(rows[1:3], 1):
        if row and row[0].startswith('{"ImportId"'):
            return at
    pairs = set(zip(*rows[:2], strict=False)) if len(rows) > 1 else set()
    return int(bool(pairs & {("StartDate", "Start Date"), ("ResponseId", "Response ID")}))


class Dialect(NamedTuple):
    separator: str  # a space stands for any run of white space, unless cells are quoted
    quoted: bool
    escaped: bool = False  # a quotation mark inside a cell has a backslash before it, as R's write.table has it

    def has_escapes(self, text: str) -> bool:
        return self.quoted and '\\"' in text

    def reader(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        if self.escaped:
            lines = (line.replace('\\"', '""') for line in lines)
        if self.separator == " " and not self.quoted:
            return (line.split() for line in lines)
        if self.separator == "::":
            return (line.rstrip("\n").split("::") for line in lines)
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True, strict=strict)  # type: ignore[arg-type,unused-ignore]

    def first_rows(self, head: list[str]) -> list[list[str]]:
        rows = []
        with suppress(csv.Error):
            for row in islice(self.reader(head), _HEADER_WITHIN):
                rows.append(row)
        return rows


class TableLayout(NamedTuple):
    dialect: Dialect
    above: int  # rows, such as a title
    rows: list[list[str]]  # the first few after those
    titles: int = 0  # of the rows above, those that hold anything
    has_row_names: bool = False  # and no heading above them. `rows` has a blank one.

    @classmethod
    def of(cls, dialect: Dialect, rows: list[list[str]], above: int) -> "TableLayout":
        return cls(dialect, above, rows[above:], sum(any(map(str.strip, row)) for row in rows[:above]))

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def holds(self, headings: set[str]) -> int:
        """How many of these its first row holds."""
        return len(headings.intersection(map(heading_key, self.rows[0])))

    def is_regular(self) -> bool:
        """Whether most rows are as wide as the first."""
        widths = [len(row) for row in self.rows if row]
        return 4 * widths.count(self.width) >= 3 * len(widths) and filled(self.rows[0]) > 1

    def is_even(self) -> bool:
        return self.width > 1 and all(len(row) == self.width for row in self.rows if filled(row))


def _can_read(dialect: Dialect, head: list[str]) -> bool:
    try:
        list(dialect.reader(head))
    except csv.Error as error:
        return len(head) >= HEAD_LINES and "end of data" in str(error)
    return True


def _quoted(separator: str, head: list[str]) -> Dialect:
    plain, escaped = Dialect(separator, True), Dialect(separator, True, True)
    is_escaped = plain.has_escapes("".join(head)) and not _can_read(plain, head) and _can_read(escaped, head)
    return escaped if is_escaped else plain


def _dialects(head: list[str]) -> list[Dialect]:
    """Spreadsheets quote the cells of a TSV file; scripts mostly do not, and leave stray quotation marks in them."""
    tabs, *others = (_quoted(separator, head) for separator in _SEPARATORS)
    return [tabs if _can_read(tabs, head) else Dialect("\t", False), *others]


def _from_write_table(head: list[str]) -> TableLayout | None:
    """R's write.table quotes each heading, and by default parts cells by spaces and puts no heading above row names."""
    if not head or not (header := _QUOTED_HEADER.fullmatch(head[0])):
        return None
    for separator in header[1] or f" {_SEPARATORS}":
        dialect = _quoted(separator, head)
        first, *rest = dialect.first_rows(head) or [[]]
        widths = {len(row) for row in rest if row}
        if widths == {len(first) + 1} and _QUOTED_NAME.match(head[1]) and any(row[-1] for row in rest if row):
            return TableLayout(dialect, 0, [["", *first], *rest], has_row_names=True)
        if header[1] == " " and widths == {len(first)}:
            return TableLayout(dialect, 0, [first, *rest])
    return None


def _bare_rows(head: list[str]) -> list[str]:
    """The rows without what may hold a separator and is still one cell: quoted text, and numbers such as 7,35."""

    def emptied(cell: re.Match[str]) -> str:
        is_closed = cell[0].count('"') % 2 == 0
        return '""' if is_closed else cell[0].partition("\n")[0]  # the head may end inside a cell

    text = _DECIMAL.sub("0", _QUOTED.sub(emptied, "".join(head)))
    return [row for row in text.split("\n") if row.strip()]


def _usual_separators(rows: list[str]) -> list[str]:
    return [separator for separator in _SEPARATORS if 2 * sum(separator in row for row in rows) >= len(rows)]


def _usually_filled(rows: list[list[str]]) -> int:
    """How many cells a full row has. Titles have fewer, and a row with a remark in the margin has more."""
    counts = sorted(filter(None, map(filled, rows))) or [0]
    return counts[3 * (len(counts) - 1) // 4]


def _best(head: list[str], bare_rows: list[str], dialects: list[Dialect], headings: set[str]) -> TableLayout:
    """From the row that holds the headings or, failing that, the first one that is as wide as most."""
    usual, text = _usual_separators(bare_rows), "".join(bare_rows)
    punctuation = [mark for mark in ",;" if text.count(f"{mark} ") == text.count(mark) > 0]
    parsed = [(dialect, dialect.first_rows(head)) for dialect in dialects]
    full = {dialect: _usually_filled(rows) for dialect, rows in parsed}

    def merit(layout: TableLayout) -> tuple[int, ...]:
        separator, is_regular = layout.dialect.separator, layout.is_regular()
        fits_most = is_regular and separator in usual and 2 * len(layout.rows) > min(len(bare_rows), _HEADER_WITHIN)
        return (
            layout.holds(headings),
            fits_most,
            fits_most and separator == "\t",  # which text seldom holds
            is_regular,
            min(filled(layout.rows[0]), max(2, min(layout.width - 1, full[layout.dialect]))) if is_regular else 0,
            -layout.above,
            separator not in punctuation,
        )

    layouts = [
        TableLayout.of(dialect, rows, at) for dialect, rows in parsed for at, row in enumerate(rows) if filled(row)
    ]
    return max(layouts, key=merit, default=TableLayout(dialects[0], 0, [[""]]))


def _with_sparse_rows(layout: TableLayout, head: list[str]) -> TableLayout:
    """Where there is no header, a row with blank cells at the top is data, and no title."""
    rows = layout.dialect.first_rows(head)
    first = next((at for at, row in enumerate(rows) if len(row) == layout.width and filled(row) > 1), layout.above)
    return TableLayout.of(layout.dialect, rows, first) if first < layout.above else layout


def _loose_layout(head: list[str], headings: set[str], has_columns: bool) -> TableLayout:
    """Its rows may differ in width, so it takes the separator that most of them hold, however unevenly."""
    rows = _bare_rows([_SPACED_DECIMAL.sub("0", line) for line in head] if has_columns else head)
    usual = _usual_separators(rows)
    separators = usual or [max("\t,;", key="".join(rows).count)]
    layout = _best(head, rows, [dialect for dialect in _dialects(head) if dialect.separator in separators], headings)
    if not has_columns or (usual and layout.holds(headings)):
        return layout
    spaces = _best(head, rows, [Dialect(" ", False)], headings)
    is_one_of_several = layout.width == 2 < spaces.width and spaces.is_regular()  # as the tab is in "cat dog\t7.5"
    return spaces if not usual or is_one_of_several else layout


def find_layout(head: list[str], expected: Sequence[str], is_loose: bool = False) -> TableLayout:
    headings = {heading_key(column) for column in expected if not column.isdecimal()}
    # Prose has spaces too, so they part cells only where one column cannot be meant.
    has_columns = sum(int(column) for column in expected if column.isdecimal()) > 1
    if layout := _from_write_table(head):
        return layout
    if is_loose:
        return _loose_layout(head, headings, has_columns)
    rows = _bare_rows(head)
    usual = _best(head, rows, _dialects(head), headings)
    if usual.holds(headings):
        return usual
    colons, spaces = (_best(head, rows, [Dialect(separator, False)], headings) for separator in ("::", " "))
    if colons.is_even() and not colons.above and (colons.width > usual.width or not usual.is_even()):
        return colons
    if usual.width == 1 and spaces.is_even() and not spaces.above and (spaces.holds(headings) or has_columns):
        return spaces
    return _with_sparse_rows(usual, head) if any(map(is_quantity, usual.rows[0])) else usual


def sheet_layout(rows: list[list[str]], expected: Sequence[str]) -> TableLayout:
    """That of a sheet's first rows, found as if they had been saved with tabs."""
    rows = rows[:_HEADER_WITHIN]
    head = ["\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows]
    headings = {heading_key(column) for column in expected if not column.isdecimal()}
    layout = _best(head, head, [Dialect("\t", False)], headings)
    if not layout.holds(headings) and any(map(is_quantity, layout.rows[0])):
        layout = _with_sparse_rows(layout, head)
    return TableLayout.of(layout.dialect, rows or [[""]], layout.above)
