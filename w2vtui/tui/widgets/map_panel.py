"""The map on Explore: what it shows, and keeping that up to date."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from w2vtui.analysis.word_map import Map, WordMap
from w2vtui.errors import W2VError, explain
from w2vtui.results.finding import Finding
from w2vtui.tui.background import Background, notify
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.widgets.map_view import MapView
from w2vtui.vectors.answers import Answer
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.k_means import Clusters, cluster
from w2vtui.vectors.query_syntax import quoted, word_list

_SUBJECTS = {"query": "The query and its answers", "pinned": "The pinned words", "clusters": "The clusters"}


class MapPanel(MapView):
    def __init__(self, save_figure: Callable[[Finding], None]) -> None:
        super().__init__()
        self.pinned: list[str] = []
        self.clusters: Clusters | None = None
        self._save_figure = save_figure
        self._subject = "query"
        self._axes: tuple[str, str] | None = None
        self._shown: tuple[Embedding, Map, Answer | None] | None = None
        self._publish: Callable[[Sequence[int] | None], Finding] | None = None
        self._drawer = Background(self)

    @property
    def finding(self) -> Finding | None:
        """The map as it is viewed."""
        return self._publish(self.points_in_view()) if self.word_map and self._publish else None

    def follow(self, embedding: Embedding, question: Map, answer: Answer | None) -> None:
        self._shown = (embedding, question, answer)
        self._redraw()

    def _redraw(self) -> None:
        if not self._shown:
            return
        embedding, asked, answer = self._shown

        def draw() -> tuple[Map, WordMap]:
            x, y = self._axes or ("", "")
            question, vectors = replace(asked, x=x, y=y), embedding.vectors(asked.matrix)
            if self._subject == "clusters":
                if self.clusters is None or self.clusters.words is not embedding.vocabulary.words:
                    self.clusters = cluster(vectors)
                question = replace(question, expression="", clusters=len(self.clusters))
                return question, question.draw(embedding, self.clusters, self.word_map)
            if self._subject == "pinned":
                if not (words := ", ".join(quoted(word) for word in self.pinned if vectors.can_resolve(word))):
                    raise W2VError("No word is pinned. In the answers, p pins a word.")
                question = replace(question, expression="", words=words)
                return question, question.draw(embedding, None, self.word_map)
            if answer is None:
                raise W2VError("The answer to a query is drawn here.")
            return question, question.draw(embedding, answer, self.word_map)

        def show(drawn: tuple[Map, WordMap]) -> None:
            self._publish = partial(drawn[0].publish, embedding, drawn[1])
            self.show(drawn[1])

        self._drawer.start(draw, show, lambda error: self.say(explain(error)))

    def set_subject(self, subject: str) -> None:
        self._subject = subject
        if subject == "clusters":
            self.say("Clustering…")
        self._redraw()

    def toggle_pin(self, word: str) -> None:
        self.pinned = [other for other in self.pinned if other != word] if word in self.pinned else [*self.pinned, word]
        notify(self, f"Pinned: {', '.join(self.pinned) or 'none'}. Press m to map them.")
        self._redraw()

    def choose(self) -> None:
        actions = {label: partial(self.set_subject, name) for name, label in _SUBJECTS.items()}
        menu: dict[str, Callable[[], object]] = {
            **actions,
            "Edit the pinned words…": self._edit_pins,
            "Use two axes of your own…": self._ask_axes,
            "Let the words place themselves (PCA)": self._set_axes,
            "Save as a figure…": self.save,
        }
        offer_menu(self.app, "Map", menu)

    def _edit_pins(self) -> None:
        def pin(typed: str) -> None:
            if self._shown:
                vectors = self._shown[0].vectors(self._shown[1].matrix)
                words = map(vectors.resolve, word_list(typed))
                self.pinned = list(dict.fromkeys(part.name for word in words for part in word.members or [word]))
                self.set_subject("pinned")

        ask_for(self.app, "Pinned words", {"With commas between them": ", ".join(map(quoted, self.pinned))}, pin)

    def _ask_axes(self) -> None:
        across, up = self._axes or ("he:she, man:woman", "poor:rich")
        ask_for(self.app, "Axes, as pairs of words", {"Left to right": across, "Bottom to top": up}, self._set_axes)

    def _set_axes(self, across: str = "", up: str = "") -> None:
        self._axes = (across, up) if across or up else None
        self._redraw()

    def save(self) -> None:
        if (finding := self.finding) and finding.table.rows:
            self._save_figure(finding)
        else:
            notify(self, "There is no map to save yet.")
