"""The permutation test of whether two groups of units put different things around a word."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import HALF_WEIGHT_AT
from w2vtui.analysis.effects import change_of_context
from w2vtui.model.tables import Floats
from w2vtui.stats import dots, false_discovery_rates

SHUFFLES = 499
_WORDS_AT_ONCE = 250
_ROUNDING = 1e-5  # of a word's whole spread


class Tested(NamedTuple):
    z: NDArray[np.float64]
    p: NDArray[np.float64]
    q: NDArray[np.float64]
    effect: NDArray[np.float64]


def p_values(z: Floats) -> NDArray[np.float64]:
    """`z` is by word and split, the real split first."""
    # One word's shuffles cannot give a p-value small enough to survive thousands of tests, so all words' are pooled.
    pooled = z[:, 1:].flatten()
    pooled.sort()
    ties = np.float32(1e-3)  # rounding must not lift the real split above a shuffle that repeats it
    return np.asarray((1 + len(pooled) - np.searchsorted(pooled, z[:, 0] - ties)) / (1 + len(pooled)))


def in_parts(words: int, progress: Callable[[float], None]) -> Iterator[slice]:
    for start in range(0, words, _WORDS_AT_ONCE):
        progress(start / words)
        yield slice(start, start + _WORDS_AT_ONCE)


class Splits:
    """The real split and its shuffles: by unit and split, 1 for side A and 0 for side B."""

    def __init__(self, is_a: NDArray[np.bool_], strata: NDArray[np.intp]) -> None:
        rng = np.random.default_rng(0)
        values, self.stratum_of = np.unique(strata, return_inverse=True)
        self.members = [np.flatnonzero(strata == value) for value in values]
        self.is_member = (values[:, None] == strata).astype(np.float32)  # by stratum and unit
        self.in_a = np.tile(is_a[:, None], 1 + SHUFFLES).astype(np.float32)
        for units in self.members:
            self.in_a[units, 1:] = rng.permuted(self.in_a[units, 1:], axis=0)
        self.pairs = np.triu_indices(len(is_a), 1)
        self.cells = self.is_member * np.array([is_a, ~is_a])[:, None]  # by side, stratum and unit

    @cached_property
    def both_in_a(self) -> Floats:
        return np.asarray(self.in_a[self.pairs[0]] * self.in_a[self.pairs[1]])


def _residuals(means: Floats, styles: Floats, trust: Floats, shares: Floats, splits: Splits) -> tuple[Floats, Floats]:
    """By word and unit: how its mean context departs from its stratum's, less its style, times the trust in it.

    Then, by word and stratum, that mean context less the style.
    """
    averaging = shares[:, None] * splits.is_member
    centres = averaging @ means, averaging @ styles
    away, usual = (
        (values - centre[:, splits.stratum_of]) * trust[..., None]
        for values, centre in zip((means, styles), centres, strict=True)
    )
    # A unit's style is taken off only as far as this word follows it. More would give the word the groups' difference.
    slopes = dots(away, usual).sum(axis=1) / np.maximum(dots(usual, usual).sum(axis=1), 1e-20)
    away -= np.clip(slopes, 0, 1)[:, None, None] * usual
    return away, centres[0] - centres[1]


def _agreements(residuals: Floats, shares: Floats, splits: Splits) -> Floats:
    """For each word and split: how much more the units of a side agree with each other than with the other side's.

    Let r be the residuals, and c a split less its weighted mean in the stratum. The agreement is the sum over pairs
    u ≠ v of c_u c_v r_u·r_v. With x_u = |c_u r_u|², its variance by chance goes as the sum of x_u x_v. Each split is
    divided by the root of its own, for otherwise shuffles would not stand for sides whose units differ in length, or
    in how often they use the word (Chung and Romano 2013).
    """
    products = residuals @ residuals.transpose(0, 2, 1)
    own = np.diagonal(products, axis1=1, axis2=2)
    # A stratum's residuals sum to zero, so with u = v included, the split itself serves as c.
    with_own = 2 * products[:, *splits.pairs] @ splits.both_in_a + own @ splits.in_a
    x, x_squared = np.zeros((2, *with_own.shape), np.float32)  # summed over units
    for units in splits.members:
        share_of_a = shares[:, units] @ splits.in_a[units]
        for is_on, c in ((splits.in_a[units], 1 - share_of_a), (1 - splits.in_a[units], share_of_a)):
            x += c**2 * (own[:, units] @ is_on)
            x_squared += (c**2) ** 2 * (own[:, units] ** 2 @ is_on)
    least = _ROUNDING * own.sum(axis=1, keepdims=True) + 1e-20
    return np.asarray((with_own - x) / np.maximum(np.sqrt(np.maximum(x**2 - x_squared, 0)), least))


def run_test(
    means: Callable[[slice], Floats],
    styles: Floats,
    counts: NDArray[np.int64],
    is_a: NDArray[np.bool_],
    strata: NDArray[np.intp],
    progress: Callable[[float], None],
) -> Tested:
    """Test each word. Units are compared and shuffled only within their strata.

    `counts` is by word and unit, and `means` gives some words' mean contexts by word, unit and dimension.
    `styles` holds each unit's mean context for all words.
    """
    splits = Splits(is_a, strata)
    z, effects = np.empty((len(counts), 1 + SHUFFLES), np.float32), np.empty(len(counts))
    for part in in_parts(len(counts), progress):
        trust = (counts[part] / (counts[part] + HALF_WEIGHT_AT)).astype(np.float32)
        shares = trust / np.maximum(trust @ splits.is_member.T, 1e-9)[:, splits.stratum_of]
        residuals, centres = _residuals(means(part), styles, trust, shares, splits)
        scores = _agreements(residuals, shares, splits)
        # The real split is standardised with the shuffled ones, so that by chance it is just one of them.
        z[part] = (scores - scores.mean(axis=1, keepdims=True)) / np.maximum(scores.std(axis=1, keepdims=True), 1e-3)
        contexts = (residuals / np.maximum(trust, 1e-9)[..., None] + centres[:, splits.stratum_of]).astype(np.float32)
        effects[part] = change_of_context(contexts, trust, splits.cells)
    p = p_values(z)
    return Tested(z[:, 0].astype(float), p, false_discovery_rates(p), effects)
