"""A sweep's live table, and the dialogs that start a sweep or replicas."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from w2vtui.corpus.census import FieldCensus, census_of_fields
from w2vtui.corpus.selection import documents_of, is_chosen
from w2vtui.display import counted, duration
from w2vtui.errors import W2VError
from w2vtui.evaluation.tasks import Task
from w2vtui.experiments.keeping import Keeping, unseen_by
from w2vtui.experiments.ranking import Ranking, Trial
from w2vtui.experiments.replicas import Replication
from w2vtui.experiments.run_index import Entry
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import split_settings, variations, with_seeds
from w2vtui.files.atomic import short_name
from w2vtui.files.folders import runs_folder
from w2vtui.files.preferences import recall, remember
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run_files import check_name
from w2vtui.results.finding import file_name
from w2vtui.results.table import Table
from w2vtui.settings import Option, Settings
from w2vtui.storage.outputs import MODEL, Holds, Inputs, Obstacle, Output, replacing
from w2vtui.tui import requests
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.dialogs.questions import pick, pick_or_type
from w2vtui.tui.keys import key
from w2vtui.tui.screens.choosing_tasks import choose_hit_rate, choose_task
from w2vtui.tui.screens.page import Page, SidePage
from w2vtui.tui.screens.saving import ask_where, confirm_replacing
from w2vtui.tui.text import content
from w2vtui.tui.widgets.results import ResultTable

_FIRST_GRID = "window=2,5,10 dim=64,128"
_FOLLOW_THE_ARCHITECTURE = ("lr", "min_lr", "positions")
_SCHEDULER = Option("The address of a dask cluster's scheduler (empty for this machine)")
_SWEEP_FORM = {
    "vary": Option("Settings to vary; a range such as lr=0.01..0.1 needs random trials"),
    "seeds": Option("How many times to train each setting; its mean score is ranked", kind=int, low=1),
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
    "architecture=skipgram,cbow": "The method, each at its own rate",
    "dim=50,100,200": "How many numbers describe a word",
    "epochs=5,10,20": "How many passes over the text",
    "lr=0.0125,0.025,0.05": "How large a step it takes",
    "sample=0.001,0.0001,0.00001": "How far common words are thinned",
    "ns-exponent=-0.5,0,0.75": "How often noise is a common word",
    _FIRST_GRID: "Two of these together",
}


def _fitted(ranking: Ranking, room: int) -> Table:
    """While it is too wide, the table loses the time and then the baseline, which are also told under it."""
    table, top = ranking.shown(), ranking.trials[0].standing
    columns = {column[0]: column for column in zip(table.columns, *table.rows, strict=True)}
    for spare in ("time", *(top.score.named_baselines() if top else ())):
        if sum(max(map(cell_len, column)) + 2 for column in columns.values()) > room:
            columns.pop(spare, None)
    headings, *rows = zip(*columns.values(), strict=True)
    return Table(headings, rows)


class SweepPage(SidePage):
    HELP = """
A sweep trains each choice of settings (a trial) from one seed or several, and ranks their mean scores on the same \
questions. A baseline is what a simple rule scores with no vectors.

A trial is best only if it is ahead of every other by more than chance: the choice of questions, and the luck of the \
seeds. Those within chance of the highest are tied, and more seeds or questions may part them.

Where the architecture varies, each has its own usual rate.

