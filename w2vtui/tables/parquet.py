"""Parquet files. Every value is read as text, as it would be from a CSV file."""

import shutil
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet, types

from w2vtui import limits
from w2vtui.bounded import parent
from w2vtui.bounded.child import input_file, step
from w2vtui.errors import LimitError, W2VError
from w2vtui.files.streams import ExpansionLimit
from w2vtui.tables.blocks import Block
from w2vtui.tables.table import MOST_FIELDS, Columns, Row, Table

_ROWS = 2**13
_BLOCK_BYTES = 2**24


def _flattened(table: Any) -> Any:
    """Inner columns are called outer.inner."""
    while any(types.is_struct(column.type) for column in table.columns):
        table = table.flatten()
    return table


def _is_list(kind: Any) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _is_fact(kind: Any) -> bool:
    """Not an image, say, or a vector."""
    if _is_list(kind):
        return bool(types.is_string(kind.value_type) or types.is_large_string(kind.value_type))
    return not (types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType))


def _as_text(column: Any, between: str) -> Any:
    if _is_list(column.type):
        lists = column.cast(pa.list_(pa.string()))
        column = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null("")), between)
    elif types.is_timestamp(column.type):  # in UTC, so that no table of time zones is needed
        column = pc.replace_substring_regex(column.cast(pa.timestamp(column.type.unit)).cast(pa.string()), r"\.0+$", "")
    elif types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return pc.replace_substring(column.cast(pa.string()).fill_null(""), "\0", " ")


@contextmanager
def _explaining(name: str, place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError):
            raise
        reason = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise W2VError(
            f"{name} is a damaged Parquet file: {place} cannot be read ({reason}).", "Download or export it again."
        ) from None


def _chosen_text(name: str, column: Any, heading: str) -> Any:
    try:
        text = _as_text(column, " ")
    except pa.ArrowException:
        raise W2VError(f"The column {heading!r} of {name} is not text.", "Choose another.") from None
    if (pc.max(pc.utf8_length(text)).as_py() or 0) > limits.RECORD_CHARACTERS:
        raise LimitError(name, f"has a cell of over {limits.RECORD_CHARACTERS:,} characters, the limit for a table")
    return text


def _blocks(name: str, file: Any, chosen: list[int], others: list[int]) -> Iterator[Block]:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    widest_row = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    rows = min(_ROWS, _BLOCK_BYTES // max(widest_row, 1) + 1)
    batches, row = file.iter_batches(rows, use_threads=False), 1
    while True:
        with _explaining(name, f"the block from row {row:,} on"):
            if (batch := next(batches, None)) is None:
                return
            batch.validate(full=True)
            table = _flattened(pa.table(batch))
            cells, headings = [column.combine_chunks() for column in table.columns], table.column_names
            facts = {headings[at]: _as_text(cells[at], ", ") for at in others}
        places = np.arange(row, row := row + len(batch), dtype=np.uint32)
        yield Block(places, [_chosen_text(name, cells[at], headings[at]) for at in chosen], facts)


def _parse(name: str) -> Generator[Any, tuple[list[int], list[int]], None]:
    """In a child. It gives the columns, is sent the places of the chosen and the other ones, and gives their blocks."""
    with tempfile.SpooledTemporaryFile(2**25) as copy:  # the index is at the end, and a stream cannot seek
        shutil.copyfileobj(input_file(), copy)
        size = copy.tell()
        step(name, size)
        with _explaining(name, "its index"):
            file = parquet.ParquetFile(copy, buffer_size=2**20, pre_buffer=False)
            schema = _flattened(file.schema_arrow.empty_table()).schema
            columns = [(column.name, _is_fact(column.type)) for column in schema]
        chosen, others = yield columns
        expansion = ExpansionLimit(name, size)
        for block in _blocks(name, file, chosen, others):
            try:
                expansion.add(sum(cells.nbytes for cells in (*block.chosen, *block.others.values())))
            except W2VError:
                reason = f"expands to over {limits.EXPANSION_RATIO} times its size, which is the limit"
                raise LimitError(name, reason, "If it is real data, save it as CSV.") from None
            yield block


class Parquet(Table):
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._parser = parent.stream(name, _parse, name, file=stream)
        self._columns: list[tuple[str, bool]] = next(self._parser)  # each heading, and whether it can be a field
        super().__init__(name, [heading for heading, _ in self._columns], "row")

    def blocks(self, columns: Columns) -> Iterator[Block]:
        chosen = [self.place(column, flag) for flag, column in columns.items()]
        others = [at for at, (_, is_fact) in enumerate(self._columns) if is_fact and at not in chosen]
        if len(others) > MOST_FIELDS:
            self._note_many_fields()
        with closing(self._parser), suppress(StopIteration):
            while True:
                yield self._parser.send((chosen, others[:MOST_FIELDS]))

    def select(self, columns: Columns) -> Iterator[Row]:
        for places, chosen, others in self.blocks(columns):
            cells = (column.to_pylist() for column in (*chosen, *others.values()))
            for place, *row in zip(places.tolist(), *cells, strict=True):
                yield place, row[: len(chosen)], dict(zip(others, row[len(chosen) :], strict=True))
