"""The test of whether two groups of units put different things around a word. docs/findings.md derives it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import HALF_WEIGHT_AT
from w2vtui.model.tables import Floats
from w2vtui.stats import false_discovery_rates

SHUFFLES = 499
_WORDS_AT_ONCE = 250


class Tested(NamedTuple):
    z: NDArray[np.float64]
    p: NDArray[np.float64]
    q: NDArray[np.float64]


def _agreements(means: Floats, styles: Floats, counts: NDArray[np.int64], splits: Floats, pairs: Floats) -> Floats:
    """For each word and split: how much more the units of a side agree with each other than with the other side's."""
    trust = (counts / (counts + HALF_WEIGHT_AT)).astype(np.float32)
    shares = trust / trust.sum(axis=1, keepdims=True)
    away, usual = ((values - shares[:, None] @ values) * trust[..., None] for values in (means, styles))
    # A unit's style is taken off only as far as this word follows it. More would give the word the groups' difference.
    slopes = np.vecdot(away, usual).sum(axis=1) / np.maximum(np.vecdot(usual, usual).sum(axis=1), 1e-20)
    away -= np.clip(slopes, 0, 1)[:, None, None] * usual
    products = away @ away.transpose(0, 2, 1)
    # The sum over pairs u ≠ v of (s_u − m)(s_v − m) products_uv, where s is a split and m its weighted mean. The rows
    # of `products` sum to zero, which leaves three products of matrices.
    first, second = np.triu_indices(splits.shape[1], 1)
    own, middle = np.diagonal(products, axis1=1, axis2=2), shares @ splits.T
    crossed = products[:, first, second] @ pairs.T
    return np.asarray(2 * crossed + 2 * middle * (own @ splits.T) - middle**2 * own.sum(axis=1, keepdims=True))


def run_test(
    means: Callable[[slice], Floats],
    styles: Floats,
    counts: NDArray[np.int64],
    is_a: NDArray[np.bool_],
    progress: Callable[[float], None],
) -> Tested:
    """`counts` is by word and unit, and `means` gives some words' mean contexts by word, unit and dimension.

    `styles` holds each unit's mean context for all words.
    """
    rng = np.random.default_rng(0)
    splits = np.array([is_a, *(rng.permutation(is_a) for _ in range(SHUFFLES))], np.float32)
    first, second = np.triu_indices(len(is_a), 1)
    pairs, z = splits[:, first] * splits[:, second], np.empty((len(counts), len(splits)), np.float32)
    for start in range(0, len(counts), _WORDS_AT_ONCE):
        progress(start / len(counts))
        part = slice(start, start + _WORDS_AT_ONCE)
        scores = _agreements(means(part), styles, counts[part], splits, pairs)
        # The real split is standardised with the shuffled ones, so that by chance it is just one of them.
        z[part] = (scores - scores.mean(axis=1, keepdims=True)) / np.maximum(scores.std(axis=1, keepdims=True), 1e-12)
    # One word's shuffles cannot give a p-value small enough to survive thousands of tests, so all words' are pooled.
    pooled = np.sort(z[:, 1:], axis=None)
    ties = np.float32(1e-3)  # rounding must not lift the real split above a shuffle that repeats it
    p = (1 + len(pooled) - np.searchsorted(pooled, z[:, 0] - ties)) / (1 + len(pooled))
    return Tested(z[:, 0].astype(float), p, false_discovery_rates(p))
