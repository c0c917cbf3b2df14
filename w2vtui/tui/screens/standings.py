"""Some runs' scores side by side, on the words that they all know."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.widgets import Static

from w2vtui.analysis.standings_finding import about_standings, shown_standings, standings_finding
from w2vtui.errors import explain
from w2vtui.evaluation.standings import ABOUT_CHANCE, Standing, Standings
from w2vtui.evaluation.tasks import Task, score
from w2vtui.experiments import run_index
from w2vtui.experiments.run_index import Entry
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import Inputs
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.state.inputs import with_questions
from w2vtui.tui.text import plain
from w2vtui.tui.widgets.results import ResultTable, default_cells
from w2vtui.vectors.embedding import Embedding, flags_for


class StandingsPage(SidePage):
    HELP = f"""
The runs are scored on the words that they all know, as questions and as answers, so these scores may differ from \
those on Runs. Each is then compared with the best, question by question. {ABOUT_CHANCE}
"""
    AUTO_FOCUS = "ResultTable"

    def __init__(self, entries: Sequence[Entry], task: Task) -> None:
        super().__init__()
        self._entries, self._questions = entries, task
        self.results, self.summary = ResultTable("Scoring…"), Static(id="summary")
        self._done = 0

    def body(self) -> ComposeResult:
        yield self.results
        yield self.summary

    def on_mount(self) -> None:
        self.background.start(self._score, self._show, lambda error: self._fail(explain(error)))

    def on_unmount(self) -> None:
        self.background.cancel()

    def poll(self) -> None:
        if self.background.is_busy:
            self.results.border_title = f"Scoring… {self._done} of {len(self._entries)} runs; Escape stops"

    def _load(self, entry: Entry) -> Embedding:
        self.background.check()
        return Embedding(read_model(entry.path))

    def _score(self) -> list[Standing]:
        standings = Standings(self._questions)
        for entry in self._entries:
            embedding = self._load(entry)
            own = score(embedding, self._questions)
            run_index.add_scores(entry.path, embedding.model, [own])
            standings.add(entry.name, partial(self._load, entry), own)
            self._done += 1
        return standings.results()

    def _fail(self, message: str) -> None:
        self.results.empty("Nothing was scored. Press Escape to go back.")
        self.summary.update(plain(message))

    def _show(self, standings: list[Standing]) -> None:
        first, (model, *others) = standings[0].score, (str(entry.path) for entry in self._entries)
        arguments = ["eval", model, str(first.path or first.name), *(f"--against={path}" for path in others)]
        finding = standings_finding([standings], arguments + flags_for(columns=",".join(first.columns)))
        shown, most = shown_standings(standings), max(self.size.width - 64, 12)
        # A trial's name ends with what tells it apart.
        rows = iter(("…" + name[1 - most :] if len(name) > most else name, *rest) for name, *rest in shown.rows)
        self.results.show(finding.table, first.name, shown.columns, lambda _: default_cells(shown, next(rows)))
        self.results.finding = finding
        self.summary.update(plain(f"{about_standings(standings)}." + f" {ABOUT_CHANCE}" * bool(others)))

    def inputs(self) -> Inputs:
        return run_index.with_runs(with_questions(super().inputs(), [self._questions]), self._entries)
