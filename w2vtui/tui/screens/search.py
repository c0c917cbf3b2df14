"""Searching a model's text by meaning, and writing vectors for the lines of a file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from w2vtui.analysis.passage_index import PassageIndex, open_index
from w2vtui.analysis.search import Found, search
from w2vtui.analysis.study import Scope
from w2vtui.corpus.census import FieldCensus, take_census
from w2vtui.corpus.conditions import with_condition
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.storage.embedded_lines import embed_lines
from w2vtui.storage.outputs import MATRIX, Claim, Output
from w2vtui.tui.dialogs.conditions import ask_for_condition
from w2vtui.tui.dialogs.pickers import FilePicker, pick, pick_new_file
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.dialogs.saving import confirm_outputs
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.widgets.hit_table import HitTable
from w2vtui.tui.widgets.task_bar import TaskBar
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.text_vectors import TextVectors

_TOP = 30


@dataclass(frozen=True)
class _Indexed:
    embedding: Embedding
    index: PassageIndex
    is_live: bool


class SearchPage(SidePage):
    HELP = (
        "Describe what to find, in any words that the corpus uses. Passages are ranked by meaning, and the words that "
        "brought each one near are marked. Enter on a passage reads on. Esc leaves the box."
    )
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "type", "Search", tooltip="Go to the box"),
        Binding("down", "leave_box", "Passages", key_display="↓", priority=True),
        Binding("w", "restrict", "Where", tooltip="Search only some documents, chosen by their fields"),
        Binding("e", "embed", "Embed a file", tooltip="Save a vector for each line of a file, as .npy"),
        Binding("u", "update", "Latest weights", tooltip="Index the run's latest weights, and search again"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.box = Input(
            placeholder="Describe a passage, such as: a storm at sea", compact=True, classes="panel search"
        )
        self.hits, self.tasks = HitTable(), TaskBar()
        self.writing = TaskBar()  # of its own, or a search would cancel it
        self.writing.display = False
        self._indexed: _Indexed | None = None
        self._query, self._is_indexing = "", False

    def body(self) -> ComposeResult:
        yield self.box
        yield self.tasks
        yield self.hits
        yield self.writing

    def on_mount(self) -> None:
        if self.embedding.record:
            self._search()
        else:
            self.box.display = False
            self.hits.focus()
            hint = "Press e to embed a file: to save a vector for each of its lines."
            self.hits.say("Imported vectors have no text to search.", key_hint=hint)

    def redraw(self) -> None:
        self.hits.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "leave_box":
            return self.focused is self.box
        if action == "update":
            return bool(self._indexed and self._indexed.is_live)
        return action not in ("type", "restrict") or self.embedding.record is not None

    def _texts(self, embedding: Embedding) -> TextVectors:
        vectors = embedding.vectors(self.matrix if self.matrix in embedding.matrices else None)
        return vectors.text_vectors

    def _start(self, label: str, work: Callable[[OnProgress], Callable[[], object]]) -> None:
        """`work` returns what to do next on the interface's thread."""
        self._is_indexing = label == "Indexing"
        self.tasks.start(label, work, lambda then: then())

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if query := event.value.strip():
            self._query = query
            if not (self._is_indexing and self.tasks.is_busy):  # or else it is answered when that is done
                self._search()

    def _search(self, scope: Scope | None = None) -> None:
        """While a run trains, the index that there is serves on: each copy of the weights would need another."""
        indexed, latest, is_live = self._indexed, self.embedding, self.state.opened.is_live
        if indexed and (indexed.embedding is latest or (is_live and indexed.embedding.lexicon is latest.lexicon)):
            self._answer(indexed, self._query, scope)
            return

        def work(progress: OnProgress) -> Callable[[], object]:
            study = self.state.studies.open(latest, progress)
            built = _Indexed(latest, open_index(study, self._texts(latest), progress, is_live), is_live)
            return lambda: self._answer(built, self._query, scope)

        self._start("Indexing", work)

    def _answer(self, indexed: _Indexed, query: str, scope: Scope | None) -> None:
        """A new scope is kept only once it is known to choose some documents."""
        self._indexed, embedding, index = indexed, indexed.embedding, indexed.index
        self.refresh_bindings()

        def work(progress: OnProgress) -> Callable[[], object]:
            study = self.state.studies.open(embedding, progress, scope)
            if scope:
                self.state.studies.set_scope(embedding, scope)
            where = f" where {study.scope.where}" if study.scope.where else ""
            among = counted(int(study.is_chosen.sum()), "document") + where
            notes = study.notes
            if not query:
                return lambda: self._invite(among, notes)
            found = search(study, index, query, _TOP, self.matrix, progress)
            telling = [index.texts.telling_words(hit.passage.match, query) for hit in found.hits]
            return lambda: self._show(found, telling, among, [*notes, *found.finding.notes])

        self._start("Searching", work)

    def _invite(self, among: str, notes: list[str]) -> None:
        self.tasks.say(" ".join(notes))
        sentence = "Passages are found by what they mean, even where they use other words."
        self.hits.say(sentence, "Passages", f"Describe what to find in {among}, and press Enter.")

    def _show(self, found: Found, telling: list[set[str]], among: str, notes: list[str]) -> None:
        self.hits.fill(found, telling, f"In {among}: {found.query}")
        if self._indexed and self._indexed.is_live and (record := self._indexed.embedding.record):
            notes.append(f"These are by the weights at {record.progress.share:.0%} of the run; u takes the latest.")
        self.tasks.say(" ".join(notes))
        if self.box.value.strip() == found.query:  # unless the next is already being typed
            self.hits.focus()

    @on(HitTable.Left)
    def action_type(self) -> None:
        if self.box.display:
            self.box.focus()

    def action_leave_box(self) -> None:
        self.hits.focus()

    def action_leave(self) -> None:
        """From the box, Esc first goes to where the page's keys work."""
        if self.box.has_focus and not self.tasks.is_busy:
            self.hits.focus()
        else:
            super().action_leave()

    def action_update(self) -> None:
        self._indexed = None
        self._search()

    def action_restrict(self) -> None:
        embedding = self.embedding

        def work(progress: OnProgress) -> Callable[[], object]:
            study = self.state.studies.open(embedding, progress)
            fields = take_census(study.documents, study.is_chosen).fields
            return lambda: self._offer_conditions(study.scope, fields)

        self._start("Reading the fields", work)

    def _offer_conditions(self, scope: Scope, fields: list[FieldCensus]) -> None:
        def change(**changes: str) -> None:
            if not self._query:
                self.box.focus()
            self._search(replace(scope, **changes))

        def add() -> None:
            ask_for_condition(self.app, fields, lambda added: change(where=with_condition(scope.where, added)))

        def ask_for_template() -> None:
            label = "Write each name as a pattern, without its ending; {} passes over a part"
            template = {label: scope.fields_from or "{author}_{title}_{year}"}
            ask_for(self.app, "Fields from the files' names", template, lambda typed: change(fields_from=typed))

        def ask_for_table() -> None:
            picker = FilePicker("Open a table whose first column names the files")
            pick(self.app, picker, lambda path: change(metadata=str(path)))

        menu: dict[str, Callable[[], object]] = {}
        if fields:
            menu["Add a condition…" if scope.where else "Only the documents where…"] = add
        if scope.where:
            menu["Search all the documents"] = lambda: change(where="")
        menu["Take fields from a table that names the files…"] = ask_for_table
        menu["Take fields from the files' names…"] = ask_for_template
        if self.is_active:
            offer_menu(self.app, "Where to search", menu)

    def action_embed(self) -> None:
        def ask_for_name(source: Path) -> None:
            def chosen(output: Path) -> None:
                inputs = self.inputs().with_file(source, "the file of texts")
                confirm_outputs(self.app, title, [Output(output, MATRIX)], inputs, partial(self._embed, source))

            title = f"Save a vector for each line of {source.name}"
            pick_new_file(self.app, title, f"{source.stem}.npy", chosen)

        pick(self.app, FilePicker("Open a file with one text on each line"), ask_for_name)

    def _embed(self, source: Path, output: Claim) -> None:
        embedding = self.embedding

        def work(progress: OnProgress) -> str:
            rows, notes = embed_lines(self._texts(embedding), source, output, progress)
            return " ".join([f"Saved {counted(rows, 'vector')} to {output.path}.", *notes])

        self.writing.display = True
        self.writing.start(f"Embedding {source.name}", work, self.writing.say)
