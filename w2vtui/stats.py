"""Statistical routines that several analyses share."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_BUNDLES = 200


def dots(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Dot products along the last axis, to the bit as `np.vecdot` gives them, which NumPy 1 lacks."""
    return np.asarray(a[..., None, :] @ b[..., None])[..., 0, 0]


def unit_rows(rows: NDArray[Any]) -> NDArray[Any]:
    """At length 1. A row of zeros stays so."""
    norms = np.sqrt(dots(rows, rows))[:, None]
    return np.asarray(rows / np.where(norms > 0, norms, 1))


@lru_cache(256)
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


def rate_intervals(
    counts: NDArray[np.number], lengths: NDArray[np.number], groups: NDArray[np.integer], size: int
) -> NDArray[np.float64]:
    """For each of so many groups, a 95% interval for counts per token. The arguments have a value for each unit.

    It is the quasi-Poisson one. The dispersion, about the size of one of a word's bursts, is the group's own or the
    mean of all the groups', whichever is larger: a few units that happen to agree, above all on zero, prove little.
    """
    uses, tokens = np.bincount(groups, counts, size), np.maximum(np.bincount(groups, lengths, size), 1)
    shares = lengths / tokens[groups]
    squares = (counts - shares * uses[groups]) ** 2 / np.maximum(1 - shares, 1e-9)
    own = np.bincount(groups, squares, size) / np.maximum(uses, 1)
    freedom = np.where(uses > 0, np.bincount(groups, minlength=size) - 1, 0)
    bursts = np.maximum(own, max(float(own @ freedom / max(freedom.sum(), 1)), 1.0))
    half, roots = t_quantile(0.025, max(freedom.sum(), 1) if uses.any() else 1e6) / 2, np.sqrt(uses / bursts)
    ends = np.column_stack([np.maximum(roots - half, 0), np.sqrt(roots**2 + 1) + half]) ** 2
    return np.asarray(np.minimum(ends * (bursts / tokens)[:, None], 1))
