"""Character n-grams, hashed into buckets as fastText does it, so that its files and ours compose a word alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.spans import span_places

Ints = NDArray[np.int64]
# Of a word's update. fastText gives the word's own row no more than an n-gram's, and spelling then swamps meaning.
OWN_SHARE = 0.8
_BUCKETS_PER_NGRAM, _MOST_BUCKETS = 8, 2_000_000
_WORDS_AT_ONCE = 2**15


def ngram_hashes(words: Sequence[str], min_n: int, max_n: int) -> tuple[Ints, Ints]:
    """For each n-gram of each <word>, in order of word: the word's place, and the n-gram's hash."""
    parts = [np.zeros((2, 0), np.int64)]
    for first in range(0, len(words), _WORDS_AT_ONCE):
        owners, hashes = _hashes(words[first : first + _WORDS_AT_ONCE], min_n, max_n)
        parts.append(np.array([owners + first, hashes])[:, np.argsort(owners, kind="stable")])
    owners, hashes = np.concatenate(parts, axis=1)
    return owners, hashes


def _hashes(words: Sequence[str], min_n: int, max_n: int) -> tuple[Ints, Ints]:
    """32-bit FNV-1a over UTF-8, with fastText's quirk of signed bytes. All n-grams grow by a character together."""
    text = np.frombuffer("".join(f"<{word}>" for word in words).encode(errors="replace"), np.uint8)
    signed = text.view(np.int8).astype(np.uint32)
    edges = np.append(np.flatnonzero(text & 0xC0 != 0x80), len(text))  # of characters
    lengths = np.fromiter(map(len, words), np.int64, len(words)) + 2
    owners, ends = np.repeat(np.arange(len(words)), lengths), np.cumsum(lengths)
    starts, hashes = np.arange(len(owners)), np.full(len(owners), 2166136261, np.uint32)
    found = [np.zeros((2, 0), np.int64)]
    for n in range(1, min(max_n, int(lengths.max())) + 1):
        fits = starts + n <= ends[owners]
        starts, hashes, owners = starts[fits], hashes[fits], owners[fits]
        for extra in range(4):
            places = edges[starts + n - 1] + extra
            more = places < edges[starts + n]
            hashes[more] = (hashes[more] ^ signed[places[more]]) * np.uint32(16777619)
        if n >= min_n:
            is_bracket = (n == 1) & ((starts == (ends - lengths)[owners]) | (starts == ends[owners] - 1))
            found.append(np.array([owners, hashes])[:, ~is_bracket])
    owners, values = np.concatenate(found, axis=1)
    return owners, values


@dataclass(frozen=True, eq=False)
class Subwords:
    """Which row of the table `subwords` each n-gram has."""

    min_n: int
    max_n: int
    buckets: int
    used: Ints  # the buckets that have a row, in rising order

    @classmethod
    def of(cls, words: Sequence[str], min_n: int, max_n: int, earlier: "Subwords | None" = None) -> "Subwords":
        """An n-gram of only one word says nothing that the word's own row does not, so it gets no row."""
        owners, hashes = ngram_hashes(words, min_n, max_n)
        distinct, counts = np.unique(np.unique(owners << 32 | hashes) & 0xFFFFFFFF, return_counts=True)
        shared = distinct[counts > 1]
        if earlier and (earlier.min_n, earlier.max_n) == (min_n, max_n):
            return cls(min_n, max_n, earlier.buckets, np.union1d(earlier.used, shared % earlier.buckets))
        buckets = min(max(_BUCKETS_PER_NGRAM * len(shared), 10_000), _MOST_BUCKETS)
        return cls(min_n, max_n, buckets, np.unique(shared % buckets))

    @cached_property
    def _rows(self) -> NDArray[np.int32]:
        rows = np.full(self.buckets, -1, np.int32)
        rows[self.used] = np.arange(len(self.used))
        return rows

    def counts(self, words: Sequence[str]) -> Ints:
        """How many n-grams each word has, with a row or without."""
        return np.bincount(ngram_hashes(words, self.min_n, self.max_n)[0], minlength=len(words))

    def hashes_like(self, other: "Subwords") -> bool:
        return (self.min_n, self.max_n, self.buckets) == (other.min_n, other.max_n, other.buckets)

    def members(self, words: Sequence[str]) -> "Members":
        owners, hashes = ngram_hashes(words, self.min_n, self.max_n)
        rows = self._rows[hashes % self.buckets]
        return Members(np.searchsorted(owners[rows >= 0], np.arange(len(words) + 1)), rows[rows >= 0])


@dataclass(frozen=True, eq=False)
class Members:
    """The rows of some words' n-grams: word w's are rows[starts[w] : starts[w + 1]]."""

    starts: Ints
    rows: NDArray[np.int32]

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def rows_of(self, words: Ints) -> NDArray[np.int32]:
        """In rising order, and each once."""
        return np.unique(self.rows[span_places(self.starts, words)])

    def means(self, table: NDArray[np.float32], words: Ints | None = None) -> NDArray[np.float32]:
        """For each word, or for these. Zeros where it has no n-gram."""
        firsts, sizes = (values if words is None else values[words] for values in (self.starts[:-1], self.sizes))
        means = np.zeros((len(sizes), table.shape[1]), np.float32)
        for size in np.unique(sizes[sizes > 0]).tolist():  # words of one size make a rectangle
            alike = np.flatnonzero(sizes == size)
            for part in np.array_split(alike, 1 + min(len(alike) * size // 1024, len(alike) - 1)):
                means[part] = table[self.rows[firsts[part] + np.arange(size)[:, None]]].sum(axis=0) / size
        return means
