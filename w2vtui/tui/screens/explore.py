"""Explore: a query, with its answer, its map and its passages."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.reactive import var

from w2vtui.analysis.query import Query
from w2vtui.analysis.question import Subject
from w2vtui.errors import W2VError
from w2vtui.results.finding import Finding
from w2vtui.tui.background import exchange, in_background, notify
from w2vtui.tui.keys import entry, key
from w2vtui.tui.panel_results import Result
from w2vtui.tui.screens.model_page import ModelPage
from w2vtui.tui.screens.query_examples import query_examples
from w2vtui.tui.screens.ranking_options import among_a_list, edit_options, unusual_options
from w2vtui.tui.text import plain
from w2vtui.tui.widgets.empty_state import EmptyState
from w2vtui.tui.widgets.query_answers import OnlyInTextError, QueryAnswers
from w2vtui.tui.widgets.query_box import QueryBox
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.time_view import GLOSSARY
from w2vtui.tui.widgets.view_tabs import TABS, ViewTabs
from w2vtui.tui.widgets.word_views import Topic
from w2vtui.vectors.answers import Answer
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.query_syntax import quoted
from w2vtui.vectors.starters import starters

_NO_QUERY = Query("", top=40)
_REFRESH_SECONDS = 1  # between answers to one query, while a run trains
_LONGEST_HOLD = 0.045  # seconds that an answer waits for its map and passages


class ExplorePage(ModelPage):
    HELP = """
Type a word and press Enter, to see the words that your text uses in the same way. Similarity is the cosine of two \
words' vectors: 1 for the same use, and near 0 for none in common. Tab completes a word, and ↑ recalls earlier queries.

↓ moves into the answers, where single keys work, and ↑ comes back. Enter goes to the selected answer, and Space shows \
where it occurs with your word. While a run trains, the answers follow it only while you are in the box. From an empty \
box, 1 to 5 change the page; press / first to type a number. v shows the next tab, and the passages follow it.

A model that averages several runs has less of training's chance in it. Your text is still one sample, and other \
documents would give other answers: replicas by documents, on Runs, show how far.

