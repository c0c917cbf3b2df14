"""Searching a model's text by meaning, and writing vectors for the lines of a file."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Tab, Tabs

from w2vtui.analysis.document_ranking import Ranking
from w2vtui.analysis.search import Hit, Hits, Search
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.languages import places_of
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.storage.embedded_lines import embed_lines
from w2vtui.storage.outputs import MATRIX, Output
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.pickers import FilePicker
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.saving import ask_where
from w2vtui.tui.screens.scoping import TextPage
from w2vtui.tui.text import content
from w2vtui.tui.widgets.passages import PassagesPanel, read_passage
from w2vtui.tui.widgets.question_panel import QuestionPanel, SteadyPanel
from w2vtui.tui.widgets.ranked_documents import selection_of, show_ranking
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.task_bar import TaskBar

_TOP = 30
_MOST_LINES = 4  # of a passage; Enter shows the rest
_INVITATION = "Passages and documents are found by what they mean, even where they use other words."
_KINDS = ("Passages", "Documents")


def _marked(found: Hits, hit: Hit, text: str) -> Content:
    """Text of a hit, with the words that brought it near picked out."""
    marked = content(text)
    for word in found.texts.telling_words(hit.passage.match, found.query):
        for start, end in places_of(word, text):
            marked = marked.stylize("bold $text-accent", start, end)
    return marked


def _cells(found: Hits, width: int, hit: Hit) -> list[Content]:
    """A hit's score, and its passage wrapped below its document's fields."""
    heading = content(hit.passage.place, "$foreground 75%")
    if hit.fields:
        heading = content(", ".join(hit.fields.values()) + " · ", "$primary") + heading
    lines = _marked(found, hit, hit.shown).wrap(width)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1] = lines[_MOST_LINES - 1].truncate(width - 1) + "…"
    passage = Content("\n").join([heading.truncate(width, ellipsis=True), *lines[:_MOST_LINES]])
    return [Content(f"{hit.score:5.2f}"), passage]


class _SearchPanel(SteadyPanel):
    DEFAULT_CSS = "_SearchPanel ResultTable { overflow-x: hidden; }"

    def __init__(self) -> None:
        super().__init__(Search, "Search")
        self.table = ResultTable(self.title, elastic=0)

    def draw(self, finding: Finding, keep_place: bool = False) -> None:
        if isinstance(finding.details, Ranking):
            show_ranking(self.table, finding.details, keep_place=keep_place)
            return
        found: Hits = finding.details
        among = counted(int(found.study.is_chosen.sum()), "document")
        if where := found.study.scope.where:
            among += f" where {where}"
        cells = partial(_cells, found, max(self.size.width - 12, 10))
        self.table.show(Table(("", ""), found.hits), f"In {among}: {found.query}", ("", ""), cells, keep_place)
        self.table.border_subtitle = f"the best {counted(len(found.hits), 'passage')}, by similarity to what you typed"

    def clear(self, reason: str) -> None:
        if self.question:
            self.table.say(reason, self.title)
        else:
            self.table.say(_INVITATION, self.title, "Describe what to find, and press Enter.")

    def remarks(self, finding: Finding) -> list[str]:
        return [*finding.notes, self.which_weights()]

    def on_resize(self) -> None:
        if self.finding:
            self.draw(self.finding, keep_place=True)

    def on_result_table_row_selected(self, event: ResultTable.RowSelected) -> None:
        event.stop()
        if self.finding and isinstance(hit := self.table.current, Hit):
            before, after = (content(text, "$foreground 75%") for text in (hit.passage.before, hit.passage.after))
            text = before + _marked(self.finding.details, hit, hit.passage.match) + after
            read_passage(self.table, hit.passage.place, hit.fields, text)


class SearchPage(TextPage):
    HELP = (
        "Describe what to find, in any words that the corpus uses. Passages are ranked by meaning, and the words that "
        "brought each one near are marked. Enter on a passage reads on. Esc leaves the box.\n\n"
        "The tab Documents ranks whole documents by how much they use your words and those nearest to them. ×4 is four "
        "times the rate in the whole text. There, @NAME stands for any word of a list."
    )
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("type", "type", "Search", "Go to the box"),
        Binding("down", "leave_box", "Results", key_display="↓", priority=True),
        key("view", "next_kind", "Passages or documents", "Rank whole documents, or passages"),
        entry("embed", "Embed a file", "Save a vector for each line of a file, as .npy"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(_SearchPanel(), matrix)
        self.kinds = Tabs(*(Tab(kind, id=kind) for kind in _KINDS))
        self.kinds.can_focus = False
        self.passages = PassagesPanel("passages")  # of the selected document
        self.passages.display = False
        self.box = Input(
            placeholder="Describe a passage, such as: a storm at sea", compact=True, classes="panel search"
        )
        self.writing = TaskBar(hides=True)  # of its own, or a search would cancel it

    def body(self) -> ComposeResult:
        yield from (self.box, self.kinds, self.panel, self.passages, self.writing)

    def begin(self) -> None:
        self.panel.clear("")
        if not self.embedding.record:
            self.box.display = self.kinds.display = False
            self.panel.table.focus()
            hint = "The menu can embed a file: save a vector for each of its lines."
            self.panel.table.say("Imported vectors have no text to search.", key_hint=hint)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "leave_box":
            return self.focused is self.box
        if action in ("type", "scope", "edit", "next_kind") and not self.embedding.record:
            return False
        return super().check_action(action, parameters)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if text := event.value.strip():
            if not isinstance(earlier := self.panel.question, Search):
                earlier = Search(text, top=_TOP, matrix=self.matrix)
            self.panel.question = replace(earlier, text=text, like="", documents=self._wants_documents)
            if self.panel.finding and not self.panel.is_busy:  # the same text as before
                self.panel.table.focus()

    def on_question_panel_answered(self, event: QuestionPanel.Answered) -> None:
        if event.panel is not self.panel:
            return
        self._follow_cursor()
        if isinstance(asked := self.panel.question, Search):
            self.kinds.active = _KINDS[asked.documents or bool(asked.like)]  # which the form can change too
            if event.finding and self.box.value.strip() == asked.text:  # or the next is being typed
                self.panel.table.focus()

    @property
    def _wants_documents(self) -> bool:
        return self.kinds.active == _KINDS[1]

    def action_next_kind(self) -> None:
        self.kinds.action_next_tab()

    def on_tabs_tab_activated(self) -> None:
        if isinstance(asked := self.panel.question, Search) and asked.text:
            self.panel.question = replace(asked, documents=self._wants_documents)

    @on(ResultTable.RowHighlighted, "_SearchPanel ResultTable")
    def _follow_cursor(self) -> None:
        found = self.panel.finding and self.panel.finding.details
        selection = selection_of(found, self.panel.table.current) if isinstance(found, Ranking) else None
        self.passages.display = selection is not None
        self.passages.select(selection)

    @on(ResultTable.Left)
    def action_type(self) -> None:
        if self.box.display:
            self.box.focus()

    def action_leave_box(self) -> None:
        self.panel.table.focus()

    def action_leave(self) -> None:
        """From the box, Esc first goes to where the page's keys work."""
        if self.box.has_focus and not self.panel.is_busy:
            self.panel.table.focus()
        else:
            super().action_leave()

    @exchange
    async def action_embed(self) -> None:
        source = (await FilePicker("Open a file with one text on each line").reply()).absolute()
        title = f"Save a vector for each line of {source.name}"
        inputs = self.inputs().with_file(source, "the file of texts")
        claim = await ask_where(self, title, f"{source.stem}.npy", lambda path: [Output(path, MATRIX)], lambda: inputs)

        def work(progress: OnProgress) -> str:
            rows, notes = embed_lines(self.vectors().text_vectors, source, claim, progress)
            return " ".join([f"Saved {counted(rows, 'vector')} to {claim.path}.", *notes])

        self.writing.start(f"Embedding {source.name}", work, self.writing.say)
