"""The part of `KeyedVectors` that answers questions.

It uses `get_vector` and `in` for each key, so that a subclass can compose the keys that have no row.
"""

import logging
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from w2vtui.compat.keyed_rows import KEY_TYPES, Array, Key, KeyedRows
from w2vtui.compat.refusals import optional
from w2vtui.errors import UnknownWordError, UsageError
from w2vtui.vectors.vectors import best_rows

Ranking = list[tuple[Any, float]]
_log = logging.getLogger(__name__)


def unit(vector: Array) -> Array:
    """A vector of zeros stays as it is."""
    length = np.linalg.norm(vector)
    return vector / length if length else vector


def _cosine(first: Array, second: Array) -> Any:
    """One root of the product, so that a vector's similarity to itself is exactly 1."""
    wide = first.astype(np.float64), second.astype(np.float64)
    lengths = np.sqrt((wide[0] @ wide[0]) * (wide[1] @ wide[1]))
    return first.dtype.type(wide[0] @ wide[1] / lengths if lengths else 0)


def _terms(given: Any) -> list[Any]:
    if isinstance(given, KEY_TYPES) or (isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind == "f"):
        return [given]
    return [] if given is None else list(given)


def _wants_none(topn: int | None) -> bool:
    return isinstance(topn, Integral) and topn < 1


class KeyedQueries(KeyedRows):
    def get_mean_vector(
        self,
        keys: Sequence[Key | Array],
        weights: Sequence[float] | Array | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted sum, divided by the sum of the weights' sizes. An array among the keys is taken as it is."""
        if not len(keys):
            raise UsageError("There is nothing to take the mean of.", "Give at least one key or vector.")
        if weights is not None and len(weights) != len(keys):
            raise UsageError(f"There are {len(keys)} keys but {len(weights)} weights.")
        total, size = np.zeros(self.vector_size, self.vectors.dtype), 0.0
        for key, weight in zip(keys, np.ones(len(keys)) if weights is None else weights, strict=True):
            if isinstance(key, np.ndarray) or key in self:
                total += weight * (key if isinstance(key, np.ndarray) else self.get_vector(key, norm=pre_normalize))
                size += abs(float(weight))
            elif not ignore_missing:
                raise UnknownWordError(f"Key '{key}' not present in vocabulary")
        mean = total / size if size else total
        return unit(mean) if post_normalize else mean

    def _cosines(self, target: Array, rows: slice) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(self.vectors[rows] @ target / self._lengths()[rows])

    def _best(self, scores: Array, topn: int, terms: Iterable[Any], first_row: int = 0) -> Ranking:
        """Leaves out the keys among the terms, and vectors of zeros."""
        given = {self.get_index(term, -1) for term in terms if isinstance(term, KEY_TYPES)}
        best = best_rows(np.where(np.isnan(scores), -np.inf, scores), int(topn) + len(given))
        kept = [at for at in best if first_row + at not in given][:topn]
        return [(self.index_to_key[first_row + at], float(scores[at])) for at in kept]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """(key, cosine) pairs, nearest first. With `topn=None`, an array of every row's cosine."""
        if _wants_none(topn):
            return []
        weighted = [
            (term, sign) if isinstance(term, (*KEY_TYPES, np.ndarray)) else term
            for sign, given in ((1.0, positive), (-1.0, negative))
            for term in _terms(given)
        ]
        terms, weights = [term[0] for term in weighted], [term[1] for term in weighted]
        target = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        if indexer is not None and topn is not None:
            return indexer.most_similar(target, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        scores = self._cosines(target, rows)
        return scores if topn is None else self._best(scores, topn, terms, rows.start)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """As `most_similar`, by Levy and Goldberg's 3CosMul."""
        if _wants_none(topn):
            return []
        positive, negative = _terms(positive), _terms(negative)
        if not positive:
            raise UsageError("3CosMul needs at least one positive term.")

        def product(terms: list[Any]) -> Any:
            vectors = [self.get_vector(term, norm=True) if isinstance(term, KEY_TYPES) else term for term in terms]
            return np.prod([(1 + self._cosines(vector, slice(restrict_vocab or None))) / 2 for vector in vectors], 0)

        scores = product(positive) / (product(negative) + 1e-6)
        return scores if topn is None else self._best(scores, topn, positive + negative)

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Array, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([vector], topn=topn, restrict_vocab=restrict_vocab)

    def similarity(self, w1: Key, w2: Key) -> Any:
        return _cosine(self[w1], self[w2])

    def distance(self, w1: Key, w2: Key) -> Any:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> Any:
        """The cosine of the two sets' means."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("An empty list of keys has no mean to compare.")
        return _cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        lengths = np.linalg.norm(vector_1) * np.linalg.norm(vectors_all, axis=1)
        return np.asarray(np.dot(vectors_all, vector_1) / lengths)

    def distances(self, word_or_vector: Key | Array, other_words: Iterable[Key] = ()) -> Array:
        """To the other words, or to every row if none is given."""
        vector = self.get_vector(word_or_vector) if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        rows = [self.get_index(word) for word in (() if other_words is None else other_words)]
        return 1 - self.cosine_similarities(vector, self.vectors[rows] if rows else self.vectors)

    def closer_than(self, key1: Key, key2: Key) -> list[Any]:
        """The keys that are nearer to the first than the second is."""
        distances, own = self.distances(key1), self.get_index(key1)
        nearer = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in nearer if row != own]

    def words_closer_than(self, word1: Key, word2: Key) -> list[Any]:
        warnings.warn("words_closer_than is an old name. Use closer_than.", DeprecationWarning, stacklevel=2)
        return self.closer_than(word1, word2)

    def rank(self, key1: Key, key2: Key) -> int:
        return 1 + len(self.closer_than(key1, key2))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        return max(keys_list, key=lambda key: float(self.similarity(key1, key)))

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """(similarity to the words' mean, word) pairs, most central first. Unknown words are left out."""
        words = list(words)
        known = [word for word in words if word in self]
        if len(known) < len(words):
            _log.warning("Left out, having no vector: %s", [word for word in words if word not in self])
        if not known:
            raise UsageError("None of the words has a vector.")
        vectors = np.array([self.get_vector(word, norm=use_norm) for word in known], np.float32)
        return sorted(zip(vectors @ unit(vectors.mean(axis=0)), known, strict=True), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """The similarity, as a share of the sum of the first word's `topn` highest."""
        if not (nearest := self.similar_by_word(wa, topn)):
            raise UsageError(f"{wa!r} has no neighbours to compare with.")
        return float(self.similarity(wa, wb)) / float(sum(cosine for _, cosine in nearest))

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The word mover's distance. It is infinite if a document has no known word."""
        transport = optional("ot", "wmdistance")
        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return float("inf")
        first, second = (np.array([self.get_vector(word, norm=norm) for word in bag], np.float64) for bag in bags)
        shares = [np.array(list(bag.values())) / bag.total() for bag in bags]
        return float(transport.emd2(*shares, optional("scipy.spatial.distance", "wmdistance").cdist(first, second)))
