"""Position weights: CBOW multiplies each context word by a learned vector for its offset from the centre.

The table has a row for each offset, from -window to -1 and then from 1 to window.
"""

RATE = 0.02  # times the learning rate: every step moves these few rows, so they need a far lower one
LEARNING_EVERY = 4  # centres


def placed_dimensions(dim: int) -> int:
    """The leading half have weights, in whole cache lines. The rest keep what does not depend on order."""
    return max(16, dim // 32 * 16)


def offsets(window: int) -> list[int]:
    return [*range(-window, 0), *range(1, window + 1)]
