"""Finds passages again, in their own text or another, so that what is held out is not also trained on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.selection import starts_of
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START

Ints = NDArray[np.intp]
Keys = NDArray[np.uint64]
_PASSAGE = 8  # tokens in a row, which two texts seldom share unless one copies the other
_SHORTEST_SENTENCE = 3
_AT_ONCE = 2**16  # tokens, so that their keys stay in the processor's cache
_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(40)  # leaves a key's top 24 bits, which rule out most passages without a search


def _mixed(numbers: Ints) -> Keys:
    """Numbers that look random, and follow from arithmetic alone."""
    keys = (numbers + 1).astype(np.uint64)
    for _ in range(3):
        keys *= _FACTOR
        keys ^= keys >> np.uint64(32)
    return keys


class Spans(NamedTuple):
    starts: Ints
    lengths: Ints


@dataclass(frozen=True)
class KeyedText:
    """A corpus whose passages have 64-bit keys. Breaks between sentences do not count, since readers differ on them."""

    corpus: Corpus
    codes: Keys  # by id

    @classmethod
    def of(cls, corpus: Corpus, like: Corpus | None = None) -> Self:
        """With `like`, a passage has the key that it has there."""
        if like is None:
            return cls(corpus, _mixed(np.arange(len(corpus.words))))
        index = {word: number for number, word in enumerate(like.words)}
        return cls(corpus, _mixed(np.array([index.get(word, len(index)) for word in corpus.words], np.intp)))

    def codes_at(self, places: Ints | slice) -> Keys:
        return np.asarray(self.codes[self.corpus.ids[places] & ID_MASK])

    def keys(self, spans: Spans) -> Keys:
        keys = np.zeros(len(spans.starts), np.uint64)
        for step in range(spans.lengths.max(initial=0)):
            goes_on = spans.lengths > step
            keys[goes_on] = keys[goes_on] * _FACTOR + self.codes_at(spans.starts[goes_on] + step)
        return keys

    def find(self, wanted: Keys, lengths: Ints) -> tuple[Keys, Ints]:
        """The key and the start of every passage that has one of these keys and lengths, each key's in order."""
        wanted, sought = np.unique(wanted), set(lengths.tolist())
        is_likely = np.zeros(2**24, bool)
        is_likely[wanted >> _SHIFT] = True
        found_keys, found_starts = [wanted[:0]], [np.zeros(0, np.intp)]
        longest = max(sought, default=0)
        for first in range(0, len(self.corpus.ids), _AT_ONCE):
            codes = self.codes_at(slice(first, first + _AT_ONCE + longest))
            keys = np.zeros(_AT_ONCE, np.uint64)
            for step in range(longest):
                following = codes[step : step + _AT_ONCE]
                keys = keys[: len(following)] * _FACTOR + following
                if step + 1 in sought:
                    starts = np.flatnonzero(is_likely[keys >> _SHIFT])
                    starts = starts[wanted.take(np.searchsorted(wanted, keys[starts]), mode="clip") == keys[starts]]
                    found_keys.append(keys[starts])
                    found_starts.append(first + starts)
        return np.concatenate(found_keys), np.concatenate(found_starts)


def passages_around(corpus: Corpus, places: Ints) -> tuple[Spans, Ints]:
    """Every passage that holds one of these tokens, its sentence if that is shorter, and which token each is for."""
    owners = np.repeat(np.arange(len(places)), _PASSAGE)
    starts = (places[:, None] - np.arange(_PASSAGE)).ravel()
    is_inside = (starts >= 0) & (starts + _PASSAGE <= len(corpus.ids))
    edges = starts_of(corpus, SENTENCE_START)
    sentences = np.searchsorted(edges, places, "right")
    lengths = edges[sentences] - edges[sentences - 1]
    short = np.flatnonzero((lengths >= _SHORTEST_SENTENCE) & (lengths < _PASSAGE))
    spans = Spans(
        np.append(starts[is_inside], edges[sentences[short] - 1]),
        np.append(np.full(np.count_nonzero(is_inside), _PASSAGE), lengths[short]),
    )
    return spans, np.append(owners[is_inside], short)


def not_in(other: Corpus, corpus: Corpus, places: Ints) -> Ints:
    """Those of a corpus's tokens that stand in no passage of the other."""
    spans, owners = passages_around(corpus, places)
    keys = KeyedText.of(corpus).keys(spans)
    found, _ = KeyedText.of(other, like=corpus).find(keys, spans.lengths)
    return np.delete(places, owners[np.isin(keys, found)])


def with_copies(corpus: Corpus, places: Ints) -> tuple[Ints, Ints]:
    """Those of these tokens that repeat no earlier passage, and the same with all their later copies.

    Only a first copy is taken, so a passage loses no more of its tokens for being repeated often.
    """
    text = KeyedText.of(corpus)
    spans, owners = passages_around(corpus, places)
    keys = text.keys(spans)
    found, starts = text.find(keys, spans.lengths)
    order = np.argsort(found, kind="stable")
    found, starts = found[order], starts[order]
    begins, ends = np.searchsorted(found, keys), np.searchsorted(found, keys, "right")
    repeats = owners[starts[begins] < spans.starts]
    firsts = np.delete(places, repeats)
    copied = np.flatnonzero(~np.isin(owners, repeats) & (ends - begins > 1))
    copies = (starts[begins[at] : ends[at]] + places[owners[at]] - spans.starts[at] for at in copied.tolist())
    return firsts, np.unique(np.concatenate([firsts, *copies]))
