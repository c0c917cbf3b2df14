"""The map on Explore, and the choice of what it shows."""

from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from w2vtui.analysis.query import Query
from w2vtui.analysis.question import Question, Subject
from w2vtui.analysis.word_map import Map
from w2vtui.corpus.corpus import OnProgress
from w2vtui.results.finding import Finding
from w2vtui.tui.background import exchange, notify
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.keys import entry, key
from w2vtui.tui.panel_results import Result
from w2vtui.tui.widgets.map_view import MapView
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.vectors.answers import Answer
from w2vtui.vectors.query_syntax import quoted, split_part, word_list


class MapPanel(QuestionPanel):
    """Shows the query and its answers, the pinned words, or the clusters."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("edit", "choose", "Edit words and axes", "Map words of your choice, or along two axes of your own"),
        entry("map_query", "Map the query", "Show the query and its answers on the map"),
        entry("map_pinned", "Map the pinned words", "Show only the pinned words on the map"),
        entry("map_clusters", "Map the clusters", "Show the typical words of each cluster on the map"),
    ]

    def __init__(self) -> None:
        super().__init__(Map)
        self.view = MapView()
        self.pinned: list[str] = []
        self._showing = "query"
        self._query: Query | None = None
        self._answer: Answer | None = None
        self._axes = ("", "")
        self._clusters: int | None = None

    def body(self) -> ComposeResult:
        yield self.view

    def work(self, question: Question, subject: Subject, progress: OnProgress) -> Finding:
        """The query has just been answered, and a second search would double the wait."""
        if isinstance(question, Map) and question.expression and (answer := self._answer):
            return question.of_answer(question.embedding_of(subject, progress), answer)
        return super().work(question, subject, progress)

    def draw(self, finding: Finding) -> None:
        self.view.show(finding.details)

    def clear(self, reason: str) -> None:
        usual = "No word is pinned. In the answers, p pins a word." if self._showing == "pinned" else ""
        self.view.say(reason or usual)

    def remarks(self, finding: Finding) -> list[str]:
        return []  # they are the answer's too

    def result(self) -> Result | None:
        """The map as it is viewed."""
        if self.finding and self.view.word_map and isinstance(self.question, Map) and not self.is_busy:
            return Result.of(self.question.publish(self.view.word_map, self.view.points_in_view()))
        return super().result()

    def follow(self, query: Query | None, answer: Answer | None = None) -> None:
        """A new query, or newer weights. Clusters take long to find, so they stay."""
        self._query = query
        self._answer = answer
        self._show_as(self._showing)

    def _show_as(self, showing: str) -> None:
        self._showing = showing
        x, y = self._axes
        bare = Map(x=x, y=y, matrix=self._query.matrix if self._query else None)
        if showing == "clusters":
            self.question = replace(bare, clusters=self._clusters)
        elif showing == "query":
            self.ask(Map(x=x, y=y, **vars(self._query)) if self._query else None)
        elif words := ", ".join(map(quoted, filter(self._is_known, self.pinned))):
            self.ask(replace(bare, words=words))
        else:
            self.ask(None)

    def _is_known(self, word: str) -> bool:
        """A word may have been pinned in another model."""
        return bool(self.held and self.held.embedding.vectors().can_resolve(word))

    def toggle_pin(self, word: str) -> None:
        self.pinned = [other for other in self.pinned if other != word] if word in self.pinned else [*self.pinned, word]
        notify(self, f"Pinned: {', '.join(self.pinned) or 'none'}. The menu maps them.")
        if self._showing == "pinned":
            self._show_as("pinned")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "map_pinned" and not self.pinned:
            return False
        return self.held is not None and action not in ("edit", "ask_again", f"map_{self._showing}")

    def action_map_query(self) -> None:
        self._show_as("query")

    def action_map_pinned(self) -> None:
        self._show_as("pinned")

    def action_map_clusters(self, count: int | None = None) -> None:
        self._clusters = count
        self._show_as("clusters")

    @exchange
    async def action_choose(self) -> None:
        def checked(**values: Any) -> Map:
            """Each word of a list is pinned by itself."""
            assert self.held
            chosen = Map(**values)
            pinned = []
            for typed in word_list(chosen.words):
                if split_part(typed):  # which needs the text, and so is left to the background
                    pinned.append(typed)
                else:
                    word = self.held.embedding.vectors().resolve(typed)
                    pinned += [part.name for part in word.members or [word]]
            self.pinned = list(dict.fromkeys(pinned))
            return chosen

        before = self.pinned
        options = {name: Map.options()[name] for name in ("words", "x", "y")}
        values = {"words": ", ".join(map(quoted, before)), "x": self._axes[0], "y": self._axes[1]}
        chosen = await Form("The map's words and axes", options, values, checked).reply()
        self._axes = (chosen.x, chosen.y)
        if self.pinned != before:
            self._showing = "pinned" if self.pinned else "query"
        self._show_as(self._showing)
