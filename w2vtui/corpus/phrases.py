"""Joins pairs of words that belong together, such as new_york, in passes over the ids."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.corpus.corpus import COUNTS, IDS, WORDS, Corpus, OnProgress, load_corpus, write_origin
from w2vtui.corpus.function_words import folded, function_words
from w2vtui.errors import explaining_os_errors
from w2vtui.files.cache import CacheEntry
from w2vtui.languages import is_unspaced
from w2vtui.model.record import Phrase
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.settings import Settings
from w2vtui.tokenizers import Tokenizer

Keys = NDArray[np.int64]  # of pairs: first id << 32 | second id
_BEYOND = 2**62  # sorts after every key, so that a search always lands in the array
THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
_ENDS_IN_MARK = regex.compile(r'[\p{Pe}\p{Pf}"]$|(?!\.)\p{Terminal_Punctuation}$|^\p{P}+$|\p{Ll}{4}\.$')
_BEGINS_WITH_MARK = regex.compile(r'[\p{Ps}\p{Pi}"]|\p{P}+$')
_PHRASES = "phrases.json"
_STEP = 2**16  # tokens; small enough for the temporary arrays to stay in the CPU's cache
_BATCH = 2**22  # pairs that are sorted at once, until more than that are distinct


def _keys(ids: NDArray[np.uint32]) -> Keys:
    words = (ids & ID_MASK).astype(np.int64)
    return words[:-1] << 32 | words[1:]


def _are_adjacent(ids: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """For each pair, whether neither a sentence's end nor punctuation parts it."""
    return ids[1:] <= ID_MASK


class _Tally:
    """Counts keys. A batch grows with the table that it is merged into, so each key costs about the same."""

    def __init__(self) -> None:
        self.keys, self.counts = np.array([_BEYOND]), np.zeros(1, np.int64)  # in order of key
        self._batch: list[Keys] = []
        self._waiting = 0

    def add(self, keys: Keys) -> None:
        self._batch.append(keys)
        self._waiting += len(keys)
        if self._waiting >= max(_BATCH, len(self.keys)):
            self.merge()

    def merge(self) -> None:
        if not self._waiting:
            return
        keys = np.concatenate(self._batch)
        self._batch = []
        self._waiting = 0
        keys.sort()
        edges = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
        keys, counts = keys[edges[:-1]], np.diff(edges)
        places = np.searchsorted(self.keys, keys)
        is_new = self.keys[places] != keys
        self.counts[places[~is_new]] += counts[~is_new]
        places, keys, counts = places[is_new], keys[is_new], counts[is_new]
        self.keys = np.insert(self.keys, places, keys)
        self.counts = np.insert(self.counts, places, counts)


def _pair_counts(corpus: Corpus, min_count: int, progress: OnProgress) -> Iterator[tuple[Keys, NDArray[np.int64]]]:
    """Pairs that are seen often enough, some at a time. No pair is commoner than its words."""
    ids = corpus.ids
    is_kept = corpus.counts >= min_count
    if terms := corpus.origin.term_words():
        is_kept &= np.fromiter((word not in terms for word in corpus.words), bool, len(is_kept))
    tally = _Tally()
    for start in range(0, len(ids), _STEP):
        progress(start / len(ids))
        chunk = ids[start : start + _STEP + 1]
        kept = is_kept.take(chunk & ID_MASK)
        tally.add(_keys(chunk)[kept[:-1] & kept[1:] & _are_adjacent(chunk)])
    tally.merge()
    for start in range(0, len(tally.keys), _STEP):
        common = start + np.flatnonzero(tally.counts[start : start + _STEP] >= min_count)
        yield tally.keys[common], tally.counts[common]


def _hashed(keys: Keys, bits: int) -> NDArray[np.int64]:
    return keys * 0x2545F4914F6CDD1D >> 64 - bits & (1 << bits) - 1


def _has_word_rules(settings: Settings) -> bool:
    """Replicas of an older model must find its phrases again, and items are no words."""
    return settings.tokenizer_version > 2 and not settings.has_items


def _may_be_phrase(first: str, second: str, function_words: set[str]) -> bool:
    """Text that was split at white space, or by a program, has its punctuation in its tokens."""
    is_parted = _ENDS_IN_MARK.search(first) or _BEGINS_WITH_MARK.match(second)
    return not (is_parted or function_words.issuperset((folded(first), folded(second))))


def find_phrases(corpus: Corpus, settings: Settings, progress: OnProgress) -> list[Phrase]:
    """Commonest first. Every count is taken from the ids as they stand, so NPMI stays within [-1, 1] in every pass."""
    threshold = THRESHOLDS[settings.phrase_score] if settings.phrase_threshold is None else settings.phrase_threshold
    phrases, tokens = [], len(corpus.ids)
    for keys, together in _pair_counts(corpus, settings.min_count, progress):
        firsts, seconds = keys >> 32, keys & ID_MASK
        expected = corpus.counts[firsts].astype(float) * corpus.counts[seconds] / tokens
        if settings.phrase_score == "npmi":
            scores = np.log(together / expected) / -np.log(together / tokens)
        else:
            scores = (together - settings.min_count) / expected
        columns = (column[scores > threshold].tolist() for column in (firsts, seconds, together, scores))
        phrases += [Phrase(corpus.words[a], corpus.words[b], *rest) for a, b, *rest in zip(*columns, strict=True)]
    if phrases and _has_word_rules(settings):
        common = function_words(corpus)
        phrases = [phrase for phrase in phrases if _may_be_phrase(phrase.first, phrase.second, common)]
        link = Tokenizer.of(settings).link
        phrases = [phrase._replace(link=link(phrase[:2])) for phrase in phrases]
    return sorted(phrases, key=lambda phrase: (-phrase.seen, phrase.first, phrase.second))


