"""Random numbers that follow from a seed and a counter, so that no thread or pause can change them."""

import numpy as np

from w2vtui.kernels.compiler import helper

CERTAIN = 2**31


@helper
def draw(seed: int, counter: int) -> int:
    """62 random bits, by SplitMix64: two chances out of CERTAIN."""
    z = np.uint64(seed) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(2))  # type: ignore[return-value]


@helper
def shuffled(position: int, count: int, seed: int) -> int:
    """Where a permutation of range(count) sends a position: a Feistel network, walked until it lands in range."""
    half = 1
    while 1 << (2 * half) < count:
        half += 1
    mask = (1 << half) - 1
    while True:
        left, right = position >> half, position & mask
        for turn in range(4):
            left, right = right, left ^ (draw(seed, 4 * right + turn) & mask)
        position = left << half | right
        if position < count:
            return position
