"""Setup's list of terms, with how often the text has each."""

from collections.abc import Callable

from textual.app import ComposeResult

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.term_lists import table_of_terms
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.settings import Settings
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.widgets.results import ResultTable


class TermsPage(SidePage):
    HELP = (
        "Each term that the text has becomes one word of the model, however rare it is. Those that it lacks come "
        "last; End goes there. Uses within a longer term count for that one. Setup's settings name the file."
    )
    AUTO_FOCUS = "ResultTable"

    def __init__(self, open_corpus: Callable[[], tuple[Corpus, Settings]]) -> None:
        """`open_corpus` is called in the background."""
        super().__init__()
        self._open_corpus = open_corpus
        self.terms = ResultTable("Reading…", elastic=0)

    def body(self) -> ComposeResult:
        yield self.terms

    def on_mount(self) -> None:
        self._list()

    @exchange
    async def _list(self) -> None:
        try:
            corpus, _ = await in_background(self, self._open_corpus)
        except W2VError as error:
            self.terms.say(str(error), "No terms", "Press Esc to go back.")
            return
        found = sum(map(bool, corpus.term_uses.values()))
        self.terms.show(table_of_terms(corpus), f"The text has {found:,} of {counted(len(corpus.term_uses), 'term')}")
