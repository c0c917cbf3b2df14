"""The side pages that the menu offers. A question in the registry needs no line here to be among them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from w2vtui.analysis.info import Info
from w2vtui.analysis.registry import QUESTIONS, TEXT
from w2vtui.results.finding import Finding
from w2vtui.tui.screens.association import AssociationPage
from w2vtui.tui.screens.clusters import ClustersPage
from w2vtui.tui.screens.contrast import ContrastPage
from w2vtui.tui.screens.documents import DocumentsPage
from w2vtui.tui.screens.lists import ListsPage
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.screens.question_page import QuestionPage
from w2vtui.tui.screens.scores import ScoresPage
from w2vtui.tui.screens.search import SearchPage
from w2vtui.tui.screens.vocabulary import VocabularyPage
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable


class Analysis(NamedTuple):
    name: str
    help: str
    page: Callable[[str | None], SidePage]  # given the matrix that Explore uses
    needs_text: bool = False


def _info_page(matrix: str | None) -> SidePage:
    panel = QuestionPanel(Info, "About the model")
    panel.question = Info()
    return QuestionPage(panel, matrix)


# Pages of their own. One that has a question's name in the registry takes the place of that question's general page.
_OWN_PAGES = {
    "contrast": Analysis("Contrast", "Which words do two groups use differently?", ContrastPage, needs_text=True),
    "search": Analysis("Search", "Find passages or documents by meaning", SearchPage, needs_text=True),
    "documents": Analysis(
        "Documents", "List the documents: their fields, nearest, map and vectors", DocumentsPage, needs_text=True
    ),
    "clusters": Analysis("Clusters", "Sort all the words into groups by meaning", ClustersPage),
    "words": Analysis("Words", "Browse the vocabulary", VocabularyPage),
    "lists": Analysis("Lists", "Build a list of words", ListsPage),
    "weat": Analysis("Association", "Is an association between lists real?", AssociationPage),
    "eval": Analysis("Scores", "How good is the model? Score it on test questions", ScoresPage),
    "info": Analysis("About the model", "Its size, corpus and settings; its loss and position weights", _info_page),
}
# Questions that a main page asks by itself.
_ASKED_ELSEWHERE = {"query", "map", "passages", "timeline", "senses", "compare"}


class _GeneralPanel(QuestionPanel):
    """A table with plain headings, whose names are shortened so that its figures show."""

    def __init__(self, name: str) -> None:
        super().__init__(QUESTIONS[name].load(), name.capitalize())
        self.table = ResultTable(self.title, elastic=0)

    def draw(self, finding: Finding) -> None:
        table = finding.shown() if finding.shown else finding.table
        self.table.show(table, finding.subject, [name.replace("_", " ") for name in table.columns])


def _general_page(name: str, matrix: str | None) -> SidePage:
    return QuestionPage(_GeneralPanel(name), matrix)


def analyses(has_text: bool) -> list[Analysis]:
    general = [
        Analysis(name.capitalize(), help[0].upper() + help[1:], partial(_general_page, name), needs_text=job == TEXT)
        for name, job, help in ((name, listing.job, listing.help) for name, listing in QUESTIONS.items())
        if name not in _OWN_PAGES and name not in _ASKED_ELSEWHERE
    ]
    return [analysis for analysis in [*_OWN_PAGES.values(), *general] if has_text or not analysis.needs_text]
