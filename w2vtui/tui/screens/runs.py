"""Runs: the library of everything trained."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from w2vtui.analysis.curves import runs_finding
from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Study
from w2vtui.errors import W2VError
from w2vtui.experiments import run_cleanup, run_index, run_tables
from w2vtui.experiments.run_index import Entry
from w2vtui.experiments.run_ranking import ORDERS, Ranking, ordered, rank
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.settings import MODEL, OPTIONS
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import Inputs
from w2vtui.tui import requests
from w2vtui.tui.background import Background, exchange, in_background, notify, notifying_refusals
from w2vtui.tui.clipboard import copy
from w2vtui.tui.dialogs.pickers import FilePicker
from w2vtui.tui.dialogs.questions import ask, confirm, pick
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.choosing_tasks import choose_hit_rate, choose_task
from w2vtui.tui.screens.compare import ComparePage, StandingsPage, open_models
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.sweep import ask_for_replicas, ask_for_sweep
from w2vtui.tui.text import content, palette, plain
from w2vtui.tui.widgets.chart import Chart, Line
from w2vtui.tui.widgets.empty_state import EmptyState
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.run_report import short_path
from w2vtui.tui.widgets.run_table import RunList, RunTable
from w2vtui.vectors.embedding import Embedding

_MOST_MARKED = 7
_NEED_A_RUN = {"mark", "score", "compare", "rename", "delete", "replicate", "sort", "to_setup", "copy_command"}
_PLAIN_NAMES = {
    "dim": "numbers a word (dim)",
    "window": "reach (window)",
    "epochs": "passes (epochs)",
    "merge": "runs averaged (merge)",
    "min_count": "fewest uses (min-count)",
    "lr": "step size (lr)",
    "negative": "noise words (negative)",
    "sample": "thinning (sample)",
}


def _setting_cells(row: tuple[Any, ...], width: int, explains: bool) -> list[Text]:
    """A setting and its values, with its meaning, or else with a plain name if there is room for that."""
    name, *typed = row
    values = [plain({"True": "yes", "False": "no", "None": ""}.get(value, value)) for value in typed]
    has_plain_name = not explains and width >= 24 + 13 * len(values)
    room = 40 if explains else width - (28 if has_plain_name else 18)
    for value in values:
        value.truncate(max(room // len(values) - 2, 6), overflow="ellipsis")
    heading = _PLAIN_NAMES[name] if has_plain_name and name in _PLAIN_NAMES else name.replace("_", "-")
    return [plain(heading), *values, plain(OPTIONS[name].help if explains and name in OPTIONS else "")]


def _main_settings(run: Entry) -> Table:
    """The settings of the model, and any that the user changed."""
    chosen = run.choices()
    rows = [
        (name, str(value))
        for name, value in run.record.settings.as_dict().items()
        if value not in (None, "") and (name in chosen or name in _PLAIN_NAMES or OPTIONS[name].group == MODEL)
    ]
    return Table(("setting", "value"), rows)


class RunsPage(Page):
    HELP = """
Every run is listed, from the app and from the command line; Enter opens one on Explore. Mark runs with Space to draw \
their loss curves together and see which settings differ.

The loss says how wrong a model's guesses were. It is no measure of quality between runs with other settings or texts: \
for that, mark them and press a to score them. Losses of different methods are never drawn together.

A run's own score counts only the questions whose words it knows. Sorting by a score, from the menu, scores the runs \
again on the questions that they all answer, and calls one the best only if it beats the others by more than chance.

