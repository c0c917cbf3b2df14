"""EASE (Steck 2019): a ridge regression of each item on the others in its basket, which has a closed form."""

import numpy as np

from w2vtui.model.tables import Floats

MOST_ITEMS = 5000  # memory grows with their square, and time with their cube
_SMALL = 256  # rows of a matrix that NumPy inverts


def _invert(matrix: Floats) -> None:
    """A symmetric matrix, in place and by halves. NumPy would work in doubles, at four times the time and memory."""
    if len(matrix) <= _SMALL:
        matrix[:] = np.linalg.inv(matrix)
        return
    half = len(matrix) // 2
    first, across, second = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    _invert(first)
    solved = first @ across
    second -= across.T @ solved
    _invert(second)
    across[:] = -(solved @ second)
    first -= across @ solved.T
    matrix[half:, :half] = across.T


def ease(together: Floats, ridge: float) -> Floats:
    """Turns the numbers of baskets that have both of two items into what each item adds to the other's score."""
    together[np.diag_indices(len(together))] += ridge
    _invert(together)
    together /= -together.diagonal()
    np.fill_diagonal(together, 0)
    return together
