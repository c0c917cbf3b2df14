"""The documents of a model, or of a corpus before training, with their fields."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from w2vtui.analysis.documents import DocumentList
from w2vtui.corpus.corpus import Corpus
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.results.finding import Finding
from w2vtui.settings import Settings
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.questions import ask
from w2vtui.tui.keys import key
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.screens.scoping import TextPage
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable, default_cells
from w2vtui.tui.widgets.word_views import short_name

_HEADINGS = {"read_as": "read as", "tokens": "words"}
_COUNT = key("word", "count", "Count a word", "Add a word's count in each document")


def _show(table: ResultTable, finding: Finding) -> None:
    title = counted(len(finding.table.rows), "document")
    if word := finding.details:
        title += f", counting “{word}”"
    is_narrow = table.app.size.width < 100

    def cells(row: tuple[Any, ...]) -> list[Text]:
        name, *rest = row
        return default_cells(finding.table, (short_name(name) if is_narrow and ": " in name else name, *rest))

    table.show(finding.table, title, [_HEADINGS.get(name, name) for name in finding.table.columns], cells)


async def _word_to_count() -> str:
    return await ask("Count in each document", "A word")


class _DocumentsPanel(QuestionPanel):
    def __init__(self) -> None:
        super().__init__(DocumentList, "Documents")
        self.table = ResultTable(self.title, elastic=0)
        self.question = DocumentList()

    def draw(self, finding: Finding) -> None:
        _show(self.table, finding)


class DocumentsPage(TextPage):
    BINDINGS: ClassVar[list[BindingType]] = [_COUNT]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(_DocumentsPanel())

    @exchange
    async def action_count(self) -> None:
        assert isinstance(self.panel.question, DocumentList)
        self.panel.question = replace(self.panel.question, count=await _word_to_count())


class CorpusDocumentsPage(SidePage):
    """Setup's list, for which there is no model to ask."""

    HELP = DocumentList.__doc__ or ""
    AUTO_FOCUS = "ResultTable"
    BINDINGS: ClassVar[list[BindingType]] = [_COUNT]

    def __init__(self, open_corpus: Callable[[], tuple[Corpus, Settings]]) -> None:
        """`open_corpus` is called in the background."""
        super().__init__()
        self._open_corpus = open_corpus
        self.documents = ResultTable("Reading…", elastic=0)

    def body(self) -> ComposeResult:
        yield self.documents

    def on_mount(self) -> None:
        self._list(DocumentList())

    @exchange
    async def _list(self, question: DocumentList) -> None:
        try:
            _show(self.documents, await in_background(self, lambda: question.of_corpus(*self._open_corpus())))
        except W2VError as error:
            self.documents.say(str(error), "No documents", "Press Esc to go back.")

    @exchange
    async def action_count(self) -> None:
        self._list(DocumentList(count=await _word_to_count()))
