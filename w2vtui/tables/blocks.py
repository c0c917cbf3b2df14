"""Many rows at once, as Arrow arrays of text."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from w2vtui.tables.delimited import Delimited
from w2vtui.tables.table import Columns, Row, Table

BLOCK_CHARACTERS = 2**21
BLOCK_ROWS = 2**14
_WHITE_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


class Block(NamedTuple):
    places: NDArray[np.uint32]
    chosen: list[Any]
    others: dict[str, Any]


def stripped(cells: Any) -> Any:
    """As str.strip does it."""
    return pc.utf8_trim(cells, _WHITE_SPACE)


def _of_rows(rows: Iterable[Any]) -> Iterator[Block]:
    rest: Iterator[Row] = iter(rows)
    while batch := list(islice(rest, BLOCK_ROWS)):
        places, chosen, others = zip(*batch, strict=True)
        names = dict.fromkeys(name for row in others for name in row)
        yield Block(
            np.array(places, np.uint32),
            [pa.array(cells, pa.string()) for cells in zip(*chosen, strict=True)],
            {name: pa.array([row.get(name, "") for row in others], pa.string()) for name in names},
        )


def _is_plain(text: str, separator: str, quoted: bool) -> bool:
    """Whether each line is a row that Arrow splits as Python does. Arrow forgives quotation marks that Python won't."""
    if "\0" in text or "\ufeff" in text:
        return False
    if separator == " ":
        pattern = r"^(?:[^\pZ\pC]+[ \n])*$"
    elif quoted and '"' in text:
        pattern = rf'^(?:(?:"(?:[^"\n]|"")*"| *(?:[^" \n{separator}][^\n{separator}]*)?)[\n{separator}])*$'
    else:
        return True
    return bool(pc.match_substring_regex(text, pattern).as_py())


def _parsed(table: Delimited, text: str, line: int) -> Block | None:
    separator, quoted = table.layout.dialect
    if separator == "::":
        if "\x1f" in text:
            return None
        text, separator = text.replace("::", "\x1f"), "\x1f"
    text = text if text.endswith("\n") else f"{text}\n"
    if len(table.headings) < 2 or not _is_plain(text, separator, quoted):
        return None
    names, data = [str(at) for at in range(len(table.headings))], text.encode()
    try:
        columns = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=separator, quote_char=quoted and '"', ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid:  # a row of another width
        return None
    cells, first = [column.combine_chunks() for column in columns], table.chosen[0]
    if table.has_header and pc.any(pc.equal(stripped(cells[first]), table.headings[first])).as_py():
        return None
    places = np.arange(line, line + len(cells[0]), dtype=np.uint32)
    return Block(places, [cells[at] for at in table.chosen], {name: cells[at] for name, at in table.others.items()})


def text_blocks(table: Table, columns: Columns) -> Iterator[Block]:
    """A cell may keep spaces in front that `select` would drop."""
    if not isinstance(table, Delimited):
        yield from _of_rows(table.select(columns))
        return
    found: Iterator[Any] = table.select_blocks(columns, BLOCK_CHARACTERS, lambda text, line: _parsed(table, text, line))
    for kind, run in groupby(found, type):
        yield from (iter if kind is Block else _of_rows)(run)
