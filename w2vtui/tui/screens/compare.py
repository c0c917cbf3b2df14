"""Runs side by side: which words changed between two, and how the scores of several stand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from w2vtui.analysis.comparison import Comparison
from w2vtui.analysis.question import Question, Subject
from w2vtui.analysis.scores import Evaluation
from w2vtui.evaluation.standings import ABOUT_CHANCE
from w2vtui.evaluation.tasks import Task
from w2vtui.experiments import run_index
from w2vtui.results.finding import Finding
from w2vtui.storage.loading import load_model
from w2vtui.storage.outputs import Inputs
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.pickers import FilePicker
from w2vtui.tui.dialogs.questions import Pick, Row, ask
from w2vtui.tui.keys import key
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.question_page import QuestionPage
from w2vtui.tui.screens.scores import ScoresPanel
from w2vtui.tui.text import content, ending, palette, plain, word
from w2vtui.tui.widgets.passages import PassagesPanel
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable, default_cells
from w2vtui.vectors.embedding import Embedding

_CHANGED = 500
_NEIGHBOURS = 25


def open_models(paths: Sequence[Path], progress: Callable[[float], None]) -> list[Subject]:
    """Each under its name in the list of runs."""
    models: list[Subject] = []
    for path in paths:
        entry = run_index.entry_for(path)
        model = load_model(path, progress=lambda share: progress((len(models) + share) / len(paths)))
        models.append(Subject(Embedding(model), path, entry.name if entry else path.name))
    return models


@exchange
async def compare_with_another(page: Page, model: Subject) -> None:
    """With a listed run, or any file."""
    runs = await in_background(page, run_index.entries)
    own = run_index.entry_for(model.path) if model.path else None
    others = [run for run in runs if not own or run.output != own.output]
    rows = [*(Row(run.name) for run in others), Row("Another file…")]
    choice = Pick("Compare with which model?", rows, otherwise=rows[-1].name)
    if others and (at := await choice.reply()) < len(others):
        path = others[at].path
    else:
        path = (await FilePicker("Compare with which file?", choice.unmatched).reply()).absolute()
    with page.state.doing("loading"):
        (other,) = await in_background(page, lambda: open_models([path], lambda _: None))
    name = own.name if own else model.path.name if model.path else "this run"
    if page.is_active:  # or the user has gone elsewhere while it loaded
        page.app.push_screen(ComparePage(Subject(model.embedding, model.path, name), other))


class _ModelsPage(QuestionPage):
    """Asks about the first of some models, in place of the open one."""

    def __init__(self, panel: QuestionPanel, models: Sequence[Subject], question: Question) -> None:
        super().__init__(panel)
        self.models = models
        panel.held = models[0]
        panel.fixed = ("other", "word", "sets", "columns", "against", "sections", "mistakes")
        panel.question = question

    def inputs(self) -> Inputs:
        inputs = super().inputs()
        for model in self.models:
            inputs = inputs.with_model(model.embedding.model, model.path)
        return inputs


class _StandingsPanel(QuestionPanel):
    def draw(self, finding: Finding) -> None:
        assert finding.shown
        shown = finding.shown()

        def cells(row: tuple[Any, ...]) -> list[Text]:
            name, *rest = row
            return default_cells(shown, (ending(name, max(self.app.size.width - 64, 12)), *rest))

        self.table.show(shown, self.title, cells=cells)

    def remarks(self, finding: Finding) -> list[str]:
        return [*(f"{line}." for line in finding.headline), *super().remarks(finding)]


class StandingsPage(_ModelsPage):
    HELP = f"""