Keep saves the trial under the cursor as a model. If items or words were held out to score it, it is first trained \
again with them. A stopped sweep goes on where it was when you start it again. Sweep results, in any menu, leads \
back here.
"""
    TITLE = "Sweep results"
    AUTO_FOCUS = "ResultTable"
    DEFAULT_CSS = "#conclusion { height: auto; max-height: 4; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("accept", "keep", "Keep", "Save this trial under a name, trained on all the data"),
        key("stop", "stop", "Stop", "Stop the work; it can go on later"),
    ]

    def __init__(self, sweep: Sweep) -> None:
        super().__init__()
        self.sweep = sweep
        self.trials = ResultTable("Sweep")
        self.conclusion = Static(id="conclusion")
        self.detail = Static(id="summary")
        self._ranking = sweep.ranking()  # as it is shown
        self._drawn: object = None

    def body(self) -> ComposeResult:
        yield self.conclusion
        yield self.trials
        yield self.detail

    @property
    def current(self) -> Trial:
        return self._ranking.trials[self.trials.cursor_row]

    def poll(self) -> None:
        ranking, is_working = self.sweep.ranking(), self.state.jobs.is_working
        shown = _fitted(ranking, self.app.size.width - 5)
        if (drawn := (shown, is_working, self.sweep.is_finished, self.current.kept)) == self._drawn:
            return
        selected, self._ranking, self._drawn = self.current, ranking, drawn
        self.trials.show(shown, self.sweep.status().capitalize(), keep_place=True)
        if self.trials.cursor_row:  # the first row follows the highest; any other, the trial that was picked
            self.trials.move_cursor(ranking.trials.index(selected))
        waiting = "The verdict comes when every trial has ended." if is_working else "Stopped. Start it again to go on."
        is_over = self.sweep.is_finished
        self.conclusion.update(
            content(ranking.conclusion(), "bold") if is_over else content(waiting, "$foreground 75%")
        )
        self._describe()
        self.refresh_bindings()

    @on(ResultTable.RowHighlighted)
    def _describe(self) -> None:
        trial, lines = self.current, []
        if trial.standing:
            score = trial.standing.score
            lines += [content(score.summary())]
            took = f"{duration(trial.seconds or 0)} a run"
            lines += [content(f"{took} · {Settings(**trial.runs[0].settings).summary()}", "$foreground 75%")]
        if trial.kept:
            lines.append(content(f"Kept as {trial.kept}, which Enter opens.", "$text-success"))
        elif trial.path:
            unseen = f", which lacks {unseen_by(trial)}" if unseen_by(trial) else ""
            lines.append(content(trial.error or f"Enter opens this trial{unseen}.", "$foreground 75%"))
        else:
            lines.append(content(trial.error, "$foreground 75%"))
        self.detail.update(Content("\n").join(lines))

    @on(ResultTable.RowSelected)
    def _open(self) -> None:
        if path := self.current.kept or self.current.path:
            self.request(requests.Open(str(path)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_working = self.state.jobs.is_working
        applies = {"stop": is_working, "keep": not is_working and any(trial.path for trial in self.sweep.trials)}
        return applies.get(action, super().check_action(action, parameters))

    def action_stop(self) -> None:
        self.state.jobs.stop()

    @exchange
    async def action_keep(self) -> None:
        trial = self.current
        if not trial.path:
            raise W2VError(f"{trial.label()} did not finish, so it cannot be kept.")

        def outputs(path: Path) -> list[Output]:
            check_name(path)
            return [Output(path, MODEL)]

        title = f"Keep {trial.label()}, trained on all the data, as"
        claim = await ask_where(self, title, file_name(trial.label(), ".w2v"), outputs, self.inputs)
        # The user has agreed to replace the model, but has not been asked about a stopped run beside it.
        policy = replacing(Holds.OWN, Holds.FOREIGN, Holds.PROTECTED)
        self.state.jobs.start(Keeping(self.sweep, trial, claim.path, self.inputs(), policy))

    def current_table(self) -> Table:
        """Every figure is saved or copied, and not only those that fit."""
        return self._ranking.table()

    def inputs(self) -> Inputs:
        return self.sweep.with_files(super().inputs())


def show_last_sweep(page: Page) -> None:
    if earlier := next((screen for screen in page.app.screen_stack if isinstance(screen, SweepPage)), None):
        earlier.pop_until_active()
    elif sweep := page.state.last_sweep:
        page.app.push_screen(SweepPage(sweep))


def _trials(
    vary: str = "", seeds: int = 1, random_trials: int | None = None, scheduler: str | None = None
) -> tuple[list[dict[str, Any]], int, str | None]:
    """The settings of each trial, how many seeds, and where they are to be trained."""
    varied = variations(split_settings(vary), random_trials)
    with_seeds(varied, 1, seeds)  # which refuses too many
    remember("vary", vary)
    return varied, seeds, scheduler


async def _choose_seeds(trials: int) -> int:
    why = {
        3: "measures their luck",
        2: "measures it roughly",
        1: "quickest; parts only wide gaps",
        5: "parts closer settings",
        10: "",
    }
    rows = {f"{counted(seeds, 'seed'):<10}{counted(seeds * trials, 'run'):<10}{why[seeds]}": seeds for seeds in why}
    return await pick("Train each setting from how many seeds?", rows)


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
        varied, _, scheduler = _trials(grid)
        seeds = await _choose_seeds(len(varied))
    else:
        values = {"vary": typed or recall("vary") or _FIRST_GRID, "seeds": 3}
        varied, seeds, scheduler = await Form(title, _SWEEP_FORM, values, _trials).reply()
    task = await _choose_task(page, sources, choices, varied)
    # The same corpus and settings get the same folder, which is how a sweep goes on.
    identity = hashlib.sha256(json.dumps([sources, choices], sort_keys=True).encode()).hexdigest()[:6]
    folder = runs_folder() / f"sweep-{short_name(Path(sources[0]).stem)}-{identity}"
    if "architecture" in varied[0]:  # what suited one architecture would hamper the other
        choices = {name: value for name, value in choices.items() if name not in _FOLLOW_THE_ARCHITECTURE}
    obstacles: list[Obstacle] = []
    sweep = Sweep(
        sources, choices, varied, [task], folder, scheduler, inputs=page.inputs(), policy=obstacles.append, seeds=seeds
    )
    # The table of an earlier sweep is the app's own file, which the user never named.
    await confirm_replacing("Sweep", [found for found in obstacles if found.holds is not Holds.OWN])
    page.state.jobs.start(sweep)
    page.state.last_sweep = sweep
    page.app.push_screen(SweepPage(sweep))


async def _choose_task(
    page: Page, sources: Sequence[str], choices: Mapping[str, Any], varied: Sequence[Mapping[str, Any]]
) -> Task:
    has_items = choices.get("preset") == "items" or choices.get("group_by") or choices.get("hold_out")
    if has_items and (rate := await choose_hit_rate([{**choices, **trial}.get("objective") for trial in varied])):
        return rate

    def read_fields() -> list[FieldCensus]:
        corpus, settings = Plan(sources, choices).read_text()
        documents, _ = documents_of(corpus, settings)
        return census_of_fields(documents.fields, is_chosen(corpus, documents))

    return await choose_task(page, read_fields, sources)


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
