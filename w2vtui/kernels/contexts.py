"""Sums the vectors around each word, for the test of whether two groups use it differently."""

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from w2vtui.kernels.compiler import helper
from w2vtui.kernels.layout import Ints

Floats = NDArray[np.float32]


@helper
def _add(sums: Floats, row: int, sign: np.float32, table: Floats, other: int) -> None:
    for at in range(uint64(table.shape[1])):
        sums[uint64(row), at] += sign * table[uint64(other), at]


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
    words, one = counts.shape[1], np.float32(1)
    for run in range(len(units)):
        start, end, unit = edges[run], edges[run + 1], units[run]
        if unit < 0:
            continue
        for at in range(window.shape[1]):
            window[0, at] = 0
        for centre in range(start - reach, end):
            if centre + reach < end:
                _add(window, 0, one, table, rows[centre + reach])
            if centre - reach > start:
                _add(window, 0, -one, table, rows[centre - reach - 1])
            if centre >= start:
                word = min(rows[centre], words - 1)
                counts[unit, word] += 1
                _add(sums, unit * words + word, one, window, 0)
