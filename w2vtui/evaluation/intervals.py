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
    """What a score's standard error is worked out from: each question's influence value, and its units."""

    influence: Numbers  # how far each question moves the score; NaN if it was not answered
    units: NDArray[np.intp]
    sections: NDArray[np.intp]  # another sample would have the same sections, with other units in them
    extra_variance: float = 0.0  # variance that no one question accounts for

    def minus(self, other: "Spread") -> "Spread":
        """The spread of the difference between two scores on the same questions."""
        influence = np.nan_to_num(self.influence) - np.nan_to_num(other.influence)
        influence[np.isnan(self.influence) & np.isnan(other.influence)] = np.nan
        return replace(self, influence=influence, extra_variance=self.extra_variance + other.extra_variance)

    def _uses(self) -> NDArray[np.intp]:
        return np.unique(self.units[~np.isnan(self.influence)], return_counts=True)[1]

    def unit_count(self) -> int:
        return len(self._uses())

    def critical_value(self, tail: float = 0.025) -> float | None:
        """An interval's half width, in standard errors. None if there are too few units to tell."""
        if len(uses := self._uses()) < _FEWEST_UNITS:
            return None
        return t_quantile(tail, max(float(uses.sum() ** 2 / (uses @ uses)) - 1, 1))

    def variance(self) -> float:
        answered = ~np.isnan(self.influence)
        influence = self.influence[answered]
        units = self.units[answered]
        sections = self.sections[answered]
        size = int(units.max()) + 1
        by_unit = np.zeros(size)
        for section in np.unique(sections):
            first, second = units[sections == section].T
            part = influence[sections == section]
            named = np.append(first, second[first != second])
            weights = np.append(part, part[first != second])
            left = np.maximum(1 - np.bincount(named, minlength=size) / len(part), 0.25)
            by_unit += np.bincount(named, weights, size) / left
        # Questions with both units in common have been counted under each.
        couples, couple_of = np.unique(units[:, 0].astype(np.int64) * size + units[:, 1], return_inverse=True)
        squares = np.bincount(couple_of, influence) ** 2
        twice = squares[couples // size != couples % size].sum()
        return float(max(by_unit @ by_unit - twice, squares.sum())) + self.extra_variance


def spread_of_share(
    outcomes: Numbers, units: NDArray[np.intp] | None = None, sections: NDArray[np.intp] | None = None
) -> Spread:
    """The spread of a share of right answers. Without `units`, the questions are independent."""
    units = np.repeat(np.arange(len(outcomes)), 2).reshape(-1, 2) if units is None else units
    answered = ~np.isnan(outcomes)
    strata = np.zeros(len(outcomes), np.intp)
    for section in np.unique(sections) if sections is not None else ():
        if len(np.unique(units[answered & (sections == section)])) >= 2 * _FEWEST_UNITS:  # smaller ones are pooled
            strata[sections == section] = section + 1
    means = np.bincount(strata, np.nan_to_num(outcomes)) / np.maximum(np.bincount(strata, answered), 1)
    return Spread((outcomes - means[strata]) / max(int(answered.sum()), 1), units, strata)


def share_interval(share: float, answered: int, spread: Spread) -> Interval:
    """Wilson's interval, for as many independent questions as these amount to."""
    if (critical_value := spread.critical_value()) is None:
        return None
    variance = spread.variance()
    effective_size = share * (1 - share) / variance if variance > 1e-15 and 0 < share < 1 else spread.unit_count()
    pad = critical_value**2 / min(answered, effective_size)
    middle = share + pad / 2
    half = math.sqrt(pad * share * (1 - share) + pad**2 / 4)
    return max(min((middle - half) / (1 + pad), share), 0.0), min(max((middle + half) / (1 + pad), share), 1.0)


def correlation_interval(correlation: float, answered: int, spread: Spread) -> Interval:
    """An interval on Fisher's scale, which is never narrower than independent normal pairs would give."""
    if answered < _FEWEST_UNITS or (critical_value := spread.critical_value()) is None:
        return None
    inside = correlation if abs(correlation) < 1 - 1e-9 else math.copysign(1 - 6 / answered**3, correlation)
    half = critical_value * max(math.sqrt(spread.variance()) / (1 - inside**2), (answered - 3) ** -0.5)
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
    # A pair has influence through its own ranks, and through shifting those of the others.
    own = x * y - correlation * (x**2 + y**2) / 2
    own += _above(groups[0], y - correlation * x) / ranks[0].std()
    own += _above(groups[1], x - correlation * y) / ranks[1].std()
    influence = np.full(len(ours), np.nan)
    influence[answered] = (own - own.mean()) / count
    return correlation, Spread(influence, units, np.zeros(len(ours), np.intp)), gaps
