"""The vocabulary browser."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from w2vtui.analysis.query import Query
from w2vtui.analysis.words import ORDERS, Words
from w2vtui.display import counted
from w2vtui.results.finding import Finding
from w2vtui.tui import requests
from w2vtui.tui.screens.question_page import QuestionPage
from w2vtui.tui.text import palette, word
from w2vtui.tui.widgets.answer_panel import AnswerPanel
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.query_syntax import quoted


class WordsPanel(QuestionPanel):
    def __init__(self) -> None:
        super().__init__(Words, "Words")
        self.table = ResultTable("Words", elastic=1)

    def draw(self, finding: Finding) -> None:
        question, subject = self.question, self.subject()
        assert isinstance(question, Words) and subject
        vocabulary = subject.embedding.vocabulary

        def cells(row: tuple[Any, ...]) -> list[Text]:
            name, rank, count, norm = row
            label = vocabulary.label(name)
            return [
                Text(f"{rank:,}", palette(self).muted, justify="right"),
                word(name, shown=name if label == name else f"{label} ({name})"),
                Text("" if count is None else f"{count:,}", justify="right"),
                Text(f"{norm:.2f}", justify="right"),
            ]

        title = f"{counted(len(finding.table.rows), 'word')}, {ORDERS[question.sort]}"
        headings = ("rank", "word", "" if vocabulary.counts is None else "seen", "length")
        self.table.show(finding.table, title, headings, cells)
        self.table.border_subtitle = "length: of the word's vector"


class VocabularyPage(QuestionPage):
    HELP = (
        "Search by regular expression, such as ing$ or ^un. ↓ moves to the list, where Enter explores a word and e "
        "sorts the words in another way."
    )
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "leave_box", "List", key_display="↓", priority=True)]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(WordsPanel(), matrix)
        self.panel.question = Words(matrix=matrix)
        invitation = "Type part of a word; ing$ finds an ending and ^un a start"
        self.search = Input(placeholder=invitation, compact=True, classes="panel search")
        self.near = AnswerPanel("near")

    def body(self) -> ComposeResult:
        self.set_class(bool(self.embedding.vocabulary.labels), "titled")
        yield self.search
        yield Horizontal(self.panel, self.near)

    def on_input_changed(self) -> None:
        if isinstance(self.panel.question, Words):
            self.panel.question = replace(self.panel.question, pattern=self.search.value)

    @on(QuestionPanel.Answered, "WordsPanel")
    @on(ResultTable.RowHighlighted, "WordsPanel ResultTable")
    def _show_near(self) -> None:
        question, row = self.panel.question, self.panel.table.current
        assert isinstance(question, Words)
        if not self.search.has_focus:  # the form may have changed it
            self.search.value = question.pattern
        self.near.question = Query(quoted(row[0]), top=40, matrix=question.matrix) if row else None

    @on(ResultTable.RowSelected)
    def _go(self, event: ResultTable.RowSelected) -> None:
        self.request(requests.Explore(event.table.current[0], is_word=True))

    @on(ResultTable.Left)
    def _move_up(self) -> None:
        self.set_focus(self.search)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.focused is self.search if action == "leave_box" else super().check_action(action, parameters)

    @on(Input.Submitted)
    def action_leave_box(self) -> None:
        self.set_focus(self.panel.table)
