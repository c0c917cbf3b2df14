"""Places things on a plane so that each lies near its nearest: t-SNE (van der Maaten and Hinton 2008)."""

from collections.abc import Callable

import numpy as np

from w2vtui.model.tables import Floats
from w2vtui.stats import dots

PERPLEXITY = 12  # about how many neighbours each thing keeps near
_STEPS, _EARLY_STEPS, _EXAGGERATION = 400, 80, 8


def _affinities(cosines: Floats) -> Floats:
    """Each thing's share of attention to each other, with its own sharpness, which is found by bisection."""
    size = len(cosines)
    gaps = np.where(np.eye(size, dtype=bool), np.float32(-9), cosines)
    gaps = gaps.max(axis=1, keepdims=True) - gaps
    wanted = np.log(max(min(PERPLEXITY, (size - 1) / 3), 1.5))
    powers = np.full((size, 1), 7, np.float32)
    for step in range(12):
        shares = np.exp(np.maximum(-gaps * 2**powers, -30))
        totals = shares.sum(axis=1, keepdims=True)
        entropies = np.log(totals) + 2**powers * dots(shares, gaps)[:, None] / totals
        powers += np.sign(entropies - wanted) * 4 / 2**step
    shares /= totals
    np.fill_diagonal(shares, 0)
    return np.asarray((shares + shares.T) / (2 * size))


def _principal_plane(cosines: Floats) -> Floats:
    """By subspace iteration, since it is only a start."""
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1, keepdims=True) + cosines.mean()
    axes = np.random.default_rng(0).standard_normal((len(cosines), 2), np.float32)
    for _ in range(20):
        axes = np.linalg.qr(centred @ axes)[0]
    return axes * np.where(axes[0] > 0, np.float32(-1), np.float32(1))


def t_sne(cosines: Floats, progress: Callable[[float], None] = lambda _: None) -> Floats:
    """From the cosine of every two things. It starts from their principal plane, so it gives the same each time."""
    if (size := len(cosines)) < 3:
        return np.array([[0, 0], [1, 0]], np.float32)[:size]
    affinities, places = _affinities(cosines), _principal_plane(cosines) / 100
    moves, ones = np.zeros_like(places), np.ones((size, 1), np.float32)
    nearness, pulls = np.empty_like(affinities), np.empty_like(affinities)
    for step in range(_STEPS):
        progress(step / _STEPS)
        exaggeration = _EXAGGERATION if step < _EARLY_STEPS else 1
        squares = dots(places, places)[:, None]
        np.matmul(np.hstack([places, squares + 1, ones]), np.hstack([-2 * places, ones, squares]).T, out=nearness)
        np.reciprocal(nearness, out=nearness)  # 1 / (1 + the square of each distance)
        np.fill_diagonal(nearness, 0)
        np.multiply(nearness, -1 / (exaggeration * (nearness @ ones).sum()), out=pulls)
        pulls += affinities
        pulls *= nearness
        moves = 0.8 * moves + size / 2 * (pulls @ places - (pulls @ ones) * places)
        places = places + moves
    return np.asarray(places - places.mean(axis=0))
