"""Runs: the library of everything trained."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from w2vtui.analysis.curves import runs_finding
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.tasks import Task
from w2vtui.experiments import run_index
from w2vtui.experiments.run_index import Entry
from w2vtui.experiments.sweep import Sweep
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.settings import MODEL, OPTIONS
from w2vtui.storage.outputs import Inputs
from w2vtui.tui import requests
from w2vtui.tui.background import Background, notify, notifying_refusals
from w2vtui.tui.clipboard import copy
from w2vtui.tui.dialogs.pickers import FilePicker, pick
from w2vtui.tui.dialogs.questions import Confirm, Pick, ask_for, offer_menu
from w2vtui.tui.screens.compare import ComparePage, StandingsPage, open_models
from w2vtui.tui.screens.page import TABLE_BINDINGS, Page
from w2vtui.tui.screens.replicating import ask_for_replicas
from w2vtui.tui.screens.shared_actions import choose_questions
from w2vtui.tui.screens.sweep import SweepPage, ask_for_sweep
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.chart import Chart, Line
from w2vtui.tui.widgets.empty_state import EmptyState
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.run_report import short_path
from w2vtui.tui.widgets.run_table import RunTable

_MOST_MARKED = 7
_PLAIN_NAMES = {
    "dim": "numbers a word (dim)",
    "window": "reach (window)",
    "epochs": "passes (epochs)",
    "min_count": "fewest uses (min-count)",
    "lr": "step size (lr)",
    "negative": "noise words (negative)",
    "sample": "thinning (sample)",
}


def _setting_cells(row: tuple[Any, ...], width: int, explains: bool) -> list[Text]:
    """With the setting's meaning, or else with a plain name if there is room for that."""
    values = [plain({"True": "yes", "False": "no", "None": ""}.get(value, value)) for value in row[1:]]
    has_plain_name = not explains and width >= 24 + 13 * len(values)
    name = _PLAIN_NAMES.get(row[0]) if has_plain_name else None
    for value in values:
        room = 40 if explains else width - (28 if has_plain_name else 18)
        value.truncate(max(room // len(values) - 2, 6), overflow="ellipsis")
    meaning = [plain(OPTIONS[row[0]].help if row[0] in OPTIONS else "")] * explains
    return [plain(name or row[0].replace("_", "-")), *values, *meaning]


def _main_settings(entry: Entry) -> Table:
    """Those of the model, and any that the user changed."""
    chosen = entry.choices()
    rows = [
        (name, str(value))
        for name, value in entry.record.settings.as_dict().items()
        if value not in (None, "") and (name in chosen or name in _PLAIN_NAMES or OPTIONS[name].group == MODEL)
    ]
    return Table(("setting", "value"), rows)


class RunsPage(Page):
    HELP = """
Every run is listed, from the app and from the command line; Enter opens one on Explore. Mark runs with Space to draw \
their loss curves together and see which settings differ.

The loss says how wrong a model's guesses were. It is no measure of quality between runs with other settings or texts: \
for that, mark them and press e to score them. Losses of different methods are never drawn together.

A sweep trains a run again with other values of a setting, and ranks the results. \
Replicas train a model again from other seeds, or from documents drawn afresh. Explore and Compare then use them to \
tell what is stable from what is chance.
"""
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Mark", tooltip="Mark the run, to overlay or compare it"),
        Binding("m", "compare", "Compare", tooltip="Compare two marked runs, or this one with a file"),
        Binding("p", "replicate", "Replicas", tooltip="Train it again several times, to see what is chance"),
        Binding("w", "sweep", "Sweep", tooltip="Try variations of the run's settings, or return to the sweep"),
        Binding("x", "stop_job", "Stop job", tooltip="Stop the sweep or the replicas; they can go on later"),
        Binding("e", "score", "Score", show=False, tooltip="Score this run, or compare the marked ones"),
        Binding("s", "sort", "Sort", show=False, tooltip="Choose the order of the list"),
        Binding("r", "rename", "Rename", show=False, tooltip="Rename the run"),
        Binding("d,delete", "delete", "Delete", key_display="d", show=False, tooltip="Delete the run, after asking"),
        Binding("T", "to_setup", "To Setup", show=False, tooltip="Copy the run's corpus and settings to Setup"),
        Binding("y", "copy_command", "Copy command", show=False, tooltip="Copy a command line that trains it again"),
        *TABLE_BINDINGS,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.runs, self.details = RunTable(), ResultTable("Settings", "differences")
        self.curves = Chart("Loss", id="curves")
        self.remarks = Static(id="summary")
        self._empty, self._content = EmptyState("No runs yet.", "Press 1 to train one."), Vertical()
        self._empty.display = self._content.display = False
        self.entries: list[Entry] = []
        self._marked: list[Any] = []
        self._order = "date"
        self._seen: object = None
        self._listed: object = None
        self._lister = Background(self)

    def body(self) -> ComposeResult:
        yield self._empty
        with self._content:
            yield self.runs
            yield self.remarks
            with Horizontal(id="run-details"):
                yield self.curves
                yield self.details

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    @property
    def current(self) -> Entry | None:
        return self.entries[self.runs.cursor_row] if self.runs.current else None

    @property
    def chosen(self) -> list[Entry]:
        marked = [entry for output in self._marked for entry in self.entries if entry.output == output]
        return marked or list(filter(None, [self.current]))

    def on_screen_resume(self) -> None:
        self.reload()

    def poll(self) -> None:
        if self._seen != (state := (self.state.runs.is_training, self.state.jobs.status())):
            self._seen = state
            self.reload()

    def reload(self, _: object = None) -> None:
        self._lister.start(run_index.entries, self._list_if_changed)

    def _list_if_changed(self, entries: list[Entry]) -> None:
        listed = [(entry.name, entry.path, entry.record.progress.seconds, entry.scores) for entry in entries]
        if listed != self._listed:
            self._listed = listed
            self._list(entries)
        self.refresh_bindings()

    def _list(self, entries: list[Entry]) -> None:
        at = self.current.output if self.current else None
        self.entries = run_index.ordered(
            entries, self._order if self._order in (*run_index.ORDERS, *run_index.score_names(entries)) else "date"
        )
        self._empty.display, self._content.display = not entries, bool(entries)
        if not (entries and self.focused):
            self.set_focus(self.runs if entries else None)
        self.redraw()
        self.runs.move_cursor(
            row=next((row for row, entry in enumerate(self.entries) if entry.output == at), self.runs.cursor_row)
        )

    def redraw(self) -> None:
        self.runs.list_runs(self.entries, [entry.output for entry in self.chosen] if self._marked else [], self._order)
        self._show_details()

    @on(ResultTable.RowHighlighted, "#runs")
    def _show_details(self) -> None:
        chosen, series = self.chosen, palette(self).series
        run = self.current
        remarks = [f"{name} {found.get('text', '')}" for name, found in run.details.items()] if run else []
        muted = palette(self).muted
        place = plain("Saved as ", muted) + plain(short_path(run.path, self.size.width - 11)) if run else Text()
        self.remarks.update(lines(place, *[plain(" · ".join(remarks), muted)] * bool(remarks)))
        kind = run_index.loss_kind(chosen[0]) if chosen else ""
        alike = [(at, entry) for at, entry in enumerate(chosen) if run_index.loss_kind(entry) == kind]
        self.curves.border_title = plain(f"Loss: {kind}" if kind and self.has_class("wide") else "Loss")
        others = [str(at) for at, entry in enumerate(chosen, 1) if run_index.loss_kind(entry) != kind]
        legend = Text(" ").join(Text(f"━{at + 1}", series[at % len(series)]) for at, _ in alike if self._marked)
        self.curves.border_subtitle = legend + (
            f" not comparable: {', '.join(others)}" if others else " " * bool(legend) + "passes over the text"
        )
        curves = [Line(*entry.record.progress.loss_curve(60), at) for at, entry in alike]
        self.curves.show(
            curves,
            max((entry.record.settings.epochs for _, entry in alike), default=1),
            caption="How wrong its guesses were.",
        )
        if len(chosen) > 1:
            table, headings = run_index.differences(chosen), ["", *map(str, range(1, len(chosen) + 1))]
            title = "Settings that differ" if table.rows else "The settings are the same"
        else:
            table, headings, title = _main_settings(chosen[0]) if chosen else Table((), []), ["", "value"], "Settings"
        explains = self.has_class("wide", "tall")
        cells = partial(_setting_cells, width=self.size.width // 2, explains=explains)
        self.details.show(table, title, headings + ["meaning"] * explains if table.rows else (), cells)

    @on(ResultTable.RowSelected, "#runs")
    def _open(self) -> None:
        if self.current:
            self.request(requests.Open(str(self.current.path)))

    def other_findings(self) -> list[Finding]:
        return [runs_finding(chosen)] if (chosen := self.chosen) else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in (
            "mark",
            "compare",
            "replicate",
            "score",
            "rename",
            "delete",
            "to_setup",
            "copy_command",
            "sweep",
            "sort",
            "take_away",
        ):
            return bool(self.entries) or (action == "sweep" and self.state.jobs.job is not None)
        return self.state.jobs.is_working if action == "stop_job" else True

    def action_mark(self) -> None:
        if entry := self.current:
            kept = [other.output for other in self.chosen if other.output in self._marked and other is not entry]
            self._marked = kept if entry.output in self._marked else [*kept, entry.output][-_MOST_MARKED:]
            self.redraw()

    def action_sort(self) -> None:
        orders = [*run_index.ORDERS, *run_index.score_names(self.entries)]

        def sort(at: int | None) -> None:
            self._order = self._order if at is None else orders[at]
            self._list(self.entries)

        self.app.push_screen(Pick("Sort by", orders), sort)

    def _change(self, change: Callable[..., object], *arguments: object) -> None:
        Background(self).start(lambda: change(*arguments), self.reload, must_finish=True)

    def action_rename(self) -> None:
        if entry := self.current:
            ask_for(self.app, "Rename", {"Name": entry.name}, lambda name: self._change(run_index.rename, entry, name))

    def action_delete(self) -> None:
        if entry := self.current:
            dialog = Confirm(
                f"Delete {entry.name}?", f"This deletes {entry.path} and its replicas, for good.", "Delete", risky=True
            )
            self.app.push_screen(dialog, lambda yes: self._change(run_index.delete, entry) if yes else None)

    def action_to_setup(self) -> None:
        if entry := self.current:
            if not entry.record.origin.sources:
                notify(self, f"{entry.name} does not name its text, so only its settings are copied.", "warning")
            self.request(requests.SetUp(tuple(entry.record.origin.sources), entry.choices()))

    def action_copy_command(self) -> None:
        if entry := self.current:
            with notifying_refusals(self):
                copy(self, entry.command(), "the command.", "`w2vtui runs --command NAME` prints it.")

    def inputs(self) -> Inputs:
        return run_index.with_runs(super().inputs(), self.entries)

    def action_score(self) -> None:
        chosen = self.chosen

        def show(task: Task) -> None:
            self.app.push_screen(StandingsPage(open_models([entry.path for entry in chosen], lambda _: None), task))

        if all(entry.record.settings.hold_out for entry in chosen):
            ways = {
                "Hit rate on held-out items": lambda: show(HitRate(10)),
                "The same, by prediction from the basket (recommend@10)": lambda: show(HitRate(10, predicts=True)),
                "Questions…": lambda: choose_questions(self, show),
            }
            offer_menu(self.app, "Score by what?", ways)
        else:
            choose_questions(self, show)

    def action_compare(self) -> None:
        paths = [entry.path for entry in self.chosen]
        if len(paths) == 1 and self.current and self.current.path != paths[0]:
            paths.append(self.current.path)
        if len(paths) == 2:
            self.app.push_screen(ComparePage(*open_models(paths, lambda _: None)))
        elif len(paths) == 1:
            picker = FilePicker("Compare with which file? (To compare two runs, mark them with Space.)")
            pick(
                self.app,
                picker,
                lambda path: self.app.push_screen(ComparePage(*open_models([paths[0], path], lambda _: None))),
            )
        else:
            notify(self, "Mark just two runs to compare.")

    def action_replicate(self) -> None:
        if entry := self.current:
            ask_for_replicas(self, entry)

    def action_sweep(self) -> None:
        if isinstance(job := self.state.jobs.job, Sweep) and self.state.jobs.is_working:
            self.app.push_screen(SweepPage(job))
        elif entry := self.current:
            ask_for_sweep(self, entry.record.origin.sources, entry.choices())

    def action_stop_job(self) -> None:
        self.state.jobs.stop()