The menu has two ways to go on. A sweep trains a run again with other values of a setting, and ranks the results. \
Replicas train a model again from other seeds, or from documents drawn afresh. Explore and Compare then use them to \
tell what is stable from what is chance.
"""
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("toggle", "mark", "Mark", "Mark the run, to overlay or compare it"),
        key("add", "score", "Add a score", "Score this run, or compare the scores of the marked ones"),
        key("compare", "compare", "Compare", "Compare two marked runs, or this one with a file"),
        key("stop", "stop_job", "Stop", "Stop the sweep or the replicas; they can go on later"),
        key("edit", "rename", "Edit name", "Rename the run", show=False),
        key("delete", "delete", "Delete", "Delete the run, after asking", show=False),
        entry("sweep", "Sweep", "Try variations of the run's settings"),
        entry("replicate", "Replicas", "Train it again several times, to see what is chance"),
        entry("sort", "Sort", "Choose the order of the list"),
        entry("to_setup", "To Setup", "Copy the run's corpus and settings to Setup"),
        entry("copy_command", "Copy command", "Copy a command line that trains it again"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.runs = RunTable()
        self.remarks = Static(id="summary")
        self.curves = Chart("Loss", id="curves")
        self.details = ResultTable("Settings", "differences")
        self._listed = RunList([], "date", {})
        self._empty = EmptyState("Reading the runs…", "")
        self._content = Vertical()
        self._content.display = False
        self._marked: list[Path] = []
        self._order = "date"
        self._ranker = Background(self)
        self._ranking = Ranking("")  # the latest, which holds until the order or its runs change
        self._ranked: object = None  # that order and those runs
        self._wants_top = False  # the cursor goes to the highest score once the runs are ranked
        self._newest_seen: Path | None = None
        self._has_been_away = True  # on another page, since the runs were last listed in view
        self._read_record = run_index.record_cache()
        self._work: object = None  # what was under way when the runs were last listed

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
    def entries(self) -> list[Entry]:
        return self._listed.entries

    @property
    def current(self) -> Entry | None:
        return self.entries[self.runs.cursor_row] if self.runs.current else None

    @property
    def marked(self) -> list[Entry]:
        return [run for output in self._marked for run in self.entries if run.output == output]

    @property
    def chosen(self) -> list[Entry]:
        return self.marked or list(filter(None, [self.current]))

    def on_screen_resume(self) -> None:
        self.reload()

    def on_screen_suspend(self) -> None:
        self._has_been_away |= isinstance(self.app.screen, Page)

    def poll(self) -> None:
        if self._work != (self._run_status(), self.state.jobs.status()):
            self.reload()

    def _run_status(self) -> str:
        runs = self.state.runs
        if not (runs.run and runs.is_training):
            return ""
        return f"training {runs.status()[0]}" if runs.run.phase == "training" else runs.run.phase

    def reload(self) -> None:
        status = self._run_status()
        self._work = (status, self.state.jobs.status())
        order, ranking = self._order, self._ranking

        def read() -> RunList:
            entries = run_index.entries(self._read_record)
            live = {run.path: status for run in entries if self.state.runs.is_training_to(run.path)}
            if order in ORDERS:
                return RunList(ordered(entries, order), order, live)
            if order not in run_tables.score_names(entries):  # its runs have been deleted
                return RunList(entries, "date", live)
            return RunList(ranking.applied(entries) if ranking.name == order else entries, order, live)

        self.background.start(read, self._list)

    def _list(self, listed: RunList) -> None:
        """Show the runs, with the cursor on the one that it was on, or on the newest if that came meanwhile."""
        output = self.current.output if self.current else None
        self._listed = listed
        entries = listed.entries
        self._rank()
        if self.is_active and entries and listed.order == "date":
            self._wants_top |= self._has_been_away and entries[0].output != self._newest_seen
            self._newest_seen, self._has_been_away = entries[0].output, False
        if self._wants_top and entries and not self._ranker.is_busy:
            output, self._wants_top = entries[0].output, False
        self._empty.display = not entries
        self._content.display = bool(entries)
        if self.state.runs.is_training:
            self._empty.say("The first run is training. It is listed when it is saved.", "Press 2 to watch it.")
        else:
            self._empty.say("No runs yet.", "Press 1 to train one.")
        if not (entries and self.focused):
            self.set_focus(self.runs if entries else None)
        self.redraw()
        self.runs.move_cursor(
            next((at for at, run in enumerate(entries) if run.output == output), self.runs.cursor_row)
        )
        self.refresh_bindings()

    def _rank(self) -> None:
        """Score the runs again on the same questions. That is slow, so it is done only when they change."""
        order, runs = self._listed.order, self.entries
        wanted = (order, {(run.path, run.record.started) for run in runs if order in run.scores})
        if wanted == self._ranked:
            return
        self._ranked = wanted
        self._ranker.cancel()

        def done(ranking: Ranking) -> None:
            self._ranking = ranking
            self.reload()

        if order not in ORDERS:
            self._ranker.start(lambda: rank(runs, order, lambda _: self._ranker.check()), done)

    def redraw(self) -> None:
        order = self._listed.order
        title = f"Runs: ranking by {order}…" if self._ranker.is_busy else f"Runs, by {order}"
        self.runs.list_runs(self._listed, [run.output for run in self.marked], title)
        self._show_details()

    @on(ResultTable.RowHighlighted, "#runs")
    def _show_details(self) -> None:
        if (run := self.current) is None:
            return
        remarks = content("Saved as ", "$foreground 75%") + content(short_path(run.path, self.size.width - 11))
        if run.details:
            scores = " · ".join(f"{name} {found.get('text', '')}" for name, found in run.details.items())
            remarks += Content("\n") + content(scores, "$foreground 75%")
        if self._ranking.name == self._listed.order and self._ranking.notes:
            remarks = content(" ".join(self._ranking.notes)) + Content("\n") + remarks
        self.remarks.update(remarks)
        self._show_curves(self.chosen)
        self._show_settings(self.chosen)

    def _show_curves(self, chosen: list[Entry]) -> None:
        kind = run_tables.loss_kind(chosen[0])
        alike = {at: run.record for at, run in enumerate(chosen) if run_tables.loss_kind(run) == kind}
        others = [str(at + 1) for at in range(len(chosen)) if at not in alike]
        series = palette(self).series
        legend = [Text(f"━{at + 1}", series[at % len(series)]) for at in alike] if self.marked else []
        remark = f"not comparable: {', '.join(others)}" if others else "passes over the text"
        self.curves.border_title = plain(f"Loss: {kind}" if self.has_class("wide") else "Loss")
        self.curves.border_subtitle = Text(" ").join([*legend, Text(remark)])
        self.curves.show(
            [Line(*record.progress.loss_curve(60), at) for at, record in alike.items()],
            max(record.settings.epochs for record in alike.values()),
            caption="How wrong its guesses were.",
        )

    def _show_settings(self, chosen: list[Entry]) -> None:
        explains = self.has_class("wide", "tall")
        if len(chosen) > 1:
            table = run_tables.differences(chosen)
            title = "Settings that differ" if table.rows else "The settings are the same"
            headings = ["", *(str(at + 1) for at in range(len(chosen)))]
        else:
            table = _main_settings(chosen[0])
            title = "Settings"
            headings = ["", "value"]
        if explains:
            headings.append("meaning")
        cells = partial(_setting_cells, width=self.size.width // 2, explains=explains)
        self.details.show(table, title, headings if table.rows else (), cells)

    @on(ResultTable.RowSelected, "#runs")
    def _open(self) -> None:
        if self.current:
            self.request(requests.Open(str(self.current.path)))

    def other_findings(self) -> list[Finding]:
        return [runs_finding(chosen)] if (chosen := self.chosen) else []

    def inputs(self) -> Inputs:
        return run_index.with_runs(super().inputs(), self.entries)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        jobs = self.state.jobs
        applies = {
            "stop_job": jobs.is_working,
            "sweep": bool(self.entries) and not (jobs.is_working and jobs.job is self.state.last_sweep),
            **dict.fromkeys(_NEED_A_RUN, bool(self.entries)),
        }
        return applies.get(action, super().check_action(action, parameters))

    def action_mark(self) -> None:
        if run := self.current:
            others = [other.output for other in self.marked if other is not run]
            self._marked = others if run.output in self._marked else [*others, run.output][-_MOST_MARKED:]
            self.redraw()

    @exchange
    async def action_sort(self) -> None:
        orders = [*ORDERS, *run_tables.score_names(self.entries)]
        self._order = await pick("Sort by", {order: order for order in orders})
        self._wants_top = self._order not in ORDERS
        self._ranked = None  # the file of questions may have been edited
        self.reload()

    @exchange
    async def action_rename(self) -> None:
        if run := self.current:
            name = await ask("Rename", "A name for the list; the file keeps its own", run.name)
            await in_background(self, lambda: run_index.rename(run, name), must_finish=True)
            self.reload()

    @exchange
    async def action_delete(self) -> None:
        if run := self.current:
            question = f"This deletes {run.path} and its replicas, for good."
            if await confirm(f"Delete {run.name}?", question, "Delete", risky=True):
                await in_background(self, lambda: run_cleanup.delete(run), must_finish=True)
                self.reload()

    def action_to_setup(self) -> None:
        if run := self.current:
            if not run.record.origin.sources:
                notify(self, f"{run.name} does not name its text, so only its settings are copied.", "warning")
            self.request(requests.SetUp(tuple(run.record.origin.sources), run.choices()))

    def action_copy_command(self) -> None:
        if run := self.current:
            with notifying_refusals(self):
                copy(self, run.command(), "the command.", "`w2vtui runs --command NAME` prints it.")

    async def _load(self, paths: list[Path]) -> list[Subject]:
        def progress(share: float) -> None:
            self.state.activity = f"loading {share:.0%}"

        try:
            return await in_background(self, lambda: open_models(paths, progress))
        finally:
            self.state.activity = ""

    def _push(self, page: Page) -> None:
        if self.is_active:  # or the user has gone elsewhere while the models loaded
            self.app.push_screen(page)

    @exchange
    async def action_score(self) -> None:
        chosen = self.chosen
        have_held_out = all(run.record.settings.hold_out for run in chosen)
        hit_rate = await choose_hit_rate([run.record.settings.objective for run in chosen]) if have_held_out else None
        task = hit_rate or await choose_task(self, lambda: Study(Embedding(read_model(chosen[0].path))).fields)
        self._push(StandingsPage(await self._load([run.path for run in chosen]), task))

    @exchange
    async def action_compare(self) -> None:
        paths = [run.path for run in self.chosen]
        if len(paths) == 1 and self.current and self.current.path != paths[0]:
            paths.append(self.current.path)
        elif len(paths) == 1:
            picker = FilePicker("Compare with which file? (To compare two runs, mark them with Space.)")
            paths.append((await picker.reply()).absolute())
        elif len(paths) != 2:
            raise W2VError("Mark just two runs to compare.")
        self._push(ComparePage(*await self._load(paths)))

    def action_replicate(self) -> None:
        if run := self.current:
            ask_for_replicas(self, run)

    def action_sweep(self) -> None:
        if run := self.current:
            ask_for_sweep(self, run.record.origin.sources, run.choices())

    def action_stop_job(self) -> None:
        self.state.jobs.stop()