The map is a flat view (PCA) of a space with many more directions, so its distances are rough. With replicas (the \
same training repeated, on Runs), each answer also shows in how many it is among the top ten.
"""
    AUTO_FOCUS = ""  # the box takes it once there is a model
    BINDINGS: ClassVar[list[BindingType]] = [
        key("leave", "leave", "Answers", show=False),
        key("toggle", "together", "Together", "Show where the selected answer occurs with your word, or stop"),
        key("view", "next_view", "View", "Show the next tab"),
        key("edit", "edit", "Edit options", "Filter the answers, or take them from another model; choose the matrix"),
        key("back", "back", "Back", "Go back to the query before"),
        key("run", "catch_up", "Again", "Ask again, of the latest vectors"),
        key("pin", "pin", "Pin", "Pin the selected word for the map, or unpin it", show=False),
        key("enlarge", "enlarge", "Enlarge", "Give the focused panel the whole screen, or undo that", show=False),
        key("add", "watch_query", "Add to watch list", "Follow this query on Train", show=False),
        *(entry(f"view('{name}')", title, help) for name, (title, _, help) in TABS.items()),
        entry("among", "Among a list", "Rank only a list's words, and mark those never seen with yours"),
        entry("among_all", "Among all words", "Stop ranking only the list"),
        entry("align", "Align", "Turn this model into another's space, and answer with that one's words"),
    ]

    asked: var[Query] = var(_NO_QUERY, init=False, always_update=True)

    def __init__(self) -> None:
        super().__init__()
        self.box = QueryBox()
        self.hints = self.box.hints
        self.answers = QueryAnswers(self._follow_answer, self._refuse)
        self.tabs = ViewTabs()
        self.map, self.passages = self.tabs.map, self.tabs.passages
        self.panels = Vertical()
        self.nothing = EmptyState("", "")
        self.trail: list[Query] = []  # that were answered
        self.is_together = False  # the passages are those that the word shares with the selected answer
        self._inputs: list[str] = []  # the words of the last query
        self._has_asked = False  # the user has, so suggestions are over
        self._suggested_early = False  # from weights that were still learning
        self._refresh_due = 0.0
        self._mode = ""

    @property
    def answer(self) -> Answer | None:
        return self.answers.finding.details if self.answers.finding else None

    def examples(self) -> dict[str, list[tuple[str, str]]]:
        over_time = {"Over time": list(GLOSSARY.items())} if self.state.opened.has_text else {}
        return {"Queries": query_examples(self.embedding), **over_time}

    def body(self) -> ComposeResult:
        self._show_panels(self.state.opened.embedding is not None)
        with self.panels:
            yield from (self.box, self.hints)
            with Horizontal(id="answer-row"):
                yield from (self.answers, self.tabs)
            yield self.passages
        yield self.nothing

    def _show_panels(self, has_model: bool) -> None:
        self.panels.display = self.box.can_focus = has_model
        self.nothing.display = not has_model

    def redraw(self) -> None:
        self.hints.draw()
        self.answers.redraw()

    # Following the model

    def on_screen_resume(self) -> None:
        """What was here is painted at once and once. Newer weights of the same run wait; another model does not."""
        self._refresh_due = time.monotonic() + _REFRESH_SECONDS
        self.poll()

    def poll(self) -> None:
        latest = self.state.subject()
        if (latest and latest.embedding.lexicon) is not (self.embedding and self.embedding.lexicon):
            self._greet(latest)
        elif latest is not self.subject and time.monotonic() >= self._refresh_due and not self._is_being_read:
            self.action_catch_up()
        if latest is None:
            self._say_why_empty()
        elif self._suggested_early and not self.state.opened.is_live:
            self._suggested_early = False
            self._suggest(latest.embedding)
        self._show_mode()

    @property
    def _is_being_read(self) -> bool:
        """The keys or the pointer are among the results, or these are still on their way."""
        is_pointed_at = self.answers.table.mouse_hover or self.map.view.mouse_hover
        return self.focused is not self.box or is_pointed_at or self.answers.is_busy

    def _say_why_empty(self) -> None:
        if opening := self.state.opened.opening:
            self.nothing.say(f"Opening {opening}…", "")
        elif self.state.runs.is_training:
            self.nothing.say("The first answers will be here in a moment.", "Press 2 to see how far training is.")
        else:
            self.nothing.say("No model yet, so there is nothing to ask.", "Press 1 to train one, or o to open a file.")

    def _greet(self, subject: Subject | None) -> None:
        """Another vocabulary, or none. The user's last query is put to it too, if it knows the query's words."""
        self.subject = self.answers.held = self.map.held = subject
        self._show_panels(subject is not None)
        if subject is None:
            self.set_focus(None)
            return
        embedding = subject.embedding
        if any(embedding.lexicon.exact(word) is None for word in self._inputs):
            self.box.put("")
        expression = self.asked.expression if self.box.value.strip() == self.asked.expression else ""
        self.trail = []
        self._follow_nothing()
        self._has_asked = bool(expression)
        self._suggested_early = self.state.opened.is_live
        self.tabs.suit(self.state.opened.has_text)
        self.box.suit(embedding)
        if self.focused is None or not self.state.opened.has_text:
            self.box.focus()
        self.asked = replace(self.asked, expression=expression, matrix=None, min_count=0, among="", in_="")
        self.call_after_refresh(self._suggest, embedding)  # its work would slow the page's first frame

    @exchange
    async def _suggest(self, embedding: Embedding) -> None:
        """Opens on a telling word. For a run's model that is one that Train has been watching."""
        lexicon, monitor = embedding.lexicon, self.state.runs.monitor
        is_watched = monitor and monitor.embedding and monitor.embedding.lexicon is lexicon
        words = monitor.telling if monitor and is_watched else ()
        text = self.state.studies.cached_tokens  # the first answer must not wait for any other
        found = await in_background(self, lambda: starters(embedding, None if words else text(embedding), words=words))
        if self.embedding and self.embedding.lexicon is lexicon and not self._has_asked:
            self.hints.suggest(found.examples)
            if found.words and not self.asked.expression:
                self.asked = replace(self.asked, expression=quoted(found.words[0]))
        await in_background(self, lexicon.prepare_completion)
        if self.embedding and self.embedding.lexicon is lexicon:
            self.box.complete = lexicon.completions

    def _show_mode(self) -> None:
        """On the box's border, whatever differs from the usual."""
        if not (embedding := self.embedding):
            return
        states = unusual_options(self.asked, embedding)
        if where := self.state.studies.scope_of(embedding).where:
            states.append(where[:24])
        if self.answer and (replicas := self.answer.facts.get("replicas")):
            states.append(f"{replicas} replicas")
        is_behind = self.state.subject() is not self.subject
        if embedding.record and not embedding.model.complete and (self.state.opened.is_live or is_behind):
            stage = "still learning" if self.focused is self.box else "r for the latest; held at"
            states.append(f"{stage}: {embedding.record.progress.share:.0%}")
        if not states and (runs := embedding.model.runs_averaged) > 1:
            states.append(f"{runs} runs averaged, but your text is still one sample")
        if self._mode != (mode := " · ".join(states)):
            self._mode = mode
            self.box.border_subtitle = plain(mode)

    # Asking

    def go(self, text: str, is_word: bool = False) -> None:
        """Ask a query, as if it had been typed."""
        self.poll()
        if is_word and (text != text.strip() or not text):
            text = quoted(text)
        self.box.put(text)
        self._has_asked = True
        self.is_together = False
        self.hints.suggest([])
        self.hints.remark()
        self.asked = replace(self.asked, expression=text)
        if self.embedding and self.embedding.lexicon.exact(text) is not None:  # its passages need not wait for it
            self.tabs.follow(Topic(text, matrix=self.matrix))

    def watch_asked(self) -> None:
        self.matrix = self.asked.matrix
        self._show_mode()
        self.action_catch_up()

    def action_catch_up(self) -> None:
        latest = self.state.subject()
        if latest and self.embedding and latest.embedding.lexicon is self.embedding.lexicon:
            self.subject = self.answers.held = self.map.held = latest
        self._refresh_due = time.monotonic() + _REFRESH_SECONDS
        self.answers.ask(self.asked if self.asked.expression else None)
        self._paint_together()

    @exchange
    async def _paint_together(self) -> None:
        """Holds the screen for a moment, so that one frame brings the answer, its map and its passages."""
        panels = list(self.query(QuestionPanel))
        deadline = time.monotonic() + _LONGEST_HOLD
        with self.app.batch_update():
            while time.monotonic() < deadline and any(panel.is_busy for panel in panels):
                await asyncio.sleep(0.002)
        self.check_idle()

    def _refuse(self, error: Exception) -> bool:
        """A mistake leaves the last answer in view, unless that is what cannot be answered."""
        if isinstance(error, OnlyInTextError):
            self._extend_trail(self.asked, [error.topic.word])
            self.map.follow(None)
            self.tabs.follow(error.topic)
            self._share_room()
            return False
        self.hints.remark(problem=error)
        if self.trail and self.trail[-1] != self.asked:
            self.asked = self.trail[-1]
            return True
        self._follow_nothing()
        return False

    def _follow_nothing(self) -> None:
        self.map.follow(None)
        self.tabs.follow(None)

    def _extend_trail(self, query: Query, words: list[str]) -> None:
        if self.trail and self.trail[-1].expression == query.expression:
            self.trail.pop()
        self.trail.append(query)
        self._inputs = words

    def _follow_answer(self, query: Query, finding: Finding) -> None:
        is_new = self.trail[-1:] != [query]
        self._extend_trail(query, finding.details.inputs)
        if is_new or not self.hints.problem:  # newer weights do not wipe out the reply to a mistake
            self.hints.remark(finding.notes)
        self.map.follow(query, finding.details)
        self._follow_cursor()
        self._show_mode()

    @on(ResultTable.RowHighlighted, "#answers ResultTable")
    def _follow_cursor(self) -> None:
        selected = self.answers.selected
        self.map.view.select(selected if self.answers.has_focus_within else None)
        if self.answer and not self.answers.is_busy:
            topic = Topic.of(self.answer, selected, self.is_together, self.matrix)
            self.tabs.follow(topic, anywhere=bool(self.asked.among))  # as the answers count them
        self._share_room()

    @on(ViewTabs.TabActivated)
    def _share_room(self) -> None:
        """On a narrow screen a tab about the text takes the answers' place, unless one must be selected for it."""
        is_wanted = self.tabs.panel is not self.map
        is_chosen_from = bool(self.tabs.topic and self.tabs.topic.is_answer)
        self.answers.set_class(is_wanted and is_chosen_from, "squeezed")
        self.answers.set_class(is_wanted and not is_chosen_from, "spare")

    # Keys and clicks

    def on_descendant_focus(self) -> None:
        if self.maximized and self.focused is self.box:
            self.minimize()
        if self.focused in (self.box, self.answers.table):
            self._follow_cursor()
        self.tabs.follow_focus()
        self._show_mode()

    def on_input_changed(self, event: QueryBox.Changed) -> None:
        self._refresh_due = time.monotonic() + _REFRESH_SECONDS
        if "[" in event.value and self.state.opened.has_text:
            self._offer_fields()

    @exchange
    async def _offer_fields(self) -> None:
        subject = self.state.subject()
        with suppress(W2VError):  # which the query will report
            if subject and (fields := await in_background(self, subject.fields)) is not self.box.fields:
                self.box.fields = fields
                self.box.find_completions()

    def on_input_submitted(self) -> None:
        if text := self.box.value.strip():
            self.box.remember(text)
            self.go(text)

    @on(QueryBox.Left)
    def action_leave(self) -> None:
        if self.focused is not self.box:
            super().action_leave()
        elif self.answers.display:
            self.set_focus(self.answers.table)
        else:
            self.tabs.enter(self.tabs.active)

    @on(ResultTable.Left)
    def _move_up(self) -> None:
        self.set_focus(self.box)

    @on(ResultTable.RowSelected, "#answers ResultTable")
    def _go_to_selected(self) -> None:
        if (word := self.answers.selected) is not None and not self.asked.in_:
            self.go(word, is_word=True)

    def shown_results(self) -> list[Result]:
        """From a view or the passages, only that one."""
        for panel in (self.tabs.panel, self.passages):
            if panel.has_focus_within and (result := panel.result()):
                return [result]
        return super().shown_results()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case _ if self.embedding is None:
                return action.startswith("focus")
            case "view" | "next_view":
                return self.state.opened.has_text
            case "together":
                return self.state.opened.has_text and len(self._inputs) == 1 and self.answers.has_focus_within
            case "among_all":
                return bool(self.asked.among)
            case "back":
                return len(self.trail) > 1
            case "catch_up":
                return self.state.subject() is not self.subject
            case "pin":
                return bool(self.trail)
            case "watch_query":
                return bool(self.state.runs.monitor and self.trail)
        return super().check_action(action, parameters)

    def action_together(self) -> None:
        self.is_together = not self.is_together
        self._follow_cursor()

    def action_back(self) -> None:
        self.trail.pop()
        self.go(self.trail[-1].expression)

    @exchange
    async def action_edit(self) -> None:
        assert self.embedding
        self.asked = await edit_options(self.asked, self.embedding, _NO_QUERY.top)

    @exchange
    async def action_among(self) -> None:
        self.asked = await among_a_list(self.asked)

    def action_among_all(self) -> None:
        self.asked = replace(self.asked, among="")

    @exchange
    async def action_align(self) -> None:
        from w2vtui.tui.screens.aligning import align_open_model

        assert self.subject
        other = await align_open_model(self, self.subject)
        self.poll()
        self.asked = replace(self.asked, in_=other)

    def action_view(self, name: str) -> None:
        self.minimize()
        self.tabs.enter(name)

    def action_next_view(self) -> None:
        self.minimize()
        self.tabs.enter_next()

    def map_clusters(self, count: int | None) -> None:
        self.poll()
        self.action_view("map")
        self.map.action_map_clusters(count)

    def action_enlarge(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.tabs.panel is not self.map and self.tabs.has_focus_within:
            self.maximize(self.tabs.panel, container=False)
        elif self.focused and self.focused is not self.box:
            self.maximize(self.focused, container=False)

    def action_pin(self) -> None:
        self.map.toggle_pin(self.map.view.selected or self._inputs[0])

    def action_watch_query(self) -> None:
        if monitor := self.state.runs.monitor:
            expression = self.trail[-1].expression
            self.state.runs.set_watch([expression, *(monitor.watch or [])])
            notify(self, f"Watching {expression} on Train.")
