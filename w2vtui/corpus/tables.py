"""Columns of CSV, TSV and JSON Lines files, as spreadsheets and scripts really save them."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO, Any

from w2vtui import limits
from w2vtui.corpus.rules import Rules
from w2vtui.display import listed
from w2vtui.errors import W2VError

_JSON_SUFFIXES = {".jsonl", ".ndjson"}
_PACKED = {".gz", ".bz2", ".xz", ".zst"}
_HEAD_LINES = 200
_HEADER_WITHIN = 30  # rows


def _suffix(name: str) -> str:
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in _PACKED else path).suffix


def _lines(name: str, text: IO[str]) -> Iterator[str]:
    for line in iter(lambda: text.readline(limits.RECORD_CHARACTERS + 1), ""):
        if len(line) > limits.RECORD_CHARACTERS:
            raise W2VError(f"{name} has a line of over {limits.RECORD_CHARACTERS:,} characters, the limit for a table.")
        if "\0" in line:
            raise UnicodeError("zero bytes")
        yield line


def _key(heading: str) -> str:
    return " ".join(heading.split()).casefold()


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoting: Any

    def reader(self, lines: Any) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, quoting=self.quoting, skipinitialspace=True, strict=True)

    def rows(self, head: list[str]) -> list[list[str]]:
        rows = []
        with suppress(csv.Error):
            for row in islice(self.reader(head), _HEADER_WITHIN):
                rows.append(row)
        return rows


def _dialects(head: list[str]) -> list[_Dialect]:
    """Spreadsheets quote the cells of a TSV file; scripts mostly do not, and leave stray quotation marks in them."""
    tabs = _Dialect("\t", csv.QUOTE_MINIMAL)
    try:
        list(tabs.reader(head))
    except csv.Error as error:
        if len(head) < _HEAD_LINES or "end of data" not in str(error):
            tabs = _Dialect("\t", csv.QUOTE_NONE)
    return [tabs, *(_Dialect(delimiter, csv.QUOTE_MINIMAL) for delimiter in ",;|")]


class Rows:
    """One table. `headings` is for choosing columns and `select` for reading them, once."""

    def __init__(self, name: str, text: IO[str], expected: Sequence[str] = (), rules: Rules | None = None) -> None:
        """`expected` are headings that mark the header row, should there be a title above it."""
        csv.field_size_limit(limits.RECORD_CHARACTERS)
        self._rules = rules or Rules()
        lines = _lines(name, text)
        head = list(islice(lines, _HEAD_LINES))
        self.name, self._lines = name, chain(head, lines)
        first = next((line.strip() for line in head if line.strip()), "")
        self.is_json = first.startswith(("{", "[{")) or first == "[" or bool(first and _suffix(name) in _JSON_SUFFIXES)
        self.headings: list[str] = []
        if self.is_json:
            self.headings = list(dict.fromkeys(key for _, record in self._records(head) for key in record))
        elif first:
            self._dialect, self._header_row, cells = self._find_header(
                head, {_key(heading) for heading in expected if not heading.isdecimal()}
            )
            self.headings = [cell.strip() for cell in cells]

    @staticmethod
    def _find_header(head: list[str], expected: set[str]) -> tuple[_Dialect, int, list[str]]:
        """The row that holds the expected headings or, failing that, the first one that is as wide as most."""

        def merit(candidate: tuple[_Dialect, int, list[str], list[list[str]]]) -> tuple[int, bool, int, int]:
            _, number, cells, rows = candidate
            widths = [len(row) for row in rows[number:] if row]
            regular = 4 * widths.count(len(cells)) >= 3 * len(widths) and _filled(cells) > 1
            fullness = min(_filled(cells), max(2, len(cells) - 1)) if regular else 0
            return len(expected.intersection(map(_key, cells))), regular, fullness, -number

        parsed = [(dialect, dialect.rows(head)) for dialect in _dialects(head)]
        candidates = [
            (dialect, at, cells, rows) for dialect, rows in parsed for at, cells in enumerate(rows) if _filled(cells)
        ]
        return max(candidates, key=merit, default=(parsed[0][0], 0, [""], []))[:3]

    def has(self, column: str) -> bool:
        return _key(column) in map(_key, self.headings)

    def choice_error(self, cause: str, flag: str) -> W2VError:
        return W2VError(cause, f"Choose with {flag} from: {listed([name[:40] for name in self.headings if name], 12)}.")

    def select(self, columns: dict[str, str], keep_header: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and chosen cells. `columns` gives a heading, or a number from 1, by its flag."""
        if self.is_json:
            return self._select_json(columns)
        if not self.headings:
            return iter(())
        by_number = not any(map(self.has, columns.values()))
        return self._select_cells(
            [self._place(column, flag) for flag, column in columns.items()], by_number or keep_header
        )

    def all_cells(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and cells, from the header on."""
        if self.is_json:
            return chain([(1, self.headings)], self._select_json({name: name for name in self.headings}))
        return self._select_cells(list(range(len(self.headings))), True) if self.headings else iter(())

    def _place(self, column: str, flag: str) -> int:
        places = [at for at, heading in enumerate(self.headings) if _key(heading) == _key(column)]
        if len(places) > 1:
            raise W2VError(f"{self.name} has {len(places)} columns called {column!r}.", "Rename all but one.")
        if not places and not (column.isdecimal() and 0 < int(column) <= len(self.headings)):
            raise self.choice_error(f"{self.name} has no column {column!r}.", flag)
        return places[0] if places else int(column) - 1

    def _select_cells(self, places: list[int], keep_header: bool) -> Iterator[tuple[int, list[str]]]:
        reader, width, line = self._dialect.reader(self._lines), len(self.headings), 1
        try:
            for number, cells in enumerate(reader):
                if len(cells) > width and _filled(cells[width:]) and number > self._header_row:
                    if width > 1:
                        raise csv.Error(f"it has {len(cells)} cells, and the header has {width}")
                    cells = [self._dialect.delimiter.join(cells)]
                is_header = (
                    cells
                    and cells[0].strip("\ufeff ") == self.headings[0]
                    and [cell.strip() for cell in cells[1:]] == self.headings[1:]
                )
                if is_header and width == 1 and number > self._header_row and not keep_header:
                    is_header = not self._rules.since(2)  # one cell is as likely to be text as a repeated header
                if number >= self._header_row and (keep_header or not is_header):
                    above = sum(cell.count("\n") for cell in cells[: places[0]])
                    yield line + above, [cells[at] if at < len(cells) else "" for at in places]
                line = reader.line_num + 1
        except csv.Error as error:
            raise W2VError(
                f"The row at line {line:,} of {self.name} cannot be read: {error}.",
                "Put quotation marks around a cell that holds the separator, and double those inside it.",
            ) from None

    def _records(self, lines: Any) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    record = json.loads(line.lstrip("\ufeff"), parse_int=str, parse_float=str)
                except (ValueError, RecursionError):
                    record = None
                if not isinstance(record, dict):
                    raise W2VError(
                        f"Line {number:,} of {self.name} is not a JSON object.", "JSON Lines has one a line."
                    )
                yield number, record

    def _select_json(self, columns: dict[str, str]) -> Iterator[tuple[int, list[str]]]:
        unseen = dict(columns)
        for number, record in self._records(self._lines):
            values = [_json_value(record, column) for column in columns.values()]
            for flag, value in zip(columns, values, strict=True):
                if value is not None:
                    unseen.pop(flag, None)
            yield number, [self._json_text(number, value) for value in values]
        for flag, column in unseen.items():
            raise self.choice_error(f"No record of {self.name} has the key {column!r}.", flag)

    def _json_text(self, number: int, value: Any) -> str:
        parts = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(part, str) for part in parts):
            raise W2VError(
                f"On line {number:,} of {self.name}, the value is not text.", "Name an inner key as outer.inner."
            )
        return " ".join(parts).replace("\0", " ").encode(errors="replace").decode()


def _json_value(record: Any, column: str) -> Any:
    if column in record:
        return record[column]
    for key in column.split("."):
        record = (
            next((value for name, value in record.items() if _key(name) == _key(key)), None)
            if isinstance(record, dict)
            else None
        )
    return record