The runs are scored on the words that they all know, as questions and as answers, so these scores may differ from \
those on Runs. A hit rate asks all of them about every basket. Each is then compared with the highest, question by \
question, and that is the best only if it beats all the others by more than chance. {ABOUT_CHANCE}
"""

    def __init__(self, models: Sequence[Subject], task: Task) -> None:
        others = tuple(models[1:])
        panel = _StandingsPanel(title=task.name) if others else ScoresPanel()
        super().__init__(panel, models, Evaluation((str(task),), against=others, sections=not others))


class _ChangesPanel(QuestionPanel):
    def draw(self, finding: Finding) -> None:
        assert self.held
        label = self.held.embedding.vocabulary.label
        muted = palette(self).muted
        has_noise = "noise" in finding.table.columns

        def cells(row: tuple[Any, ...]) -> list[Text]:
            changed = dict(zip(finding.table.columns, row, strict=True))
            shown = [plain(label(changed["word"])), Text(f"{changed['distance']:.2f}", justify="right")]
            return [*shown, Text(f"{changed['noise']:.2f}", muted, justify="right")] if has_noise else shown

        self.table.show(finding.table, self.title, ["word", "change", "noise"][: 3 if has_noise else 2], cells)

    def remarks(self, finding: Finding) -> list[str]:
        return []  # the page shows them, across its whole width


class _NeighboursPanel(QuestionPanel):
    """A word's neighbours in each of two models."""

    def __init__(self, models: Sequence[Subject]) -> None:
        super().__init__(title="Neighbours")
        self.held = models[0]
        self.models = models
        self.table = ResultTable(elastic=0)
        self.sides = [self.table, ResultTable(elastic=0)]

    def body(self) -> ComposeResult:
        yield Horizontal(*self.sides)

    def draw(self, finding: Finding) -> None:
        for side, answer, model in zip(self.sides, finding.details, self.models, strict=True):
            label = model.embedding.vocabulary.label

            def cells(row: tuple[Any, ...], label: Callable[[str], str] = label) -> list[Text]:
                return [word(row[0], shown=label(row[0])), Text(f"{row[1]:.2f}", justify="right")]

            side.show(answer.table, f"{answer.title} in {model.name}", ("used like", "cosine"), cells)

    def clear(self, reason: str) -> None:
        self.sides[0].say(reason, self.title)
        self.sides[1].say("")

    def action_edit(self) -> None:
        """Its question follows the page's."""
        self.screen.query_one(_ChangesPanel).action_edit()

    def remarks(self, finding: Finding) -> list[str]:
        return []


class ComparePage(_ModelsPage):
    HELP = """
The models are aligned on their shared words, and the words ranked by how far apart they then lie. Models of different \
dimension, or with too few shared words, are compared by how many neighbours they share.

With replicas, a word's noise is how far it moves when one model is trained again on its own text, and the ranking is \
by the excess over that. The excess is no test: any two sets of texts give nearly every word one. Check a change \
against its passages.
"""
    DEFAULT_CSS = """
    ComparePage _ChangesPanel { width: 25%; min-width: 32; max-width: 40; }
    ComparePage _ChangesPanel Bar { display: none; }
    ComparePage _NeighboursPanel { height: 2fr; }
    ComparePage ResultTable { width: 1fr; overflow-x: hidden; }
    """
    AUTO_FOCUS = "#changed"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("word", "choose_word", "Word", "Show a word of your choice side by side"),
    ]

    def __init__(self, first: Subject, second: Subject) -> None:
        super().__init__(_ChangesPanel(title="Most changed"), [first, second], Comparison(second, top=_CHANGED))
        self.panel.table = ResultTable("Most changed", "changed", elastic=0)
        self.summary = Static(id="summary")
        self.neighbours = _NeighboursPanel([first, second])
        self.passages = [PassagesPanel(), PassagesPanel()]
        for passages, model in zip(self.passages, (first, second), strict=True):
            passages.ask_of(model)

    def body(self) -> ComposeResult:
        yield self.summary
        with Horizontal():
            yield self.panel
            with Vertical():
                yield self.neighbours
                yield from self.passages

    @on(QuestionPanel.Answered)
    def _answered(self, event: QuestionPanel.Answered) -> None:
        if event.panel is self.panel:
            remarks = [*event.finding.notes, event.finding.summary] if event.finding else []
            self.summary.update(content(" ".join([*self.models[0].notes(), *remarks]), "$foreground 75%"))
            self._follow_cursor()
        elif event.panel is self.neighbours and event.finding:
            for passages, answer in zip(self.passages, event.finding.details, strict=True):
                passages.follow(answer.inputs[0])

    @on(ResultTable.RowHighlighted, "#changed")
    def _follow_cursor(self) -> None:
        if row := self.panel.table.current:
            self.show_word(row[0])

    @on(ResultTable.RowSelected)
    def _neighbour_chosen(self) -> None:
        if isinstance(self.focused, ResultTable) and self.focused in self.neighbours.sides and self.focused.current:
            self.show_word(self.focused.current[0])

    def word_clicked(self, text: str, is_word: bool) -> None:
        self.show_word(text)

    def show_word(self, name: str) -> None:
        assert isinstance(self.panel.question, Comparison)
        self.neighbours.question = replace(self.panel.question, word=name, top=_NEIGHBOURS, min_count=None)

    @exchange
    async def action_choose_word(self) -> None:
        if name := await ask("Side by side", "A word that both models know"):
            self.show_word(name)
