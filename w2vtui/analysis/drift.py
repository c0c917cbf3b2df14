"""How a word's vector moves between periods, and how far its units bear that out.

A period may have only two or three units, which cannot say how much units differ. So the periods share that knowledge.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.meanings import Meanings, Witnesses
from w2vtui.model.tables import Floats
from w2vtui.stats import dots, t_quantile

Reals = NDArray[np.float64]

SHUFFLES = 199
BORROWED = 12  # degrees of freedom: how much all the periods count in a period's variance, beside its own units
LENGTHS_VARY = 0.3  # the standard deviation of periods' true squared lengths, as a share of their mean
_LEAST_SIGNAL = 0.1  # of a squared length, however much of it seems to be noise
_RATIOS = np.geomspace(0.002, 2, 25)  # of the variance between units to that between uses


def _of_residuals(weights: Reals, variances: Reals) -> Reals:
    """The variance of each value's distance from their weighted mean."""
    return np.asarray(variances * (1 - 2 * weights) + weights**2 @ variances)


@lru_cache(64)
def _orders(size: int) -> NDArray[np.intp]:
    """So many things as they stand, and then shuffled. The seed is fixed, so results repeat."""
    chance = np.random.default_rng(0)
    return np.array([np.arange(size), *(chance.permutation(size) for _ in range(SHUFFLES))])


