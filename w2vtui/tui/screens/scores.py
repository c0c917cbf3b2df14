"""Scores by section, and the questions that the model got wrong."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType

from w2vtui.analysis.scores import Evaluation
from w2vtui.corpus.locations import sample_named
from w2vtui.evaluation.fields import FieldTask
from w2vtui.evaluation.hit_rate import usual_tasks
from w2vtui.evaluation.lists import ListSet
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import usual_set_files
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui import requests
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.keys import key
from w2vtui.tui.screens.choosing_tasks import choose_task
from w2vtui.tui.screens.scoping import TextPage
from w2vtui.tui.text import bar, palette, plain
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.query_syntax import quoted

_METHODS = {
    "recommend": "what it predicts for the basket",
    "hit": "the items most like the last",
    "popular": "the commonest items, to everyone",
    "next": "what most often came next",
    "together": "what most often stood within three places",
    "basket": "what most often shared a basket",
    "knn": "the items most often in the same baskets",
    "ease": "a regression of each item on the others",
}


class ScoresPanel(QuestionPanel):
    """Each set and its sections, and under them the mistakes or the baselines of the selected one."""

    def __init__(self) -> None:
        super().__init__(Evaluation, "Scores")
        self.table = ResultTable("Scores", "sections", elastic=0)
        self.mistakes = ResultTable("Mistakes", "mistakes")
        self.mistakes.display = False
        self.fixed = ("sets", "columns", "against", "sections", "mistakes")

    def body(self) -> ComposeResult:
        yield self.table
        yield self.mistakes

    def clear(self, reason: str) -> None:
        hint = "Press a to choose your lists, a field or a set of questions." if reason and not self.held else ""
        self.mistakes.display = False
        self.table.add_class("alone").say(reason, "Scores", hint)

    def draw(self, finding: Finding) -> None:
        assert isinstance(self.question, Evaluation)
        scores: list[Score] = finding.details
        if not scores:
            self.clear("Scores need questions with known answers, and there are none yet.")
            return
        parts = [part for whole in scores for part in (whole, *whole.sections)]
        colours = palette(self)

        def cells(row: tuple[Score]) -> list[Text]:
            (part,) = row
            return [
                plain(part.name, "bold") if any(part is whole for whole in scores) else plain(f"  {part.name}"),
                Text(part.figure(part.score), justify="right"),
                Text(part.interval_text(), colours.muted),
                Text(bar(part.score or 0, 12) if self.size.width >= 100 else "", colours.primary),
                Text(f"{part.answered:,} of {part.total:,}", colours.muted, justify="right"),
            ]

        title = f"Scores within the {self.question.restrict:,} commonest words"
        if all(whole.kind == "hits" for whole in scores):
            title = "How often a basket's hidden item is among the first ten"
        elif all(whole.kind in ("field", "lists") for whole in scores):
            title = "Scores on your own data"
        table = Table(("score",), [(part,) for part in parts])
        self.table.remove_class("alone").show(table, title, ("test", "score", "95% interval", "", "answered"), cells)
        self._show_selected()

    @on(ResultTable.RowHighlighted, "#sections")
    def _show_selected(self) -> None:
        if not self.table.current:
            return
        part: Score = self.table.current[0]
        self.mistakes.display = True
        if part.kind == "hits":
            self._show_baselines(part)
        else:
            self.mistakes.show(part.mistake_table(), part.measure.mistakes_title.format(part.name))
        baselines = "" if part.kind == "hits" else part.baselines_text()
        if part.kind in ("field", "lists"):
            baselines = " · ".join(
                filter(None, [part.measure.name if baselines else "one part of the score above", baselines])
            )
        self.table.border_subtitle = plain(baselines or "interval: how far the score might move on other questions")

    def _show_baselines(self, part: Score) -> None:
        scores = {part.name.partition("@")[0]: part.score, **part.baselines}
        known = {name: value for name, value in scores.items() if value is not None}
        names = dict(zip(part.baselines, part.named_baselines(), strict=True))
        highest = max([*known.values(), 1e-9])
        colours = palette(self)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            method, value = row
            is_model = method not in part.baselines
            return [
                plain("this model", "bold") if is_model else plain(names[method]),
                Text(part.figure(value), justify="right"),
                Text(bar(value / highest, self.size.width // 7), colours.primary if is_model else colours.muted),
                plain(_METHODS.get(method, "")),
            ]

        table = Table(("method", "score"), sorted(known.items(), key=lambda row: -row[1]))
        self.mistakes.show(table, f"{part.name} beside its baselines", ("method", "score", "", "offers"), cells)

    @on(ResultTable.RowSelected, "#mistakes")
    def _ask_on_explore(self) -> None:
        is_open = self.held is None  # Explore knows no other model
        if is_open and self.table.current and self.mistakes.current and (query := self.table.current[0].measure.query):
            self.app.post_message(
                requests.Explore(query.format(*(quoted(str(cell)) for cell in self.mistakes.current)))
            )


class ScoresPage(TextPage):
    HELP = """
Scores follow gensim's rules: case is folded, and a question with an unknown word is skipped. So read each score \
with the number answered. The interval says how far it might move with other questions of the same sort; a \
baseline is what a simpler method scores.

Your lists score 100% when the words of each are nearer to one another than to any other word. A field is predicted \
from passages of documents that the predictor did not see; tf-idf does the same with plain counts of words.

A baseline wins if it lies above the interval. If EASE does, and you need only recommendations among a few thousand \
items, use EASE. Vectors also give neighbours and maps, and suit any number of items.

Tab moves to the mistakes; Enter there asks that question on Explore.
"""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("add", "add", "Add questions", "Score on your lists, a field, a catalog set or a file"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(ScoresPanel(), matrix)
        self._fields: list[FieldTask] = []
        self.panel.question = Evaluation(self._sets(), matrix=matrix, sections=True)

    def _sets(self) -> tuple[str, ...]:
        """The hit rates or the usual sets of this model, and the sets that the user has added."""
        hit_rates = usual_tasks(self.embedding)
        record = self.embedding.record
        usual = [] if hit_rates else usual_set_files(sample_named(record.origin.sources) if record else None)
        added = [each for each in self.state.runs.sets if not isinstance(each, ListSet) or each.still_exists()]
        return tuple(dict.fromkeys(map(str, [*self._fields, *hit_rates, *added, *usual])))

    @exchange
    async def action_add(self) -> None:
        open_study = partial(self.state.studies.open, self.embedding)
        task = await choose_task(self, lambda: open_study().fields)
        if isinstance(task, FieldTask):
            study = await in_background(self, open_study)
            # A field that is refused must not take the other scores with it.
            await in_background(self, partial(task.within(**vars(study.scope)).questions, study.corpus, study.settings))
            self._fields.insert(0, task)
        else:
            self.state.runs.add_set(task)
        assert isinstance(self.panel.question, Evaluation)
        self.panel.question = replace(self.panel.question, sets=self._sets())
