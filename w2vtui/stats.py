"""Statistical routines that several analyses share."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_MOST_BUNDLES = 200
_NORMAL = NormalDist()


def t_quantile(tail: float, freedom: float) -> float:
    """The value of Student's t that has this share of the distribution above it.

    t is √freedom · tan θ, where θ has the density cos θ to the power of freedom − 1.
    """
    edges = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 2001)
    mass = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)))
    return math.sqrt(freedom) * math.tan(np.interp(1 - 2 * tail, mass / mass[-1], edges))


def false_discovery_rates(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """The q-value of each p-value (Benjamini and Hochberg 1995)."""
    order, q = np.argsort(p), np.empty_like(p)
    q[order] = np.minimum.accumulate((p[order] * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return q


def bundles_of(size: int) -> NDArray[np.intp]:
    """A random bundle for each of many documents. Bundles vary as the documents do, and cost far less to resample."""
    return np.asarray(np.random.default_rng(0).permutation(size) % _MOST_BUNDLES)


@lru_cache(16)
def resamples(size: int, count: int) -> NDArray[np.float32]:
    """For each resample, how often it draws each of so many things. The seed is fixed, so results repeat."""
    return np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), count).astype(np.float32)


@lru_cache(_MOST_BUNDLES)
def _tail(size: int) -> float:
    """Plain percentiles are too narrow for few documents, so they are widened to match Student's t."""
    freedom = size - 1
    return _NORMAL.cdf(-t_quantile(0.025, freedom) * (size / freedom) ** 0.5)


def dispersion(counts: NDArray[np.integer], lengths: NDArray[np.integer], groups: NDArray[np.integer]) -> float:
    """How many times Poisson's variance a word's counts have within the groups: about the size of one of its bursts.

    Each argument has a value for each document. One whose group is −1 is left out.
    """
    kept = (groups >= 0) & (lengths > 0)
    counts, lengths, groups = counts[kept], lengths[kept], groups[kept]
    shares = lengths / np.bincount(groups, lengths)[groups]
    expected = shares * np.bincount(groups, counts)[groups]
    poisson = float(expected @ (1 - shares))
    return max(float(((counts - expected) ** 2).sum()) / poisson, 1) if poisson else 1


def rate_interval(
    counts: NDArray[np.integer], lengths: NDArray[np.integer], burst: float = 1
) -> tuple[float, float] | None:
    """A 95% interval for counts per token, given both for each document, and the word's `dispersion`.

    One document gives none.
    """
    counts, lengths = counts[lengths > 0], lengths[lengths > 0]
    if len(counts) < 2:
        return None
    bundles = bundles_of(len(counts))
    uses, sizes = np.bincount(bundles, counts), np.bincount(bundles, lengths)
    size, tail = len(uses), _tail(len(uses))
    drawn = np.vstack([np.ones(size), resamples(size, 2000)])  # first, the sample itself
    rates = drawn @ uses / (drawn @ sizes)
    low, high = np.quantile(rates[1:], [tail, 1 - tail])
    # Words come in bursts, and a sample that misses one looks both low and sure. Studentising lifts its upper end.
    squares = drawn @ uses**2 - 2 * rates * (drawn @ (uses * sizes)) + rates**2 * (drawn @ sizes**2)
    errors = np.sqrt(np.maximum(squares, 0) * size / (size - 1) + (drawn @ uses + 1) / size) / (drawn @ sizes)
    high = min(max(high, rates[0] - errors[0] * np.quantile((rates[1:] - rates[0]) / errors[1:], 0.025)), 1)
    # Documents that happen to agree, above all on zero, cannot make a count of bursts surer than Poisson's law allows.
    root, tokens = float(counts.sum() / burst) ** 0.5, float(lengths.sum() / burst)
    least, most = max(root - 0.98, 0) ** 2, ((root**2 + 1) ** 0.5 + 0.98) ** 2
    return float(min(low, least / tokens)), float(max(high, most / tokens))
