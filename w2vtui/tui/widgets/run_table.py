"""The list of runs, with as many columns as fit."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from w2vtui.display import duration, printable
from w2vtui.experiments import run_index
from w2vtui.experiments.run_index import Entry
from w2vtui.results.table import Table
from w2vtui.tui.text import ending, palette
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.run_report import latest_loss


def _when(entry: Entry) -> str:
    started = datetime.fromisoformat(entry.record.started).astimezone()
    now = datetime.now()
    if started.date() == now.date():
        return f"today {started:%H:%M}"
    return f"{started.day} {started:%b %H:%M}" if started.year == now.year else f"{started:%Y-%m-%d}"


def _took(entry: Entry) -> str:
    progress = entry.record.progress
    return duration(progress.seconds) if progress.complete else f"{progress.share:.0%} done"


class _Column(NamedTuple):
    turn: int  # in which it gets room; with 0 it always does
    heading: str
    texts: list[str]
    justify: Literal["left", "right"] = "left"

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.heading, *self.texts]))


def _figures(values: Iterable[float | None], digits: int) -> list[str]:
    return ["" if value is None else f"{value:.{digits}f}" for value in values]


def _columns(entries: list[Entry], order: str, room: int) -> list[_Column]:
    """Those that fit. The one that the runs are sorted by comes first for room."""
    records = [entry.record for entry in entries]
    scores = [
        _Column(7 if at else 3, name, _figures((entry.scores.get(name) for entry in entries), 3), "right")
        for at, name in enumerate(run_index.score_names(entries))
    ]
    columns = [
        _Column(0, "name", [ending(entry.name, max(room * 2 // 5, 10)) for entry in entries]),
        _Column(5, "text", [ending(record.origin.title(), 28) for record in records]),
        *scores,
        _Column(6, "loss", _figures((latest_loss(record.progress) for record in records), 2), "right"),
        _Column(8, "preset", [record.settings.preset for record in records]),
        _Column(9, "method", [record.settings.label() for record in records]),
        _Column(11, "dim", [str(record.settings.dim) for record in records], "right"),
        _Column(10, "passes", [str(record.settings.epochs) for record in records], "right"),
        _Column(4, "took", list(map(_took, entries)), "right"),
        _Column(2, "started", list(map(_when, entries))),
    ]
    kept = []
    for column in sorted(columns, key=lambda column: min(column.turn, 1) if column.heading == order else column.turn):
        if column.turn == 0 or column.width + 2 <= room:
            room -= column.width + 2
            kept.append(column)
    return [column for column in columns if column in kept]


class RunTable(ResultTable):
    def __init__(self) -> None:
        super().__init__("Runs", "runs")

    def list_runs(self, entries: list[Entry], overview: Table, marked: Sequence[Path], order: str) -> None:
        """`overview` has a row for each entry, and is what gets copied."""
        series = palette(self).series
        marks = {
            output: Text(str(at + 1), f"bold reverse {series[at % len(series)]}") for at, output in enumerate(marked)
        }
        columns = _columns(entries, order, self.app.size.width - 6)
        widths = [column.width for column in columns]
        places = {id(row): at for at, row in enumerate(overview.rows)}

        def cells(row: tuple[object, ...]) -> list[Text]:
            at = places[id(row)]
            shown = [marks.get(entries[at].output, Text(" "))]
            for column, width in zip(columns, widths, strict=True):
                shown.append(Text(printable(column.texts[at]), justify=column.justify))
                shown[-1].align(column.justify, width)  # or the columns would widen under the reader
            return shown

        lazy = Table(overview.columns, tuple(overview.rows))  # only the rows in view are dressed
        self.show(lazy, f"Runs, by {order}", ["", *(column.heading for column in columns)], cells, keep_place=True)
