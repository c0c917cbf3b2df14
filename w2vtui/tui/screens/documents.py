"""The documents of a model, or of a corpus before training, with their fields; a model's also by likeness."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widgets import TabbedContent, TabPane, Tabs

from w2vtui.analysis.document_names import by_number, short_name
from w2vtui.analysis.document_vectors import DocumentVectors
from w2vtui.analysis.documents import DocumentList
from w2vtui.analysis.search import Search
from w2vtui.analysis.word_map import Map
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.corpus import Corpus
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.results.finding import Finding
from w2vtui.settings import Settings
from w2vtui.storage.embedded_documents import outputs_of_documents
from w2vtui.storage.outputs import Claim
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.questions import ask, pick
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.screens.saving import ask_where, start_saving
from w2vtui.tui.screens.scoping import TextPage
from w2vtui.tui.widgets.document_map_view import DocumentMapView
from w2vtui.tui.widgets.question_panel import QuestionPanel, SteadyPanel
from w2vtui.tui.widgets.ranked_documents import show_ranking
from w2vtui.tui.widgets.results import ResultTable, default_cells

_MOST_ALIKE = 40
_HEADINGS = {"read_as": "read as", "tokens": "words"}
_COUNT = key("word", "count", "Count a word", "Add a word's count in each document")


def _show(table: ResultTable, finding: Finding) -> None:
    title = counted(len(finding.table.rows), "document")
    if word := finding.details.counted:
        title += f", counting “{word}”"
    is_narrow = table.size.width < 100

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


class _AlikePanel(SteadyPanel):
    DEFAULT_CSS = "_AlikePanel ResultTable { overflow-x: hidden; }"

    def __init__(self) -> None:
        super().__init__(Search, "Most alike", "alike")
        self.table = ResultTable(self.title, elastic=0)

    def draw(self, finding: Finding, keep_place: bool = False) -> None:
        show_ranking(self.table, finding.details, keep_place=keep_place)

    def remarks(self, finding: Finding) -> list[str]:
        return [self.which_weights()]

    def on_resize(self) -> None:
        if self.finding:
            self.draw(self.finding, keep_place=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "edit" and super().check_action(action, parameters)


class _MapPanel(SteadyPanel):
    def __init__(self, matrix: str | None) -> None:
        super().__init__(Map, "Map")
        self.view = DocumentMapView()
        self.question = Map(documents=True, matrix=matrix)

    def body(self) -> ComposeResult:
        yield self.view

    def draw(self, finding: Finding) -> None:
        self.view.show(finding.details)

    def clear(self, reason: str) -> None:
        self.view.say(reason)

    def remarks(self, finding: Finding) -> list[str]:
        return []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "edit" and super().check_action(action, parameters)


class DocumentsPage(TextPage):
    HELP = (
        "Each file, row or page of the text, with its fields. Beside the selected one are those most like it, by the "
        "words that they share and by what their words mean. Enter on one of those goes to it.\n\n"
        "The map (t-SNE) keeps each document near its nearest. Longer distances on it mean little. A click selects."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("view", "next_view", "List or map", "Show the documents as a map, or as a list"),
        key("edit", "colour", "Edit colours", "Colour the map by a field"),
        _COUNT,
        key("enlarge", "enlarge", "Enlarge", "Give the list or the map the whole screen, or undo that", show=False),
        entry("embed", "Export the vectors", "Save a vector for each document, with its fields, as .csv or .npy"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(_DocumentsPanel(), matrix)
        self.map = _MapPanel(matrix)
        self.alike = _AlikePanel()
        self.views = TabbedContent()
        self._is_coloured = False  # by the user's choice, or else by the first field that suits

    def body(self) -> ComposeResult:
        with Container(id="documents-row"):
            with self.views:
                yield TabPane("List", self.panel, id="list")
                yield TabPane("Map", self.map, id="map")
            yield self.alike

    def on_mount(self) -> None:
        for tabs in self.views.query(Tabs):
            tabs.can_focus = False

    @property
    def _listed(self) -> NDArray[np.intp]:
        return self.panel.finding.details.documents if self.panel.finding else np.zeros(0, np.intp)

    @on(QuestionPanel.Answered, "_DocumentsPanel")
    def _keep_selection(self) -> None:
        if (document := self.map.view.selected) is not None and document in self._listed:
            self._select(document)
        else:
            self._follow_cursor()

    @on(ResultTable.RowHighlighted, "_DocumentsPanel ResultTable")
    def _follow_cursor(self) -> None:
        if len(self._listed):
            self._select(int(self._listed[self.panel.table.cursor_row]))
        else:
            self.alike.question = None

    def _select(self, document: int) -> None:
        self.map.view.select(document)
        self.alike.question = Search(like=by_number(document), top=_MOST_ALIKE, matrix=self.matrix)
        if document in self._listed:  # which is not brought up to date while the map shows
            self.panel.table.move_cursor(int(self._listed.searchsorted(document)))

    def on_document_map_view_selected(self, event: DocumentMapView.Selected) -> None:
        self._select(event.document)

    def on_result_table_row_selected(self, event: ResultTable.RowSelected) -> None:
        if event.table is self.alike.table:
            self._select(event.table.current.document)
        else:
            self.alike.table.focus()

    def action_next_view(self) -> None:
        self.views.active = "map" if self.views.active == "list" else "list"

    @exchange
    async def on_tabbed_content_tab_activated(self) -> None:
        self.set_focus(self.map.view if self.views.active == "map" else self.panel.table)
        if self.views.active == "map" and not self._is_coloured and (fields := await self._fields()):
            suited = [field for field in fields if field.distinct > 1]
            suited.sort(key=lambda field: (not field.is_ordered, field.distinct))
            self._colour(suited[0].name if suited else "")

    async def _fields(self) -> list[FieldCensus]:
        subject = self.state.subject()
        return await in_background(self, subject.fields) if subject else []

    def _colour(self, field: str) -> None:
        self._is_coloured = True
        self.map.question = Map(documents=True, by=field, matrix=self.matrix)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("colour", "count"):
            return (self.views.active == "map") == (action == "colour")
        return super().check_action(action, parameters)

    @exchange
    async def action_colour(self) -> None:
        if not (fields := await self._fields()):
            raise W2VError("The documents have no fields to colour them by.", "Press f to give them some.")
        choices = {f"{field.name}: {field.summary()}": field.name for field in fields}
        self._colour(await pick("Colour the documents by", choices | {"Nothing": ""}))

    def action_enlarge(self) -> None:
        self.alike.display = not self.alike.display

    def action_ask_again(self) -> None:
        for panel in (self.panel, self.map, self.alike):
            panel.ask_again()

    @exchange
    async def action_count(self) -> None:
        assert isinstance(self.panel.question, DocumentList)
        self.panel.question = replace(self.panel.question, count=await _word_to_count())

    @exchange
    async def action_embed(self) -> None:
        if (subject := self.state.subject()) is None:
            return
        question = DocumentVectors(matrix=self.matrix, **vars(self.state.studies.scope_of(subject.embedding)))
        title = "Save a vector for each document, as .csv or .npy"
        claim = await ask_where(self, title, "document-vectors.csv", outputs_of_documents, self.inputs)

        def write(claim: Claim) -> list[str]:
            with self.state.exports.following(claim.path) as progress:
                return question.embedded(subject, progress).write(claim)

        start_saving(self, claim, write)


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
