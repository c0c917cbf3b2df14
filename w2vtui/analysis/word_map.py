"""Words as points on a plane: which words, where they lie, and the figure that shows them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.clusters import K_MEANS, cluster_count
from w2vtui.analysis.query import RankingQuestion, about_parts
from w2vtui.analysis.question import Subject, argument, parameter, top
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UsageError
from w2vtui.model.rotation import rotation
from w2vtui.results.charts import Point, Scatter
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.settings import OPTIONS, flag
from w2vtui.vectors.answers import Answer, Axis, ask, make_axis
from w2vtui.vectors.embedding import Embedding, about_vectors
from w2vtui.vectors.k_means import Clusters, cluster
from w2vtui.vectors.query_syntax import split_list, word_list
from w2vtui.vectors.vectors import Vectors

_CLUSTER_WORDS = 400
_OF_DOCUMENTS = ("documents", "by", "where", "metadata", "fields_from", "matrix")
_AXIS_HELP = 'an axis such as "he:she, man:woman", in place of PCA'


@dataclass(frozen=True)
class MapWords:
    """Which words to draw, the most important first."""

    title: str
    groups: dict[str, int]  # each word's colour
    strong: int = 0  # so many of the first are the point of the picture
    is_analogy: bool = False  # the first four are a, b, c and the answer
    axis: Axis | None = None  # that runs from left to right
    is_clusters: bool = False
    closeness: dict[str, float] = field(default_factory=dict)  # of each answer to the query


@dataclass(frozen=True)
class WordMap:
    content: MapWords
    labels: list[str]
    places: NDArray[np.float64]
    axes: tuple[str, str] | None = None  # None for PCA
    is_turned: bool = False  # to lie as an earlier map did
    source: str = ""  # a sentence of method, about the vectors

    @property
    def words(self) -> list[str]:
        return list(self.content.groups)

    @property
    def edges(self) -> list[tuple[int, int]]:
        return [(0, 1), (2, 3), (0, 2), (1, 3)] if self.content.is_analogy else []

    def turned_like(self, earlier: "WordMap") -> "WordMap":
        """Turned or mirrored to lie as an earlier map of the same thing did (orthogonal Procrustes)."""
        before = dict(zip(earlier.words, earlier.places, strict=True))
        shared = {at: before[word] for at, word in enumerate(self.words) if word in before}
        if self.axes or earlier.axes or len(shared) < 2:
            return self
        now, then = self.places[list(shared)], np.array(list(shared.values()))
        turned = self.places @ rotation([(now - now.mean(axis=0), then - then.mean(axis=0))])
        return replace(self, places=turned, is_turned=not np.allclose(turned, self.places, atol=1e-6))


def _of_answer(answer: Answer) -> MapWords:
    found = answer.words
    corners = [*answer.analogy, *[word for word in found if word not in answer.inputs][:1]] if answer.analogy else []
    given = [*answer.inputs, *(answer.members if len(answer.inputs) == 1 else [])]  # a lone list shows its members
    groups = {word: int(word in given) for word in [*corners, *given, *found]}
    is_analogy = len(set(corners)) == 4
    closeness = {word: score for word, score, *_ in answer.table.rows if word not in given} if answer.is_ranking else {}
    strong = 4 if is_analogy else len(set(answer.inputs))
    return MapWords(answer.title, groups, strong, is_analogy, answer.axis, closeness=closeness)


def _of_clusters(clusters: Clusters) -> MapWords:
    labels = range(1, min(len(clusters), _CLUSTER_WORDS) + 1)
    each = min(12, _CLUSTER_WORDS // max(len(labels), 1))
    ranked = sorted((place, label, row) for label in labels for place, row in enumerate(clusters.typical(label, each)))
    groups = {clusters.words[row]: label for _, label, row in ranked}
    return MapWords(f"{len(clusters)} clusters", groups, is_clusters=True)


def _principal_plane(units: NDArray[np.float64], fitted: int) -> NDArray[np.float64]:
    centred = units - units[:fitted].mean(axis=0)
    directions = np.linalg.svd(centred[:fitted], full_matrices=False)[2][:2]
    places = np.zeros((len(units), 2))
    places[:, : len(directions)] = centred @ directions.T
    return places * np.where(places[0] > 0, -1, 1)  # a direction's sign is arbitrary, so fix it by the first word


def _along(axis: Axis, units: NDArray[np.float64], words: list[str]) -> NDArray[np.float64]:
    """x is each word's score. The poles name the ends, so they stand there whatever their own scores are."""
    scores = units @ axis.direction
    rest = _principal_plane(units - np.outer(scores, axis.direction), len(units))[:, 0]
    scores[[words.index(axis.low), words.index(axis.high)]] = scores.min(), scores.max()
    return np.column_stack([scores, rest])


