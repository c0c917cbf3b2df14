"""Gathers the events of some tables, and then gives their baskets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from w2vtui.corpus.events.basket_fields import BasketFields
from w2vtui.corpus.events.ids import doubts, numbered
from w2vtui.corpus.events.time_forms import Times
from w2vtui.corpus.events.times import FoundTimes, sort_keys
from w2vtui.corpus.fields import Column, Fields
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import Report, Source, Text
from w2vtui.corpus.readers.table import is_other_json, open_table
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.settings import Settings
from w2vtui.tables.blocks import Block, stripped, text_blocks
from w2vtui.tables.cells import item_token
from w2vtui.tables.parquet import Parquet
from w2vtui.tables.table import Columns, Table
from w2vtui.tokenizers import STOP


class Events:
    def __init__(self, settings: Settings, report: Report) -> None:
        self._settings, self._report = settings, report
        self._groups: list[Any] = []  # these three by block
        self._items: list[Any] = []
        self._times: list[FoundTimes] = []
        self._others, self._fields = BasketFields(), Fields(0, {})
        self._group_name, self._item_name = settings.group_by, settings.text_column

    def gather(self, source: Source) -> Text:
        """Reading its parts takes in a table's events."""
        return Text(self._gather(source), rows=lambda: Fields(0, {}))

    def baskets(self) -> Text:
        return Text(self._baskets(), rows=lambda: self._fields, row_name=self._group_name)

    def _item_column(self, table: Table) -> str:
        settings = self._settings
        if settings.text_column or table.has("item") or not table.headings:
            return settings.text_column or "item"
        taken = {"--group-by": settings.group_by, "--order-by": settings.order_by}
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

    def _gather(self, source: Source) -> Iterator[str]:
        group, order = self._settings.group_by, self._settings.order_by
        with explaining_read_errors(source.name):
            # An item column by number tells that there are several; one by name must not move the header.
            item = self._settings.text_column
            table = open_table(source, [group, order or group, *[item] * item.isdecimal()])
            if is_other_json(source, table, group):
                self._report.skipped[source.name] = f"JSON with no key {group!r}"
                return
            columns = {"--group-by": group, "--text-column": self._item_column(table)}
            columns |= {"--order-by": order} if order else {}
            for block in table.blocks(columns) if isinstance(table, Parquet) else text_blocks(table, columns):
                self._add(table, columns, block)
                yield ""  # a chance to report progress
            self._report.notes += table.notes

    def _add(self, table: Table, columns: Columns, block: Block) -> None:
        groups, items, *times = map(stripped, block.chosen)
        names = [table.name_of(column) for column in columns.values()]
        self._group_name, self._item_name = names[:2]
        has_group, has_item, *has_time = (np.asarray(pc.binary_length(cells)) > 0 for cells in (groups, items, *times))
        is_event = has_group & has_item
        is_faulty = is_event & ~has_time[0] if times else np.zeros_like(is_event)
        for at in np.flatnonzero(is_faulty)[:1]:
            cause = f"{table.unit.title()} {block.places[at]:,} of {table.name} has no {names[2]}."
            raise W2VError(cause, "Fill it in or delete the row.")
        for name, lacks in ((names[0], has_item & ~has_group), (names[1], has_group & ~has_item)):
            self._report.left_out[f"row (no {'column ' * name.isdecimal()}{name})"] += int(lacks.sum())
        if is_event.any():
            kept = pa.array(is_event)
            self._groups.append(groups.filter(kept))
            self._items.append(items.filter(kept))
            self._others.add(self._groups[-1], block.others, kept)
            for cells in times:
                self._times.append(
                    FoundTimes(Times(cells.filter(kept)), table.name, table.unit, block.places[is_event])
                )

    def _baskets(self) -> Iterator[str]:
        """Events at the same time keep the order of the file."""
        if not self._groups:
            return
        (group_ids, groups), (item_ids, items) = numbered(self._groups), numbered(self._items)
        keys = [(yield from sort_keys(self._times, self._settings.decimal_comma))] if self._times else []
        self._times.clear()
        pa.default_memory_pool().release_unused()
        order = np.lexsort([*keys, groups])
        del keys
        yield ""
        names, tokens = group_ids.to_pylist(), [item_token(item) for item in item_ids.to_pylist()]
        self._report.notes += [*doubts(names, self._group_name), *doubts(tokens, self._item_name)]
        own = {self._group_name: Column(["", *names], np.arange(1, len(names) + 1, dtype=np.uint32))}
        self._fields = Fields(len(names), own | self._others.finish(groups) | own)
        words, ends = pa.array(tokens, pa.large_string()), np.append(np.diff(groups[order]) != 0, True)
        gaps, nothing = pa.array([" ", f"{STOP}\n"], pa.large_string()), pa.scalar("", pa.large_string())
        for start in range(0, len(order), step := base.CHUNK // 8 + 1):
            part = words.take(items[order[start : start + step]]), gaps.take(ends[start : start + step].view(np.int8))
            yield "".join(pc.binary_join_element_wise(*part, nothing).to_pylist())
