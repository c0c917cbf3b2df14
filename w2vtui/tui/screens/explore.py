"""Explore: ask the open model questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Input, Label, Static

from w2vtui.corpus.sources import reopen_corpus
from w2vtui.errors import UnknownWordError, explain
from w2vtui.experiments.curves import model_findings
from w2vtui.experiments.replicas import load_replicas
from w2vtui.figures.finding import Finding
from w2vtui.pipeline.monitor import default_watch
from w2vtui.storage.outputs import Inputs
from w2vtui.tui.background import Background, notify
from w2vtui.tui.dialogs.questions import Read, ask_for, offer_menu, whole_number
from w2vtui.tui.screens.analyses import ANALYSES
from w2vtui.tui.screens.clusters import ClustersPage
from w2vtui.tui.screens.documents import DocumentsPage
from w2vtui.tui.screens.page import TABLE_BINDINGS, Page
from w2vtui.tui.screens.quality import QualityPage
from w2vtui.tui.screens.scoping import offer_scope_menu, with_fields
from w2vtui.tui.screens.shared_actions import export_model
from w2vtui.tui.screens.vocabulary import VocabularyPage
from w2vtui.tui.text import lines, palette, plain, word
from w2vtui.tui.widgets.answer_table import AnswerTable
from w2vtui.tui.widgets.map_panel import MapPanel
from w2vtui.tui.widgets.passages import Passages
from w2vtui.tui.widgets.position_chart import position_bars
from w2vtui.tui.widgets.query_box import Completer, QueryBox
from w2vtui.tui.widgets.views import Views
from w2vtui.tui.widgets.word_views import WordView
from w2vtui.vectors.answer_finding import answer_finding
from w2vtui.vectors.answers import Answer, Options
from w2vtui.vectors.clusters import Clusters
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.query_syntax import FUNCTIONS, quoted
from w2vtui.vectors.stability import ask_with_replicas

_NEED_NO_MODEL = ("leave", "enlarge")


class ExplorePage(Page):
    HELP = """
Type a query and press Enter. Tab completes a word and ↑ recalls earlier queries.

