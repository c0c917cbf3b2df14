"""The list of runs, with as many columns as fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from rich.cells import cell_len
from rich.text import Text

from w2vtui.display import duration
from w2vtui.evaluation.hit_rate import hit_task
from w2vtui.experiments import run_tables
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


@dataclass
class _Column:
    turn: int  # in which it gets room
    heading: str
    texts: list[str]
    justify: Literal["left", "right"] = "left"

    def __post_init__(self) -> None:
        self.width = max(map(cell_len, [self.heading, *self.texts]))


def _figures(values: Iterable[float | None], form: str) -> list[str]:
    return ["" if value is None else format(value, form) for value in values]


def _score_form(heading: str, entries: list[Entry]) -> str:
    """A share is written in per cent, as the score's own summary has it. Earlier releases kept no summary."""
    summaries = (entry.details.get(heading, {}).get("text", "") for entry in entries)
    return ".1%" if hit_task(heading.partition(" ")[0]) or any("%" in text for text in summaries) else ".3f"


def _columns(entries: list[Entry], order: str, live: Mapping[Path, str]) -> list[_Column]:
    records = [entry.record for entry in entries]
    by_name = run_tables.score_columns(entries)
    topmost = min(by_name, key=lambda name: [value is None for value in by_name[name]], default="")
    scores = [
        _Column(3 if name == topmost else 7, name, _figures(values, _score_form(name, entries)), "right")
        for name, values in by_name.items()
    ]
    if any(verdicts := run_tables.verdicts(entries)):
        after = next((at for at, column in enumerate(scores) if column.heading == order), len(scores) - 1)
        scores.insert(after + 1, _Column(1, "verdict", verdicts))
    return [
        _Column(0, "name", [entry.name for entry in entries]),
        _Column(5, "text", [ending(record.origin.title(), 28) for record in records]),
        *scores,
        _Column(6, "loss", _figures((latest_loss(record.progress) for record in records), ".2f"), "right"),
        _Column(8, "preset", [record.settings.preset for record in records]),
        _Column(9, "method", [record.settings.label() for record in records]),
        _Column(11, "dim", [str(record.settings.dim) for record in records], "right"),
        _Column(10, "passes", [str(record.settings.epochs) for record in records], "right"),
        _Column(1 if live else 4, "took", [live.get(entry.path) or _took(entry) for entry in entries], "right"),
        _Column(2, "started", list(map(_when, entries))),
    ]


class RunList:
    """The runs in order, with all that their table shows. Making it is slow, and drawing it is not."""

    def __init__(self, entries: list[Entry], order: str, live: Mapping[Path, str]) -> None:
        """`live` has the state of the run under way, by its checkpoint."""
        self.order = order
        self.entries = entries
        self.overview = run_tables.overview(entries)
        self._columns = _columns(entries, order, live)

    def fitted(self, room: int) -> list[tuple[_Column, int]]:
        """The columns that fit, each with its width. The one that the runs are sorted by gets room early."""

        def turn(at: int) -> int:
            column = self._columns[at]
            return min(column.turn, 1) if column.heading == self.order else column.turn

        names = self._columns[0]  # which may be shortened, but have up to half the room for a trial's settings
        settings = max((cell_len(name.partition(": ")[2]) + 1 for name in names.texts), default=0)
        widths = {0: min(names.width, max(room * 2 // 5, min(settings, room // 2), 10))}
        for at in sorted(range(1, len(self._columns)), key=turn):
            if sum(widths.values()) + self._columns[at].width + 2 * (len(widths) + 1) <= room:
                widths[at] = self._columns[at].width
        return [(self._columns[at], widths[at]) for at in sorted(widths)]


class RunTable(ResultTable):
    def __init__(self) -> None:
        super().__init__("Runs", "runs")

    def list_runs(self, runs: RunList, marked: Sequence[Path], title: str) -> None:
        series = palette(self).series
        marks = {
            output: Text(str(at + 1), f"bold reverse {series[at % len(series)]}") for at, output in enumerate(marked)
        }
        columns = runs.fitted(self.app.size.width - 6)
        places = {id(row): at for at, row in enumerate(runs.overview.rows)}

        def cells(row: tuple[object, ...]) -> list[Text]:
            at = places[id(row)]
            shown = [marks.get(runs.entries[at].output, Text(" "))]
            for column, width in columns:
                shown.append(Text(ending(column.texts[at], width), justify=column.justify))
                shown[-1].align(column.justify, width)  # or the columns would widen under the reader
            return shown

        lazy = Table(runs.overview.columns, tuple(runs.overview.rows))  # only the rows in view are dressed
        headings = ["", *(column.heading for column, _ in columns)]
        self.show(lazy, title, headings, cells, keep_place=True)
