"""A corpus's documents, with their fields."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from w2vtui.analysis.documents import list_documents
from w2vtui.corpus.corpus import Corpus
from w2vtui.display import counted
from w2vtui.errors import explain
from w2vtui.results.table import Table
from w2vtui.settings import Settings
from w2vtui.tui.dialogs.questions import ask_for
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.widgets.results import ResultTable

_HEADINGS = {"read_as": "read as", "tokens": "words"}


class DocumentsPage(SidePage):
    HELP = "Each file, row or page that is read, with its kind, its length in words and its fields."
    AUTO_FOCUS = "ResultTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "count", "Count a word", tooltip="Add a word's count in each document")
    ]

    def __init__(self, open_corpus: Callable[[], tuple[Corpus, Settings]]) -> None:
        """`open_corpus` is called in the background."""
        super().__init__()
        self._open_corpus, self.documents = open_corpus, ResultTable("Reading…", elastic=0)

    def body(self) -> ComposeResult:
        yield self.documents

    def on_mount(self) -> None:
        self._list("")

    def _list(self, word: str) -> None:
        def show(table: Table) -> None:
            title = counted(len(table.rows), "document") + (f", counting “{word}”" if word else "")
            self.documents.show(table, title, [_HEADINGS.get(name, name) for name in table.columns])

        def refuse(error: Exception) -> None:
            self.documents.say(explain(error), "No documents", "Press Esc to go back.")

        self.background.start(lambda: list_documents(*self._open_corpus(), word=word or None).table(), show, refuse)

    def action_count(self) -> None:
        ask_for(self.app, "Count in each document", {"Word": ""}, self._list)
