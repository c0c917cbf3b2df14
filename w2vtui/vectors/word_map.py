"""Words as points on a plane."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from w2vtui.results.table import Table
from w2vtui.vectors.answers import Answer, Axis, make_axis
from w2vtui.vectors.k_means import Clusters
from w2vtui.vectors.vectors import Vectors

_CLUSTER_WORDS = 400


@dataclass(frozen=True)
class Subject:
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
    subject: Subject
    labels: list[str]
    places: NDArray[np.float64]
    axes: tuple[str, str] | None = None  # None for PCA
    is_turned: bool = False  # to lie as an earlier map did

    @property
    def words(self) -> list[str]:
        return list(self.subject.groups)

    @property
    def edges(self) -> list[tuple[int, int]]:
        return [(0, 1), (2, 3), (0, 2), (1, 3)] if self.subject.is_analogy else []

    def table(self) -> Table:
        return Table(
            ("word", "x", "y"), [(word, *place) for word, place in zip(self.words, self.places.tolist(), strict=True)]
        )


def of_answer(answer: Answer) -> Subject:
    found = [row[0] for row in answer.table.rows]
    corners = [*answer.analogy, *[word for word in found if word not in answer.inputs][:1]] if answer.analogy else []
    given = [*answer.inputs, *(answer.members if len(answer.inputs) == 1 else [])]  # a lone list shows its members
    groups = {word: int(word in given) for word in [*corners, *given, *found]}
    is_analogy = len(set(corners)) == 4
    is_ranked = answer.kind in ("nearest", "predict", "fill", "basket")
    closeness = {row[0]: row[1] for row in answer.table.rows if row[0] not in given} if is_ranked else {}
    strong = 4 if is_analogy else len(set(answer.inputs))
    return Subject(answer.title, groups, strong, is_analogy, answer.axis, closeness=closeness)


def of_words(title: str, words: list[str]) -> Subject:
    return Subject(title, dict.fromkeys(words, 1), len(words))


def of_clusters(clusters: Clusters) -> Subject:
    labels = range(1, min(len(clusters), _CLUSTER_WORDS) + 1)
    each = min(12, _CLUSTER_WORDS // max(len(labels), 1))
    ranked = sorted((place, label, row) for label in labels for place, row in enumerate(clusters.typical(label, each)))
    groups = {clusters.words[row]: label for _, label, row in ranked}
    return Subject(f"{len(clusters)} clusters", groups, is_clusters=True)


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


def _aligned(words: list[str], places: NDArray[np.float64], previous: WordMap) -> NDArray[np.float64]:
    """Turn or mirror the picture to lie as the last one did (orthogonal Procrustes)."""
    before = dict(zip(previous.words, previous.places, strict=True))
    shared = [at for at, word in enumerate(words) if word in before]
    if len(shared) < 2:
        return places
    now, then = places[shared], np.array([before[words[at]] for at in shared])
    left, _, right = np.linalg.svd((now - now.mean(axis=0)).T @ (then - then.mean(axis=0)))
    return np.asarray(places @ left @ right)


def draw(
    vectors: Vectors, subject: Subject, axes: tuple[str, str] | None = None, previous: WordMap | None = None
) -> WordMap:
    """By PCA, or along two of the user's axes. An analogy's plane is that of its own four words."""
    words = list(subject.groups)
    found = np.array([vectors.resolve(word).vector for word in words], float).reshape(-1, vectors.dim)
    units = found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-30)
    labels = [vectors.lexicon.vocabulary.label(word) for word in words]
    if axes:
        x, y = (make_axis(vectors, pairs) for pairs in axes)
        return WordMap(
            subject,
            labels,
            units @ np.array([x.direction, y.direction]).T,
            (f"{x.low} → {x.high}", f"{y.low} → {y.high}"),
        )
    if axis := subject.axis:
        return WordMap(subject, labels, _along(axis, units, words), (f"{axis.low} → {axis.high}", "what else differs"))
    places = _principal_plane(units, 4 if subject.is_analogy else len(words)) if words else np.zeros((0, 2))
    if previous and not previous.axes and previous.subject.title == subject.title:
        turned = _aligned(words, places, previous)
        return WordMap(subject, labels, turned, is_turned=not np.allclose(turned, places, atol=1e-6))
    return WordMap(subject, labels, places)
