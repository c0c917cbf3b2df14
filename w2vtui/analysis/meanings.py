"""A vector for any set of a word's uses, with no more training.

One least-squares map takes each word's mean context to its vector (Khodak et al. 2018). Applied to the mean context of
some of a word's uses, it gives their vector (Rodriguez, Spirling and Stewart 2023).
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import HALF_WEIGHT_AT, word_shares, word_weights
from w2vtui.analysis.study import Study
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.files.cache import CacheEntry
from w2vtui.kernels.entries import add_contexts
from w2vtui.model.tables import Floats
from w2vtui.stats import dots
from w2vtui.vectors.vectors import Vectors, Word

Numbers = NDArray[np.intp]

FEWEST_USES = 20
_VERSION = 2  # raise it when the map is fitted in another way
_REACHES = (2, 5)  # windows that are added up, so that the nearest words count twice
_COMMON = 1e-3  # the share of the text at which a word's weight is a half
_CONTEXT_WORDS, _FITTED_WORDS = 100_000, 10_000  # the commonest
_SPANS, _SPAN = 250, 8192  # of tokens, spread over the text, on which the map is fitted
_RIDGE = 0.01  # of the mean variance, so that a small vocabulary still gives a steady map
# Rare words lie near the centre of all words. With the whole of it, they would be the neighbours of any few uses.
_SHARE_OF_CENTRE = 0.6
_MOST_USES, _STYLE_TOKENS_PER_USE = 20_000, 10
_BORROWED_STYLE = 500  # the weight of all the documents in a unit's style, so that a short unit keeps its subject
_MOST_WRITERS = 200  # whose styles are kept apart, and so serve any word
HOW = (
    f"the mean of its contexts in those documents ({max(_REACHES)} tokens each way, "
    "with common and distant words weighted down), less the style, or mean context of all words there. "
    "A least-squares map from words' mean contexts to their vectors took that into the model's space "
    "(Khodak et al. 2018)."
)
METHOD = f"A word with a condition stands for {HOW}"


def _mean(sums: Floats) -> Floats:
    """Of rows of the table, whose last column is their weight."""
    return np.asarray(sums[..., :-1] / np.maximum(sums[..., -1:], 1e-9))


class Witnesses(NamedTuple):
    """What each of several units says of a word. Each has a row, and their weighted mean is what they all say."""

    offsets: Floats  # from the centre of all words
    weights: NDArray[np.float64]  # that add up to 1
    # The variance of a row is so many times that between units, plus so many times that between uses.
    between: NDArray[np.float64]
    within: NDArray[np.float64]
    style: Floats  # of their documents, which was taken off each offset


class Meanings:
    def __init__(self, study: Study, vectors: Vectors) -> None:
        self._study = study
        units = vectors.units(slice(_CONTEXT_WORDS))
        centre = units.mean(axis=0)
        units -= centre
        self.origin = _SHARE_OF_CENTRE * centre
        self.radius = float(np.sqrt(dots(units, units)).mean())
        self._length = float(vectors.norms[:_CONTEXT_WORDS].mean())
        weights = word_weights(word_shares(vectors)[:_CONTEXT_WORDS], _COMMON)[:, None]
        self._table = np.zeros((len(units) + 1, vectors.dim + 1), np.float32)  # the last row is any other word's
        np.multiply(units, weights, out=self._table[:-1, :-1])
        self._table[:-1, -1:] = weights
        self._kept_sums = lru_cache(256)(self._sampled_sums)  # for the periods, which many words share
        affine = self._kept_fit(units[:_FITTED_WORDS])
        self._map, self._offset = affine[:-1], affine[-1]

    def _kept_fit(self, units: Floats) -> Floats:
        """From the cache, since fitting takes longer than all the rest of an answer."""
        study, source = self._study, self._study.corpus.as_read.folder
        if study.is_interim or source is None:
            return self._fit(units)
        words = "\0".join(study.lexicon.vocabulary.words[:_CONTEXT_WORDS]).encode()
        sums = [crc32(words), crc32(self._table.data), crc32(study.is_chosen.tobytes())]
        key = ["meanings", _VERSION, source.name, study.origin.replacements, sums]

        def load(folder: Path) -> Floats:
            return np.asarray(np.load(folder / "map.npy"))

        entry = CacheEntry("corpora", key, load, needs=[source])
        return entry.get(lambda folder: np.save(folder / "map.npy", self._fit(units)))

    def _rows_at(self, places: NDArray[np.integer]) -> NDArray[np.int32]:
        rows, other = self._study.rows_at(places), len(self._table) - 1
        return np.where((rows < 0) | (rows > other), other, rows).astype(np.int32)

    def _sums(
        self, places: NDArray[np.integer], weights: NDArray[np.float64] | None, owners: Numbers, height: int
    ) -> Floats:
        """The table's rows at some places, added up for each owner."""
        rows = self._rows_at(places)
        is_seen = np.bincount(rows, minlength=len(self._table)) > 0
        width = int(is_seen.sum())
        seen = np.bincount(owners * width + (np.cumsum(is_seen) - 1)[rows], weights, height * width)
        return np.asarray(seen.reshape(height, width).astype(np.float32) @ self._table[is_seen])

    def _sampled_sums(self, packed: bytes, most: int) -> Floats:
        """Of tokens spread over some documents, for each group. `packed` has their numbers and then their groups."""
        members, groups = np.frombuffer(packed, np.intp).reshape(2, -1)
        ends = np.cumsum(self._study.lengths[members])
        picked = np.arange(0, ends[-1], ends[-1] // (most * _STYLE_TOKENS_PER_USE) + 1)
        at = np.searchsorted(ends, picked, "right")
        places = self._study.documents.starts[members[at] + 1] - (ends[at] - picked)
        return self._sums(places, None, groups[at], int(groups.max()) + 1)

    def _styles(
        self, members: Numbers, owners: Numbers, count: int, most: int = _MOST_USES, writers: Numbers | None = None
    ) -> Floats:
        """The mean context of all words in some documents, for each of so many owners. An owner of -1 is none.

        With `writers`, all the documents of one writer have one owner.
        """
        is_by_writer = writers is not None and np.count_nonzero(np.bincount(writers)) <= _MOST_WRITERS
        _, firsts, groups = np.unique(np.asarray(writers if is_by_writer else owners), True, True)
        of_groups = self._kept_sums(np.array([members, groups], np.intp).tobytes(), most)
        sums = (owners[firsts] == np.arange(-1, count)[:, None]).astype(np.float32) @ of_groups
        return _mean(sums[1:] + sums.sum(axis=0) * _BORROWED_STYLE / max(sums[:, -1].sum(), 1e-9))

    def _fit(self, units: Floats) -> Floats:
        """The linear map, with its offset as a last row."""
        study, words = self._study, len(units)
        ends = np.cumsum(study.lengths)  # among the chosen tokens, so that no other document shifts the sample
        firsts = np.arange(0, ends[-1], max(ends[-1] // _SPANS, _SPAN))
        picked = (firsts[:, None] + np.arange(_SPAN)).ravel()
        picked = picked[picked < ends[-1]]
        edges = np.searchsorted(picked, np.union1d(firsts, ends)).astype(np.int64)
        at, owners = np.searchsorted(ends, picked, "right"), np.zeros(len(edges) - 1, np.int64)
        places = study.documents.starts[at + 1] - (ends[at] - picked)
        rows, width = self._rows_at(places), self._table.shape[1]
        sums, counts = np.zeros((words + 1, width), np.float32), np.zeros((1, words + 1), np.int64)
        for reach in _REACHES:
            add_contexts(rows, edges, owners, self._table, reach, sums, counts, np.zeros((1, width), np.float32))
        uses = counts[0, :words] // len(_REACHES)
        if not (fitted := np.flatnonzero(uses >= FEWEST_USES)).size:
            raise W2VError("The text is too short to give a word a vector in a part of it.")
        around = sums[fitted] - counts[0, fitted, None] * self._table[fitted]
        chosen = np.flatnonzero(study.is_chosen)
        contexts, trust = _mean(around) - self._styles(chosen, np.full(len(chosen), -1), 1), np.log(uses[fitted]) ** 2
        usual, target = (np.average(values, 0, trust) for values in (contexts, units[fitted]))
        weighted = (contexts - usual).T * trust
        spread = weighted @ (contexts - usual)
        spread += np.eye(len(spread)) * (_RIDGE * np.trace(spread) / len(spread) + 1e-12)
        linear = np.linalg.solve(spread, weighted @ (units[fitted] - target))
        return np.vstack([linear, target - usual @ linear])

    def witnesses(
        self,
        found: Numbers,
        units: Numbers,
        members: Numbers,
        most_units: int,
        most_uses: int = _MOST_USES,
        writers: Numbers | None = None,
    ) -> Witnesses:
        """Of some uses, as rows of (first token, tokens), that lie in those documents. Each use has a unit.

        Past `most_units`, neighbouring units share a row. With `writers`, which is each member's unit, a row loses its
        own units' style, where otherwise it loses that of all the members.
        """
        every, starts = len(found) // most_uses + 1, self._study.documents.starts
        found, (distinct, units) = found[::every], np.unique(units[::every], return_inverse=True)
        documents = self._study.documents.holding(found[:, 0])
        _, numbers, sizes = np.unique(documents, return_inverse=True, return_counts=True)
        trust = 1 / (sizes[numbers] + HALF_WEIGHT_AT)  # one long book cannot speak for all
        steps = np.concatenate([np.arange(reach) for reach in _REACHES])
        places = np.hstack([found[:, :1] - steps - 1, found.sum(axis=1)[:, None] + steps])
        is_within = (places >= starts[documents, None]) & (places < starts[documents + 1, None])
        count = int(units.max()) + 1
        row_of_unit = np.arange(count) * min(count, most_units) // count
        rows, height = row_of_unit[units], int(row_of_unit[-1]) + 1
        sums = self._sums(
            np.where(is_within, places, found[:, :1]).ravel(),
            (is_within * trust[:, None]).ravel(),
            rows.repeat(places.shape[1]),
            height,
        )
        weights, squares = sums[:, -1].astype(float) + 1e-12, np.bincount(rows, trust) ** 2
        owners = np.full(len(members), -1)
        if writers is not None:
            is_witness = np.isin(writers, distinct)
            owners[is_witness] = row_of_unit[np.searchsorted(distinct, writers[is_witness])]
        style = self._styles(members, owners, height, most_uses, writers) @ self._map
        return Witnesses(
            np.asarray(_mean(sums) @ self._map + self._offset - style, np.float32),
            weights / weights.sum(),
            np.bincount(row_of_unit, np.bincount(units, trust) ** 2) / squares,
            np.bincount(rows, trust**2) / squares,
            style,
        )

    def placed(self, offsets: Floats) -> Floats:
        """In the model's space. Least squares shrinks them towards the centre, whose neighbours suit any word."""
        lengths = np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1e-9)
        return np.asarray((self.origin + offsets * self.radius / lengths) * self._length, np.float32)

    def vector(self, found: Numbers, among: NDArray[np.bool_]) -> Floats:
        """Of some uses, as rows of (first token, tokens), that lie among those documents."""
        together = self.witnesses(found, np.zeros(len(found), np.intp), np.flatnonzero(among), 1)
        return self.placed(together.offsets[0])


def meanings_of(study: Study, vectors: Vectors) -> Meanings:
    """Fitted once for a matrix."""
    return study.remembered("meanings", vectors, lambda: Meanings(study, vectors))


def word_in_part(study: Study, vectors: Vectors, typed: str) -> Word:
    """What `energy[year<1900]` stands for."""
    term = study.term(typed)
    assert term.among is not None
    if len(term.found) < FEWEST_USES:
        raise W2VError(
            f"{term.name} has {counted(len(term.found), 'use')}, and a vector needs {FEWEST_USES}.",
            "Widen the condition.",
        )
    documents = counted(int(np.count_nonzero(study.counts(term))), "document")
    notes = (f"{term.name} has {len(term.found):,} uses in {documents}.", *term.notes)
    whole = tuple(vectors.members(term.words)[0])
    return Word(term.name, None, meanings_of(study, vectors).vector(term.found, term.among), whole=whole, notes=notes)
