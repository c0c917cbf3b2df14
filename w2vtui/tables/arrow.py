"""Many rows at once as Arrow arrays of text, from Parquet or from any other table. This loads pyarrow."""

import shutil
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby, islice
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv, parquet, types

from w2vtui import limits
from w2vtui.bounded import parent
from w2vtui.bounded.child import input_file, step
from w2vtui.errors import LimitError, W2VError
from w2vtui.files.streams import ExpansionLimit
from w2vtui.tables.delimited import Delimited
from w2vtui.tables.input_table import MOST_FIELDS, Columns, InputTable, Row

BLOCK_CHARACTERS = 2**21
BLOCK_ROWS = 2**14
_WHITE_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
_ROWS = 2**13
_BLOCK_BYTES = 2**24


class RowBlock(NamedTuple):
    places: NDArray[np.uint32]
    chosen: list[Any]
    others: dict[str, Any]


def stripped(cells: Any) -> Any:
    """As str.strip does it."""
    return pc.utf8_trim(cells, _WHITE_SPACE)


def _of_rows(rows: Iterable[Any]) -> Iterator[RowBlock]:
    rest: Iterator[Row] = iter(rows)
    while batch := list(islice(rest, BLOCK_ROWS)):
        places, chosen, others = zip(*batch, strict=True)
        names = dict.fromkeys(name for row in others for name in row)
        yield RowBlock(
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


def _parsed(table: Delimited, text: str, line: int) -> RowBlock | None:
    separator, quoted, _ = table.dialect
    if quoted and (separator == " " or table.dialect.has_escapes(text)):
        return None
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
    return RowBlock(places, [cells[at] for at in table.chosen], {name: cells[at] for name, at in table.others.items()})


def text_blocks(table: InputTable, columns: Columns) -> Iterator[RowBlock]:
    """A cell may keep spaces in front that `select` would drop."""
    if not isinstance(table, Delimited):
        yield from _of_rows(table.select(columns))
        return
    found: Iterator[Any] = table.select_blocks(columns, BLOCK_CHARACTERS, lambda text, line: _parsed(table, text, line))
    for kind, run in groupby(found, type):
        yield from (iter if kind is RowBlock else _of_rows)(run)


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


def _times_as_text(times: Any) -> Any:
    """As the clock of their zone showed them, and with its offset, so that they also keep their order."""
    text = times.cast(pa.timestamp(times.type.unit)).cast(pa.string())
    if times.type.tz not in (None, "UTC"):
        with suppress(pa.ArrowInvalid):  # they stay in UTC where there is no table of zones, as on some Windows systems
            text = pc.replace_substring_regex(times.cast(pa.string()), r"([-+]\d\d)(\d\d)$", r"\1:\2")
    return pc.replace_substring_regex(text, r"\.0+($|[-+])", r"\1")


def _floats_as_text(floats: Any) -> Any:
    """Arrow would give a long whole number an exponent. It is mostly an ID, which pandas made a float."""
    wide = floats.cast(pa.float64())
    is_whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), 2.0**63))
    wholes = pc.if_else(is_whole, wide, None).cast(pa.int64())
    return pc.coalesce(wholes.cast(pa.string()), pc.if_else(pc.is_nan(wide), None, floats).cast(pa.string()))


def _members_as_text(members: Any) -> Any:
    return (_floats_as_text(members) if types.is_floating(members.type) else members.cast(pa.string())).fill_null("")


def _as_text(column: Any, between: str) -> Any:
    if _is_list(column.type):
        lists = column.cast(pa.list_(column.type.value_type))
        column = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, _members_as_text(lists.values)), between)
    elif types.is_timestamp(column.type):
        column = _times_as_text(column)
    elif types.is_floating(column.type):
        column = _floats_as_text(column)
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


def _blocks(name: str, file: Any, chosen: list[int], others: list[int]) -> Iterator[RowBlock]:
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
        yield RowBlock(places, [_chosen_text(name, cells[at], headings[at]) for at in chosen], facts)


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


class Parquet(InputTable):
    """A Parquet file. Every value is read as text, as it would be from a CSV file."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._parser = parent.stream(name, _parse, name, file=stream)
        self._columns: list[tuple[str, bool]] = next(self._parser)  # each heading, and whether it can be a field
        super().__init__(name, [heading for heading, _ in self._columns], "row")

    def blocks(self, columns: Columns) -> Iterator[RowBlock]:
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
