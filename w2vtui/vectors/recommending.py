"""Recommendations for many baskets at once."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from w2vtui.display import listed
from w2vtui.errors import UsageError
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.prediction import MOST_SCORES, recommender_of
from w2vtui.vectors.top_k import QUERIES_AT_ONCE, Rows, best_of

Items = Iterable[str | int]


class _Rows(dict[str | int, int | None]):
    """Each item is looked up once, as a query would find it."""

    def __init__(self, embedding: Embedding) -> None:
        self._lexicon = embedding.lexicon
        self._lexicon.expect_many_lookups()

    def __missing__(self, item: str | int) -> int | None:
        row = self[item] = self._lexicon.find(str(item))
        return row

    def of(self, items: Items, name: str) -> Rows:
        try:
            if not isinstance(items, str | bytes):
                return np.array([row for row in map(self.__getitem__, items) if row is not None], np.intp)
        except TypeError:
            pass
        raise UsageError(f"{name} must be a list of items, not {items!r:.60}.", 'Write recommend([["a", "b"], ["c"]]).')


def recommend(
    embedding: Embedding, baskets: Iterable[Items], top: int, allowed: Items | None, exclude: Items | None
) -> tuple[list[list[tuple[str, float]]], list[str]]:
    """What `basket(…)` gives for each, or nothing if it has no known item. Also returns notes."""
    recommender, rows, words = recommender_of(embedding), _Rows(embedding), embedding.vocabulary.words
    asked = [rows.of(basket, "Each basket") for basket in baskets]
    unknown = [str(item) for item, row in rows.items() if row is None]
    is_barred = np.full(len(words), allowed is not None)
    is_barred[rows.of(() if allowed is None else allowed, "allowed")] = False
    is_barred[rows.of(() if exclude is None else exclude, "exclude")] = True
    barred = np.flatnonzero(is_barred)
    lines = recommender.probabilities([basket for basket in asked if len(basket)])
    found: list[list[tuple[str, float]]] = []
    while block := list(islice(lines, min(QUERIES_AT_ONCE, max(1, MOST_SCORES // len(words))))):
        scores = np.array(block)
        scores[:, barred] = -np.inf
        best, values = best_of(scores, top)
        counts = np.count_nonzero(values > -np.inf, axis=1).tolist()
        for line, figures, count in zip(best.tolist(), values.tolist(), counts, strict=True):
            found.append(list(zip(map(words.__getitem__, line[:count]), figures, strict=False)))
    answers = iter(found)
    notes = [f"Not in the vocabulary, so left out: {listed(unknown)}."] if unknown else []
    return [next(answers) if len(basket) else [] for basket in asked], notes
