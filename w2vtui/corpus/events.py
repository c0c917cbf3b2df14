"""Turns event tables (user, item, time) into one sentence of items for each user."""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.fields import Column, Fields
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import Report, Source, Text
from w2vtui.corpus.rules import Rules
from w2vtui.corpus.tables import Rows
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.settings import Settings
from w2vtui.tokenizers import STOP

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DATES = (
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d %b %Y",
    "%b %d, %Y",
)


def item_token(cell: str) -> str:
    return "_".join(cell.split())


def _number(text: str) -> float:
    number = int(text) if text.isdecimal() else float(text.replace(",", "."))  # nanoseconds need an int
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _grouped_number(text: str) -> float:
    if "," in text and not _GROUPED.fullmatch(text):
        raise ValueError(text)
    return _number(text.replace(",", ""))


def _iso_time(text: str) -> datetime:
    time = datetime.fromisoformat(text.removesuffix(" UTC"))
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _written_time(date: str) -> Callable[[str], datetime]:
    def parse(text: str) -> datetime:
        for clock in _CLOCKS:
            try:
                return datetime.strptime(text, date + clock)
            except ValueError:
                continue
        raise ValueError(text)

    return parse


def _ranks(times: dict[str, str], rules: Rules) -> NDArray[np.intp]:
    """The order of some times, each with where it was found. One reading must fit them all, and give the only order."""
    readings, furthest = [], 0
    grouped = next(filter(_GROUPED.fullmatch, times), None)
    numbers = [_number, _grouped_number] if grouped and rules.since(2) else [_number]
    for parse in (*numbers, _iso_time, *map(_written_time, _DATES)):
        values: list[Any] = []
        try:
            for text in times:
                values.append(parse(text))
        except (ValueError, OverflowError):
            furthest = max(furthest, len(values))
            continue
        rank_of = {value: rank for rank, value in enumerate(sorted(set(values)))}
        readings.append(np.array([rank_of[value] for value in values], np.intp))
    text, place = list(times.items())[furthest if not readings else 0]
    remedy = "Write all the times as numbers, or as 2024-01-31 09:30."
    if not readings:
        raise W2VError(
            f"The time {text[:40]!r} on {place} cannot be read, or differs in form from those above.", remedy
        )
    if any(not np.array_equal(reading, readings[0]) for reading in readings):
        if grouped:
            cause = f"In {grouped!r} on {times[grouped]}, the comma could mark thousands or decimals."
            raise W2VError(cause, "Write thousands with no comma, and decimals with a point.")
        raise W2VError(f"Dates such as {text!r} on {place} could have the day or the month first.", remedy)
    return readings[0]


class Events:
    def __init__(self, settings: Settings, rules: Rules, report: Report) -> None:
        self._settings, self._rules, self._report = settings, rules, report
        self._numbers: list[dict[str, int]] = [{}, {}, {}]  # of the groups, items and times
        self._columns = [array("I") for _ in range(3)]
        self._time_places: dict[str, str] = {}

    def _item_column(self, rows: Rows) -> str:
        settings = self._settings
        taken = {settings.group_by.casefold(), settings.order_by.casefold(), ""}
        others = [heading for heading in rows.headings if heading.casefold() not in taken]
        if settings.text_column or rows.has("item") or not rows.headings:
            return settings.text_column or "item"
        if len(others) != 1 and rows.has(settings.group_by):
            raise rows.choice_error(f"It is not clear which column of {rows.name} holds the items.", "--text-column")
        return others[0] if others else "item"

    def gather(self, source: Source) -> Text:
        """Reading its parts takes in a table's events."""
        return Text(self._gather(source), rows=lambda: Fields(0, {}))

    def baskets(self) -> Text:
        def groups() -> Fields:
            names = list(self._numbers[0])
            column = Column(["", *names], np.arange(1, len(names) + 1, dtype=np.uint32))
            return Fields(len(names), {self._settings.group_by: column})

        return Text(self._baskets(base.CHUNK), rows=groups, row_name=self._settings.group_by)

    def _gather(self, source: Source) -> Iterator[str]:
        settings = self._settings
        with explaining_read_errors(source.name):
            rows = Rows(
                source.name, source.text(), [settings.group_by, settings.order_by or settings.group_by], self._rules
            )
            wanted = {
                "--group-by": settings.group_by,
                "--text-column": self._item_column(rows),
                "--order-by": settings.order_by,
            }
            for line, cells in rows.select({flag: column for flag, column in wanted.items() if column}):
                cells = [cells[0].strip(), item_token(cells[1]), cells[2].strip() if settings.order_by else "0"]
                if not cells[1]:
                    continue
                if not all(cells):
                    empty = settings.order_by if cells[0] else settings.group_by
                    raise W2VError(f"Line {line:,} of {source.name} has no {empty}.", "Fill it in or delete the row.")
                if cells[2] not in self._time_places:
                    self._time_places[cells[2]] = f"line {line:,} of {source.name}"
                for cell, numbers, column in zip(cells, self._numbers, self._columns, strict=True):
                    column.append(numbers.setdefault(cell, len(numbers)))
                if line % 10_000 == 0:
                    yield ""  # a chance to report progress

    def _baskets(self, chunk: int) -> Iterator[str]:
        """Events at the same time keep the order of the file."""
        if not self._time_places:
            return
        groups, items, times = (np.frombuffer(column, np.uint32) for column in self._columns)
        order = np.lexsort((_ranks(self._time_places, self._rules)[times], groups))
        names, ends = list(self._numbers[1]), np.append(np.diff(groups[order]) != 0, True)
        for start in range(0, len(order), step := chunk // 8 + 1):
            part = zip(items[order[start : start + step]].tolist(), ends[start : start + step].tolist(), strict=True)
            yield "".join(names[item] + (f"{STOP}\n" if is_last else " ") for item, is_last in part)
