"""Item-kNN and EASE, the usual rivals of a recommender. Each is tuned on the baskets that it learns from."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import OnProgress
from w2vtui.model.tables import Floats
from w2vtui.vectors.ease import MOST_ITEMS, ease
from w2vtui.vectors.top_k import Rows

Question = tuple[Rows, int]  # the items asked with and the answer, as rows by falling count. -1 is an unknown answer.
Scorer = Callable[[Rows, Floats], NDArray[np.floating]]  # from items and their weights, to a score for the first rows

_TUNING_BASKETS = 3000  # and at most one in five
_MOST_PAIRS = 10**9  # beyond which only some of the baskets are counted
_LATEST = 100  # items of an ordered basket that have a say
_FADINGS = (0.0, 0.5, 1.0, 1.5, 2.5)  # the nth item from the end has weight 1 / n^this
_NEIGHBOURS = (5, 10, 30, 100, 300)
_SHRINKS = (0, 10, 100)  # added to a cosine's divisor, so that rare pairs count less
_RIDGES = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000)


class _Baskets:
    """Baskets as sets, and for each item those that have it."""

    def __init__(self, baskets: Rows, rows: Rows, items: int) -> None:
        """Takes the basket and the item of each event."""
        baskets, rows = np.divmod(np.unique(baskets.astype(np.int64) * items + rows), items)
        step = -(-int(np.square(np.bincount(baskets)).sum()) // _MOST_PAIRS)
        is_counted = baskets % step == 0
        baskets, self._rows = baskets[is_counted], rows[is_counted]
        self._sizes = np.bincount(baskets)
        self._ends = np.cumsum(self._sizes)
        self.counts = np.bincount(self._rows, minlength=items)
        self._having = np.split(baskets[np.argsort(self._rows, kind="stable")], np.cumsum(self.counts)[:-1])

    def partners(self, row: int) -> Rows:
        """The items of all the baskets that have this one."""
        baskets = self._having[row]
        sizes = self._sizes[baskets]
        return np.asarray(self._rows[np.repeat(self._ends[baskets] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())])

    def together(self) -> Floats:
        """How many have both of two items, among the commonest."""
        size = min(len(self.counts), MOST_ITEMS)
        counts = np.empty((size, size), np.float32)
        for row in range(size):
            counts[row] = np.bincount(self.partners(row), minlength=size)[:size]
        return counts


def _knn(baskets: _Baskets) -> Callable[[int, float], Scorer]:
    """Each item gives its nearest their cosines with it, over baskets."""

    @cache
    def nearest(row: int, shrink: float) -> tuple[NDArray[np.int32], Floats]:
        others, shared = np.unique(baskets.partners(row), return_counts=True)
        cosines = shared / (np.sqrt(baskets.counts[row] * baskets.counts[others]) + shrink) * (others != row)
        best = np.argsort(-cosines, kind="stable")[: max(_NEIGHBOURS)]
        return others[best].astype(np.int32), cosines[best].astype(np.float32)

    def scores(count: int, shrink: float, asked: Rows, weights: Floats) -> NDArray[np.floating]:
        found = [nearest(row, shrink) for row in asked.tolist()]
        votes = np.concatenate([cosines[:count] for _, cosines in found])
        votes *= np.repeat(weights, [min(len(others), count) for others, _ in found])
        return np.bincount(np.concatenate([others[:count] for others, _ in found]), votes).astype(np.float32)

    return lambda count, shrink: partial(scores, count, shrink)


def _ease(baskets: _Baskets) -> Callable[[float], Scorer]:
    together = baskets.together()

    @lru_cache(1)
    def scorer(ridge: float) -> Scorer:
        table = ease(together.copy(), ridge)
        return lambda asked, weights: weights[asked < len(table)] @ table[asked[asked < len(table)]]

    return scorer


def _is_hit(scorer: Scorer, question: Question, k: int, fading: float | None) -> bool:
    """Without a fading, order means nothing. Rows past the scores get zero, and ties go to the more popular."""
    basket, target = question
    if target < 0 or not len(basket) or target in basket:
        return False
    asked = np.unique(basket) if fading is None else basket[-_LATEST:]
    scores = scorer(asked, np.arange(len(asked), 0, -1, dtype=np.float32) ** np.float32(-(fading or 0)))
    if len(scores) <= target:
        scores = np.concatenate([scores, np.zeros(target + 1 - len(scores))])
    scores[basket[basket < len(scores)]] = -np.inf
    own = scores[target]
    return bool(np.count_nonzero(scores[:target] >= own) + np.count_nonzero(scores[target:] > own) < k)


def _climbed(value: Callable[..., int], *grids: Sequence[Any]) -> list[Any]:
    """A good choice from each grid. Values are costly, so it climbs from the middle along one grid after another."""
    found = cache(lambda *places: value(*(grid[at] for grid, at in zip(grids, places, strict=True))))
    best = [(len(grid) - 1) // 2 for grid in grids]
    for (axis, grid), step in itertools.product(enumerate(grids), (1, -1)):
        while 0 <= best[axis] + step < len(grid):
            moved = [at + step * (each == axis) for each, at in enumerate(best)]
            if found(*best) >= found(*moved):
                break
            best = moved
    return [grid[at] for grid, at in zip(grids, best, strict=True)]


def hit_rates(
    rows: Rows, starts: Rows, questions: Sequence[Question], k: int, is_ordered: bool, progress: OnProgress
) -> dict[str, float]:
    """Of "knn" and "ease", which learn from baskets that lie end to end in `rows`.

    Their settings are those that best find the last items of some of those baskets, when these are hidden in turn.
    """
    items, sizes = int(rows.max()) + 1, np.diff(starts)
    basket_of = np.repeat(np.arange(len(sizes)), sizes)
    hiding = np.flatnonzero(sizes > 1)
    hiding = hiding[:: max(5, -(-len(hiding) // _TUNING_BASKETS))]
    hidden = starts[hiding + 1] - 1
    trials = [(rows[first:last], int(rows[last])) for first, last in zip(starts[hiding], hidden, strict=True)]
    fadings = _FADINGS if is_ordered else [None]
    steps = itertools.count()

    def hits(scorer: Scorer, questions: Sequence[Question], fading: float | None) -> int:
        progress(1 - 0.9 ** next(steps))  # how many there will be is not known
        return sum(_is_hit(scorer, question, k, fading) for question in questions)

    def tuned(model: Callable[..., Scorer], *grids: Sequence[Any]) -> list[Any]:
        return _climbed(lambda fading, *choices: hits(model(*choices), trials, fading), fadings, *grids)

    def rate(fit: Callable[[_Baskets], Callable[..., Scorer]], *grids: Sequence[Any]) -> float:
        fading, *chosen = tuned(fit(fewer), *grids)
        return hits(fit(whole)(*chosen), questions, fading) / len(questions)

    whole, fewer = (
        _Baskets(basket_of, rows, items),
        _Baskets(np.delete(basket_of, hidden), np.delete(rows, hidden), items),
    )
    return {"knn": rate(_knn, _NEIGHBOURS, _SHRINKS), "ease": rate(_ease, _RIDGES)}
