"""Sums the vectors around each word, for the test of whether two groups use it differently."""

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from w2vtui.kernels.compiler import helper
from w2vtui.kernels.layout import Ints

Floats = NDArray[np.float32]


@helper
def add_contexts(
    rows: NDArray[np.int32],
    edges: Ints,
    units: Ints,
    table: Floats,
    reach: int,
    sums: Floats,
    counts: Ints,
    window: Floats,
) -> None:
    """Run n of `rows` lies between edges n and n + 1, and belongs to units[n], or to none if that is negative.

    A unit has a row of `sums` and of `counts` for each common word, and then one for all the other words. A word's
    sum takes in the word itself at each use, which the caller can take off at once.
    """
    words, width = counts.shape[1], uint64(table.shape[1])
    for run in range(len(units)):
        start, end, unit = edges[run], edges[run + 1], units[run]
        if unit < 0:
            continue
        for at in range(width):
            window[0, at] = 0
        for place in range(start, min(start + reach, end)):
            for at in range(width):
                window[0, at] += table[uint64(rows[place]), at]
        for centre in range(start, end):
            # The window moves on and is added in one pass. Past an edge, a row enters or leaves with a weight of 0.
            entering, leaving = uint64(rows[min(centre + reach, end - 1)]), uint64(rows[max(centre - reach - 1, start)])
            enters, leaves = np.float32(centre + reach < end), np.float32(centre - reach > start)
            word = min(rows[centre], words - 1)
            counts[unit, word] += 1
            row = uint64(unit * words + word)
            for at in range(width):
                window[0, at] += enters * table[entering, at] - leaves * table[leaving, at]
                sums[row, at] += window[0, at]
