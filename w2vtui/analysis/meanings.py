"""A vector for any set of a word's uses, with no more training.

One least-squares map takes each word's mean context to its vector (Khodak et al. 2018). Applied to the mean context of
some of a word's uses, it gives their vector (Rodriguez, Spirling and Stewart 2023).
"""

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import HALF_WEIGHT_AT, word_shares, word_weights
from w2vtui.analysis.study import Study
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.kernels.entries import add_contexts
from w2vtui.model.tables import Floats
from w2vtui.vectors.vectors import Vectors, Word

FEWEST_USES = 20
_REACHES = (2, 5)  # windows that are added up, so that the nearest words count twice
_COMMON = 1e-3  # the share of the text at which a word's weight is a half
_CONTEXT_WORDS, _FITTED_WORDS = 100_000, 10_000  # the commonest
_SPANS, _SPAN = 250, 8192  # of tokens, spread over the text, on which the map is fitted
_RIDGE = 0.01  # of the mean variance, so that a small vocabulary still gives a steady map
# Rare words lie near the centre of all words. With the whole of it, they would be the neighbours of any few uses.
_SHARE_OF_CENTRE = 0.6
_MOST_USES, _STYLE_TOKENS = 20_000, 200_000
METHOD = (
    f"A word with a condition stands for the mean of its contexts in those documents ({max(_REACHES)} tokens each way, "
    "with common and distant words weighted down), less the mean context of all words there. A least-squares map from "
    "words' mean contexts to their vectors took that into the model's space (Khodak et al. 2018)."
)


def _mean(sums: Floats) -> Floats:
    """Of rows of the table, whose last column is their weight."""
    return np.asarray(sums[..., :-1] / np.maximum(sums[..., -1:], 1e-9))


class Meanings:
    def __init__(self, study: Study, vectors: Vectors) -> None:
        self._study = study
        units = vectors.units(slice(_CONTEXT_WORDS))
        self._centre = units.mean(axis=0)
        units -= self._centre
        self._radius = float(np.linalg.norm(units, axis=1).mean())
        self._length = float(vectors.norms[:_CONTEXT_WORDS].mean())
        weights = word_weights(word_shares(vectors)[:_CONTEXT_WORDS], _COMMON)[:, None]
        self._table = np.zeros((len(units) + 1, vectors.dim + 1), np.float32)  # the last row is any other word's
        self._table[:-1] = np.hstack([units * weights, weights])
        self._map, self._offset = self._fit(units[:_FITTED_WORDS])

    def _rows_at(self, places: NDArray[np.integer]) -> NDArray[np.int32]:
        rows, other = self._study.rows_at(places), len(self._table) - 1
        return np.where((rows < 0) | (rows > other), other, rows).astype(np.int32)

    def _style(self, lengths: NDArray[np.int64]) -> Floats:
        """The mean context of all words, in the documents that are given a length."""
        ends = np.cumsum(lengths)
        picked = np.arange(0, ends[-1], ends[-1] // _STYLE_TOKENS + 1)
        documents = np.searchsorted(ends, picked, "right")
        places = self._study.documents.starts[documents + 1] - (ends[documents] - picked)
        return _mean(np.bincount(self._rows_at(places), minlength=len(self._table)).astype(np.float32) @ self._table)

    def _fit(self, units: Floats) -> tuple[Floats, Floats]:
        study, words = self._study, len(units)
        firsts = np.arange(0, len(study.ids), max(len(study.ids) // _SPANS, _SPAN))
        places = (firsts[:, None] + np.arange(_SPAN)).ravel()
        places = places[places < len(study.ids)]
        edges = np.searchsorted(places, np.union1d(firsts, study.documents.starts)).astype(np.int64)
        owners = np.where(study.is_chosen[study.documents.holding(places[edges[:-1].clip(max=len(places) - 1)])], 0, -1)
        rows, width = self._rows_at(places), self._table.shape[1]
        sums, counts = np.zeros((words + 1, width), np.float32), np.zeros((1, words + 1), np.int64)
        for reach in _REACHES:
            add_contexts(rows, edges, owners, self._table, reach, sums, counts, np.zeros((1, width), np.float32))
        uses = counts[0, :words] // len(_REACHES)
        if not (fitted := np.flatnonzero(uses >= FEWEST_USES)).size:
            raise W2VError("The text is too short to give a word a vector in a part of it.")
        around = sums[fitted] - counts[0, fitted, None] * self._table[fitted]
        contexts, trust = _mean(around) - self._style(study.lengths), np.log(uses[fitted]) ** 2
        usual, target = (np.average(values, 0, trust) for values in (contexts, units[fitted]))
        weighted = (contexts - usual).T * trust
        spread = weighted @ (contexts - usual)
        spread += np.eye(len(spread)) * (_RIDGE * np.trace(spread) / len(spread) + 1e-12)
        linear = np.linalg.solve(spread, weighted @ (units[fitted] - target))
        return linear, target - usual @ linear

    def vector(self, found: NDArray[np.intp], among: NDArray[np.bool_]) -> Floats:
        """Of some uses, as rows of (first token, tokens), that lie among those documents."""
        found, starts = found[:: len(found) // _MOST_USES + 1], self._study.documents.starts
        documents = self._study.documents.holding(found[:, 0])
        trust = 1 / (np.bincount(documents)[documents] + HALF_WEIGHT_AT)  # one long book cannot speak for all
        seen = np.zeros(len(self._table))
        for step in (step for reach in _REACHES for step in range(reach)):
            for places in (found[:, 0] - step - 1, found.sum(axis=1) + step):
                is_within = (places >= starts[documents]) & (places < starts[documents + 1])
                seen += np.bincount(self._rows_at(places[is_within]), trust[is_within], len(seen))
        context = _mean(seen.astype(np.float32) @ self._table) - self._style(self._study.lengths * among)
        away = context @ self._map + self._offset
        # Least squares shrinks it towards the centre, whose neighbours are the same for every word.
        away *= self._radius / max(float(np.linalg.norm(away)), 1e-9)
        return np.asarray((_SHARE_OF_CENTRE * self._centre + away) * self._length, np.float32)


def word_in_part(study: Study, vectors: Vectors, typed: str) -> Word:
    """What `energy[year<1900]` stands for."""
    term = study.term(typed)
    assert term.among is not None
    if len(term.found) < FEWEST_USES:
        raise W2VError(
            f"{term.name} has {counted(len(term.found), 'use')}, and a vector needs {FEWEST_USES}.",
            "Widen the condition.",
        )
    meanings = study.remembered("meanings", vectors, lambda: Meanings(study, vectors))
    documents = counted(int(np.count_nonzero(study.counts(term))), "document")
    notes = (f"{term.name} has {len(term.found):,} uses in {documents}.", *term.notes)
    whole = tuple(vectors.members(term.words)[0])
    return Word(term.name, None, meanings.vector(term.found, term.among), whole=whole, notes=notes)
