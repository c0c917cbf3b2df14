"""Recommending without a model, by counting which items follow or accompany which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.selection import starts_of
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.vectors.top_k import Rows

_PAIRS_AT_ONCE = 2**22
Tally = tuple[NDArray[np.int64], NDArray[np.float64]]  # keys of pairs, and their weights


@dataclass(frozen=True)
class Rule:
    """Which pairs count."""

    places: int  # apart, at most. With none, popularity decides alone.
    both_ways: bool = True
    shares_weight: bool = False  # among an item's partners, or else long baskets would outweigh the rest


def _summed(tallies: Sequence[Tally]) -> Tally:
    keys, places = np.unique(np.concatenate([keys for keys, _ in tallies]), return_inverse=True)
    return keys, np.bincount(places, np.concatenate([weights for _, weights in tallies])).astype(np.float64)


def _tallies(corpus: Corpus, row_of: Rows, wanted: NDArray[np.bool_], rule: Rule) -> Iterator[Tally]:
    starts, step = starts_of(corpus, SENTENCE_START), _PAIRS_AT_ONCE // (2 * rule.places)
    for first in range(0, len(corpus.ids), step):
        rows = row_of[corpus.ids[first : first + step + rule.places] & ID_MASK]
        at = np.arange(min(step, len(rows)))
        basket = np.searchsorted(starts, first + at, "right")
        ends, partners = starts[basket] - first, starts[basket] - starts[basket - 1] - 1
        weights = 1 / np.clip(partners, 1, 2 * rule.places if rule.shares_weight else 1)
        found = []
        for offset in range(1, rule.places + 1):
            at = at[at + offset < ends[at]]
            earlier, later = rows[at], rows[at + offset]
            for item, other in [(earlier, later), (later, earlier)][: 1 + rule.both_ways]:
                kept = (item >= 0) & (other >= 0) & wanted[item]
                found.append((item[kept] * len(wanted) + other[kept], weights[at[kept]]))
        yield _summed(found)


class PairCounts:
    """For each wanted row, the share of its pairs that each other row has."""

    def __init__(self, corpus: Corpus, row_of: Rows, wanted: NDArray[np.bool_], rule: Rule) -> None:
        tallies: list[Tally] = [(np.zeros(0, np.int64), np.zeros(0))]
        for tally in _tallies(corpus, row_of, wanted, rule) if rule.places else ():
            tallies.append(tally)
            if sum(len(keys) for keys, _ in tallies) > 2 * len(tallies[0][0]):  # so that merging stays cheap
                tallies = [_summed(tallies)]
        keys, counts = _summed(tallies)
        items, self._others = np.divmod(keys, len(wanted))
        self._shares = counts / np.bincount(items, counts)[items]
        self._starts = np.searchsorted(items, np.arange(len(wanted) + 1)).tolist()
        self._scores = np.zeros(len(wanted))  # all zero between questions

    def recommends(self, target: int, k: int, asked: Rows, weights: Floats, excluded: Rows) -> bool:
        """Whether it is among the k with the highest weighted shares. Ties go to the more popular, an earlier row."""
        scores, spans = self._scores, [slice(self._starts[row], self._starts[row + 1]) for row in asked.tolist()]
        touched = np.concatenate([self._others[span] for span in spans])
        shares = [weight * self._shares[span] for weight, span in zip(weights.tolist(), spans, strict=True)]
        np.add.at(scores, touched, np.concatenate(shares))
        scores[excluded] = -1
        own, is_hit = scores[target], False
        if own >= 0:
            # Of the rows that score nothing, only the most popular can matter.
            rivals = np.concatenate([touched, np.arange(min(target, k + len(excluded)))])
            theirs = scores[rivals]
            ahead = rivals[(theirs > own) | ((theirs == own) & (rivals < target))]
            # A row is listed at most once for each item asked with, and once as popular.
            is_hit = len(ahead) < k * (len(asked) + 1) and len(set(ahead.tolist())) < k
        scores[touched] = scores[excluded] = 0
        return is_hit
