"""The company that a word keeps in some part of the text."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.study import Study, Term
from w2vtui.model.tables import Floats
from w2vtui.stats import bundles_of, resamples
from w2vtui.vectors.vectors import Vectors

REACH = 4  # tokens on each side
HALF_WEIGHT_AT = 10  # uses. A unit's weight levels off, so that one long book cannot speak for all.
_COMMON = 1e-4  # lower than in the test: a reader learns nothing from `the`, however it helps a statistic
_LIFT = 2  # times as often as usual, before a word counts
_MOST_USES = 20_000
_SHORTLIST, _STAYS_WITHIN, _RESAMPLES = 300, 20, 100


def word_shares(vectors: Vectors) -> Floats:
    counts = vectors.lexicon.vocabulary.known_counts
    return np.asarray(counts / counts.sum(), np.float32)


def word_weights(shares: Floats, half_at: float) -> Floats:
    """Common words say little (Arora et al. 2017)."""
    return np.asarray(half_at / (half_at + shares), np.float32)


@dataclass(frozen=True)
class Company:
    """The words around some uses of a term."""

    rows: NDArray[np.intp]  # distinct
    seen: Floats  # by unit and word: how often it is there, each use weighed as its unit's
    uses: Floats  # by unit, weighed likewise

    def rates(self, rows: NDArray[np.intp]) -> Floats:
        """For each use, on average."""
        rates = dict(zip(self.rows.tolist(), self.seen.sum(axis=0) / max(self.uses.sum(), 1e-9), strict=True))
        return np.array([rates.get(row, 0) for row in rows.tolist()], np.float32)


class Contexts:
    def __init__(self, study: Study, vectors: Vectors, term: Term) -> None:
        self._study, self._vectors, self._term = study, vectors, term
        self._shares = word_shares(vectors)
        self._weights = word_weights(self._shares, _COMMON)
        self._weights[[row for word in term.words if (row := study.lexicon.exact(word)) is not None]] = 0
        self._documents = study.documents.holding(term.found[:, 0])

    def company(self, unit_of_document: NDArray[np.intp]) -> Company:
        """In the documents whose unit is not -1."""
        uses = np.flatnonzero(unit_of_document[self._documents] >= 0)
        uses = uses[:: len(uses) // _MOST_USES + 1]
        found, documents, starts = self._term.found[uses], self._documents[uses], self._study.documents.starts
        _, units, sizes = np.unique(unit_of_document[documents], return_inverse=True, return_counts=True)
        weights, bundles = 1 / (sizes[units] + HALF_WEIGHT_AT), bundles_of(len(sizes))[units]
        places = np.hstack([found[:, :1] - np.arange(1, REACH + 1), found.sum(axis=1)[:, None] + np.arange(REACH)])
        use, offset = np.nonzero((places >= starts[documents, None]) & (places < starts[documents + 1, None]))
        around = self._study.rows_at(places[use, offset])
        use, around = use[around >= 0], around[around >= 0]
        rows, words = np.unique(around, return_inverse=True)
        seen = np.zeros((bundles.max(initial=-1) + 1, len(rows)), np.float32)
        np.add.at(seen, (bundles[use], words), weights[use].astype(np.float32))
        return Company(rows.astype(np.intp), seen, np.bincount(bundles, weights).astype(np.float32))

    def nearest(self, company: Company, against: Company | None = None, most: int = 8) -> list[tuple[str, float]]:
        """The words that set a company apart: from another, or else from the corpus.

        Each comes with the share of resamples of the units in which it stays near the top.
        """
        rows, units = company.rows, len(company.uses)
        usual = against.rates(rows) if against else 2 * REACH * self._shares[rows]
        excess = (company.rates(rows) - _LIFT * usual) * self._weights[rows]
        listed = np.flatnonzero(excess > 0)
        listed = listed[np.argsort(-excess[listed], kind="stable")[:_SHORTLIST]]
        if not len(listed):
            return []
        drawn = np.vstack([np.ones(units, np.float32), resamples(units, _RESAMPLES)])
        rates = drawn @ company.seen[:, listed] / (drawn @ company.uses)[:, None]
        excesses = np.maximum(rates - _LIFT * usual[listed], 0) * self._weights[rows[listed]]
        vectors = self._vectors.units(rows[listed])
        vectors = vectors - vectors.mean(axis=0) * (len(listed) >= _SHORTLIST // 10)
        # A word counts for the excess of those that mean much the same, and for its own if several units have it.
        likeness = np.maximum(vectors @ vectors.T, 0) ** 2
        np.fill_diagonal(likeness, np.where((company.seen[:, listed] > 0).sum(axis=0) > 1, 1, 0.1))
        scores = np.sqrt(excesses) * (excesses @ likeness)
        best = np.argsort(-scores[0], kind="stable")[:most]
        bar = np.sort(scores[1:], axis=1)[:, -min(_STAYS_WITHIN, len(listed))]
        stays = ((scores[1:, best] >= bar[:, None]) & (scores[1:, best] > 0)).mean(axis=0)
        words = self._vectors.lexicon.vocabulary.words
        return [(words[row], float(share)) for row, share in zip(rows[listed[best]].tolist(), stays, strict=True)]
