"""Words in known categories: whether their clusters fall along those, and which word does not belong."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.evaluation.intervals import numbered, spread_of_share
from w2vtui.evaluation.question_sets import CATEGORY, Candidates, QuestionSet, sample, tally
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_files import SetTable
from w2vtui.model.tables import Floats
from w2vtui.tables.cells import number

Labels = NDArray[np.intp]
_MOST_WORDS = 10_000  # all their distances are held at once
_CATEGORY_HEADINGS = (CATEGORY, "words?|noun|verb|concept|item|member|term")
_SUBSAMPLES = 10
_SHUFFLES = 50
_PURITY = Measure(
    "purity",
    "Words were put in as many clusters as they have categories, by Ward's method on unit vectors. Purity is the "
    "share that are of their cluster's commonest category; its interval is over words.",
    "Misplaced in {}",
    ("word", "category", "placed with"),
    "{}",
)
_OUTLIER_HEADINGS = ("words|members|inliers|cluster(words)?", "outliers?")
_OUTLIER_ACCURACY = Measure(
    "accuracy",
    "An outlier counts as found if its mean cosine to a group's known words is lower than that of any of them; its "
    "interval is over groups.",
    "Outliers missed in {}",
    ("expected", "answer", "category"),
    "{} ~ {}",
)


def _ward(units: Floats, count: int) -> Labels:
    """Ward's clusters, by chains of nearest neighbours. That takes quadratic time, and no random start."""
    sizes = np.ones(len(units), np.float32)
    costs = np.maximum(1 - units @ units.T, 0)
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


def _clustering_variance(units: Floats, categories: Labels, is_right: NDArray[np.bool_]) -> float:
    """The variance that comes from other words clustering otherwise, found by leaving out a fifth of them."""
    rng = np.random.default_rng(0)
    shifts = []
    for _ in range(_SUBSAMPLES):
        kept = rng.permutation(len(units))[: -(-4 * len(units) // 5)]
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
            return Score(self.name, "categories", None, len(known), len(self.members), measure=_PURITY)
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
        spread = replace(
            spread_of_share(outcomes), extra_variance=_clustering_variance(units, categories, placed == categories)
        )
        found = Score(self.name, "categories", *tally(outcomes), mistakes=mistakes, outcomes=outcomes)
        return replace(found, baselines={"random": float(by_chance)}, measure=_PURITY, spread=spread)


def read_categories(table: SetTable) -> CategorySet | None:
    records = table.records(*_CATEGORY_HEADINGS)
    if not records or (not table.columns and table.headed(*_CATEGORY_HEADINGS, "w(ord)?2")):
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


@dataclass(frozen=True)
class OutlierSet(QuestionSet):
    groups: list[tuple[str, list[str], list[str]]]  # a name, its words and its outliers

    def score(self, candidates: Candidates) -> Score:
        results, guess_rates, mistakes = [], [], []
        for name, words, outliers in self.groups:
            members = list(dict.fromkeys(candidates.known(words)))
            for outlier in map(candidates.row, outliers):
                if outlier is None or outlier in members or len(members) < 2:
                    results.append(np.nan)
                    continue
                units = candidates.vectors.units(rows := [*members, outlier])
                answer = rows[int((units @ units.sum(axis=0)).argmin())]
                results.append(float(answer == outlier))
                guess_rates.append(1 / len(rows))
                if answer != outlier:
                    mistakes.append((candidates.words[outlier], candidates.words[answer], name))
        outcomes = np.array(results)
        groups = numbered((tuple(words), tuple(words)) for _, words, outliers in self.groups for _ in outliers)
        found = Score(
            self.name, "outliers", *tally(outcomes), mistakes=mistakes, outcomes=outcomes, measure=_OUTLIER_ACCURACY
        )
        guess_rate = float(np.mean(guess_rates)) if guess_rates else None
        return replace(found, baselines={"chance": guess_rate}, spread=spread_of_share(outcomes, groups))


def _words(text: str) -> list[str]:
    """A list as Python prints it, or words with commas or spaces between them."""
    text = " ".join(text.split())
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if text.startswith("["):
            return [str(word) for word in ast.literal_eval(text) if word]
    words = re.split(r"[,;|]" if re.search(r"[,;|]", text) else r"\s+", text)
    return [bare for word in words if (bare := word.strip(" []'\"‘’“”"))]


def read_outliers(table: SetTable) -> OutlierSet | None:
    records = table.records(f"{CATEGORY}|name", *_OUTLIER_HEADINGS) or (
        not table.columns and table.records(*_OUTLIER_HEADINGS)
    )
    if not records or (table.columns and any(number(cells[-1]) is not None for _, cells in records)):
        return None
    groups = []
    for line, (*name, listed, odd) in records:
        words, outliers = _words(listed), _words(odd)
        if len(words) < 2 or not outliers:
            raise W2VError(f"Line {line} of {table.path} needs two or more words, and an outlier.", "Fill it in.")
        groups.append(("".join(name) or f"line {line}", words, outliers))
    return OutlierSet(table.name, groups)
