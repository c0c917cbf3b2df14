"""A vector for each use of a word, made of the words around it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import word_shares
from w2vtui.analysis.study import Study
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import SENTENCE_START
from w2vtui.stats import unit_rows
from w2vtui.vectors.vectors import Vectors

REACH = 20  # tokens on each side
_NEAR = 10  # tokens within which a word is counted as going with this one
_BEYOND_SENTENCE = 0.3  # of a word's weight
_PRIOR, _UNATTACHED = 2, 0.7  # uses that are added to a count; the weight of a word that is no commoner here
_WORDS = 100_000  # the commonest, which place the uses outside the sample
_BLOCK = 8192


class UseVectors:
    def __init__(self, study: Study, model: Vectors, words: Sequence[str], found: NDArray[np.intp]) -> None:
        """`found` is a sample of the uses of those words, as rows of (first token, tokens), in order."""
        self._study, self._model, self._words = study, model, words
        self.found = found

    def of_other(self, found: NDArray[np.intp]) -> "UseVectors":
        return UseVectors(self._study, self._model, self._words, found)

    def rows_of(self, found: NDArray[np.intp]) -> NDArray[np.intp]:
        """Where some uses are in the sample, or -1."""
        at = np.searchsorted(self.found[:, 0], found[:, 0]).clip(max=len(self.found) - 1)
        return np.where(self.found[at, 0] == found[:, 0], at, -1)

    @cached_property
    def documents(self) -> NDArray[np.intp]:
        return self._study.documents.holding(self.found[:, 0])

    def _around(self, found: NDArray[np.intp]) -> Iterator[tuple[int, NDArray[np.int32], Floats]]:
        """For each distance on each side: the row of the word there or -1, and the weight of that place."""
        study, starts = self._study, self._study.documents.starts
        documents = study.documents.holding(found[:, 0])
        beyond = np.float32(0 if study.origin.sentence_rule == "line" else _BEYOND_SENTENCE)
        first, last = found[:, 0], found.sum(axis=1) - 1
        for step, edge, room in ((-1, first, first - starts[documents]), (1, last, starts[documents + 1] - last - 1)):
            weights = np.ones(len(found), np.float32)
            for distance in range(1, REACH + 1):
                places = edge + step * np.minimum(distance, room)
                weights[study.ids.take(places + (step < 0), mode="clip") >= SENTENCE_START] = beyond
                weights[room < distance] = 0
                yield distance, study.rows_at(places), weights * np.float32(distance**-0.5)

    @cached_property
    def _windows(self) -> tuple[NDArray[np.intp], NDArray[np.int32], Floats]:
        distances, rows, weights = map(np.array, zip(*self._around(self.found), strict=True))
        return distances, rows.T, (weights * (rows >= 0)).T

    @cached_property
    def _attachment(self) -> Floats:
        """For each word, the logarithm of how many times commoner it is near this one than in the whole text."""
        distances, rows, weights = self._windows
        near = rows[(weights > 0) & (distances <= _NEAR)]
        others = np.maximum(np.bincount(near, minlength=len(self._model)) - 1, 0)  # a use is no evidence for itself
        expected = len(near) * word_shares(self._model)
        return np.asarray(np.maximum(np.log((others + _PRIOR) / (expected + _PRIOR)), 0), np.float32)

    def _table(self, rows: NDArray[np.integer]) -> Floats:
        """What some words add to a use."""
        own = [row for word in self._words if (row := self._study.lexicon.exact(word)) is not None]
        weights = (_UNATTACHED + self._attachment[rows]) * ~np.isin(rows, [-1, *own])
        return np.asarray(self._model.text_vectors.word_table(rows)[0] * weights[:, None], np.float32)

    @cached_property
    def vectors(self) -> Floats:
        """Of the sample, at length 1."""
        _, rows, weights = self._windows
        distinct, at = np.unique(rows, return_inverse=True)
        table, at = self._table(distinct), at.reshape(rows.shape)
        parts = (slice(start, start + 64) for start in range(0, len(rows), 64))
        return unit_rows(np.vstack([(weights[part, None] @ table[at[part]])[:, 0] for part in parts]))

    def _directions(self, labels: NDArray[np.intp]) -> Floats:
        """A column for each sense, by logistic regression. With no intercept, a use's length plays no part."""
        wanted = np.eye(int(labels.max()) + 1, dtype=np.float32)[labels]
        spread = self.vectors.T @ self.vectors
        bound = np.linalg.inv(spread / 2 + np.eye(len(spread), dtype=np.float32) * 0.05)  # Böhning's, on the curvature
        directions = np.zeros((len(spread), wanted.shape[1]), np.float32)
        for _ in range(40):
            odds = np.exp((scores := self.vectors @ directions) - scores.max(axis=1, keepdims=True))
            errors = wanted - odds / odds.sum(axis=1, keepdims=True)
            directions += bound @ (self.vectors.T @ errors - 0.05 * directions)
        return directions

    def classified(self, labels: NDArray[np.intp], found: NDArray[np.intp]) -> NDArray[np.intp]:
        """The senses of other uses, given those of the sample."""
        directions, words = self._directions(labels), np.arange(min(len(self._model), _WORDS))
        votes = np.zeros((len(self._model) + 1, directions.shape[1]), np.float32)  # the last row is for -1
        for rows in np.split(words, words[_BLOCK::_BLOCK]):
            votes[rows] = self._table(rows) @ directions
        blocks = (found[start : start + _BLOCK] for start in range(0, len(found), _BLOCK))
        scores = (
            sum(votes.take(rows, axis=0) * weights[:, None] for _, rows, weights in self._around(block))
            for block in blocks
        )
        return np.concatenate([np.argmax(score, axis=1) for score in scores])