class Drift:
    def __init__(self, meanings: Meanings, periods: Sequence[Witnesses]) -> None:
        """Some period must have two units."""
        self._meanings, self._periods = meanings, periods
        self.offsets = np.array([period.weights @ period.offsets for period in periods])
        self._sizes = np.array([len(period.weights) for period in periods])
        parts = np.vstack(
            [np.column_stack([_of_residuals(p.weights, v) for v in (p.between, p.within)]) for p in periods]
        )
        owners = np.arange(len(periods)).repeat(self._sizes)
        is_telling = parts[:, 1] > 1e-9  # unlike a unit that is alone in its period
        self._parts, self._owners = parts[is_telling], owners[is_telling]
        self._residuals = np.vstack([p.offsets for p in periods])[is_telling] - self.offsets[self._owners]
        self._parts_of_means = np.array([(p.weights**2 @ p.between, p.weights**2 @ p.within) for p in periods])
        squares = (self._residuals**2).sum(axis=1)
        self._ratio = self._likeliest_ratio(squares)
        self._noise = self._variances(squares[:, None], self._ratio, BORROWED)[0]

    def _likeliest_ratio(self, squares: Reals) -> float:
        expected = self._parts[:, :1] * _RATIOS + self._parts[:, 1:]
        misfit = np.log((squares[:, None] / expected).mean(axis=0) + 1e-30) + np.log(expected).mean(axis=0)
        return float(_RATIOS[misfit.argmin()])

    def _variances(self, squares: Reals, ratio: float, borrowed: float) -> tuple[Reals, Reals]:
        """Of the periods' means, with their degrees of freedom. The squared residuals have a column for each period."""
        count, freedom = len(self._sizes), self._sizes - 1
        scaled = np.broadcast_to(squares / (self._parts @ (ratio, 1))[:, None], (len(squares), count))
        shares = (freedom / self._sizes)[self._owners]
        own = np.bincount(self._owners, shares * scaled[np.arange(len(scaled)), self._owners], count)
        others = freedom.sum() - freedom
        lent = np.minimum(others, borrowed)
        mean = (own + (shares @ scaled - own) * lent / np.maximum(others, 1)) / (freedom + lent)
        return mean * (self._parts_of_means @ (ratio, 1)), freedom + lent

    def _along(self, directions: Reals) -> tuple[Reals, Reals]:
        """The variance of each period's mean along a direction of its own, and its degrees of freedom."""
        squares = (self._residuals @ directions.T) ** 2
        return self._variances(squares, self._likeliest_ratio(squares @ (1 / (self._noise + 1e-30))), BORROWED)

    @cached_property
    def _lengths(self) -> tuple[Reals, Reals]:
        """Each period's squared length without its noise, and how far that rests on the period itself.

        Noise lengthens a mean of few uses, which would shrink all its cosines.
        """
        raw = (self.offsets**2).sum(axis=1)
        own, variances = raw - self._noise, 4 * self._along(self.offsets)[0] + 1e-30
        usual = np.average(own, weights=1 / (self._noise + 1e-30))
        leeway = (LENGTHS_VARY * usual) ** 2
        trust = leeway / (leeway + variances)
        return np.maximum(trust * own + (1 - trust) * usual, _LEAST_SIGNAL * raw + 1e-30), trust

    def curve(self, target: Floats) -> Reals:
        """For each period, its cosine with a unit vector, and the ends of a 95% interval."""
        origin, radius = self._meanings.origin, self._meanings.radius
        squares, trust = self._lengths
        scales = radius / np.sqrt(squares)
        norms = np.sqrt(np.maximum(origin @ origin + radius**2 + 2 * scales * (self.offsets @ origin), 1e-12))
        scores = (origin @ target + scales * (self.offsets @ target)) / norms
        slopes = (scales / norms)[:, None] * (target - (scores / norms)[:, None] * origin)
        slopes -= (trust * dots(slopes, self.offsets) / squares)[:, None] * self.offsets
        variances, freedom = self._along(slopes)
        margins = np.sqrt(variances) * [t_quantile(0.025, degrees) for degrees in freedom.tolist()]
        scores = np.clip(scores, -1, 1)
        return np.asarray(np.clip(np.column_stack([scores, scores - margins, scores + margins]), -1, 1))

    def p_value(self) -> float:
        """Of the periods' differing at all. A word whose contexts stay has not changed, whatever the style does."""
        without_style = np.vstack([period.offsets for period in self._periods])
        with_style = np.vstack([period.offsets + period.style for period in self._periods])
        return max(self._shuffled(without_style), self._shuffled(with_style))

    def _shuffled(self, offsets: Floats) -> float:
        precisions = 1 / np.concatenate([self._ratio * p.between + p.within for p in self._periods])
        weighted = ((offsets - np.average(offsets, 0, precisions)) * precisions[:, None]).astype(np.float32)
        spreads = np.zeros(1 + SHUFFLES)
        for rows in np.split(_orders(len(offsets)), np.cumsum(self._sizes)[:-1], axis=1):  # of a period, in each order
            sums = weighted[rows].sum(axis=1)
            spreads += dots(sums, sums) / precisions[rows].sum(axis=1)
        return float(np.mean(spreads >= spreads[0] * (1 - 1e-5)))

    def _weights(self, which: NDArray[np.bool_]) -> Reals:
        return np.asarray(1 / (self._noise[which] + np.median(self._noise[which]) + 1e-30))

    def mean(self, which: NDArray[np.bool_]) -> Floats:
        """The vector of some periods together."""
        return self._meanings.placed(np.average(self.offsets[which], 0, self._weights(which)))

    def poles(self, which: NDArray[np.bool_]) -> list[Floats]:
        """The vectors of the two sets into which some periods fall most clearly; that of the earlier comes first."""
        offsets = self.offsets[which] / np.linalg.norm(self.offsets[which], axis=1, keepdims=True)
        weights = self._weights(which)
        centred = (offsets - np.average(offsets, 0, weights)) * np.sqrt(weights)[:, None]
        leanings = np.zeros(len(which))
        leanings[which] = np.linalg.svd(centred, full_matrices=False)[0][:, 0]
        strong = np.abs(leanings) >= np.where(leanings > 0, leanings.max(), -leanings.min()) / 2
        sides = [which & strong & (sign * leanings > 0) for sign in (1, -1)]
        sides = sorted((side for side in sides if side.any()), key=lambda side: np.flatnonzero(side).mean())
        return [self.mean(side) for side in sides]