Esc leaves the box, and Tab then moves between the answers, the map and the passages. Moving down the answers shows \
where each neighbour occurs with your word; Enter goes to it. With replicas (made on Runs), each answer also shows in \
how many it is among the top ten, and the spread of its score.
"""
    EXAMPLES: ClassVar[dict[str, list[tuple[str, str]]]] = {
        "Queries": [
            ("king", "its neighbours"),
            ("king - man + woman", "arithmetic; also 2*paris - france"),
            ("man : king :: woman : ?", "an analogy"),
            ("man : king :: woman : queen", "the rank of an expected answer"),
            ("cat ~ dog", "the cosine of two words"),
            ('"c++", "new york"', "words with symbols or spaces"),
            (FUNCTIONS["odd"], "the odd one out"),
            (FUNCTIONS["grid"], "every pair's cosine"),
            (FUNCTIONS["predict"], "what it predicts around it"),
            (FUNCTIONS["fill"], "what best fills the gap"),
            ("axis(he:she, man:woman)", "the extremes of an axis"),
            ("axis(he:she; nurse, doctor)", "some words along it"),
            ("axis(@men:@women; @jobs)", "your lists (L), wherever a word may stand"),
        ]
    }
    AUTO_FOCUS = "QueryBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave", "More keys", tooltip="Leave the query box, so that single keys work"),
        Binding("b", "back", "Back", tooltip="Go back along the trail of queries"),
        Binding(
            "a", "analyse", "Analyse", tooltip="Contrast groups, search by meaning, build lists, test associations"
        ),
        Binding("g", "next_view", "View", tooltip="Show the map, the word over time, or its counts by document"),
        Binding("G", "group_by", "Group by", show=False, tooltip="Choose the field of the timeline or the counts"),
        Binding("F", "scope", "Fields", show=False, tooltip="Give the documents fields, or use only some of them"),
        Binding("O", "order", "Order", show=False, tooltip="Spread the passages out, or sort them by their context"),
        *(
            Binding(key, f"analysis('{key}')", page.name, show=False, tooltip=page.question)
            for key, page in ANALYSES.items()
        ),
        *TABLE_BINDINGS,
        Binding("m", "map_menu", "Map", tooltip="Map the query, pinned words or clusters; choose axes"),
        Binding("z", "enlarge", "Enlarge", show=False, tooltip="Give the focused panel the whole screen, or undo that"),
        Binding("p", "pin", "Pin", show=False, tooltip="Pin the selected word for the map, or unpin it"),
        Binding("v", "open('words')", "Words", tooltip="Browse the vocabulary"),
        Binding("k", "open('clusters')", "Clusters", show=False, tooltip="Browse clusters of words (k-means)"),
        Binding("s", "open('scores')", "Scores", tooltip="Score the model on analogies or word pairs"),
        Binding(
            "x",
            "next_matrix",
            "Matrix",
            show=False,
            tooltip="Switch between the in, out, mean, concat and blend vectors",
        ),
        Binding("u", "switch_method", "3CosMul", show=False, tooltip="Solve analogies by 3CosMul, or by 3CosAdd"),
        Binding("i", "switch_inputs", "Inputs", show=False, tooltip="Let the query's own words be answers, or not"),
        Binding("f", "filter", "Filter", show=False, tooltip="Filter the answers by count or pattern"),
        Binding("w", "watch_query", "Watch", show=False, tooltip="Watch this query on Train"),
        Binding(
            "P",
            "positions",
            "Position weights",
            show=False,
            tooltip="Show the size of the weights at each place in the window",
        ),
        Binding("D", "documents", "Documents", show=False, tooltip="List the documents that the model was trained on"),
        Binding("E", "export", "Export", show=False, tooltip="Export the vectors for other tools"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.box, self.results = QueryBox(), AnswerTable("Nearest", id="answers")
        self.map, self.passages = MapPanel(self.save_figure), Passages("passages")
        self.views = Views(self.map)
        self.options = Options(top=40)
        self.answer: Answer | None = None
        self.trail: list[str] = []
        self._embedding: Embedding | None = None
        self._path: Path | None = None
        self._completes: Lexicon | None = None
        self._replicas: list[Embedding] = []
        self._replica_state: object = None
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
            yield self.views
        yield self.passages

    def on_mount(self) -> None:
        self._say(plain("No model yet. Press Esc, then 1 to train one or o to open a file.", palette(self).muted))

    def poll(self) -> None:
        embedding, earlier = self.state.opened.embedding, self._embedding
        if embedding and embedding is not earlier and not self._asker.is_busy:
            self._embedding, self._path = embedding, self.state.opened.path
            if not earlier or earlier.lexicon is not embedding.lexicon:
                self._greet(embedding)
            self._ask(keep_place=True)
        state = (id(self._embedding), self.state.jobs.ended)
        if self._embedding and not self.state.opened.is_live and self._replica_state != state:
            self._replica_state = state
            self._find_replicas(self.state.opened.path, self._embedding)
        self._show_mode()

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._follow_scope)

    def _follow_scope(self) -> None:
        """Another page may have changed it."""
        self.views.timeline.update()
        self.views.counts.update()
        self.passages.follow_scope()

    def redraw(self) -> None:
        self.views.draw_tabs()
        self._ask(keep_place=True)

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def _greet(self, embedding: Embedding) -> None:
        """A new vocabulary, not just newer weights."""
        lexicon, self._completes, self._replicas = embedding.lexicon, None, []
        self._indexer.start(lexicon.prepare_completion, lambda _: setattr(self, "_completes", lexicon))
        self.options = replace(self.options, matrix=None, min_count=0)
        self.views.set_has_text(self._has_text())
        self.refresh_bindings()
        if not self.trail:
            monitor = (
                self.state.runs.monitor
                if self.state.runs.monitor and self.state.runs.monitor.embedding is embedding
                else None
            )
            watched = (monitor and monitor.watch) or default_watch(lexicon)
            examples = watched[: 3 if self.size.width < 100 else 5]
            links = Text("  ·  ").join(word(query, palette(self).primary, query=query) for query in examples)
            self._say(plain("Try  ", palette(self).muted) + links)

    def _find_replicas(self, path: Path | None, embedding: Embedding) -> None:
        def found(replicas: list[Embedding]) -> None:
            if replicas and embedding is self._embedding:
                self._replicas = replicas
                self._ask(keep_place=True)

        self.background.start(lambda: load_replicas(path, embedding.model), found)

    def _show_mode(self) -> None:
        parts, options = [], self.options
        if self._embedding:
            record = self._embedding.record
            states = {
                f"matrix: {options.matrix or self._embedding.default_matrix}": True,
                (where := self.state.studies.scope_of(self._embedding).where)[:24]: where,
                "3CosMul": options.method == "3cosmul",
                "with inputs": options.include_inputs,
                "filtered": options.min_count > 1 or options.pattern,
                f"{len(self._replicas)} replicas": self._replicas,
                f"live, epoch {record.progress.epoch if record else 0}": self.state.opened.is_live,
            }
            parts = [text for text, applies in states.items() if applies]
        label = self.query_one("#mode", Label)
        if label.content != (text := plain(" · ".join(parts))):
            label.update(text)

    def _say(self, text: Text) -> None:
        message = self.query_one("#message", Static)
        if message.content != text:
            message.update(text)

    def go(self, text: str, is_word: bool = False) -> None:
        """Ask a query, as if it had been typed."""
        text = quoted(text) if is_word and (text != text.strip() or not text) else text
        if self.trail[-1:] != [text]:
            self.trail.append(text)
        self.box.put(text)
        self.poll()
        self._ask()
        self.refresh_bindings()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        if text := self.box.value.strip():
            self.box.remember(text)
            self.go(text)

    @on(DataTable.RowSelected, "#answers")
    def _row_selected(self) -> None:
        if row := self.results.current:
            self.go(row[0], is_word=True)

    @on(MapPanel.Chosen)
    def _point_chosen(self, event: MapPanel.Chosen) -> None:
        self.go(event.word, is_word=True)

    @on(DataTable.RowHighlighted, "#answers")
    def on_descendant_focus(self) -> None:
        """Passages show the query's word while the box has the focus, and follow the cursor among the answers."""
        if self.focused in (self.box, self.results) or not self.passages.shown:
            row = self.results.current if self.focused is self.results else None
            self.map.select(row[0] if row else None)
            if self._embedding and self.answer:
                words = self.answer.inputs
                if len(words) == 1 and row:
                    words = [words[0], row[0]]
                elif len(words) > 1 and self.answer.kind != "similarity" and self.results.current:
                    words = [self.results.current[0]]
                self.passages.look_up(self._embedding, *list(dict.fromkeys(words))[:2])

    def _ask(self, keep_place: bool = False) -> None:
        embedding, options, replicas = self._embedding, self.options, self._replicas
        if embedding and self.trail:
            text = self.trail[-1]
            self._asker.start(
                lambda: ask_with_replicas(embedding, replicas, text, options),
                lambda answer: self._show(
                    embedding, answer, answer_finding(embedding, text, options, answer), keep_place
                ),
                self._refuse,
            )
        elif embedding:
            self._follow(embedding, None)

    def _show(self, embedding: Embedding, answer: Answer, finding: Finding, keep_place: bool) -> None:
        self.answer = answer
        self.set_class(answer.kind == "grid" or "replicas" in answer.facts or "label" in answer.table.columns, "broad")
        self.call_after_refresh(self._fill_panels, embedding, answer, finding, keep_place)
        self._say(plain(" ".join(answer.notes), palette(self).muted))

    def _fill_panels(self, embedding: Embedding, answer: Answer, finding: Finding, keep_place: bool) -> None:
        self.results.show_answer(answer, keep_place)
        self.results.finding = finding
        self._follow(embedding, answer, finding.arguments[1:])
        if not keep_place:
            self.passages.forget()
        self.on_descendant_focus()

    def _follow(self, embedding: Embedding, answer: Answer | None, arguments: Sequence[str] = ()) -> None:
        """The views of one word show the query's or, for a longer query, its first answer."""
        self.map.follow(embedding, self.options.matrix, answer, arguments)
        terms = (answer.inputs if len(answer.inputs) == 1 else [row[0] for row in answer.table.rows]) if answer else []
        for view in (self.views.timeline, self.views.counts):
            view.follow(embedding, self.options.matrix, terms[0] if terms else None)

    def _refuse(self, error: Exception) -> None:
        colours, self.answer = palette(self), None
        self.results.empty("Nearest")
        self.passages.forget()
        if self._embedding:
            self._follow(self._embedding, None)
        if isinstance(error, UnknownWordError) and error.suggestions:
            links = Text(", ").join(word(name, f"bold {colours.primary}") for name in error.suggestions)
            self._say(Text.assemble(plain(error.cause, colours.warning), " Did you mean ", links, "?"))
        else:
            self._say(plain(explain(error), colours.warning))

    def _has_text(self) -> bool:
        return bool(self._embedding and self._embedding.record and self._embedding.record.origin.sources)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        applies = {
            "leave": self.focused is self.box,
            "positions": bool(self._embedding and "positions" in self._embedding.model.tables),
            **dict.fromkeys(("documents", "next_view", "group_by", "scope", "order"), self._has_text()),
            "back": len(self.trail) > 1,
            "watch_query": bool(self.state.runs.monitor and self.trail),
        }
        return applies.get(
            action, self._embedding is not None or action in _NEED_NO_MODEL or action.startswith("focus")
        )

    def action_leave(self) -> None:
        self.results.focus()

    def action_back(self) -> None:
        self.trail.pop()
        self.go(self.trail[-1])

    def action_enlarge(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused in (self.results, self.views.current, self.passages) and self.focused:
            self.maximize(self.focused, container=False)
        self.call_after_refresh(self.redraw)

    def action_next_view(self) -> None:
        self.views.choose_next()
        self.views.current.focus()

    def action_group_by(self) -> None:
        if not isinstance(self.views.current, WordView):
            self.views.choose(1)
        if self._embedding and isinstance(view := self.views.current, WordView):
            with_fields(
                self, self._embedding, lambda fields: view.choose_field(fields) if fields else self.action_scope()
            )

    def action_scope(self) -> None:
        if self._embedding:
            offer_scope_menu(self, self._embedding, self._follow_scope)

    def action_order(self) -> None:
        self.passages.action_choose_order()

    def action_analyse(self) -> None:
        menu: dict[str, Callable[[], object]] = {
            "How did this word change?  (g)": partial(self.views.choose, 1),
            "Where is it, and who uses it?  (g)": partial(self.views.choose, 2),
        }
        menu = (menu if self._has_text() else {}) | {
            f"{page.question}  ({key})": partial(self.action_analysis, key)
            for key, page in ANALYSES.items()
            if self._has_text() or not page.needs_text
        }
        offer_menu(self.app, "Analyse", menu)

    def action_analysis(self, key: str) -> None:
        if ANALYSES[key].needs_text and not self._has_text():
            notify(self, "This needs the original text, which these vectors do not have.", "warning")
        else:
            self.app.push_screen(ANALYSES[key].page(self.options.matrix))

    def action_map_menu(self) -> None:
        self.views.choose(0)
        self.map.choose()

    def other_findings(self) -> list[Finding]:
        return model_findings(self._embedding) if self._embedding else []

    def action_pin(self) -> None:
        row = self.results.current if self.focused is self.results else None
        if chosen := (row[0] if row else self.map.selected) or (self.answer.inputs[0] if self.answer else None):
            self.map.toggle_pin(chosen)

    def action_open(self, name: str) -> None:
        pages = {"words": VocabularyPage, "clusters": ClustersPage, "scores": QualityPage}
        self.app.push_screen(pages[name](self.options.matrix))

    def map_clusters(self, clusters: Clusters) -> None:
        self.map.clusters = clusters
        self.views.choose(0)
        self.map.set_subject("clusters")
        self.map.focus()

    def _change(self, **options: Any) -> None:
        self.options = replace(self.options, **options)
        self._show_mode()
        self._ask(keep_place=True)

    def action_next_matrix(self) -> None:
        if self._embedding:
            names = self._embedding.matrices
            if len(names) == 1:
                notify(self, "Hierarchical models and imported vectors have only the in matrix.")
            at = names.index(self.options.matrix or self._embedding.default_matrix)
            self._change(matrix=names[(at + 1) % len(names)])

    def action_switch_method(self) -> None:
        self._change(method="3cosmul" if self.options.method == "3cosadd" else "3cosadd")

    def action_switch_inputs(self) -> None:
        self._change(include_inputs=not self.options.include_inputs)

    def action_filter(self) -> None:
        def apply(least: str, pattern: str) -> None:
            self._change(min_count=whole_number(least) or 0, pattern=pattern)

        fields = {
            "Minimum count": str(self.options.min_count or ""),
            "Regular expression, such as ing$": self.options.pattern,
        }
        ask_for(self.app, "Filter the answers", fields, apply)

    def action_watch_query(self) -> None:
        if monitor := self.state.runs.monitor:
            self.state.runs.set_watch([self.trail[-1], *(monitor.watch or [])])
            notify(self, f"Watching {self.trail[-1]} on Train.")

    def action_documents(self) -> None:
        if record := self._embedding.record if self._embedding else None:
            self.app.push_screen(
                DocumentsPage(lambda: (reopen_corpus(record.origin, record.settings), record.settings))
            )

    def action_positions(self) -> None:
        if self._embedding and (table := self._embedding.model.tables.get("positions")) is not None:
            bars = position_bars(table, min(self.size.width - 8, 68), 8, palette(self))
            self.app.push_screen(
                Read(
                    "Position weights",
                    lines(bars, plain("The size of the weights, by their distance from the centre.")),
                )
            )

    def action_export(self) -> None:
        export_model(self, self.options.matrix)

    def inputs(self) -> Inputs:
        """What is on screen lags the open model while a new run starts."""
        return super().inputs().with_model(self._embedding.model, self._path) if self._embedding else super().inputs()
