"""Words, their counts and their ids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.subwords import Members, Subwords

# An encoded token is a uint32: three flags, then the id of its word.
SENTENCE_START = 1 << 31
DOCUMENT_START = 1 << 30
AFTER_PAUSE = 1 << 29  # punctuation stands before it, so no phrase joins it to the token before
ID_MASK = AFTER_PAUSE - 1
BLOCK = 2048  # tokens in a unit of work. Stopped runs count in these, so it is part of the model file's format.

_DROPPED_KEPT = 200_000


@dataclass(frozen=True)
class Vocabulary:
    """The words that have vectors, commonest first, and the commonest of those that were dropped."""

    words: list[str]
    counts: NDArray[np.int64] | None = None  # None for imported vectors
    dropped_words: list[str] = field(default_factory=list)
    dropped_counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    unnamed_tokens: int = 0  # of the dropped words, where those are private to someone else
    labels: list[str] | None = None  # a title for each word, or ""
    stop_words: frozenset[str] | None = frozenset()  # None where a file does not say what they were
    subwords: Subwords | None = None
    beyond_limit: int = 0  # so many of the first dropped words lost their rows to --limit
    guessed: NDArray[np.int64] | None = None  # the part of each count that stands for an imported word's unknown uses

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def ngram_members(self) -> Members | None:
        return self.subwords.members(self.words) if self.subwords else None

    @property
    def known_counts(self) -> NDArray[np.int64]:
        assert self.counts is not None, "imported vectors have no counts"
        return self.counts

    @property
    def tokens(self) -> int:
        """Of the words, kept or dropped."""
        return int(self.known_counts.sum() + self.dropped_counts.sum()) + self.unnamed_tokens

    def count(self, row: int) -> int | None:
        """How often the word was seen. None for an imported one that no text here has used."""
        if self.counts is None:
            return None
        return int(self.counts[row] - (0 if self.guessed is None else self.guessed[row])) or None

    def may_have_uses(self, least: int) -> NDArray[np.bool_]:
        """Which words are not known to be rarer than that."""
        is_uncounted = self.known_counts == 0 if self.guessed is None else self.guessed > 0
        return np.asarray((self.known_counts >= least) | is_uncounted)

    def label(self, word: str) -> str:
        """What to show for a word."""
        return (self.labels[self.index[word]] if self.labels and word in self.index else "") or word

    def dropped_count(self, word: str) -> int:
        return int(self.dropped_counts[self.dropped_words.index(word)]) if word in self.dropped_words else 0

    def rows(self, words: Sequence[str]) -> NDArray[np.int64]:
        """Each word's row, or -1."""
        index = self.index
        return np.fromiter((index.get(word, -1) for word in words), np.int64, len(words))

    def first(self, size: int) -> "Vocabulary":
        kept = replace(self, words=self.words[:size], labels=self.labels and self.labels[:size])
        if self.counts is None:
            return kept
        seen = self.counts if self.guessed is None else self.counts - self.guessed
        return replace(
            kept,
            counts=self.counts[:size],
            guessed=None if self.guessed is None else self.guessed[:size],
            dropped_words=self.words[size:] + self.dropped_words,
            dropped_counts=np.concatenate([seen[size:], self.dropped_counts]),
            beyond_limit=self.beyond_limit + len(self) - size,
        )

    def was_made_with(self, stop_words: frozenset[str], min_count: int, max_vocab: int | None, terms: set[str]) -> bool:
        """Where the list was not kept, one that chooses the same words is as good."""
        if self.stop_words is not None:
            return self.stop_words == stop_words
        counts = np.concatenate([self.known_counts, self.dropped_counts])
        again = select(self.words + self.dropped_words, counts, min_count, max_vocab, stop_words, terms)
        return again.words == self.words


def ranked(words: Sequence[str], counts: NDArray[np.int64], among: NDArray[np.intp]) -> NDArray[np.intp]:
    """Positions in order of falling count, ties by code point."""
    alphabetical = np.array(sorted(among.tolist(), key=words.__getitem__), np.intp)
    return alphabetical[np.argsort(-counts[alphabetical], kind="stable")]


def _are_among(words: Sequence[str], some: Collection[str]) -> NDArray[np.bool_]:
    return np.fromiter((word in some for word in words), bool, len(words)) if some else np.zeros(len(words), bool)


def within_room(
    words: Sequence[str], order: NDArray[np.intp], room: int | None, terms: Collection[str]
) -> NDArray[np.intp]:
    """Of some positions, every term's, and the first of the others while there is room."""
    if room is None:
        return order
    is_term = _are_among(words, terms)[order]
    return np.asarray(order[is_term | (np.cumsum(~is_term) <= room - is_term.sum())])


def select(
    words: Sequence[str],
    counts: NDArray[np.int64],
    min_count: int,
    max_vocab: int | None = None,
    stop_words: Collection[str] = (),
    terms: Collection[str] = (),
) -> Vocabulary:
    """Choose a vocabulary from everything that was counted."""
    eligible = (counts >= min_count) | (_are_among(words, terms) & (counts > 0))
    order = ranked(words, counts, np.flatnonzero(eligible & ~_are_among(words, stop_words)))
    chosen = from_positions(words, counts, within_room(words, order, max_vocab, terms))
    return replace(chosen, stop_words=frozenset(stop_words))


def from_positions(words: Sequence[str], counts: NDArray[np.int64], kept: NDArray[np.intp]) -> Vocabulary:
    left = counts.copy()
    left[kept] = 0
    dropped = np.argsort(-left, kind="stable")[: min(_DROPPED_KEPT, np.count_nonzero(left))]
    return Vocabulary(
        [words[at] for at in kept.tolist()], counts[kept], [words[at] for at in dropped.tolist()], counts[dropped]
    )


def keep_probabilities(counts: NDArray[np.int64], sample: float, total: int | None = None) -> NDArray[np.float64]:
    """The probability that subsampling keeps each word. Give the `total` where these are not all the words."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * (counts.sum() if total is None else total) / np.maximum(counts, 1)
    return np.asarray(np.minimum(1.0, np.sqrt(ratio) + ratio))


def noise_probabilities(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """The probability of drawing each word as noise. Worked in logarithms, so that any exponent is safe."""
    logs = np.log(counts[counts > 0])  # old words that the text lacks have a count of 0
    weights = np.zeros(len(counts))
    with np.errstate(over="ignore"):
        weights[counts > 0] = np.exp(exponent * (logs - (logs.max() if exponent > 0 else logs.min())))
    return np.asarray(weights / weights.sum())
