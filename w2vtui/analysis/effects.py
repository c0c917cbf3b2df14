"""How much two groups of units differ in a word, as opposed to how sure it is that they do."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.tables import Floats
from w2vtui.stats import dots

_TINY = 1e-9


def change_of_context(vectors: Floats, trust: Floats, cells: Floats) -> Floats:
    """For each word, 1 − the cosine of the two sides' mean vectors, with the noise taken out.

    `vectors` is by word, unit and dimension, `trust` by word and unit, and `cells` by side, stratum and unit. Noise
    lengthens a mean of few uses, which would make a rare word look changed. It is independent between units, so only
    the products of different units are used. Each stratum weighs the same on both sides.
    """
    totals = np.einsum("wu,isu->iws", trust, cells, optimize=True)
    weights = totals.prod(axis=0) / np.maximum(totals.sum(axis=0), _TINY)  # by word and stratum
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), _TINY)
    shares = trust[:, None] * cells[:, None] / np.maximum(totals, _TINY)[..., None]  # by side, word, stratum and unit
    means = shares @ vectors
    wholes = (weights[:, None] @ means)[:, :, 0]
    alone = (shares**2).sum(axis=-1)  # the part of a mean's square that is units times themselves
    own = dots(shares**2, dots(vectors, vectors)[:, None])
    noise = (own - alone * dots(means, means)) / np.maximum(1 - alone, _TINY)
    # Where a side has one unit, its noise is unknown, and the stratum counts only in products with other strata.
    has_pairs = (alone < 0.999).all(axis=0)
    kept = np.maximum(1 - (weights**2 * ~has_pairs).sum(axis=1), 1e-3)

    def product(i: int, j: int) -> Floats:
        excess = np.where(has_pairs, noise[i] * (i == j), dots(means[i], means[j]))
        return np.asarray((dots(wholes[i], wholes[j]) - dots(weights**2, excess)) / kept)

    # For vectors of one length, 1 − cosine is their squared distance over the sum of their squares. Half the noise
    # stays in that divisor: from a few uses it could be near zero, and chance would then give the largest effects.
    squares = product(0, 0) + product(1, 1)
    divisor = (np.maximum(squares, 0) + dots(wholes, wholes).sum(axis=0)) / 2
    return np.asarray((squares - 2 * product(0, 1)) / np.maximum(divisor, _TINY))


def log_ratio_of_rates(counts: NDArray[np.int64], lengths: NDArray[np.int64], cells: Floats) -> NDArray[np.float64]:
    """For each word, log2 of A's rate over B's, pooled over the strata (Mantel and Haenszel 1959).

    `counts` is by word and unit. If a side never has the word, one more use is shared out as the text is.
    """
    size_a, size_b = cells @ lengths.astype(float)
    sizes = size_a + size_b
    a, b = counts @ (size_b / sizes @ cells[0]), counts @ (size_a / sizes @ cells[1])
    added = (a * b == 0) * (size_a * size_b / sizes).sum() / sizes.sum()
    return np.asarray(np.log2((a + added) / (b + added)))
