"""Parquet files. Every value is read as text, as it would be from a CSV file."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet, types

from w2vtui import limits
from w2vtui.errors import W2VError
from w2vtui.files.streams import ExpansionLimit
from w2vtui.tables.blocks import Block
from w2vtui.tables.table import MOST_FIELDS, Columns, Row, Table

_ROWS = 2**13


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


class Parquet(Table):
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        super().__init__(name, [], "row")
        copy = tempfile.SpooledTemporaryFile(2**25)  # noqa: SIM115 (the index is at the end, and a stream cannot seek)
        weakref.finalize(self, copy.close)
        shutil.copyfileobj(stream, copy)
        expansion = ExpansionLimit(name, copy.tell())
        with self._explaining("its index"):
            self._file = parquet.ParquetFile(copy, buffer_size=2**20, pre_buffer=False)
            self._schema = _flattened(self._file.schema_arrow.empty_table()).schema
            for group in map(self._file.metadata.row_group, range(self._file.num_row_groups)):
                expansion.add(group.total_byte_size)
        self.headings = list(self._schema.names)

    @contextmanager
    def _explaining(self, place: str) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            reason = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
            raise W2VError(
                f"{self.name} is a damaged Parquet file: {place} cannot be read ({reason}).",
                "Download or export it again.",
            ) from None

    def blocks(self, columns: Columns) -> Iterator[Block]:
        chosen = [self.place(column, flag) for flag, column in columns.items()]
        others = [at for at, kind in enumerate(self._schema.types) if at not in chosen and _is_fact(kind)]
        if len(others) > MOST_FIELDS:
            self._note_many_fields()
        batches, row = self._file.iter_batches(_ROWS, use_threads=False), 1
        while True:
            with self._explaining(f"the block from row {row:,} on"):
                if (batch := next(batches, None)) is None:
                    return
                batch.validate(full=True)
                cells = [column.combine_chunks() for column in _flattened(pa.table(batch)).columns]
                facts = {self.headings[at]: _as_text(cells[at], ", ") for at in others[:MOST_FIELDS]}
            places = np.arange(row, row := row + len(batch), dtype=np.uint32)
            yield Block(places, [self._chosen_text(cells[at], self.headings[at]) for at in chosen], facts)

    def _chosen_text(self, column: Any, heading: str) -> Any:
        try:
            text = _as_text(column, " ")
        except pa.ArrowException:
            raise W2VError(f"The column {heading!r} of {self.name} is not text.", "Choose another.") from None
        if (pc.max(pc.utf8_length(text)).as_py() or 0) > limits.RECORD_CHARACTERS:
            limit = f"{limits.RECORD_CHARACTERS:,}"
            raise W2VError(f"{self.name} has a cell of over {limit} characters, the limit for a table.")
        return text

    def select(self, columns: Columns) -> Iterator[Row]:
        for places, chosen, others in self.blocks(columns):
            cells = (column.to_pylist() for column in (*chosen, *others.values()))
            for place, *row in zip(places.tolist(), *cells, strict=True):
                yield place, row[: len(chosen)], dict(zip(others, row[len(chosen) :], strict=True))
