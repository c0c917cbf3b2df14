"""Two models: which words changed, with their neighbours and passages side by side."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import DataTable, Static

from w2vtui.analysis.query import Query
from w2vtui.analysis.question import Subject
from w2vtui.analysis.score_findings import comparison_finding
from w2vtui.errors import explain
from w2vtui.experiments import run_index
from w2vtui.experiments.replicas import load_replicas
from w2vtui.storage.loading import load_model
from w2vtui.storage.outputs import Inputs
from w2vtui.tui.background import Background, notify_notes
from w2vtui.tui.dialogs.questions import ask_for, whole_number
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets.answer_table import AnswerTable
from w2vtui.tui.widgets.passages import Passages
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.answers import Answer, QueryOptions, ask
from w2vtui.vectors.comparison import Comparison, compare
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.query_syntax import quoted

_NEIGHBOURS = QueryOptions(top=25)


class ComparePage(SidePage):
    HELP = """
The models are aligned on their shared words, and the words ranked by how far apart they then lie. Models of different \
dimension are compared by how many neighbours they share.

With replicas, a word's noise is how far it moves when one model is trained again on its own text, and the ranking is \
by the excess over that. The excess is no test: any two sets of texts give nearly every word one. Check a change \
against its passages.
"""
    AUTO_FOCUS = "#changed"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "choose_word", "Word", tooltip="Show a word of your choice side by side"),
        Binding("f", "choose_floor", "Fewest uses", tooltip="Set how often a word must occur in each corpus"),
    ]

    def __init__(self, *paths: Path) -> None:
        super().__init__()
        self._paths = paths
        self._names = [entry.name if (entry := run_index.entry_for(path)) else path.name for path in paths]
        self._embeddings: list[Embedding] = []
        self._result: Comparison | None = None
        self.changed, self.summary = ResultTable("Comparing…", "changed"), Static(id="summary")
        self.neighbours, self.passages = [AnswerTable(), AnswerTable()], [Passages(), Passages()]
        self._asker = Background(self)

    def body(self) -> ComposeResult:
        yield self.summary
        with Horizontal():
            yield self.changed
            with Vertical():
                with Horizontal(id="sides"):
                    yield from self.neighbours
                yield from self.passages

    def on_mount(self) -> None:
        self._start(None)

    def inputs(self) -> Inputs:
        inputs = super().inputs()
        for path, side in zip(self._paths, self._embeddings, strict=False):
            inputs = inputs.with_file(path, "one of the models being compared").with_model(side.model, path)
        return inputs

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def redraw(self) -> None:
        if self._result:
            self._show(self._result, keep_place=True)

    def _start(self, floor: int | None) -> None:
        self.background.start(
            lambda: self._compare(floor),
            self._show,
            lambda error: self.summary.update(plain(explain(error), palette(self).bad)),
        )

    def _compare(self, floor: int | None) -> Comparison:
        self._embeddings = self._embeddings or [Embedding(load_model(path)) for path in self._paths]
        replicas = [
            [copy.vectors() for copy in load_replicas(path, side.model)]
            for path, side in zip(self._paths, self._embeddings, strict=True)
        ]
        return compare(self._embeddings[0].vectors(), self._embeddings[1].vectors(), floor, replicas)

    def _show(self, result: Comparison, keep_place: bool = False) -> None:
        if self._result is None:
            for name, side in zip(self._names, self._embeddings, strict=True):
                notify_notes(self, side.model, f"{name}: ")
        self._result = result
        self.summary.update(plain(result.describe(), palette(self).muted))
        label, has_noise = self._embeddings[0].vocabulary.label, "noise" in result.table.columns

        def cells(row: tuple[Any, ...]) -> list[Text]:
            name = plain(label(row[0]))
            name.truncate(self.changed.size.width - 11 - 7 * has_noise, overflow="ellipsis")
            return [name, Text(f"{row[1]:.2f}"), *([Text(f"{row[4]:.2f}", palette(self).muted)] if has_noise else [])]

        self.changed.show(result.table, "Most changed", ("word", "change", *["noise"] * has_noise), cells, keep_place)
        self.changed.finding = comparison_finding(list(map(str, self._paths)), self._embeddings, None, result, top=40)
        self._follow_cursor()

    @on(DataTable.RowHighlighted, "#changed")
    def _follow_cursor(self) -> None:
        if row := self.changed.current:
            self.show_word(row[0])

    @on(DataTable.RowSelected, "AnswerTable")
    def _neighbour_chosen(self, event: DataTable.RowSelected) -> None:
        if isinstance(event.data_table, AnswerTable) and (row := event.data_table.current):
            self.show_word(row[0])

    def word_clicked(self, text: str, is_word: bool) -> None:
        self.show_word(text)

    def show_word(self, name: str) -> None:
        def show(answers: list[Answer]) -> None:
            for side, (answer, embedding) in enumerate(zip(answers, self._embeddings, strict=True)):
                self.neighbours[side].show_answer(answer, keep_place=False)
                self.neighbours[side].border_title = plain(f"{answer.title} in {self._names[side]}")
                found = Query(quoted(name), top=_NEIGHBOURS.top).ask(Subject(embedding))
                self.neighbours[side].finding = replace(
                    found,
                    subject=f"{found.subject} in {self._names[side]}",
                    arguments=["query", str(self._paths[side]), *found.arguments[1:]],
                    takes_model=False,
                )
                self.passages[side].prefix = self._names[side]
                self.passages[side].look_up(embedding, answer.inputs[0])

        if self._embeddings:
            self._asker.start(
                lambda: [ask(embedding, quoted(name), _NEIGHBOURS) for embedding in self._embeddings], show
            )

    def action_choose_word(self) -> None:
        ask_for(self.app, "Side by side", {"Word": ""}, self.show_word)

    def action_choose_floor(self) -> None:
        fields = {"The fewest uses in each text (empty to go by their size)": ""}
        ask_for(self.app, "Leave out rare words", fields, lambda floor: self._start(whole_number(floor)))
