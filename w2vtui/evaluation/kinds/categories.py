"""Whether clusters of words fall along their known categories."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.intervals import spread_of_share
from w2vtui.evaluation.kinds.base import CATEGORY, QuestionSet, sample, tally
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_table import SetTable
from w2vtui.model.tables import Floats

Labels = NDArray[np.intp]
_MOST_WORDS = 10_000  # all their distances are held at once
_HEADINGS = (CATEGORY, "words?|noun|verb|concept|item|member|term")
_RETRIES, _SHUFFLES = 10, 50
_MEASURE = Measure(
    "purity",
    "Words were put in as many clusters as they have categories, by Ward's method on unit vectors. Purity is the "
    "share that are of their cluster's commonest category; its interval is over words.",
    "Misplaced in {}",
    ("word", "category", "placed with"),
    "{}",
)


def _ward(units: Floats, count: int) -> Labels:
    """Follows chains of nearest neighbours, which takes time in the square of the words and no random start."""
    costs, sizes = np.maximum(1 - units @ units.T, 0), np.ones(len(units), np.float32)
    costs = np.minimum(costs, costs.T)
    np.fill_diagonal(costs, np.inf)
    chain: list[int] = []
    merges: list[tuple[float, int, int]] = []
    while len(merges) < len(units) - 1:
        chain = chain or [int(sizes.argmax())]
        a = chain[-1]
        b = int(costs[a].argmin())
        if len(chain) < 2 or costs[a, b] < costs[a, chain[-2]]:
            chain.append(b)
            continue
        b, chain = chain[-2], chain[:-2]
        merges.append((float(costs[a, b]), a, b))
        joined = (sizes + sizes[a]) * costs[a] + (sizes + sizes[b]) * costs[b] - sizes * costs[a, b]
        costs[a] = costs[:, a] = joined / (sizes + sizes[a] + sizes[b])
        costs[b] = costs[:, b] = np.inf
        sizes[a], sizes[b] = sizes[a] + sizes[b], 0
    labels = np.arange(len(units))
    for _, a, b in sorted(merges)[: max(len(units) - count, 0)]:
        labels[labels == labels[b]] = labels[a]
    return np.unique(labels, return_inverse=True)[1]


def _commonest(clusters: Labels, categories: Labels) -> Labels:
    """For each word, the commonest category in its cluster."""
    counts = np.zeros((clusters.max() + 1, categories.max() + 1), np.intp)
    np.add.at(counts, (clusters, categories), 1)
    return np.asarray(counts.argmax(axis=1)[clusters])


def _unsteadiness(units: Floats, categories: Labels, is_right: NDArray[np.bool_]) -> float:
    """Other words would also cluster otherwise. This is the variance of that, from leaving out a fifth of them."""
    generator, shifts = np.random.default_rng(0), []
    for _ in range(_RETRIES):
        kept = generator.permutation(len(units))[: -(-4 * len(units) // 5)]
        placed = _commonest(_ward(units[kept], int(categories.max()) + 1), categories[kept])
        shifts.append(np.mean(placed == categories[kept]) - is_right[kept].mean())
    return float(np.var(shifts, ddof=1))


@dataclass(frozen=True)
class CategorySet(QuestionSet):
    members: list[tuple[str, str]]  # a category, and a word of it

    def thinned(self, most: int) -> Self:
        return replace(self, members=sample(self.members, most // 3))

    def score(self, candidates: Candidates) -> Score:
        known = {at: row for at, (_, word) in enumerate(self.members) if (row := candidates.row(word)) is not None}
        names, categories = np.unique([self.members[at][0] for at in known], return_inverse=True)
        if not 1 < len(names) < len(known):  # any vectors would be pure
            return Score(self.name, "categories", None, len(known), len(self.members), measure=_MEASURE)
        units = candidates.vectors.units(list(known.values()))
        placed = _commonest(clusters := _ward(units, len(names)), categories)
        outcomes = np.full(len(self.members), np.nan)
        outcomes[list(known)] = placed == categories
        shuffle = np.random.default_rng(0).permutation
        by_chance = np.mean([_commonest(shuffle(clusters), categories) == categories for _ in range(_SHUFFLES)])
        mistakes = [
            (candidates.words[row], str(names[own]), str(names[other]))
            for row, own, other in zip(known.values(), categories, placed, strict=True)
            if own != other
        ]
        spread = replace(spread_of_share(outcomes), unsteadiness=_unsteadiness(units, categories, placed == categories))
        found = Score(self.name, "categories", *tally(outcomes), mistakes=mistakes, outcomes=outcomes)
        return replace(found, baselines={"random": float(by_chance)}, measure=_MEASURE, spread=spread)


def read(table: SetTable) -> CategorySet | None:
    records = table.records(*_HEADINGS)
    if not records or (not table.columns and table.headed(*_HEADINGS, "w(ord)?2")):
        return None
    for line, (category, _) in records:
        if not category:
            raise W2VError(f"Line {line} of {table.path} has no category.", "Fill it in.")
    members = list(dict.fromkeys((category, word) for _, (category, word) in records if word))
    if not members:
        raise W2VError(f"{table.path} has categories, but no words in them.", "Fill them in.")
    if len(members) > _MOST_WORDS:
        raise W2VError(f"{table.path} has {len(members):,} words in categories; the limit is {_MOST_WORDS:,}.")
    return CategorySet(table.name, members)
