"""The list of runs, with as many columns as fit."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from rich.text import Text

from w2vtui.display import duration
from w2vtui.experiments import run_index
from w2vtui.experiments.run_index import Entry
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.run_report import latest_loss


def _when(entry: Entry) -> str:
    started, now = datetime.fromisoformat(entry.record.started).astimezone(), datetime.now()
    if started.date() == now.date():
        return f"today {started:%H:%M}"
    return f"{started.day} {started:%b %H:%M}" if started.year == now.year else f"{started:%Y-%m-%d}"


def _took(entry: Entry) -> str:
    progress = entry.record.progress
    return duration(progress.seconds) if progress.complete else f"{progress.share:.0%} done"


def _figure(value: float | None, digits: int) -> Text:
    return Text("" if value is None else f"{value:.{digits}f}", justify="right")


def _ending(name: str, most: int) -> Text:
    """A trial's name ends with what tells it apart."""
    start = next(at for at in range(len(name) + 1) if plain(name[at:]).cell_len + bool(at) <= most)
    return plain("…" * bool(start) + name[start:])


class RunTable(ResultTable):
    def __init__(self) -> None:
        super().__init__("Runs", "runs")

    def list_runs(self, entries: list[Entry], marked: Sequence[Path], order: str) -> None:
        series, room = palette(self).series, self.app.size.width - 3
        marks = {
            output: Text(str(at + 1), f"bold reverse {series[at % len(series)]}") for at, output in enumerate(marked)
        }
        scores = run_index.score_names(entries)
        # Each has the order in which it gets room; 0 always does.
        columns: list[tuple[int, str, list[Text]]] = [
            (0, "", [marks.get(entry.output, Text(" ")) for entry in entries]),
            (0, "name", [_ending(entry.name, max(room * 2 // 5, 10)) for entry in entries]),
            (5, "text", [_ending(entry.record.origin.title(), 28) for entry in entries]),
            *(
                (
                    1 if name == order else 7 if at else 3,
                    name,
                    [_figure(entry.scores.get(name), 3) for entry in entries],
                )
                for at, name in enumerate(scores)
            ),
            (6, "loss", [_figure(latest_loss(entry.record.progress), 2) for entry in entries]),
            (8, "preset", [plain(entry.record.settings.preset) for entry in entries]),
            (9, "method", [plain(entry.record.settings.label()) for entry in entries]),
            (
                1 if order == "dim" else 11,
                "numbers a word",
                [_figure(entry.record.settings.dim, 0) for entry in entries],
            ),
            (10, "passes", [_figure(entry.record.settings.epochs, 0) for entry in entries]),
            (4, "took", [Text(_took(entry), justify="right") for entry in entries]),
            (2, "started", [Text(_when(entry)) for entry in entries]),
        ]
        kept = []
        for at, (turn, heading, cells) in sorted(enumerate(columns), key=lambda column: column[1][0]):
            width = max(text.cell_len for text in [plain(heading), *cells]) + 2
            if not turn or width <= room:
                room -= width
                kept.append(at)
        shown = [columns[at] for at in sorted(kept)]
        rows = zip(*(cells for _, _, cells in shown), strict=True)
        headings = [heading for _, heading, _ in shown]
        self.show(run_index.overview(entries), f"Runs, by {order}", headings, lambda _: next(rows), keep_place=True)
