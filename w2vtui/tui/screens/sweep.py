"""A sweep's live table, and the questions that start one."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.tasks import Task
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import variations
from w2vtui.files.atomic import short_name
from w2vtui.files.folders import runs_folder
from w2vtui.files.preferences import recall, remember
from w2vtui.storage.outputs import Inputs, Obstacle
from w2vtui.tui import requests
from w2vtui.tui.background import notify, notifying_refusals
from w2vtui.tui.dialogs.questions import ask_for, offer_menu, whole_number
from w2vtui.tui.dialogs.saving import confirm_replacing
from w2vtui.tui.screens.page import Page, SidePage
from w2vtui.tui.screens.shared_actions import choose_questions
from w2vtui.tui.state.inputs import with_questions
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.results import ResultTable

_FIRST_GRID = "window=2,5,10 dim=64,128"
SCHEDULER = "The address of a dask cluster's scheduler (empty for this machine)"
_USUAL_GRIDS = {
    "window=2,5,10": "How far around a word it looks",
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
    BINDINGS: ClassVar[list[BindingType]] = [Binding("x", "stop", "Stop", tooltip="Stop the sweep; it can go on later")]

    def __init__(self, sweep: Sweep) -> None:
        super().__init__()
        self.sweep, self.trials, self.detail = sweep, ResultTable("Sweep"), Static(id="summary")

    def body(self) -> ComposeResult:
        yield self.trials
        yield self.detail

    def poll(self) -> None:
        if (table := self.sweep.table()) != self.trials.table:
            self.trials.show(table, self.sweep.status().capitalize(), keep_place=True)
            self._describe()

    @on(ResultTable.RowHighlighted)
    def _describe(self) -> None:
        trial = self.sweep.ranked()[self.trials.cursor_row]
        standing = f"{trial.standing.verdict() or 'shared'}: {trial.standing.score.summary()}" if trial.standing else ""
        advice = trial.error or (f"Enter opens {trial.path}" if trial.path else "")
        self.detail.update(lines(*[plain(standing)] * bool(standing), plain(advice, palette(self).muted)))

    @on(ResultTable.RowSelected)
    def _open(self) -> None:
        if path := self.sweep.ranked()[self.trials.cursor_row].path:
            self.request(requests.Open(str(path)))

    def action_stop(self) -> None:
        self.sweep.stop()

    def inputs(self) -> Inputs:
        inputs = with_questions(super().inputs(), self.sweep.tasks)
        for trial in self.sweep.trials:
            if trial.plan and isinstance(trial.plan.sources, Sequence):
                inputs = inputs.with_training(trial.plan.sources, trial.settings)
                inputs = inputs.with_file(trial.plan.output, "one of the sweep's models")
        return inputs


def _start(page: Page, sweep: Sweep) -> None:
    with notifying_refusals(page):
        page.state.jobs.start(sweep)
        page.app.push_screen(SweepPage(sweep))


def ask_for_sweep(page: Page, sources: Sequence[str], choices: Mapping[str, Any]) -> None:
    def start(varied: list[dict[str, Any]], scheduler: str, task: Task) -> None:
        # The same corpus and settings get the same folder, which is how a sweep goes on.
        identity = hashlib.sha256(json.dumps([sources, choices], sort_keys=True).encode()).hexdigest()[:6]
        folder = runs_folder() / f"sweep-{short_name(Path(sources[0]).stem)}-{identity}"
        inputs = with_questions(page.inputs(), [task])
        obstacles: list[Obstacle] = []
        with notifying_refusals(page):
            sweep = Sweep(
                sources, choices, varied, [task], folder, scheduler or None, inputs=inputs, policy=obstacles.append
            )
            confirm_replacing(page.app, "Sweep", sweep.claim, obstacles, lambda: _start(page, sweep))

    def answered(vary: str, draws: str, scheduler: str) -> None:
        varied = variations(re.split(r"(?<!,)\s+", vary), whole_number(draws) or None)
        page.state.jobs.require_idle()
        remember("vary", vary)
        if choices.get("preset") == "items" or choices.get("group_by") or choices.get("hold_out"):
            have_outputs = all({**choices, **trial}.get("objective") != "hierarchical" for trial in varied)
            start(varied, scheduler, HitRate(10, predicts=have_outputs))
        else:
            choose_questions(page, lambda questions: start(varied, scheduler, questions), sources)

    if not sources:
        notify(
            page, "This run does not name its text. Copy its settings to Setup (T), and sweep from there.", "warning"
        )
        return
    fields = {
        "Settings to vary; a range such as lr=0.01..0.1 needs random trials": recall("vary") or _FIRST_GRID,
        "Random trials (empty for every combination)": "",
        SCHEDULER: "",
    }

    def picked(vary: str) -> None:
        with notifying_refusals(page):
            answered(vary, "", "")

    title = f"Sweep on {Path(sources[0]).name}"
    menu = {f"{meaning:<34}{grid}": partial(picked, grid) for grid, meaning in _USUAL_GRIDS.items()}
    menu["Other values, random trials, or a cluster…"] = partial(ask_for, page.app, title, fields, answered)
    offer_menu(page.app, f"{title}: what to vary?", menu)
