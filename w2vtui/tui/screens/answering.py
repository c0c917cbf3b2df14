"""Explore's panels: asking the open model, and keeping the answer, the map and the passages together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from w2vtui.analysis.query import Query
from w2vtui.analysis.question import Subject
from w2vtui.analysis.word_map import Map
from w2vtui.errors import W2VError
from w2vtui.results.finding import Finding
from w2vtui.tui.background import Background
from w2vtui.tui.screens.page import Page
from w2vtui.tui.text import plain
from w2vtui.tui.widgets.answer_table import AnswerTable
from w2vtui.tui.widgets.empty_state import EmptyState
from w2vtui.tui.widgets.hint_line import HintLine
from w2vtui.tui.widgets.map_panel import MapPanel
from w2vtui.tui.widgets.passages import PassagesPanel
from w2vtui.tui.widgets.query_box import QueryBox
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.views import Views
from w2vtui.vectors.answers import Answer, QueryOptions
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.query_syntax import quoted
from w2vtui.vectors.starters import Starters, Tokens, starters

if TYPE_CHECKING:
    from w2vtui.storage.outputs import Inputs


class _Answered(NamedTuple):
    embedding: Embedding
    text: str
    answer: Answer
    finding: Finding


class AnsweringPage(Page):
    AUTO_FOCUS = ""  # the box takes it once there is a model

    def __init__(self) -> None:
        super().__init__()
        self.box, self.results = QueryBox(), AnswerTable(id="answers")
        self.map, self.passages = MapPanel(self.save_figure), PassagesPanel("passages")
        self.views, self.hints = Views(self.map), HintLine(self.box.take)
        self.nothing = EmptyState("", "")
        self.options = QueryOptions(top=40)
        self.trail: list[str] = []
        self.embedding: Embedding | None = None
        self._answered: _Answered | None = None
        self._path: Path | None = None
        self._replicas: list[Embedding] = []
        self._replica_state: object = None
        self._asker, self._greeter, self._indexer = Background(self), Background(self), Background(self)
        self._row = Horizontal(self.results, self.views, id="answer-row")
        self.box.border_title, self._mode = "Ask", ""
        self._has_panels: bool | None = None
        self._suggested_early = False  # from weights that were still learning

    @property
    def answer(self) -> Answer | None:
        return self._answered.answer if self._answered else None

    @property
    def has_text(self) -> bool:
        return bool(self.embedding and self.embedding.record and self.embedding.record.origin.sources)

    @property
    def has_items(self) -> bool:
        return bool(self.embedding and self.embedding.settings and self.embedding.settings.has_items)

    def body(self) -> ComposeResult:
        self._show_panels(self.state.opened.embedding is not None)
        yield from (self.box, self.hints, self._row, self.passages, self.nothing)

    def _show_panels(self, has_model: bool) -> None:
        if self._has_panels != has_model:
            self._has_panels = has_model
            for panel in (self.box, self.hints, self._row, self.passages):
                panel.display = has_model
            self.nothing.display, self.box.can_focus = not has_model, has_model

    def poll(self) -> None:
        opened, earlier = self.state.opened, self.embedding
        if (embedding := opened.embedding) and embedding is not earlier and not self._asker.is_busy:
            self.embedding, self._path = embedding, opened.path
            if not earlier or earlier.lexicon is not embedding.lexicon:
                self._greet(embedding)
            self._ask(keep_place=True)
        if self.embedding is None:
            self._say_why_empty()
        elif not opened.is_live and self._replica_state != (state := (id(self.embedding), self.state.jobs.ended)):
            self._replica_state = state
            self._find_replicas(opened.path, self.embedding)
            if self._suggested_early:
                self._suggest(self.embedding)
        self._show_mode()

    def _say_why_empty(self) -> None:
        if self.state.opened.opening or self.state.runs.is_training:
            self.nothing.say("The first answers will be here in a moment.", "Press 2 to see how far training is.")
        else:
            self.nothing.say("No model yet, so there is nothing to ask.", "Press 1 to train one, or o to open a file.")

    def on_screen_resume(self) -> None:
        """Newer weights of the same run can wait until the page is drawn; another model cannot."""
        latest = self.state.opened.embedding
        if not (latest and self.embedding and latest.lexicon is self.embedding.lexicon):
            self.poll()
        self.call_after_refresh(self.follow_scope)

    def follow_scope(self) -> None:
        """Another page may have changed it."""
        self.views.update()

    def redraw(self) -> None:
        self.views.draw_tabs()
        self.hints.draw()
        self.results.redraw()

    def _greet(self, embedding: Embedding) -> None:
        """A new vocabulary, not just newer weights."""
        lexicon, self._replicas = embedding.lexicon, []
        self.box.complete = lambda _: []
        self.box.has_numbers = sum(word[:1].isdigit() for word in lexicon.vocabulary.words[:100]) > 30
        self.box.placeholder = self._invitation()
        self.options = replace(self.options, matrix=None, min_count=0)
        self._show_panels(True)
        self.passages.display = self.has_text
        self.views.set_has_text(self.has_text)
        self.trail = self.trail[-1:] if self._was_asked(embedding) else []
        self._answered = None
        if self.focused is None or not self.passages.display:
            self.box.focus()
        self._indexer.cancel()
        self.refresh_bindings()
        self._suggest(embedding)

    def _suggest(self, embedding: Embedding) -> None:
        """A run's model opens on a word that Train has been watching."""
        lexicon, monitor, self._suggested_early = embedding.lexicon, self.state.runs.monitor, self.state.opened.is_live
        is_watched = monitor and monitor.embedding and monitor.embedding.lexicon is lexicon
        words = monitor.telling if monitor and is_watched else ()

        def begin(found: Starters) -> None:
            self.hints.suggest(found.examples)
            if not self.trail and found.words:
                self.trail.append(quoted(found.words[0]))
                self._ask()
            self._indexer.start(
                lexicon.prepare_completion, lambda _: setattr(self.box, "complete", lexicon.completions)
            )

        self._greeter.start(lambda: starters(embedding, self._tokens(embedding, words), words=words), begin)

    def _tokens(self, embedding: Embedding, chosen: Sequence[str]) -> Tokens | None:
        """The model's text, if words are still to be chosen and it is cached: the first answer must not wait."""

        def refuse(_: float) -> None:
            raise W2VError("The text is not in the cache.")

        if chosen or self.has_items or not self.has_text:
            return None
        with suppress(W2VError, OSError):
            corpus = self.state.studies.open(embedding, refuse).corpus
            return corpus.ids, embedding.vocabulary.rows(corpus.words)
        return None

    def _was_asked(self, embedding: Embedding) -> bool:
        """The user's last query is put to a new model too, if that knows its words."""
        if not self.trail or self.box.value.strip() != self.trail[-1]:
            return False
        if self.answer and any(embedding.lexicon.exact(word) is None for word in self.answer.inputs):
            self.box.put("")
            return False
        return True

    def _invitation(self) -> str:
        if self.box.has_numbers:
            return "Type an item's title or ID" if self.embedding and self.embedding.vocabulary.labels else "Type an ID"
        return f"Type {'an item' if self.has_items else 'a word'}.  1–5 change the page; for a number, press / first"

    def _find_replicas(self, path: Path | None, embedding: Embedding) -> None:
        def load() -> list[Embedding]:
            from w2vtui.experiments.replicas import load_replicas

            return load_replicas(path, embedding.model)

        def found(replicas: list[Embedding]) -> None:
            if replicas and embedding is self.embedding:
                self._replicas = replicas
                self._ask(keep_place=True)

        self.background.start(load, found)

    def _show_mode(self) -> None:
        """Only what differs from the usual."""
        if not (embedding := self.embedding):
            return
        options, record, where = self.options, embedding.record, self.state.studies.scope_of(embedding).where
        states = {
            f"matrix: {options.matrix}": options.matrix not in (None, embedding.default_matrix),
            where[:24]: where,
            "3CosMul": options.method == "3cosmul",
            "with the query's words": options.include_inputs,
            "filtered": options.min_count > 1 or options.pattern,
            f"{len(self._replicas)} replicas": self._replicas,
            f"still learning: {record.progress.share if record else 0:.0%}": self.state.opened.is_live,
        }
        if self._mode != (mode := " · ".join(text for text, applies in states.items() if applies)):
            self._mode, self.box.border_subtitle = mode, plain(mode)

    def change_options(self, **options: Any) -> None:
        self.options = replace(self.options, **options)
        self._show_mode()
        self._ask(keep_place=True)

    def go(self, text: str, is_word: bool = False) -> None:
        """Ask a query, as if it had been typed."""
        self.poll()
        text = quoted(text) if is_word and (text != text.strip() or not text) else text
        if self.trail[-1:] != [text]:
            self.trail.append(text)
        self.box.put(text)
        self.hints.problem = None
        self._ask()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        if text := self.box.value.strip():
            self.box.remember(text)
            self.go(text)

    @on(QueryBox.Completions)
    def _offer_completions(self, event: QueryBox.Completions) -> None:
        self.hints.offer(event.words, event.taken)

    @on(QueryBox.Left)
    def _enter_answers(self) -> None:
        self.set_focus(self.results)

    @on(AnswerTable.Left)
    def _move_up(self) -> None:
        self.set_focus(self.box)

    @on(ResultTable.RowSelected, "#answers")
    def _row_selected(self) -> None:
        if row := self.results.current:
            self.go(row[0], is_word=True)

    @on(MapPanel.Chosen)
    def _point_chosen(self, event: MapPanel.Chosen) -> None:
        self.go(event.word, is_word=True)

    def on_descendant_focus(self) -> None:
        if self.maximized and self.focused is self.box:
            self.minimize()
        self._follow_cursor()

    @on(ResultTable.RowHighlighted, "#answers")
    def _follow_cursor(self) -> None:
        """Passages show the query's word while the box has the focus, and follow the cursor among the answers."""
        if self.focused in (self.box, self.results) or not self.passages.finding:
            row = self.results.current if self.focused is self.results else None
            self.map.select(row[0] if row else None)
            if self.embedding and self.answer and self.has_text:
                words = self.answer.inputs
                if len(words) == 1 and row:
                    words = [words[0], row[0]]
                elif len(words) > 1 and self.answer.kind != "similarity" and self.results.current:
                    words = [self.results.current[0]]
                self.passages.follow(*list(dict.fromkeys(words))[:2])

    def _ask(self, keep_place: bool = False) -> None:
        embedding, options, replicas = self.embedding, self.options, self._replicas
        if not (embedding and self.trail):
            return
        text = self.trail[-1]

        def ask() -> _Answered:
            subject = Subject(embedding)
            subject.replicas = replicas
            finding = Query(text, **vars(options)).ask(subject)
            return _Answered(embedding, text, finding.details, finding)

        self._asker.start(ask, lambda answered: self._show(answered, keep_place), self._refuse)

    def _show(self, answered: _Answered, keep_place: bool) -> None:
        is_new = not (self._answered and self._answered.text == answered.text)
        self._answered, (embedding, _, answer, finding) = answered, answered
        is_broad = answer.kind == "grid" or "replicas" in answer.facts or "label" in answer.table.columns
        self.results.set_class(is_broad, "broad")
        self.results.show_answer(answer, keep_place, self.options.method, self.has_items)
        self.results.finding = finding
        if is_new or not self.hints.problem:  # newer weights do not wipe out the reply to a mistake
            self.hints.remark(answer.notes)
        self._follow(embedding, answer, answered.text)
        self._follow_cursor()
        if is_new and len(self.trail) <= 2:  # the keys for going back and for watching come and go
            self.refresh_bindings()

    def _follow(self, embedding: Embedding, answer: Answer | None, text: str = "") -> None:
        """The views of one word show the query's or, for a longer query, its first answer."""
        self.map.follow(embedding, Map(text, **vars(self.options)), answer)
        terms = (answer.inputs if len(answer.inputs) == 1 else [row[0] for row in answer.table.rows]) if answer else []
        self.views.follow(embedding, self.options.matrix, terms[0] if terms else None)

    def _refuse(self, error: Exception) -> None:
        """A mistake leaves the last answer in view, unless that is what can no longer be answered."""
        self.hints.remark(problem=error)
        if self._answered and self._answered.text != self.trail[-1]:
            self.trail.pop()
            if self.trail[-1:] != [self._answered.text]:
                self.trail.append(self._answered.text)
            return
        self._answered = None
        self.results.empty("")
        self.passages.follow(None)
        if self.embedding:
            self._follow(self.embedding, None)

    def inputs(self) -> "Inputs":
        """What is on screen lags the open model while a new run starts."""
        return super().inputs().with_model(self.embedding.model, self._path) if self.embedding else super().inputs()