class Joiner:
    """Finds the pairs of one pass in some ids."""

    def __init__(self, index: dict[str, int], phrases: Sequence[Phrase]) -> None:
        """`index` numbers the words, and gains the phrases."""
        known = [phrase for phrase in phrases if phrase.first in index and phrase.second in index]
        wanted = sorted(
            (index[item.first] << 32 | index[item.second], index.setdefault(item.joined, len(index))) for item in known
        )
        self._keys, self._joined_ids = np.array([*wanted, (_BEYOND, 0)], np.int64).T.copy()
        self._bits = (16 * len(self._keys)).bit_length()  # few pairs get through by chance, however many are wanted
        self._sieve = np.zeros(2**self._bits, bool)
        self._sieve[_hashed(self._keys, self._bits)] = True

    def pairs_in(self, ids: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        """Where each pair begins, and the id that it becomes."""
        pairs = _keys(ids)
        places = np.flatnonzero(self._sieve[_hashed(pairs, self._bits)] & _are_adjacent(ids))
        found = np.searchsorted(self._keys, pairs[places])
        places, found = (values[self._keys[found] == pairs[places]] for values in (places, found))
        # Greedily from the left: of a run of overlapping pairs, every other one is joined.
        run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) != 1, places, 0))
        is_joined = (places - run_starts) % 2 == 0
        return places[is_joined], self._joined_ids[found[is_joined]]


def _join_into(folder: Path, corpus: Corpus, phrases: Sequence[Phrase], progress: OnProgress) -> None:
    index = dict(zip(corpus.words, range(len(corpus.words)), strict=True))
    joiner = Joiner(index, phrases)
    counts = np.zeros(len(index), np.int64)
    ids = corpus.ids
    start = 0
    counts[: len(corpus.counts)] = corpus.counts
    with (folder / IDS).open("wb") as file:
        while start < len(ids):
            progress(start / len(ids))
            chunk = ids[start : start + _STEP + 1].copy()
            places, joined = joiner.pairs_in(chunk)
            for changed, change in ((chunk[places] & ID_MASK, -1), (chunk[places + 1], -1), (joined, 1)):
                np.add.at(counts, changed, change)
            chunk[places] = chunk[places] & ~np.uint32(ID_MASK) | joined
            used = _STEP + int(_STEP - 1 in places[-1:])
            file.write(np.delete(chunk[:used], places + 1).data)
            start += used
    (folder / WORDS).write_bytes("".join(f"{word}\0" for word in index).encode())
    (folder / COUNTS).write_bytes(counts.data)
    (folder / _PHRASES).write_text(json.dumps(phrases))
    write_origin(folder, corpus.as_read.origin)


def _one_pass(corpus: Corpus, settings: Settings, given: list[Phrase] | None, progress: OnProgress) -> Corpus:
    def build(folder: Path) -> None:
        phrases = find_phrases(corpus, settings, lambda share: progress(share / 2)) if given is None else given
        _join_into(folder, corpus, phrases, lambda share: progress((1 + share) / 2))

    def load(folder: Path) -> Corpus:
        phrases = [Phrase(*row) for row in json.loads((folder / _PHRASES).read_text())]
        return replace(load_corpus(folder), phrases=[*corpus.phrases, phrases])

    scoring = [settings.min_count, settings.phrase_score, settings.phrase_threshold, _has_word_rules(settings)]
    rule = scoring if given is None else {"given": given}
    if folder := corpus.folder or corpus.as_read.folder:
        text = [folder.name, corpus.origin.selection, corpus.origin.replacements, corpus.origin.terms]
        joined = CacheEntry("corpora", ["phrases", text, rule], load, needs=[folder]).get(build, lambda: progress(0))
    else:  # tokens from a program, which nothing could ask for again
        with explaining_os_errors("write a temporary file"), TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            build(Path(scratch))
            joined = replace(load(Path(scratch)), folder=None)
    return replace(
        joined,
        origin=corpus.origin,
        compile_seconds=corpus.compile_seconds,
        term_uses=corpus.term_uses,
        whole=corpus.as_read,
    )


def join_phrases(corpus: Corpus, settings: Settings, earlier: Sequence[list[Phrase]], progress: OnProgress) -> Corpus:
    """An earlier model's passes are repeated as they were, and only further passes are learned from this text."""
    terms = corpus.origin.term_words()
    earlier = [[phrase for phrase in phrases if terms.isdisjoint(phrase[:2])] for phrases in earlier]
    for number in range(max(settings.phrases, len(earlier))):
        corpus = _one_pass(corpus, settings, earlier[number] if number < len(earlier) else None, progress)
    return corpus


def spellings(word: str, passes: Sequence[Sequence[Phrase]]) -> list[tuple[str, ...]]:
    """The runs of original tokens that a word can stand for."""
    found: list[tuple[str, ...]] = [(word,)]
    if passes and ("_" in word or is_unspaced(word)):
        found = spellings(word, passes[:-1])
        for phrase in passes[-1]:
            if word.startswith(phrase.first) and phrase.joined == word:
                heads, tails = spellings(phrase.first, passes[:-1]), spellings(phrase.second, passes[:-1])
                found += [head + tail for head in heads for tail in tails]
    return list(dict.fromkeys(found))
