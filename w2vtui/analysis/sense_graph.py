"""Senses as the parts of a graph, in which each use of a word is linked to the uses most like it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.use_vectors import UseVectors
from w2vtui.model.tables import Floats
from w2vtui.stats import unit_rows

Labels = NDArray[np.intp]
Doubles = NDArray[np.float64]

LINKS = 15  # from each use
_SAME_DOCUMENT = 0.1  # taken off a cosine, since one document's uses share its names and its subject
_REGULARISER = 0.2  # of the mean degree. Without it, a few stray uses would make a part (Qin and Rohe 2013).
_LANCZOS_STEPS = 100
FEWEST_USES = 40  # to choose the number of senses from
_PIECES, _LEAST_SHARE, _LEAST_USES = 10, 0.02, 10  # a smaller group is no sense
# Of closeness. They were chosen on half of the words of benchmarks/senses.py.
_LEAST_JOINING, _LEAST_COSINE, _SMALLNESS, _APART = 0.02, 0.05, 0.35, 0.03
_ONWARD, _STEPS = 0.9, 30  # of a walk from a moved use: its chance to go on, and its length
_EVENING = 0.75  # at 1, a sense's size would give it no more of the doubtful uses
_MOST_DRAWN = 0.75  # of a sense's uses, into a new one
_PULL = 0.05  # of all the uses: how many one moved use weighs as


class Parts(NamedTuple):
    labels: Labels  # from 0, the largest first
    are_clear: bool  # there are several, and no two are one sense


def _numbered(labels: Labels) -> Labels:
    """Without gaps, the largest first."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _members(labels: Labels) -> Floats:
    return np.eye(int(labels.max()) + 1, dtype=np.float32)[labels]


def k_means(points: Floats, count: int) -> Labels:
    """By cosine; the best of a few starts by k-means++."""
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(4):
        centres = points[rng.integers(len(points), size=1)]
        while len(centres) < count:
            distances = np.maximum(1 - (points @ centres.T).max(axis=1), 1e-9).astype(float)
            centres = np.vstack([centres, points[rng.choice(len(points), p=distances / distances.sum())]])
        labels = np.zeros(0, np.intp)
        for _ in range(25):
            cosines, earlier = points @ centres.T, labels
            if np.array_equal(labels := cosines.argmax(axis=1), earlier):
                break
            centres = unit_rows(_members(labels).T @ points)
        outcomes.append((float(cosines.max(axis=1).sum()), labels))
    return _numbered(max(outcomes, key=lambda outcome: outcome[0])[1])


