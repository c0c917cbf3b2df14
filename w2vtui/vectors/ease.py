"""EASE (Steck 2019): a ridge regression of each item on the others in its basket, which has a closed form."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.tables import Floats

MOST_ITEMS = 5000  # memory grows with their square, and time with their cube
_PRODUCTS = 30
_MARGIN = 1.5
_OWN, _RIDGE = 1.5, 50  # times an item's count, and added to it: more than counted baskets need, as these are estimates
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


def _lowest_eigenvalue(matrix: Floats) -> float:
    """Nearly, from the space that a few products with the matrix reach."""
    basis = np.zeros((min(_PRODUCTS, len(matrix)), len(matrix)), np.float32)
    products, reached = basis.copy(), np.random.default_rng(0).standard_normal(len(matrix), np.float32)
    for at in range(len(basis)):
        for _ in range(2):  # once leaves rounding errors that grow
            reached = reached - (basis @ reached) @ basis
            reached /= np.linalg.norm(reached) or 1
        basis[at] = reached
        products[at] = reached = matrix @ reached
    return float(np.linalg.eigvalsh(basis @ products.T)[0])


def ease(together: Floats, ridge: float) -> Floats:
    """Turns the numbers of baskets that have both of two items into what each item adds to the other's score."""
    together[np.diag_indices(len(together))] += ridge
    _invert(together)
    together /= -together.diagonal()
    np.fill_diagonal(together, 0)
    return together


def ease_of_scores(scores: Floats, counts: NDArray[np.int64], partners: float) -> Floats:
    """The same from a model's symmetric scores of pairs, in place. A basket gives an item so many `partners`."""
    np.fill_diagonal(scores, -np.inf)
    together, uses = np.exp(np.minimum(scores, 30, out=scores), out=scores), counts.astype(np.float32)
    # A score is the log of a pair's count, less a term for each item. Sinkhorn's scaling finds those from the totals.
    scale = np.ones_like(uses)
    for _ in range(20):
        scale = np.sqrt(scale * partners * uses / np.maximum(together @ scale, 1e-20))
    roots = np.sqrt(_OWN * uses + _RIDGE)
    for row, line in enumerate(together):
        line[:] = np.minimum(line * scale * scale[row], 0.7 * np.minimum(uses, uses[row])) / (roots * roots[row])
    # No real baskets need fit the estimates, and then the regression would have no minimum.
    table = ease(together, max(1, -_MARGIN * _lowest_eigenvalue(together)))
    table *= roots
    table /= roots[:, None]
    return table
