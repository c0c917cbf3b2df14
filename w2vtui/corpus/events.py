"""Turns event tables (user, item, time) into one sentence of items for each user. This loads pyarrow."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from w2vtui.corpus.amounts import with_convention
from w2vtui.corpus.event_times import FoundTimes, sort_keys
from w2vtui.corpus.fields import HELD_OUT, LONGEST_VALUE, Column, Fields
from w2vtui.corpus.number_forms import COMMA
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import ExtractedText, Report, UnpackedFile
from w2vtui.corpus.readers.text_column import is_other_json, open_table
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.settings import FILE_ORDER, Settings, parts
from w2vtui.tables.arrow import Parquet, RowBlock, stripped, text_blocks
from w2vtui.tables.cells import BLANKS, blanks_among, item_token
from w2vtui.tables.input_table import Columns, InputTable
from w2vtui.tokenizers import STOP

_BLANKS = pa.array(sorted(BLANKS))
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_STEADY = 0.9  # the share of baskets with one value, since a few customers do move
_HOPELESS, _ENOUGH = 0.5, 30  # such a share of so many baskets in one block, and the column is kept no longer


def numbered(blocks: list[Any]) -> tuple[Any, NDArray[np.int32]]:
    """The distinct values of some arrays, in order of appearance, and each cell's number. It empties the list."""
    encoded = pa.chunked_array(blocks).dictionary_encode().chunks
    blocks.clear()
    return encoded[-1].dictionary, np.concatenate([np.asarray(chunk.indices) for chunk in encoded])


def is_filled(cells: Any) -> NDArray[np.bool_]:
    is_blank = pc.is_in(cells, _BLANKS)
    if pc.any(pc.equal(cells, "NA")).as_py():  # which may be a place
        is_blank = pc.is_in(cells, pa.array(sorted(blanks_among(cells.unique().to_pylist())), pa.string()))
    return ~np.asarray(is_blank)


def doubts(ids: list[str], column: str) -> Iterator[str]:
    """Notes on IDs that an export may have spoilt. They are still taken as they are."""
    floats = {whole[1]: name for name in ids if name.endswith("0") and (whole := _WHOLE_FLOAT.fullmatch(name))}
    if twins := [f"{name} and {floats[name]}" for name in ids if name in floats]:
        yield f"In the column {column}, these are different IDs: {listed(twins, 3)}. If they are one, write them alike."


class _Baskets:
    def __init__(self, groups: NDArray[np.int32]) -> None:
        self._groups, self._sizes = groups, np.bincount(groups)
        self.telling = int(np.count_nonzero(self._sizes > 1))

    def values(self, codes: NDArray[np.int32]) -> tuple[NDArray[np.int32], float]:
        """Each basket's one value or -1, and the share that have one, among those of several rows."""
        values = np.zeros(len(self._sizes), np.int32)
        values[self._groups] = codes
        values[self._groups[values[self._groups] != codes]] = -1
        return values, 1 - int(np.count_nonzero(values < 0)) / max(self.telling, 1)


class BasketFields:
    """Finds the columns that tell of a whole basket, such as a customer's country."""

    def __init__(self) -> None:
        self._sizes: list[int] = []  # of the blocks
        self._kept: dict[str, dict[int, Any]] = {}  # by name, then by block
        self._dropped: set[str] = set()

    def add(self, groups: Any, others: dict[str, Any], is_event: Any) -> None:
        names = [name for name in others if name not in self._dropped]
        baskets = _Baskets(np.asarray(groups.dictionary_encode().indices)) if names else None
        for name in names:
            cells = stripped(others[name].filter(is_event)).dictionary_encode()
            if baskets and baskets.telling >= _ENOUGH and baskets.values(np.asarray(cells.indices))[1] < _HOPELESS:
                self._dropped.add(name)
                self._kept.pop(name, None)
            else:
                self._kept.setdefault(name, {})[len(self._sizes)] = cells
        self._sizes.append(len(groups))

    def finish(self, groups: NDArray[np.int32]) -> dict[str, Column]:
        columns, baskets = {}, _Baskets(groups)
        for name in list(self._kept):
            kept = self._kept.pop(name)
            blocks = [
                kept.pop(at).dictionary_decode() if at in kept else pa.repeat("", size)
                for at, size in enumerate(self._sizes)
            ]
            texts, codes = numbered(blocks)
            values, share = baskets.values(codes)
            if share >= _STEADY:
                used, places = np.unique(values, return_inverse=True)
                numbers = {"": 0}
                renumbered = [
                    numbers.setdefault(text if text and len(text) <= LONGEST_VALUE else "", len(numbers))
                    for text in texts.take(pa.array(used, mask=(used < 0) | ~is_filled(texts)[used])).to_pylist()
                ]
                if len(numbers) > 1:
                    columns[name] = Column(list(numbers), np.array(renumbered, np.uint32)[places])
        return columns


