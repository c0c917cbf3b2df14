"""Joins pairs of words that belong together, such as new_york, in passes over the ids."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import COUNTS, IDS, WORDS, Corpus, OnProgress, load_corpus, write_origin
from w2vtui.files.cache import CacheEntry
from w2vtui.model.record import Phrase
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.settings import Settings

Keys = NDArray[np.int64]  # of pairs: first id << 32 | second id
THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
_PHRASES = "phrases.json"
_STEP = 2**16  # tokens; small enough for the temporary arrays to stay in the CPU's cache
_MOST_PAIRS = 2**24  # sorted at once
_SIEVE_BITS = 22


def _keys(ids: NDArray[np.uint32]) -> Keys:
    words = (ids & ID_MASK).astype(np.int64)
    return words[:-1] << 32 | words[1:]


def _pair_counts(corpus: Corpus, min_count: int, progress: OnProgress) -> Iterator[tuple[Keys, NDArray[np.int64]]]:
    """Pairs within a sentence that are seen often enough. A large corpus takes several rounds, to bound memory."""
    ids, rounds = corpus.ids, len(corpus.ids) // (2 * _MOST_PAIRS) + 1
    for turn in range(rounds):
        parts = []
        for start in range(0, len(ids), _STEP):
            progress((turn + start / len(ids)) / rounds)
            chunk = ids[start : start + _STEP + 1]
            keys = _keys(chunk)[chunk[1:] < SENTENCE_START]
            parts.append(keys if rounds == 1 else keys[_hashed(keys) % rounds == turn])
        keys = np.concatenate(parts)
        parts.clear()
        keys.sort()
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
        counts = np.diff(starts) if len(keys) else starts[:0]
        common = np.flatnonzero(counts >= min_count)
        yield keys[starts[common]], counts[common]


def _hashed(keys: Keys) -> NDArray[np.int64]:
    return keys * 0x2545F4914F6CDD1D >> 64 - _SIEVE_BITS & (1 << _SIEVE_BITS) - 1


def find_phrases(corpus: Corpus, settings: Settings, progress: OnProgress) -> list[Phrase]:
    """Commonest first. Every count is taken from the ids as they stand, so NPMI stays within [-1, 1] in every pass."""
    threshold = THRESHOLDS[settings.phrase_score] if settings.phrase_threshold is None else settings.phrase_threshold
    phrases, tokens = [], len(corpus.ids)
    for keys, together in _pair_counts(corpus, settings.min_count, progress):
        firsts, seconds = keys >> 32, keys & ID_MASK
        by_chance = corpus.counts[firsts].astype(float) * corpus.counts[seconds] / tokens
        if settings.phrase_score == "npmi":
            scores = np.log(together / by_chance) / -np.log(together / tokens)
        else:
            scores = (together - settings.min_count) / by_chance
        columns = (column[scores > threshold].tolist() for column in (firsts, seconds, together, scores))
        phrases += [Phrase(corpus.words[a], corpus.words[b], *rest) for a, b, *rest in zip(*columns, strict=True)]
    return sorted(phrases, key=lambda phrase: (-phrase.seen, phrase.first, phrase.second))


def _join_into(folder: Path, corpus: Corpus, phrases: Sequence[Phrase], progress: OnProgress) -> None:
    index = dict(zip(corpus.words, range(len(corpus.words)), strict=True))
    known = [phrase for phrase in phrases if phrase.first in index and phrase.second in index]
    wanted = sorted(
        (index[item.first] << 32 | index[item.second], index.setdefault(item.joined, len(index))) for item in known
    )
    keys, joined_ids = np.array([*wanted, (2**62, 0)], np.int64).T.copy()
    sieve = np.zeros(2**_SIEVE_BITS, bool)
    sieve[_hashed(keys)] = True
    counts, ids, start = np.zeros(len(index), np.int64), corpus.ids, 0
    counts[: len(corpus.counts)] = corpus.counts
    with (folder / IDS).open("wb") as file:
        while start < len(ids):
            progress(start / len(ids))
            chunk = ids[start : start + _STEP + 1].copy()
            pairs = _keys(chunk)
            places = np.flatnonzero(sieve[_hashed(pairs)] & (chunk[1:] < SENTENCE_START))
            found = np.searchsorted(keys, pairs[places])
            places, found = (values[keys[found] == pairs[places]] for values in (places, found))
            # Greedily from the left: of a run of overlapping pairs, every other one is joined.
            run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) != 1, places, 0))
            places, found = (values[(places - run_starts) % 2 == 0] for values in (places, found))
            for changed, change in ((chunk[places] & ID_MASK, -1), (chunk[places + 1], -1), (joined_ids[found], 1)):
                np.add.at(counts, changed, change)
            chunk[places] = chunk[places] & ~np.uint32(ID_MASK) | joined_ids[found]
            used = _STEP + int(_STEP - 1 in places[-1:])
            file.write(np.delete(chunk[:used], places + 1).data)
            start += used
    (folder / WORDS).write_bytes("".join(f"{word}\0" for word in index).encode())
    (folder / COUNTS).write_bytes(counts.data)
    (folder / _PHRASES).write_text(json.dumps(phrases))
    write_origin(folder, corpus.origin)


def _one_pass(corpus: Corpus, settings: Settings, given: list[Phrase] | None, progress: OnProgress) -> Corpus:
    def build(folder: Path) -> None:
        phrases = find_phrases(corpus, settings, lambda share: progress(share / 2)) if given is None else given
        _join_into(folder, corpus, phrases, lambda share: progress((1 + share) / 2))

    def load(folder: Path) -> Corpus:
        phrases = [Phrase(*row) for row in json.loads((folder / _PHRASES).read_text())]
        return replace(load_corpus(folder), phrases=[*corpus.phrases, phrases])

    rule = [settings.min_count, settings.phrase_score, settings.phrase_threshold] if given is None else {"given": given}
    folder = corpus.folder or corpus.as_read.folder
    identity = [folder and folder.name, corpus.origin.digest]
    entry = CacheEntry("corpora", ["phrases", identity, rule], load, needs=[folder] if folder else [])
    joined = entry.get(build, lambda: progress(0))
    return replace(joined, origin=corpus.origin, compile_seconds=corpus.compile_seconds, whole=corpus.as_read)


def join_phrases(corpus: Corpus, settings: Settings, earlier: Sequence[list[Phrase]], progress: OnProgress) -> Corpus:
    """An earlier model's passes are repeated as they were, and only further passes are learned from this text."""
    for number in range(max(settings.phrases, len(earlier))):
        corpus = _one_pass(corpus, settings, earlier[number] if number < len(earlier) else None, progress)
    return corpus


def spellings(word: str, passes: Sequence[Sequence[Phrase]]) -> list[tuple[str, ...]]:
    """The runs of original tokens that a word can stand for."""
    found: list[tuple[str, ...]] = [(word,)]
    if passes and "_" in word:
        found = spellings(word, passes[:-1])
        for phrase in passes[-1]:
            if word.startswith(phrase.first) and phrase.joined == word:
                heads, tails = spellings(phrase.first, passes[:-1]), spellings(phrase.second, passes[:-1])
                found += [head + tail for head in heads for tail in tails]
    return list(dict.fromkeys(found))