def _placed(vectors: Vectors, content: MapWords, axes: tuple[str, str] | None) -> WordMap:
    """By PCA, or along two of the user's axes. An analogy's plane is that of its own four words."""
    words = list(content.groups)
    found = np.array([vectors.resolve(word).vector for word in words], float).reshape(-1, vectors.dim)
    units = found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-30)
    labels = [vectors.lexicon.vocabulary.label(word) for word in words]
    if axes:
        x, y = (make_axis(vectors, pairs) for pairs in axes)
        places = units @ np.array([x.direction, y.direction]).T
        return WordMap(content, labels, places, (f"{x.low} → {x.high}", f"{y.low} → {y.high}"))
    if axis := content.axis:
        return WordMap(content, labels, _along(axis, units, words), (f"{axis.low} → {axis.high}", "what else differs"))
    places = _principal_plane(units, 4 if content.is_analogy else len(words)) if words else np.zeros((0, 2))
    return WordMap(content, labels, places)


def _wording(word_map: WordMap) -> tuple[tuple[str, str], str]:
    """The names of the axes, and how words were placed."""
    content, axes = word_map.content, word_map.axes
    if axes and axes[1] == "what else differs":
        how = f"Each word lies at its cosine with the axis {axes[0]}, and at the first principal component of the rest"
        return (axes[0], "first principal component of the rest"), f"{how}; the two poles are drawn at the ends."
    if axes:
        how = f"Each word lies at its cosines with the axes {axes[0]} and {axes[1]}"
        return axes, f"{how}, each the mean difference of pairs of unit vectors."
    fitted = "the analogy's four words" if content.is_analogy else f"the {len(word_map.labels):,} words"
    how = f"Unit vectors were projected on the first two principal components of {fitted}"
    if word_map.is_turned:
        return ("principal plane, across", "principal plane, up"), f"{how}, and turned to match an earlier map."
    return ("first principal component", "second principal component"), f"{how}."


