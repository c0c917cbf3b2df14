"""Explore: ask the open model questions."""

from w2vtui.tui.screens.errands import export_model
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Input, Label, Static

from w2vtui.errors import UnknownWordError
from w2vtui.experiments.monitor import default_watch
from w2vtui.storage.model import Model
from w2vtui.tui.background import Background, notify
from w2vtui.tui.desk import explain
from w2vtui.tui.screens.page import TABLE_BINDINGS, Page
from w2vtui.tui.text import palette, plain, word
from w2vtui.tui.widgets.answer_table import AnswerTable
from w2vtui.tui.widgets.query_box import Completer, QueryBox
from w2vtui.vectors.answers import Answer, Options, ask
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.query_syntax import quoted


class ExplorePage(Page):
    HELP = "Type a query and press Enter. Tab completes a word, ↑ recalls earlier queries, and Esc leaves the box."
    EXAMPLES: ClassVar[dict[str, list[tuple[str, str]]]] = {
        "Queries": [
            ("king", "its neighbours"),
            ("king - man + woman", "arithmetic; also 2*paris - france"),
            ("man : king :: woman : ?", "an analogy"),
            ("cat ~ dog", "the cosine of two words"),
            ('"c++", "new york"', "words with symbols or spaces"),
        ]
    }
    AUTO_FOCUS = "QueryBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave", "More keys", tooltip="Leave the query box, so that single keys work"),
        Binding("x", "next_matrix", "Matrix", tooltip="Switch between the in, out, mean and concat vectors"),
        Binding("E", "export", "Export", show=False, tooltip="Export the vectors for other tools"),
        *TABLE_BINDINGS,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.box, self.results = QueryBox(), AnswerTable("Nearest", id="answers")
        self.options = Options(top=40)
        self.answer: Answer | None = None
        self.asked = ""
        self._model: Model | None = None
        self._completes: Lexicon | None = None
        self._asker, self._indexer = Background(self), Background(self)

    def body(self) -> ComposeResult:
        with Horizontal(id="query-bar"):
            yield Label("❯", id="prompt")
            yield self.box
            yield Label(id="mode")
        yield Completer(self.box, lambda prefix: self._completes.completions(prefix) if self._completes else [])
        yield Static(id="message")
        with Horizontal(id="answer-row"):
            yield self.results

    def on_mount(self) -> None:
        self._say(plain("No model yet. Press Esc, then 1 to train one or o to open a file.", palette(self).muted))

    def poll(self) -> None:
        model, earlier = self.desk.model, self._model
        if model and model is not earlier and not self._asker.is_busy:
            self._model = model
            if not earlier or earlier.embedding.lexicon is not model.embedding.lexicon:
                self._greet(model)
            self._ask(keep_place=True)
        self._show_mode()

    def redraw(self) -> None:
        self._ask(keep_place=True)

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def _greet(self, model: Model) -> None:
        """A new vocabulary, not just newer weights."""
        lexicon, self._completes = model.embedding.lexicon, None
        self._indexer.start(lexicon.prepare_completion, lambda _: setattr(self, "_completes", lexicon))
        self.options = replace(self.options, matrix=None)
        if not self.asked:
            monitor = self.desk.monitor if self.desk.monitor and self.desk.monitor.model is model else None
            examples = (monitor.watch if monitor else None) or default_watch(model.embedding.lexicon)
            links = Text("  ·  ").join(
                word(query, palette(self).primary, query=query)
                for query in examples[: 3 if self.size.width < 100 else 5]
            )
            self._say(plain("Try  ", palette(self).muted) + links)

    def _show_mode(self) -> None:
        parts = []
        if self._model:
            parts = [f"matrix: {self.options.matrix or self._model.embedding.default_matrix}"]
            parts += ["synthetic"] * self._model.embedding.synthetic
            if self.desk.is_live and self._model.record:
                parts.append(f"live, epoch {self._model.record.progress.epoch}")
        label = self.query_one("#mode", Label)
        if label.content != (text := plain(" · ".join(parts))):
            label.update(text)

    def _say(self, text: Text) -> None:
        message = self.query_one("#message", Static)
        if message.content != text:
            message.update(text)

    def go(self, text: str, is_word: bool = False) -> None:
        """Ask a query, as if it had been typed."""
        self.asked = quoted(text) if is_word and text != text.strip() else text
        self.box.put(self.asked)
        self.poll()
        self._ask()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        if text := self.box.value.strip():
            self.box.remember(text)
            self.go(text)

    @on(DataTable.RowSelected)
    def _row_selected(self) -> None:
        if row := self.results.current:
            self.go(row[0], is_word=True)

    def _ask(self, keep_place: bool = False) -> None:
        model, text, options = self._model, self.asked, self.options
        if model and text:
            self._asker.start(
                lambda: ask(model.embedding, text, options), lambda a: self._show(a, keep_place), self._refuse
            )

    def _show(self, answer: Answer, keep_place: bool) -> None:
        self.answer = answer
        self.results.show_answer(answer, keep_place)
        self._say(plain(" ".join(answer.notes), palette(self).muted))

    def _refuse(self, error: Exception) -> None:
        colours, self.answer = palette(self), None
        self.results.empty("Nearest")
        if isinstance(error, UnknownWordError) and error.suggestions:
            links = Text(", ").join(word(name, f"bold {colours.primary}") for name in error.suggestions)
            self._say(Text.assemble(plain(error.cause, colours.warning), " Did you mean ", links, "?"))
        else:
            self._say(plain(explain(error), colours.warning))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.focused is self.box if action == "leave" else True

    def action_leave(self) -> None:
        self.results.focus()

    def action_next_matrix(self) -> None:
        if self._model:
            embedding = self._model.embedding
            if len(embedding.matrices) == 1:
                notify(self, "Hierarchical models and imported vectors have only the in matrix.")
            at = embedding.matrices.index(self.options.matrix or embedding.default_matrix)
            self.options = replace(self.options, matrix=embedding.matrices[(at + 1) % len(embedding.matrices)])
            self._show_mode()
            self._ask(keep_place=True)

    def action_export(self) -> None:
        export_model(self, self.options.matrix)
