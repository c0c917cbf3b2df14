"""The best rows for each of many queries, at little more than the cost of their matrix product."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.tables import Floats

Rows = NDArray[np.intp]

# One tile of scores stays in the cache between the product and the comparison.
QUERIES_AT_ONCE = 512
ROWS_AT_ONCE = 512


def top_k(
    queries: Floats,
    rows: Floats,
    k: int,
    *,
    scale: Floats | None = None,
    bias: Floats | None = None,
    own: Rows | None = None,
) -> Iterator[tuple[int, Rows, Floats]]:
    """For each block of queries: its start, each query's `k` best rows, and their scores `dot * scale + bias`.

    Query i never gets row `own[i]`, nor one whose bias is -inf. Ties go to the earlier row. Where too few rows are
    left, the rest of a line scores -inf.
    """
    k = min(k, len(rows))
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        block = np.ascontiguousarray(queries[start : start + QUERIES_AT_ONCE], np.float32)
        leaders = _Leaders(len(block), k)
        for first in range(0, len(rows) if k else 0, ROWS_AT_ONCE):
            span = slice(first, first + ROWS_AT_ONCE)
            scores = block @ (rows[span] if scale is None else rows[span] * scale[span, None]).T
            if bias is not None and bias[span].any():
                scores += bias[span]
            if own is not None:
                columns = own[start : start + len(block)] - first
                inside = np.flatnonzero((columns >= 0) & (columns < scores.shape[1]))
                scores[inside, columns[inside]] = -np.inf
            leaders.offer(first, scores)
        leaders.settle()
        yield start, leaders.rows, leaders.scores


def best_of(scores: Floats, k: int) -> tuple[Rows, Floats]:
    """As `top_k` gives them, for a block of scores that are at hand."""
    leaders = _Leaders(len(scores), min(k, scores.shape[1]))
    for first in range(0, scores.shape[1], ROWS_AT_ONCE):
        leaders.offer(first, scores[:, first : first + ROWS_AT_ONCE])
    leaders.settle()
    return leaders.rows, leaders.scores


class _Leaders:
    """Each query's best so far. Few scores pass its worst, so only those are ever sorted."""

    def __init__(self, queries: int, k: int) -> None:
        self.rows = np.zeros((queries, k), np.intp)
        self.scores = np.full((queries, k), -np.inf, np.float32)
        self._waiting: list[tuple[Rows, Rows, Floats]] = []
        self._waiting_count = 0

    def offer(self, first: int, scores: Floats) -> None:
        k = self.rows.shape[1]
        width = scores.shape[1]
        floor = self.scores[:, -1]
        if first == 0 and k < width:
            floor = np.nextafter(np.partition(scores, -k)[:, -k], np.float32(-np.inf))
        hopeful = np.flatnonzero(scores.max(axis=1) > floor)
        scores = scores[hopeful]
        query, column = np.divmod(np.flatnonzero(scores > floor[hopeful, None]), width)
        self._waiting.append((hopeful[query], first + column, scores[query, column]))
        self._waiting_count += len(query)
        if self._waiting_count >= self.rows.size:
            self.settle()

    def settle(self) -> None:
        count, k = self.rows.shape
        held = (np.repeat(np.arange(count), k), self.rows.ravel(), self.scores.ravel())
        query, rows, scores = (np.concatenate(parts) for parts in zip(held, *self._waiting, strict=True))
        order = np.lexsort((-scores, query.astype(np.uint16)))
        kept = order[np.searchsorted(query[order], np.arange(count))[:, None] + np.arange(k)]
        self.rows, self.scores = rows[kept], scores[kept]
        self._waiting = []
        self._waiting_count = 0
