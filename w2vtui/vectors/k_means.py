"""k-means over the vocabulary, by cosine."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UsageError
from w2vtui.model.tables import Floats
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors

MOST_CLUSTERS = 5000
_FITTED = 30_000  # the commonest words place the centres; the rest only join them
_ROUNDS = 25
_BATCH = 4096


@dataclass(frozen=True)
class Clusters:
    words: list[str]
    labels: NDArray[np.intp]  # from 1, largest cluster first; 0 for a zero vector
    closeness: Floats  # each word's cosine to its centre

    def __len__(self) -> int:
        return int(self.labels.max())

    def members(self, label: int) -> NDArray[np.intp]:
        """Commonest first."""
        return np.flatnonzero(self.labels == label)

    def typical(self, label: int, count: int) -> list[int]:
        """The most central of the commoner members."""
        common = self.members(label)[: 10 * count]
        return [int(row) for row in common[np.argsort(-self.closeness[common])[:count]]]

    def summary(self) -> Table:
        sizes = np.bincount(self.labels).tolist()
        rows = [
            (label, sizes[label], " ".join(self.words[row] for row in self.typical(label, 8)))
            for label in range(1, len(sizes))
        ]
        return Table(("cluster", "size", "typical"), rows)

    def table(self) -> Table:
        return Table(
            ("word", "cluster"),
            [(word, label or None) for word, label in zip(self.words, self.labels.tolist(), strict=True)],
        )


def usual_count(words: int) -> int:
    return max(min(2, words), min(100, round((words / 2) ** 0.5)))


def _assign(vectors: Vectors, rows: int, centres: Floats) -> tuple[NDArray[np.intp], Floats]:
    parts = (vectors.units(slice(at, min(at + _BATCH, rows))) @ centres.T for at in range(0, rows, _BATCH))
    labels, closeness = zip(*((part.argmax(axis=1), part.max(axis=1)) for part in parts), strict=True)
    return np.concatenate(labels), np.concatenate(closeness)


def _first_centres(units: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: of a few words drawn far from the centres so far, take the one that helps most."""
    distances = np.where(units.any(axis=1), 2.0, 0.0)
    chosen: list[int] = []
    while len(chosen) < count and distances.sum() > 1e-4:
        drawn = rng.choice(len(units), 4, p=distances / distances.sum())
        outcomes = np.minimum(distances, np.maximum(1 - units[drawn] @ units.T, 0))
        best = int(outcomes.sum(axis=1).argmin())
        chosen.append(drawn[best])
        distances = outcomes[best]
    return np.asarray(units[chosen or [0]])


def cluster(
    vectors: Vectors, count: int | None = None, seed: int = 1, progress: OnProgress = lambda _: None
) -> Clusters:
    count = count or usual_count(len(vectors))
    if count > (most := min(len(vectors), MOST_CLUSTERS)):
        raise UsageError(f"These vectors allow at most {most:,} clusters, not {count:,}.")
    units = vectors.units(slice(_FITTED))
    centres = _first_centres(units[: max(5000, 4 * count)], count, np.random.default_rng(seed))
    labels = None
    for done in range(_ROUNDS):
        progress(done / _ROUNDS)
        earlier = labels
        labels, _ = _assign(vectors, len(units), centres)
        if earlier is not None and np.mean(earlier != labels) < 0.002:
            break
        order = np.argsort(labels, kind="stable")
        used, starts = np.unique(labels[order], return_index=True)
        sums = np.array([part.sum(axis=0) for part in np.split(units[order], starts[1:])])
        centres[used] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    labels, closeness = _assign(vectors, len(vectors), centres)
    usable = vectors.norms > 0
    by_size = np.argsort(np.argsort(-np.bincount(labels[usable], minlength=len(centres)), kind="stable"))
    return Clusters(vectors.lexicon.vocabulary.words, np.where(usable, by_size[labels] + 1, 0), closeness)