class UseGraph:
    def __init__(self, vectors: Floats, documents: NDArray[np.intp]) -> None:
        self._vectors, size = vectors, len(vectors)
        links = min(LINKS, max(size // 10, 3), max(size - 1, 1))
        nearest, weights = np.empty((size, links), np.intp), np.empty((size, links))
        for start in range(0, size, 256):
            part = slice(start, start + 256)
            cosines = vectors[part] @ vectors.T
            ranked = cosines - np.float32(_SAME_DOCUMENT) * (documents[part, None] == documents)
            np.fill_diagonal(ranked[:, start:], -np.inf)
            nearest[part] = np.argpartition(ranked, -links, axis=1)[:, -links:]
            weights[part] = np.take_along_axis(cosines, nearest[part], axis=1)
        own = np.repeat(np.arange(size), links)
        self._from, self._to = np.append(own, nearest), np.append(nearest, own)
        self._weights = np.tile(np.maximum(weights.ravel(), 1e-3), 2)
        self._degrees = self._gathered(np.ones(size))

    @classmethod
    def of(cls, uses: UseVectors) -> "UseGraph":
        return cls(uses.vectors, uses.documents)

    def _gathered(self, values: Doubles) -> Doubles:
        """For each use, the weighted sum of its neighbours' values."""
        return np.asarray(np.bincount(self._from, self._weights * values[self._to]), np.float64)

    def _spectrum(self, count: int) -> Floats:
        """The leading eigenvectors of the normalised graph, as columns, by Lanczos's method."""
        scale = (self._degrees + _REGULARISER * self._degrees.mean()) ** -0.5
        steps, rng = min(_LANCZOS_STEPS, len(scale)), np.random.default_rng(0)
        basis, images = np.zeros((2, steps, len(scale)))
        vector = np.zeros(len(scale))
        for step in range(steps):
            vector = vector + 1e-6 * rng.standard_normal(len(scale))  # which starts it, and restarts it at a dead end
            for _ in range(2):
                vector -= (basis[:step] @ vector) @ basis[:step]
            basis[step] = vector / np.linalg.norm(vector)
            vector = images[step] = scale * self._gathered(scale * basis[step])
        return np.asarray(basis.T @ np.linalg.eigh(basis @ images.T)[1][:, ::-1][:, :count], np.float32)

    def senses(self, count: int | None) -> Parts:
        """The graph is cut into small pieces, and the two most closely linked are merged again and again.

        That stops at `count`, or else once all are clearly apart.
        """
        size = len(self._vectors)
        if count == 1 or (count is None and size < FEWEST_USES):
            return Parts(np.zeros(size, np.intp), False)
        pieces = min(max(_PIECES, (count or 0) * 3 // 2), size)
        labels = k_means(unit_rows(self._spectrum(pieces)), pieces) if pieces < size else np.arange(size)
        while (groups := int(labels.max()) + 1) > 1:
            closeness = self._closeness(labels)
            is_small = np.bincount(labels) < max(_LEAST_SHARE * size, 0 if count else _LEAST_USES)
            are_clear = bool(closeness.max() < _APART and size >= FEWEST_USES)
            if groups <= count if count else are_clear and not is_small.any():
                return Parts(self._settled(labels), are_clear)
            if is_small.any():
                closeness[~is_small] = -np.inf
            first, second = np.unravel_index(closeness.argmax(), closeness.shape)
            labels = _numbered(np.where(labels == first, second, labels))
        return Parts(labels, False)

    def _are_typical(self, labels: Labels) -> NDArray[np.bool_]:
        """The half of each group that is nearest to its centre."""
        cosines = (self._vectors * unit_rows(_members(labels).T @ self._vectors)[labels]).sum(axis=1)
        medians = np.array([np.median(cosines[labels == label]) for label in range(labels.max() + 1)])
        return np.asarray(cosines >= medians[labels])

    def _closeness(self, labels: Labels) -> Doubles:
        """Of each two groups: the share of their links that join them, times their cosine.

        Only typical uses count, since those with bland contexts would join any two senses. It is raised where one
        group is small, since any word has a few uses that are alike.
        """
        count, shares = int(labels.max()) + 1, np.bincount(labels) / len(labels)
        is_typical = self._are_typical(labels)
        weights = self._weights * (is_typical[self._from] & is_typical[self._to]) + 1e-12
        links = np.bincount(labels[self._from] * count + labels[self._to], weights, count**2).reshape(count, -1)
        joining = links / links.sum(axis=1) + links / links.sum(axis=1)[:, None]
        centres = unit_rows(_members(labels)[is_typical].T @ self._vectors[is_typical])
        closeness = (joining + _LEAST_JOINING) * (np.maximum(centres @ centres.T, 0) + _LEAST_COSINE)
        closeness *= np.minimum(shares, shares[:, None]) ** -_SMALLNESS
        np.fill_diagonal(closeness, -np.inf)
        return np.asarray(closeness)

    def _settled(self, labels: Labels) -> Labels:
        """A piece may have mixed senses, so each use but the typical goes where most walks from it end."""
        is_typical = self._are_typical(labels)
        cores = (_members(labels) * is_typical[:, None]).T.astype(float)
        reached = np.array([self._walked(core) / core.sum() ** _EVENING for core in cores])
        return _numbered(np.where(is_typical | ~reached.any(axis=0), labels, reached.argmax(axis=0)))

    def _walked(self, starts: Doubles) -> Doubles:
        """For each use, the mean of these values where walks from it end."""
        values = starts
        for _ in range(_STEPS):
            values = (1 - _ONWARD) * starts + _ONWARD * self._gathered(values) / self._degrees
        return values

    def _circle(self, at: int, is_free: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The free uses around one that have the fewest links to the rest (Andersen, Chung and Lang 2006)."""
        nearness = self._walked(np.eye(1, len(is_free), at)[0])
        order = np.argsort(-nearness, kind="stable")
        order = order[is_free[order] & (nearness[order] > 0)][: int(is_free.sum() * _MOST_DRAWN)]
        rank = np.full(len(is_free), len(order))
        rank[order] = np.arange(len(order))
        weights = self._weights * (is_free[self._from] & is_free[self._to]) + 1e-12
        inside, volumes = (
            np.bincount(ranks, weights, len(order) + 1)[:-1].cumsum()
            for ranks in (np.maximum(rank[self._from], rank[self._to]), rank[self._from])
        )
        cuts = (1 - inside / volumes) / (1 - volumes / weights.sum())  # normalised
        return order[: cuts.argmin() + 1] if len(order) else order

    def following(self, labels: Labels, is_moved: NDArray[np.bool_], at: int, sense: int) -> Labels:
        """The labels once one use has gone to a sense, and has drawn those like it along. Moved ones stay."""
        labels, left = labels.copy(), labels[at]
        is_free = (labels == left) & ~is_moved
        if sense > labels.max():
            is_free[at] = True
            labels[self._circle(at, is_free)] = sense
        else:
            labels[at] = sense
            sides = (labels == sense) * 1.0 - (labels == left)
            held = self._walked(sides * np.where(is_moved, _PULL * len(labels), 1))
            pull = self._walked(np.eye(1, len(labels), at)[0] * _PULL * len(labels))
            labels[is_free & (held > 0) & (pull > 0.05)] = sense
        labels[at] = sense
        return labels
