"""A sweep's live table, and the dialogs that start a sweep or replicas."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from w2vtui.display import duration
from w2vtui.errors import W2VError
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.tasks import Task
from w2vtui.experiments.replicas import Replication
from w2vtui.experiments.run_index import Entry
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import variations
from w2vtui.files.atomic import short_name
from w2vtui.files.folders import runs_folder
from w2vtui.files.preferences import recall, remember
from w2vtui.settings import Option
from w2vtui.storage.outputs import Inputs, Obstacle
from w2vtui.tui import requests
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.dialogs.questions import pick, pick_or_type
from w2vtui.tui.keys import key
from w2vtui.tui.screens.page import Page, SidePage
from w2vtui.tui.screens.saving import confirm_replacing
from w2vtui.tui.screens.shared_actions import choose_questions
from w2vtui.tui.text import content
from w2vtui.tui.widgets.results import ResultTable

_FIRST_GRID = "window=2,5,10 dim=64,128"
_SCHEDULER = Option("The address of a dask cluster's scheduler (empty for this machine)")
_SWEEP_FORM = {
    "vary": Option("Settings to vary; a range such as lr=0.01..0.1 needs random trials"),
    "random_trials": Option("How many random trials (empty for every combination)", kind=int, low=1),
    "scheduler": _SCHEDULER,
}
_REPLICAS_FORM = {"count": Option("How many replicas", kind=int), "scheduler": _SCHEDULER}
_REPLICA_KINDS = {
    "From another random start each time: how much is luck?": "seed",
    "On a random draw of the documents: how much rests on a few?": "documents",
}
_USUAL_GRIDS = {
    "window=2,5,10": "How far around a word it looks",
    "architecture=skipgram,cbow": "What it predicts from what",
    "dim=50,100,200": "How many numbers describe a word",
    "epochs=5,10,20": "How many passes over the text",
    "lr=0.0125,0.025,0.05": "How large a step it takes",
    "sample=0.001,0.0001,0.00001": "How far common words are thinned",
    "ns-exponent=-0.5,0,0.75": "How often noise is a common word",
    _FIRST_GRID: "Two of these together",
}


class SweepPage(SidePage):
    HELP = """
A sweep trains one model (a trial) for each choice of settings, and scores each on the same questions.

Trials are ranked as they finish, by their score on the words that they all know (shared). The verdict says whether \
one is behind the best by more than the choice of questions explains; it leaves out the luck of the seed. \
A stopped sweep goes on where it was when you start it again.
"""
    AUTO_FOCUS = "ResultTable"
    BINDINGS: ClassVar[list[BindingType]] = [key("stop", "stop", "Stop", "Stop the sweep; it can go on later")]

    def __init__(self, sweep: Sweep) -> None:
        super().__init__()
        self.sweep = sweep
        self.trials = ResultTable("Sweep")
        self.detail = Static(id="summary")
        self._ranked = sweep.ranked()  # as they are shown
        self._was_working = True

    def body(self) -> ComposeResult:
        yield self.trials
        yield self.detail

    def poll(self) -> None:
        ranked = self.sweep.ranked()
        if (table := self.sweep.table(ranked)) != self.trials.table:
            selected = self._ranked[self.trials.cursor_row]
            self._ranked = ranked
            self.trials.show(table, self.sweep.status().capitalize(), keep_place=True)
            if self.trials.cursor_row:  # the first row follows the best; any other, the trial that was picked
                self.trials.move_cursor(ranked.index(selected))
            self._describe()
        if self._was_working != self.state.jobs.is_working:
            self._was_working = self.state.jobs.is_working
            self.refresh_bindings()

    @on(ResultTable.RowHighlighted)
    def _describe(self) -> None:
        trial = self._ranked[self.trials.cursor_row]
        described = content(trial.error or (f"Enter opens {trial.path}" if trial.path else ""), "$text-muted")
        if standing := trial.standing:
            described = content(f"{standing.verdict() or 'shared'}: {standing.score.summary()}") + "\n" + described
        self.detail.update(described)

    @on(ResultTable.RowSelected)
    def _open(self) -> None:
        if path := self._ranked[self.trials.cursor_row].path:
            self.request(requests.Open(str(path)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.state.jobs.is_working if action == "stop" else super().check_action(action, parameters)

    def action_stop(self) -> None:
        self.sweep.stop()

    def inputs(self) -> Inputs:
        return self.sweep.with_files(super().inputs())


def _trials(
    vary: str = "", random_trials: int | None = None, scheduler: str | None = None
) -> tuple[list[dict[str, Any]], str | None]:
    """The settings of each trial, and where they are to be trained."""
    varied = variations(re.split(r"(?<!,)\s+", vary), random_trials)
    remember("vary", vary)
    return varied, scheduler


@exchange
async def ask_for_sweep(page: Page, sources: Sequence[str], choices: Mapping[str, Any]) -> None:
    if not sources:
        raise W2VError("This run does not name its text.", "Copy its settings to Setup, and sweep from there.")
    page.state.jobs.require_idle()
    title = f"Sweep on {Path(sources[0]).name}"
    grids = {f"{meaning:<34}{grid}": grid for grid, meaning in _USUAL_GRIDS.items()}
    other = "Other values, random trials, or a cluster…"
    grid, typed = await pick_or_type(f"{title}: what to vary?", {**grids, other: ""}, other)
    if grid:
        varied, scheduler = _trials(grid)
    else:
        values = {"vary": typed or recall("vary") or _FIRST_GRID}
        varied, scheduler = await Form(title, _SWEEP_FORM, values, _trials).reply()
    if choices.get("preset") == "items" or choices.get("group_by") or choices.get("hold_out"):
        have_outputs = all({**choices, **trial}.get("objective") != "hierarchical" for trial in varied)
        task: Task = HitRate(10, predicts=have_outputs)
    else:
        task = await choose_questions(page, sources)
    # The same corpus and settings get the same folder, which is how a sweep goes on.
    identity = hashlib.sha256(json.dumps([sources, choices], sort_keys=True).encode()).hexdigest()[:6]
    folder = runs_folder() / f"sweep-{short_name(Path(sources[0]).stem)}-{identity}"
    obstacles: list[Obstacle] = []
    sweep = Sweep(sources, choices, varied, [task], folder, scheduler, inputs=page.inputs(), policy=obstacles.append)
    await confirm_replacing(page, "Sweep", sweep.claim, obstacles)
    page.state.jobs.start(sweep)
    page.app.push_screen(SweepPage(sweep))


@exchange
async def ask_for_replicas(page: Page, run: Entry) -> None:
    def replication(count: int = 0, scheduler: str | None = None) -> Replication:
        return Replication(run.path, count, kind, scheduler)

    page.state.jobs.require_idle()
    kind = await pick(f"Replicas: train {run.name} again", _REPLICA_KINDS)
    seconds = run.record.progress.seconds
    counts = {f"{count:>2} replicas, about {duration(count * seconds)}": count for count in (5, 3, 10, 20)}
    other = "Another number, or on a cluster…"
    count, typed = await pick_or_type("How many?", {**counts, other: 0}, other)
    if count:
        job = replication(count)
    else:
        job = await Form(f"Replicas of {run.name}", _REPLICAS_FORM, {"count": typed or 5}, replication).reply()
    page.state.jobs.start(job)
