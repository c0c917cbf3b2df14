"""The map on Explore: what it shows, and keeping that up to date."""

from collections.abc import Callable, Sequence
from functools import partial

from w2vtui.analysis.map_finding import map_finding
from w2vtui.errors import W2VError, explain
from w2vtui.results.finding import Finding
from w2vtui.tui.background import Background, notify
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.widgets.map_view import MapView
from w2vtui.vectors import word_map
from w2vtui.vectors.answers import Answer
from w2vtui.vectors.embedding import Embedding, flags_for
from w2vtui.vectors.k_means import Clusters, cluster
from w2vtui.vectors.query_syntax import quoted, word_list
from w2vtui.vectors.word_map import Subject, WordMap

_SUBJECTS = {"query": "The query and its answers", "pinned": "The pinned words", "clusters": "The clusters"}


class MapPanel(MapView):
    def __init__(self, save_figure: Callable[[Finding], None]) -> None:
        super().__init__()
        self.pinned: list[str] = []
        self.clusters: Clusters | None = None
        self._save_figure = save_figure
        self._subject = "query"
        self._axes: tuple[str, str] | None = None
        self._shown: tuple[Embedding, str | None, Answer | None, Sequence[str]] | None = None
        self._publish: Callable[[Sequence[int] | None], Finding] | None = None
        self._drawer = Background(self)

    @property
    def finding(self) -> Finding | None:
        """The map as it is viewed."""
        return self._publish(self.points_in_view()) if self.word_map and self._publish else None

    def follow(
        self, embedding: Embedding, matrix: str | None, answer: Answer | None, asked: Sequence[str] = ()
    ) -> None:
        """`asked` holds the arguments with which a command gives the answer."""
        self._shown = (embedding, matrix, answer, asked)
        self._redraw()

    def _redraw(self) -> None:
        if not self._shown:
            return
        (embedding, matrix, answer, asked), axes, previous = self._shown, self._axes, self.word_map

        def show(drawn: WordMap) -> None:
            arguments = [*self._arguments(drawn, matrix, asked), *(flags_for(x=axes[0], y=axes[1]) if axes else [])]
            self._publish = partial(map_finding, embedding, matrix, drawn, arguments)
            self.show(drawn)

        self._drawer.start(
            lambda: self._draw(embedding, matrix, answer, axes, previous), show, lambda error: self.say(explain(error))
        )

    def _arguments(self, drawn: WordMap, matrix: str | None, asked: Sequence[str]) -> Sequence[str]:
        if self._subject == "clusters":
            return flags_for(clusters=len(self.clusters or ()), matrix=matrix)
        if self._subject == "pinned":
            return flags_for(words=", ".join(map(quoted, drawn.words)), matrix=matrix)
        return asked

    def _draw(
        self,
        embedding: Embedding,
        matrix: str | None,
        answer: Answer | None,
        axes: tuple[str, str] | None,
        previous: WordMap | None,
    ) -> WordMap:
        vectors = embedding.vectors(matrix)
        subject: Subject
        if self._subject == "clusters":
            if self.clusters is None or self.clusters.words is not vectors.words:
                self.clusters = cluster(vectors)
            subject = word_map.of_clusters(self.clusters)
        elif self._subject == "pinned":
            subject = word_map.of_words("pinned words", [word for word in self.pinned if vectors.can_resolve(word)])
            if not subject.groups:
                raise W2VError("No word is pinned. In the answers, p pins a word.")
        elif answer:
            subject = word_map.of_answer(answer)
        else:
            raise W2VError("The answer to a query is drawn here.")
        return word_map.draw(vectors, subject, axes, previous)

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
                vectors = self._shown[0].vectors(self._shown[1])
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
