"""Texts as bags of terms, and how alike they are by the terms that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.tables import Floats

Ints = NDArray[np.int64]
_COMMON = 40  # texts. A term in so many is cheaper as a column of a dense product than as its pairs.
_DENSE_CELLS = 2**23
_ROWS_AT_ONCE = 1024  # of a table; few enough to stay in the CPU's cache


@dataclass(frozen=True, eq=False)
class Bags:
    """A sparse matrix with a row for each text, whose values are its terms' counts or weights."""

    starts: Ints  # each text's first entry, and then the end
    terms: NDArray[np.integer]
    values: Floats

    @classmethod
    def of(cls, texts: Sequence[NDArray[np.integer]]) -> "Bags":
        """The counts in texts that are arrays of small numbers."""
        terms = np.concatenate(texts)
        width = int(terms.max(initial=0)) + 1
        firsts = np.arange(len(texts) + 1, dtype=np.int64) * width
        keys, counts = np.unique(np.repeat(firsts[:-1], list(map(len, texts))) + terms, return_counts=True)
        return cls(keys.searchsorted(firsts), keys % width, counts.astype(np.float32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Ints:
        """Each entry's text."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def taken(self, texts: NDArray[np.integer] | list[int]) -> "Bags":
        sizes = self.sizes[texts]
        starts = np.append(0, sizes.cumsum())
        entries = np.repeat(self.starts[texts] - starts[:-1], sizes) + np.arange(starts[-1])
        return Bags(starts, self.terms[entries], self.values[entries])

    def by_term(self) -> tuple[NDArray[np.integer], "Bags"]:
        """The terms that occur, and for each a bag of its texts."""
        terms, order = np.divmod(np.sort(self.terms.astype(np.int64) << 32 | np.arange(len(self.terms))), 2**32)
        firsts = np.flatnonzero(np.diff(terms, prepend=-1))
        return terms[firsts], Bags(np.append(firsts, len(order)), self.owners[order], self.values[order])

    def _totals(self, by_entry: Floats) -> Floats:
        return np.asarray(np.add.reduceat(np.append(by_entry, np.float32(0)), self.starts[:-1]) * (self.sizes > 0))

    def damped(self) -> "Bags":
        """From counts to log frequencies."""
        return replace(self, values=1 + np.log(self.values))

    def weighted(self, rarity: Floats) -> "Bags":
        """Tf-idf, from counts: each term's log frequency times its rarity. Each text has length 1."""
        weights = self.damped().values * rarity[self.terms]
        return replace(self, values=weights / np.repeat(np.sqrt(self._totals(weights**2)), self.sizes))

    def dots(self, by_term: Floats) -> Floats:
        """Each text's weighted sum of its terms' numbers. Terms past the end of these take the last."""
        return self._totals(self.values * by_term.take(self.terms, mode="clip"))

    def sums(self, table: Floats) -> Floats:
        """As `dots`, with a row of numbers for each term."""
        sums = np.zeros((len(self), table.shape[1]), np.float32)
        for size in np.unique(self.sizes[self.sizes > 0]).tolist():  # texts of one size make a rectangle
            alike, step = np.flatnonzero(self.sizes == size), 1 + _ROWS_AT_ONCE // size
            for texts in (alike[at : at + step] for at in range(0, len(alike), step)):
                for first in range(0, size, _ROWS_AT_ONCE):
                    entries = self.starts[texts, None] + np.arange(first, min(first + _ROWS_AT_ONCE, size))
                    rows = table.take(self.terms[entries], axis=0, mode="clip")
                    sums[texts] += (self.values[entries][:, None] @ rows)[:, 0]
        return sums

    def cosines(self) -> Floats:
        """Between every two weighted texts."""
        size, columns = len(self), self.by_term()[1]
        products = np.zeros((size, size), np.float32)
        least = min(2 + size // 16, _COMMON)
        common, step = np.flatnonzero(columns.sizes >= least), max(_DENSE_CELLS // size, 1)
        for some in (columns.taken(common[at : at + step]) for at in range(0, len(common), step)):
            dense = np.zeros((len(some), size), np.float32)
            dense[some.owners, some.terms] = some.values
            products += dense.T @ dense
        for span in range(2, least):
            some = columns.taken(np.flatnonzero(columns.sizes == span))
            rows, values = some.terms.reshape(-1, span, 1), some.values.reshape(-1, span, 1)
            cells = rows * size + rows.swapaxes(1, 2)
            np.add.at(products.ravel(), cells.ravel(), (values * values.swapaxes(1, 2)).ravel())
        np.fill_diagonal(products, 1)
        return products


def rarity(spans: NDArray[np.integer], texts: int) -> Floats:
    """The inverse text frequency of terms that are each in so many of the texts."""
    return np.asarray(1 + np.log((texts + 1) / (spans + 1)), np.float32)


def cosines(texts: Sequence[NDArray[Any]]) -> Floats:
    """Between every two texts, each an array of terms, by tf-idf."""
    terms = np.unique(np.concatenate(texts), return_inverse=True)[1]
    bags = Bags.of(np.split(terms, np.cumsum(list(map(len, texts[:-1])), dtype=int)))
    return bags.weighted(rarity(np.bincount(bags.terms), len(bags))).cosines()
