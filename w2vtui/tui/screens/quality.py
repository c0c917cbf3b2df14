"""Scores by section, and the questions that the model got wrong."""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from w2vtui.analysis.score_findings import scores_finding, scores_table
from w2vtui.corpus.locations import sample_named
from w2vtui.errors import explain
from w2vtui.evaluation.hit_rate import usual_tasks
from w2vtui.evaluation.question_sets import RESTRICT, QuestionSet
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import Task, score
from w2vtui.experiments import run_index
from w2vtui.pipeline.monitor import usual_sets
from w2vtui.results.table import Table
from w2vtui.storage.outputs import Inputs
from w2vtui.tui import requests
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.screens.shared_actions import choose_questions
from w2vtui.tui.state.inputs import with_questions
from w2vtui.tui.text import bar, palette, plain
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.query_syntax import quoted

_METHODS = {
    "recommend": "what it predicts for the basket",
    "hit": "the items most like the last",
    "popular": "the commonest items, to everyone",
    "next": "what most often came next",
    "together": "what most often stood within three places",
    "basket": "what most often shared a basket",
}
_FEWER = 30_000
_HOW_TO_ADD = "Press a to choose some questions."


class QualityPage(SidePage):
    HELP = """
Scores follow gensim's rules: case is folded, and a question with an unknown word is skipped. So read each score \
with the number answered. The interval says how far it might move with other questions of the same sort; a \
baseline is what a simpler method scores.

Tab moves to the mistakes; Enter there asks that question on Explore.
"""
    AUTO_FOCUS = "#sections"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "Add questions", tooltip="Score on a catalog set or a file of your own"),
        Binding("r", "rescore", "Again", tooltip="Score the latest vectors"),
        Binding("T", "restrict", "Common words", tooltip="Score within the 30,000 commonest words, or 300,000"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.sections, self.mistakes = ResultTable("Scores", "sections", 0), ResultTable("Mistakes", "mistakes")
        self.baselines = Static(id="summary")
        self.scores: list[Score] = []
        self._restrict = RESTRICT

    def body(self) -> ComposeResult:
        yield self.sections
        yield self.baselines
        yield self.mistakes

    def on_mount(self) -> None:
        self.action_rescore()

    def _score(self) -> list[Score]:
        embedding, path = self.embedding, self.state.opened.path
        tasks: list[Task] = [*usual_tasks(embedding)]
        sets = [
            *self.state.runs.sets,
            *([] if tasks else usual_sets(sample_named(embedding.record.origin.sources) if embedding.record else None)),
        ]
        scores = [
            score(embedding, task, self.matrix, self._restrict)
            for task in [*tasks, *{item.name: item for item in sets}.values()]
        ]
        if path and self.matrix is None and self._restrict == RESTRICT:
            run_index.add_scores(path, embedding.model, scores)
        return scores

    def inputs(self) -> Inputs:
        return with_questions(super().inputs(), self.scores)

    def action_rescore(self) -> None:
        if self.scores:
            self.sections.border_title = "Scoring…"
        else:
            self._say("Scoring…")
        self.background.start(self._score, self._show, lambda error: self._say(explain(error), _HOW_TO_ADD))

    def _say(self, sentence: str, key_hint: str = "") -> None:
        self.scores, self.baselines.display, self.mistakes.display = [], False, False
        self.sections.add_class("alone").say(sentence, "Scores", key_hint)

    def _show(self, scores: list[Score]) -> None:
        if not scores:
            self._say("Scores need questions with known answers, and there are none yet.", _HOW_TO_ADD)
            return
        colours = palette(self)
        self.sections.remove_class("alone")
        self.scores = [part for whole in scores for part in (whole, *whole.sections)]
        parts = iter(self.scores)

        def cells(_: object) -> list[Text]:
            part = next(parts)
            name = plain(part.name, "bold") if any(part is whole for whole in scores) else plain(f"  {part.name}")
            return [
                name,
                Text(part.figure(part.score), justify="right"),
                Text(part.interval_text(), colours.muted),
                Text(bar(part.score or 0, 12) if self.size.width >= 100 else "", colours.primary),
                Text(f"{part.answered:,} of {part.total:,}", colours.muted, justify="right"),
            ]

        table = scores_table(self.scores)
        title = (
            f"Scores within the {self._restrict:,} commonest words"
            if any(item.kind != "hits" for item in scores)
            else "How often a basket's hidden item is among the first ten"
        )
        self.sections.show(table, title, ("test", "score", "95% interval", "", "answered"), cells)
        self.sections.finding = scores_finding(self.embedding, self.matrix, scores, self._restrict, with_sections=True)
        self.sections.border_subtitle = "interval: how far the score might move on other questions"
        self._show_mistakes()

    @on(ResultTable.RowHighlighted, "#sections")
    def _show_mistakes(self) -> None:
        if self.sections.current:
            part = self.scores[self.sections.cursor_row]
            self.baselines.display = bool(baselines := part.baselines_text()) and part.kind != "hits"
            self.baselines.update(plain(f"Beside {part.name}, {baselines}"))
            self.mistakes.display = bool(part.measure.mistakes_title) or part.kind == "hits"
            if part.kind == "hits":
                self._show_simpler_methods(part)
            else:
                self.mistakes.show(part.mistake_table(), part.measure.mistakes_title.format(part.name))

    def _show_simpler_methods(self, part: Score) -> None:
        scores = {part.name.partition("@")[0]: part.score, **part.baselines}
        rows = [(name, value) for name, value in scores.items() if value is not None]
        colours, top = palette(self), max([value for _, value in rows] + [1e-9])

        def cells(row: tuple[str, float]) -> list[Text]:
            is_model = row[0] not in part.baselines
            picture = Text(bar(row[1] / top, self.size.width // 7), colours.primary if is_model else colours.muted)
            name = plain("this model", "bold") if is_model else plain(row[0])
            return [name, Text(part.figure(row[1]), justify="right"), picture, plain(_METHODS.get(row[0], ""))]

        table = Table(("method", "score"), rows)
        self.mistakes.show(table, f"Beside {part.name}: plain counting", ("method", "score", "", "offers"), cells)

    @on(ResultTable.RowSelected, "#mistakes")
    def _ask(self) -> None:
        if (row := self.mistakes.current) and (query := self.scores[self.sections.cursor_row].measure.query):
            self.request(requests.Explore(query.format(*(quoted(str(cell)) for cell in row))))

    def action_add(self) -> None:
        def add(questions: QuestionSet) -> None:
            self.state.runs.add_set(questions)
            self.action_rescore()

        choose_questions(self, add)

    def action_restrict(self) -> None:
        self._restrict = _FEWER if self._restrict == RESTRICT else RESTRICT
        self.action_rescore()
