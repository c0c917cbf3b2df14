"""Measures the words of a contrast's two sides in the text, tests them and ranks them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import REACH, word_shares, word_weights
from w2vtui.analysis.group_test import Tested, run_test
from w2vtui.analysis.rate_test import run_rate_test
from w2vtui.analysis.sides import Sides
from w2vtui.analysis.study import Study
from w2vtui.analysis.units import FEWEST_UNITS
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.vectors.vectors import Vectors

LEVEL = 0.05
_DIRECTIONS = 95  # with the weight, a whole number of vector registers
_COMMON = 0.01  # the share of the text at which a word's weight is a half
_TRACE = 0.01  # of a context word
_FITTED = 30_000  # words

Ints = NDArray[np.int64]


class TestedWord(NamedTuple):
    word: str
    z: float
    p: float
    q: float
    count_a: int
    count_b: int
    effect: float

    @property
    def differs(self) -> bool:
        return self.q < LEVEL

    @property
    def q_text(self) -> str:
        return f"q = {self.q:.2g}" if self.q >= 0.001 else "q < 0.001"


def _ranked(study: Study, sides: Sides, tested: NDArray[np.intp], counts: Ints, found: Tested) -> list[TestedWord]:
    """Flagged words by their effect. The others' effects are mostly noise, so they go by how nearly they passed."""
    names = study.lexicon.vocabulary.words
    uses = (counts[is_on].sum(axis=0)[tested] for is_on in (sides.is_a, ~sides.is_a))
    columns = (column.tolist() for column in (found.z, found.p, found.q, *uses, found.effect))
    words = map(TestedWord._make, zip((names[row] for row in tested.tolist()), *columns, strict=True))
    return sorted(words, key=lambda word: (0, -abs(word.effect)) if word.differs else (1, -word.z))


def _runs(study: Study, sides: Sides, progress: OnProgress) -> Iterator[tuple[NDArray[np.int32], Ints, Ints]]:
    """Block by block: the rows of the known words, the edges of the documents among them, and each one's unit or -1."""
    for block in study.blocks(progress):
        first, last = study.documents.holding(np.array([block.start, block.start + len(block.rows) - 1])).tolist()
        known = np.flatnonzero(block.rows >= 0)
        edges = np.searchsorted(known, study.documents.starts[first : last + 2] - block.start).astype(np.int64)
        yield block.rows[known], edges, sides.of_document[first : last + 1].astype(np.int64)


def _context_table(vectors: Vectors) -> Floats:
    """Each word's vector, whitened within its main directions and weighted; and last, its weight."""
    shares = word_shares(vectors)
    weights, units = word_weights(shares, _COMMON), vectors.units(slice(None))
    mass = (weights * shares)[:_FITTED] / (weights * shares)[:_FITTED].sum()
    units -= mass @ units[:_FITTED]
    variances, directions = np.linalg.eigh((units[:_FITTED].T * mass) @ units[:_FITTED])
    variances, directions = variances[-_DIRECTIONS:], directions[:, -_DIRECTIONS:]
    # Directions in which the words hardly differ hold only noise, which whitening must not blow up.
    scaled = directions / np.sqrt(np.maximum(variances, 0.01 * variances[-1] + 1e-12))
    return np.ascontiguousarray(np.column_stack([units @ scaled, np.ones(len(units))]) * weights[:, None], np.float32)


def _windows(study: Study, sides: Sides, table: Floats, words: int, progress: OnProgress) -> tuple[Floats, Ints]:
    """By unit and word, with one more for all the rarer words: the sum of the windows, and the count."""
    from w2vtui.kernels.entries import add_contexts

    units, width = len(sides.is_a), table.shape[1]
    sums, counts = np.zeros((units * (words + 1), width), np.float32), np.zeros((units, words + 1), np.int64)
    for rows, edges, owners in _runs(study, sides, progress):
        add_contexts(rows, edges, owners, table, REACH, sums, counts, np.zeros((1, width), np.float32))
    return sums.reshape(units, words + 1, width), counts


def by_context(study: Study, vectors: Vectors, sides: Sides, words: int, progress: OnProgress) -> list[TestedWord]:
    """Of so many of the commonest words, those that both sides use."""
    table = _context_table(vectors)
    common = min(words, len(vectors))
    sums, counts = _windows(study, sides, table, common, lambda share: progress(0.6 * share))
    whole = sums.sum(axis=1)
    styles = whole[:, :-1] / np.maximum(whole[:, -1:], 1e-9)  # each unit's style and subject
    users = [(counts[is_on, :common] > 0).sum(axis=0) for is_on in (sides.is_a, ~sides.is_a)]
    if not len(tested := np.flatnonzero(np.minimum(*users) >= FEWEST_UNITS)):
        raise W2VError(f"No word is used by {FEWEST_UNITS} units on each side.", "Choose larger groups or units.")

    def means(part: slice) -> Floats:
        rows = tested[part]
        around = sums[:, rows] - counts[:, rows, None].astype(np.float32) * table[rows]
        # A word with no company, as in a document of one word, is taken to have the unit's usual.
        padded = (around[..., :-1] + _TRACE * styles[:, None]) / (np.maximum(around[..., -1:], 0) + _TRACE)
        return np.asarray(padded.transpose(1, 0, 2))

    found = run_test(
        means, styles, counts[:, tested].T, sides.is_a, sides.strata, lambda share: progress(0.6 + 0.4 * share)
    )
    return _ranked(study, sides, tested, counts, found)


def _counts(study: Study, sides: Sides, words: int, progress: OnProgress) -> Ints:
    """By unit and word."""
    counts = np.zeros((len(sides.is_a) + 1, words + 1), np.int64)  # the first unit is none, and the last word any other
    for rows, edges, owners in _runs(study, sides, progress):
        cells = np.repeat((owners + 1) * (words + 1), np.diff(edges)) + np.minimum(rows, words)
        np.add.at(counts.ravel(), cells, 1)
    return counts[1:, :-1]


def by_frequency(study: Study, sides: Sides, words: int, progress: OnProgress) -> list[TestedWord]:
    """Of so many of the commonest words, those that several units use, on whichever side."""
    counts = _counts(study, sides, min(words, len(study.lexicon.vocabulary)), lambda share: progress(0.6 * share))
    if not len(tested := np.flatnonzero((counts > 0).sum(axis=0) >= FEWEST_UNITS)):
        raise W2VError(f"No word is used by {FEWEST_UNITS} units.", "Choose larger groups or units.")
    lengths = sides.by_unit(study.lengths)
    found = run_rate_test(
        counts[:, tested].T, lengths, sides.is_a, sides.strata, lambda share: progress(0.6 + 0.4 * share)
    )
    return _ranked(study, sides, tested, counts, found)
