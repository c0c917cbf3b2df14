"""Tells which kind of table some text is."""

from collections.abc import Iterator, Sequence
from typing import IO

from w2vtui.tables.delimited import Delimited
from w2vtui.tables.lines import Lines
from w2vtui.tables.records import Records, of_lines, of_values
from w2vtui.tables.table import has_suffix


def text_table(name: str, text: IO[str], expected: Sequence[str]) -> Delimited | Records:
    """`expected` are the columns that will be asked for. They mark the header, should there be a title above it."""
    lines = Lines(name, text)
    first = next((line.strip() for line in lines.head if line.strip()), "")
    if first.startswith("[{") or first in ("[", "{"):
        return Records(name, of_values(name, lines.read), "row")
    if first.startswith("{") or (first and has_suffix(name, ".jsonl", ".ndjson")):
        return Records(name, of_lines(name, lines), "line")
    return Delimited(name, lines, expected)


class Rows:
    """A small table that is read whole, such as one of titles or of spellings."""

    def __init__(self, name: str, text: IO[str], expected: Sequence[str] = ()) -> None:
        self._table = text_table(name, text, expected)
        self.headings = self._table.headings

    def all_cells(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and cells, from the header on."""
        return self._table.all_cells()
