"""How much a score would move with another sample of questions.

Questions that share a unit, such as a word pair, go right or wrong together. So errors are summed by unit before they
are squared, which is what leaving out one unit at a time comes to (the jackknife), at no cost.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.results.charts import Interval
from w2vtui.stats import t_quantile

Numbers = NDArray[np.float64]
_FEWEST_UNITS = 5


def numbered(units: Iterable[tuple[Hashable, Hashable]]) -> NDArray[np.intp]:
    """The two units of each question, as numbers. One with a single unit names it twice."""
    numbers: dict[Hashable, int] = {}
    rows = [(numbers.setdefault(a, len(numbers)), numbers.setdefault(b, len(numbers))) for a, b in units]
    return np.sort(np.array(rows, np.intp).reshape(-1, 2), axis=1)


@dataclass(frozen=True, eq=False)
class Spread:
    pulls: Numbers  # how far each question moves the score; NaN if it was not answered
    units: NDArray[np.intp]
    sections: NDArray[np.intp]  # another sample would have the same sections, with other units in them
    unsteadiness: float = 0.0  # variance that no one question accounts for

    def minus(self, other: "Spread") -> "Spread":
        """Of the difference between two scores on the same questions."""
        pulls = np.nan_to_num(self.pulls) - np.nan_to_num(other.pulls)
        pulls[np.isnan(self.pulls) & np.isnan(other.pulls)] = np.nan
        return replace(self, pulls=pulls, unsteadiness=self.unsteadiness + other.unsteadiness)

    def _uses(self) -> NDArray[np.intp]:
        return np.unique(self.units[~np.isnan(self.pulls)], return_counts=True)[1]

    def unit_count(self) -> int:
        return len(self._uses())

    def reach(self, tail: float = 0.025) -> float | None:
        """In standard errors. None if there are too few units to tell."""
        if len(uses := self._uses()) < _FEWEST_UNITS:
            return None
        return t_quantile(tail, max(float(uses.sum() ** 2 / (uses @ uses)) - 1, 1))

    def variance(self) -> float:
        answered = ~np.isnan(self.pulls)
        pulls, units, sections = self.pulls[answered], self.units[answered], self.sections[answered]
        size = int(units.max()) + 1
        by_unit = np.zeros(size)
        for section in np.unique(sections):
            (first, second), part = units[sections == section].T, pulls[sections == section]
            named, weights = np.append(first, second[first != second]), np.append(part, part[first != second])
            left = np.maximum(1 - np.bincount(named, minlength=size) / len(part), 0.25)
            by_unit += np.bincount(named, weights, size) / left
        # Questions with both units in common have been counted under each.
        couples, couple_of = np.unique(units[:, 0] * size + units[:, 1], return_inverse=True)
        squares = np.bincount(couple_of, pulls) ** 2
        twice = squares[couples // size != couples % size].sum()
        return float(max(by_unit @ by_unit - twice, squares.sum())) + self.unsteadiness


def spread_of_share(
    outcomes: Numbers, units: NDArray[np.intp] | None = None, sections: NDArray[np.intp] | None = None
) -> Spread:
    """Without `units`, the questions are independent."""
    units = np.repeat(np.arange(len(outcomes)), 2).reshape(-1, 2) if units is None else units
    answered, strata = ~np.isnan(outcomes), np.zeros(len(outcomes), np.intp)
    for section in np.unique(sections) if sections is not None else ():
        if len(np.unique(units[answered & (sections == section)])) >= 2 * _FEWEST_UNITS:  # smaller ones are pooled
            strata[sections == section] = section + 1
    means = np.bincount(strata, np.nan_to_num(outcomes)) / np.maximum(np.bincount(strata, answered), 1)
    return Spread((outcomes - means[strata]) / max(int(answered.sum()), 1), units, strata)


def share_interval(share: float, answered: int, spread: Spread) -> Interval:
    """Wilson's, for as many independent questions as these are worth."""
    if (reach := spread.reach()) is None:
        return None
    variance = spread.variance()
    worth = min(answered, share * (1 - share) / variance if variance > 1e-15 and 0 < share < 1 else spread.unit_count())
    pad = reach**2 / worth
    middle, half = share + pad / 2, math.sqrt(pad * share * (1 - share) + pad**2 / 4)
    return max(min((middle - half) / (1 + pad), share), 0.0), min(max((middle + half) / (1 + pad), share), 1.0)


def correlation_interval(correlation: float, answered: int, spread: Spread) -> Interval:
    """On Fisher's scale, and never narrower than independent normal pairs would give."""
    if answered < _FEWEST_UNITS or (reach := spread.reach()) is None:
        return None
    inside = correlation if abs(correlation) < 1 - 1e-9 else math.copysign(1 - 6 / answered**3, correlation)
    half = reach * max(math.sqrt(spread.variance()) / (1 - inside**2), (answered - 3) ** -0.5)
    low, high = (math.tanh(math.atanh(inside) + step) for step in (-half, half))
    return min(low, correlation), max(high, correlation)


def _above(groups: NDArray[np.intp], weights: Numbers) -> Numbers:
    """For each value, the weight of those above it. Ties count half."""
    sums = np.bincount(groups, weights)
    return np.asarray((sums.sum() - np.cumsum(sums) + sums / 2)[groups])


def spearman(ours: Numbers, theirs: Numbers, units: NDArray[np.intp]) -> tuple[float | None, Spread | None, Numbers]:
    """The correlation where `ours` is not NaN, its spread, and how far apart each of those pairs' two ranks are."""
    answered = ~np.isnan(ours)
    count = int(answered.sum())
    groups = [np.unique(values[answered], return_inverse=True)[1] for values in (ours, theirs)]
    ranks = [count - _above(group, np.ones(count)) for group in groups]
    gaps = abs(ranks[0] - ranks[1])
    if count < 2 or not all(map(np.ptp, ranks)):
        return None, None, gaps
    correlation = float(np.corrcoef(ranks[0], ranks[1])[0, 1])
    x, y = ((rank - rank.mean()) / rank.std() for rank in ranks)
    # A pair pulls by its own ranks, and by shifting those of the others.
    pull = x * y - correlation * (x**2 + y**2) / 2
    pull += _above(groups[0], y - correlation * x) / ranks[0].std()
    pull += _above(groups[1], x - correlation * y) / ranks[1].std()
    pulls = np.full(len(ours), np.nan)
    pulls[answered] = (pull - pull.mean()) / count
    return correlation, Spread(pulls, units, np.zeros(len(ours), np.intp)), gaps