@dataclass(frozen=True)
class Map(RankingQuestion):
    """Place words on a plane: the answers to a query, the words that are given, or else the clusters. Or documents."""

    HAS_FIGURE = True
    SVG_BY_DEFAULT = True

    expression: str = argument("EXPRESSION", "a query; without one, the clusters are drawn", "")
    _: KW_ONLY
    words: str = parameter("", "draw just these, with commas between them", metavar="WORDS")
    x: str = parameter("", _AXIS_HELP, metavar="PAIRS")
    y: str = parameter("", _AXIS_HELP, metavar="PAIRS")
    clusters: int | None = cluster_count()
    top: int = top(40, "neighbours")
    documents: bool = parameter(False, "draw the documents, in place of words", bool)
    by: str = parameter("", "colour the documents by this field", metavar="FIELD")
    where: str = field(default="", metadata={"option": OPTIONS["where"]})

    def __post_init__(self) -> None:
        super().__post_init__()
        given = [name for name, default in self.defaults().items() if getattr(self, name) != default]
        if self.documents and (others := [name for name in given if name not in _OF_DOCUMENTS]):
            what = "A query" if others[0] == "expression" else flag(others[0])
            raise UsageError(f"{what} is for a map of words, and --documents draws no words.", "Leave one out.")
        if (self.by or self.where) and not self.documents:
            raise UsageError("--by and --where need --documents.", "For a word in some documents, map WORD[CONDITION].")
        if bool(self.x) != bool(self.y):
            raise UsageError("A map needs both --x and --y, or neither.")
        if self.words and (self.expression or not word_list(self.words)):
            raise UsageError("--words takes one or more words, in place of a query.")
        if (self.among or self.in_) and not self.expression:
            raise UsageError("--among and --in choose among the answers to a query.", "Give a query.")

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        """Its details are the `WordMap`, or the `DocumentMap`."""
        if self.documents:
            return self._of_documents(subject, progress)
        embedding = self.embedding_of(subject, progress)
        if self.expression:
            other = self.other(subject, progress)
            answer = ask(embedding, self.expression, self.ranking, other.embedding if other else None)
            finding = self.of_answer(embedding, answer)
            return replace(finding, models=[(other.embedding.model, other.path)] if other else [])
        vectors = embedding.vectors(self.matrix)
        if self.words:
            groups = {vectors.resolve(word).name: 1 for word in word_list(self.words)}
            return self._of(embedding, MapWords("chosen words", groups, len(groups)))
        return self._of(embedding, _of_clusters(cluster(vectors, self.clusters, progress=progress)))

    def _of_documents(self, subject: Subject, progress: OnProgress) -> Finding:
        from threadpoolctl import threadpool_limits  # a map of words starts sooner without these

        from w2vtui.analysis.document_index import DocumentIndex
        from w2vtui.analysis.document_map import map_of_documents
        from w2vtui.analysis.study import Scope

        study = subject.study(Scope(self.fields_from, self.metadata, self.where), progress)
        with threadpool_limits(1, "blas"):
            finding = map_of_documents(DocumentIndex.of(study, subject, self.matrix, progress), self.by, progress)
        return replace(finding, notes=[*study.notes, *finding.notes])

    def of_answer(self, embedding: Embedding, answer: Answer) -> Finding:
        """The finding, given the answer to its query. Of two models, only the one that answers is drawn."""
        if answer.other and answer.kind == "similarity":
            raise UsageError("A map shows the words of one model.")
        if answer.other:
            embedding, answer = answer.other, replace(answer, inputs=[], members=[], analogy=None)
        return replace(self._of(embedding, _of_answer(answer)), notes=answer.notes)

    def _of(self, embedding: Embedding, content: MapWords) -> Finding:
        word_map = _placed(embedding.vectors(self.matrix), content, (self.x, self.y) if self.x else None)
        poles = [pole for axis in (self.x, self.y) for pair in split_list(axis, ",") for pole in split_list(pair, ":")]
        source = [*about_parts([*content.groups, *poles]), about_vectors(embedding, self.matrix)]
        return self.publish(replace(word_map, source=" ".join(source)))

    def publish(self, word_map: WordMap, in_view: Sequence[int] | None = None) -> Finding:
        """The finding of a map that is drawn. `in_view` holds the points of one that is shown only in part."""
        content, words = word_map.content, word_map.words
        shown = range(len(words)) if in_view is None else in_view
        rows: list[tuple[Any, ...]] = [(words[point], *word_map.places[point].tolist()) for point in shown]
        points = [
            Point(word_map.labels[point], x, y, content.groups[word], point < content.strong)
            for point, (word, x, y) in zip(shown, rows, strict=True)
        ]
        edges = [(shown.index(a), shown.index(b)) for a, b in word_map.edges if a in shown and b in shown]
        axes, how = _wording(word_map)
        method = [how]
        footnote = []
        if content.is_clusters:
            method.insert(0, K_MEANS)
            footnote.append("Typical words of each cluster, which share a colour and a marker.")
        if len(shown) < len(words):
            method.append(f"A detail, with {len(shown):,} of the {len(words):,} words.")
            footnote.append(method[-1])
        method.append(word_map.source)
        chart = Scatter(content.title, *axes, points, edges, " ".join(footnote))
        table = Table(("word", "x", "y"), rows)
        return self.signed(Finding(f"{content.title} map", table, " ".join(method), chart=chart, details=word_map))