class Events:
    """Gathers the events of some tables, and then gives their baskets."""

    def __init__(self, settings: Settings, report: Report) -> None:
        self._settings, self._report = settings, report
        self._groups: list[Any] = []  # these three by block
        self._items: list[Any] = []
        self._times: list[list[FoundTimes]] = []  # and then by column
        self._order: list[tuple[str, str]] = []  # the columns of times, each with its convention
        self._others, self._fields = BasketFields(), Fields(0, {})
        self._group_name, self._item_name = settings.group_by, settings.text_column

    def gather(self, source: UnpackedFile) -> ExtractedText:
        """A text with no documents. Reading its parts takes in a table's events."""
        return ExtractedText(self._gather(source), rows=lambda: Fields(0, {}))

    def baskets(self) -> ExtractedText:
        return ExtractedText(self._baskets(), rows=lambda: self._fields, row_name=self._group_name)

    def _time_columns(self) -> Columns:
        return {
            f"--order-by (column {at + 1})" if at else "--order-by": name for at, (name, _) in enumerate(self._order)
        }

    def _order_in(self, table: InputTable) -> list[tuple[str, str]]:
        order = self._settings.order_by
        if table.has(order) and order:
            return [(order, "")]
        if table.has(with_convention(order)[0]) and order:
            return [with_convention(order)]
        return [] if order == FILE_ORDER else list(map(with_convention, parts(order)))

    def _item_column(self, table: InputTable) -> str:
        settings = self._settings
        if settings.text_column or table.has("item") or not table.headings:
            return settings.text_column or "item"
        taken = {"--group-by": settings.group_by, **self._time_columns()}
        if any(map(table.is_position, taken.values())):
            places = {table.place(column, flag) for flag, column in taken.items() if column}
            others = [str(at + 1) for at in range(len(table.headings)) if at not in places]
            is_unclear = len(others) != 1
        else:
            others = [
                name for name in table.headings if name.casefold() not in {"", *map(str.casefold, taken.values())}
            ]
            is_unclear = len(others) != 1 and table.has(settings.group_by)
        if is_unclear:
            raise table.choice_error(f"It is not clear which column of {table.name} holds the items.", "--text-column")
        return others[0] if others else "item"

    def _gather(self, source: UnpackedFile) -> Iterator[str]:
        group, order = self._settings.group_by, self._settings.order_by
        with explaining_read_errors(source.name):
            # An item column by number tells that there are several; one by name must not move the header.
            item = self._settings.text_column
            is_one_column = order not in ("", FILE_ORDER) and "," not in order
            expected = [group, with_convention(order)[0] if is_one_column else group]
            table = open_table(source, [*expected, item] if item.isdecimal() else expected)
            if is_other_json(source, table, group):
                self._report.skipped[source.name] = f"JSON with no key {group!r}"
                return
            self._order = self._order_in(table)
            columns = {"--group-by": group, "--text-column": self._item_column(table), **self._time_columns()}
            for block in table.blocks(columns) if isinstance(table, Parquet) else text_blocks(table, columns):
                self._add(table, columns, block)
                yield ""  # a chance to report progress
            self._report.notes += table.notes

    def _add(self, table: InputTable, columns: Columns, block: RowBlock) -> None:
        groups, items, *times = map(stripped, block.chosen)
        names = [table.name_of(column) for column in columns.values()]
        self._group_name, self._item_name = names[:2]
        has_group, has_item, *has_time = map(is_filled, (groups, items, *times))
        is_event = has_group & has_item
        for name, has in zip(names[2:], has_time, strict=True):
            if (is_faulty := is_event & ~has).any():
                cause = f"{table.unit.title()} {block.places[is_faulty.argmax()]:,} of {table.name} has no {name}."
                raise W2VError(
                    cause, f"Fill it in, delete the row, or keep the file's order with --order-by {FILE_ORDER}."
                )
        for name, lacks in ((names[0], has_item & ~has_group), (names[1], has_group & ~has_item)):
            column = f"column {name}" if name.isdecimal() else name
            self._report.left_out[f"row (no {column})"] += int(lacks.sum())
        if is_event.any():
            kept = pa.array(is_event)
            self._groups.append(groups.filter(kept))
            self._items.append(items.filter(kept))
            self._others.add(self._groups[-1], block.others, kept)
            places = block.places[is_event]
            self._times.append([FoundTimes(cells.filter(kept), table.name, table.unit, places) for cells in times])

    def _latest(self, keys: list[NDArray[Any]], groups: NDArray[np.int32]) -> Column:
        """How many of each basket's events are held out. Those of one moment are never parted."""
        if not keys:
            raise W2VError("--hold-out-latest needs the times of the events.", "Name their column with --order-by.")
        order = np.lexsort(keys[::-1])
        moments = 1 + np.flatnonzero(np.any([key[order][1:] != key[order][:-1] for key in keys], axis=0))
        if not len(moments):
            raise W2VError("All the events have the same time, so none are the latest.", "Use --hold-out instead.")
        latest = order[moments[np.abs(moments - (1 - self._settings.hold_out_latest) * len(order)).argmin()] :]
        time = " ".join(
            pa.chunked_array([block[at].texts for block in self._times])[latest[0]].as_py() for at in range(len(keys))
        )
        self._report.notes.append(
            f"The events from {time} on are held out: {len(latest):,} of the table's {len(order):,}."
        )
        counts, codes = np.unique(np.bincount(groups[latest], minlength=groups.max() + 1), return_inverse=True)
        return Column(["", *map(str, counts.tolist())], codes.astype(np.uint32) + 1)

    def _baskets(self) -> Iterator[str]:
        """The text of the baskets. Events at the same time keep the order of the file."""
        if not self._groups:
            return
        (group_ids, groups), (item_ids, items) = numbered(self._groups), numbered(self._items)
        pa.default_memory_pool().release_unused()
        yield ""
        usual = COMMA if self._settings.decimal_comma else ""
        keys = [
            sort_keys(name, [block[at] for block in self._times], convention or usual)
            for at, (name, convention) in enumerate(self._order)
        ]
        held_out = {HELD_OUT: self._latest(keys, groups)} if self._settings.hold_out_latest else {}
        self._times.clear()
        pa.default_memory_pool().release_unused()
        order = np.lexsort([*reversed(keys), groups])
        del keys
        yield ""
        names, tokens = group_ids.to_pylist(), [item_token(item) for item in item_ids.to_pylist()]
        self._report.notes += [*doubts(names, self._group_name), *doubts(tokens, self._item_name)]
        own = {self._group_name: Column(["", *names], np.arange(1, len(names) + 1, dtype=np.uint32))}
        self._fields = Fields(len(names), own | self._others.finish(groups) | own | held_out)
        words, ends = pa.array(tokens, pa.large_string()), np.append(np.diff(groups[order]) != 0, True)
        gaps, nothing = pa.array([" ", f"{STOP}\n"], pa.large_string()), pa.scalar("", pa.large_string())
        for start in range(0, len(order), step := base.CHUNK // 8 + 1):
            part = words.take(items[order[start : start + step]]), gaps.take(ends[start : start + step].view(np.int8))
            yield "".join(pc.binary_join_element_wise(*part, nothing).to_pylist())
