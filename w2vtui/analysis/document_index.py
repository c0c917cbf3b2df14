"""The words of each document, and how alike documents are by those words and by their vectors."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Study
from w2vtui.corpus.corpus import OnProgress, mapped
from w2vtui.corpus.selection import is_chosen
from w2vtui.display import counted
from w2vtui.evaluation.tf_idf import Bags, Ints, rarity
from w2vtui.files.cache import CacheEntry
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.stats import dots, unit_rows
from w2vtui.vectors.vectors import Vectors

_VECTORS_SHARE = 0.2  # of a likeness, at most; the rest is tf-idf's
_HALF_TRUSTED = 100_000  # tokens. Vectors that were learned from little text would only add noise.
_UNSHARED = 0.3  # of its weight, for a word that one document has: it makes that one less like all the others
_VERSION = 3  # raise it when the bags are made in another way
_MOST_ENTRIES, _MOST_DOCUMENTS = 2**20, 2**14  # that are in memory at once
_WORDS_AT_ONCE = 2**12


def _counted(study: Study, progress: OnProgress) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Documents, their terms and the counts, in order. A term is a row of the model or, past those, a token's rank."""
    vocabulary, tokens, starts = study.lexicon.vocabulary, study.corpus.as_read.words, study.documents.starts
    stop_words = set(vocabulary.stop_words or ())
    is_stop_word = np.array([token in stop_words for token in tokens], bool)
    ranks, keys = np.argsort(study.ids_in_order), np.zeros(0, np.int64)
    counts: NDArray[np.number] = np.zeros(0)
    for block in study.blocks(progress):
        end, terms = block.start + len(block.rows), block.rows.astype(np.int64)
        unknown = np.flatnonzero(terms < 0)
        ids = study.ids[block.start + unknown] & ID_MASK
        is_rare = (study.rows_at(block.start + unknown) < 0) & ~is_stop_word[ids]  # and not just inside a phrase
        terms[unknown[is_rare]] = len(vocabulary) + ranks[ids[is_rare]]
        first, last = study.documents.holding(np.array([block.start, end - 1]))
        lengths = np.diff(starts[first : last + 2].clip(block.start, end))
        owners = np.repeat(np.arange(first, last + 1, dtype=np.int64), lengths)
        found, found_counts = np.unique((owners << 32 | terms)[terms >= 0], return_counts=True)
        keys, places = np.unique(np.append(keys, found), return_inverse=True)
        counts = np.bincount(places, np.append(counts, found_counts))
        done = len(keys) if starts[last + 1] == end else keys.searchsorted(last << 32)  # the last may go on
        yield keys[:done] >> 32, keys[:done] & 2**32 - 1, counts[:done].astype(np.float32)
        keys, counts = keys[done:], counts[done:]


def _parts(bags: Bags, documents: Ints, progress: OnProgress) -> Iterator[tuple[slice, Bags]]:
    ends, first = bags.sizes[documents].cumsum(), 0
    while first < len(documents):
        progress(first / len(documents))
        last = min(int(ends.searchsorted(ends[first] + _MOST_ENTRIES)), first + _MOST_DOCUMENTS)
        yield slice(first, last), bags.taken(documents[first:last])
        first = last


def _open_bags(study: Study, progress: OnProgress) -> tuple[Bags, Floats, Floats]:
    """Every document's counts, and each term's rarity and mean weight. They serve any vectors and condition."""
    source, vocabulary, as_read = study.corpus.as_read.folder, study.lexicon.vocabulary, study.corpus.as_read
    assert source
    is_own = is_chosen(study.corpus, study.documents)  # those that training left out have no say in what is rare

    def read_bags(folder: Path) -> Bags:
        starts, terms = mapped(folder / "starts", np.int64), mapped(folder / "terms", np.uint32)
        return Bags(starts, terms, mapped(folder / "counts", np.float32))

    def build(folder: Path) -> None:
        sizes = np.zeros(len(study.documents), np.int64)
        spans = np.zeros(len(vocabulary) + len(as_read.words), np.int64)
        with (folder / "terms").open("wb") as terms_file, (folder / "counts").open("wb") as counts_file:
            for documents, terms, counts in _counted(study, progress):
                np.add.at(sizes, documents, 1)
                np.add.at(spans, terms[is_own[documents]], 1)
                terms_file.write(terms.astype(np.uint32).data)
                counts_file.write(counts.data)
        np.append(0, sizes.cumsum()).tofile(folder / "starts")
        with_words, totals = np.flatnonzero(sizes * is_own), np.zeros(len(spans))
        rarities = rarity(spans, len(with_words)) * np.where(spans > 1, 1, _UNSHARED).astype(np.float32)
        for _, bags in _parts(read_bags(folder), with_words, lambda _: progress(1)):
            totals += np.bincount(bags.terms, bags.weighted(rarities).values, len(totals))
        # One more than their number, so that something is left of a document that is the only one.
        np.array([rarities, totals / (len(with_words) + 1)], np.float32).tofile(folder / "by_term")

    def load(folder: Path) -> tuple[Bags, Floats, Floats]:
        rarities, centre = mapped(folder / "by_term", np.float32).reshape(2, -1)
        return read_bags(folder), rarities, centre

    words = [crc32("\0".join(words).encode()) for words in (vocabulary.words, sorted(vocabulary.stop_words or ()))]
    key = ["bags", _VERSION, source.name, study.origin.selection, study.origin.replacements, study.phrases, words]
    return CacheEntry("corpora", key, load, needs=[source]).get(build, lambda: progress(0))


def lengths_of(rows: Floats) -> Floats:
    """Never 0, so that a row of zeros stays one when it is divided."""
    return np.asarray(np.maximum(np.sqrt(dots(rows, rows)), np.float32(1e-20)))


class Weighted(NamedTuple):
    """Documents by tf-idf. They are compared as seen from their centre, or the longest would be like every other."""

    bags: Bags
    usual: Floats  # the product of the centre with each one's difference from it
    distances: Floats  # from the centre


class DocumentIndex:
    """A study's documents as bags of words, with the vectors of those words."""

    def __init__(self, study: Study, vectors: Vectors, progress: OnProgress) -> None:
        self.study = study
        self.word_vectors = vectors
        self.texts = vectors.text_vectors
        self.counts, self._rarity, self.centre = study.remembered("bags", None, lambda: _open_bags(study, progress))
        self._centre_square = np.float32(np.square(self.centre, dtype=np.float64).sum())
        self.with_words = np.flatnonzero(study.is_chosen & (self.counts.sizes > 0))  # of the chosen documents
        tokens = study.lexicon.vocabulary.tokens
        self.share = _VECTORS_SHARE * tokens / (tokens + _HALF_TRUSTED)  # of a likeness, that the vectors have
        self._lengths: Floats | None = None  # of their vectors, once they are known

    @classmethod
    def of(cls, study: Study, subject: Subject, matrix: str | None, progress: OnProgress) -> "DocumentIndex":
        vectors = subject.embedding.vectors(matrix)
        return study.remembered("documents", vectors.text_vectors, lambda: cls(study, vectors, progress))

    @cached_property
    def table(self) -> Floats:
        """What each word adds to a text. A last row of zeros stands for the terms that have no vector."""
        words = len(self.texts.matrix)
        table = np.zeros((words + 1, self.texts.dim), np.float32)
        for first in range(0, words, _WORDS_AT_ONCE):
            part = slice(first, min(first + _WORDS_AT_ONCE, words))
            table[part] = self.texts.word_table(part)[0]
        return table

    def word(self, term: int) -> str:
        study, words = self.study, self.study.lexicon.vocabulary.words
        return words[term] if term < len(words) else study.corpus.as_read.words[study.ids_in_order[term - len(words)]]

    def parts(self, documents: Ints, progress: OnProgress) -> Iterator[tuple[slice, Bags]]:
        """Slices of some documents that fit in memory, with their counts."""
        return _parts(self.counts, documents, progress)

    def weighted(self, counts: Bags) -> Weighted:
        bags = counts.weighted(self._rarity)
        usual = bags.dots(self.centre) - self._centre_square
        return Weighted(bags, usual, np.sqrt(np.maximum(1 - 2 * usual - self._centre_square, 1e-6)))

    def vectors(self, counts: Bags) -> Floats:
        return counts.damped().sums(self.table)

    def direction(self, document: int) -> Floats:
        """A document's weight for every term, less the centre's, at length 1."""
        own, by_term = self.weighted(self.counts.taken([document])), -self.centre
        by_term[own.bags.terms] += own.bags.values
        return np.asarray(by_term / own.distances[0])

    def likeness_to(self, document: int, progress: OnProgress) -> Floats:
        """Of each of `with_words`. Once their vectors' lengths are known, it takes one number for each word."""
        by_term, by_word = (
            self.direction(document),
            self.table @ unit_rows(self.vectors(self.counts.taken([document])))[0],
        )
        scores = np.zeros(len(self.with_words), np.float32)
        lengths = np.zeros_like(scores) if self._lengths is None else self._lengths
        for part, counts in self.parts(self.with_words, progress):
            if self._lengths is None:
                lengths[part] = lengths_of(self.vectors(counts))
            others = self.weighted(counts)
            by_terms = (others.bags.dots(by_term) - self.centre @ by_term) / others.distances
            scores[part] = (1 - self.share) * by_terms + self.share * counts.damped().dots(by_word) / lengths[part]
        self._lengths = lengths
        return scores.clip(-1, 1)

    def likeness_among(self, counts: Bags) -> Floats:
        """Between every two of some documents."""
        (bags, usual, distances), vectors = self.weighted(counts), unit_rows(self.vectors(counts))
        by_terms = (bags.cosines() - usual - usual[:, None] - self._centre_square) / distances / distances[:, None]
        return np.asarray((1 - self.share) * by_terms + self.share * (vectors @ vectors.T), np.float32)

    def about_likeness(self) -> str:
        return (
            f"The likeness of two documents was {1 - self.share:.2f} times the cosine of their tf-idf weights (1 + log "
            f"count, times smoothed inverse document frequency; times {_UNSHARED} for a word of one document) less the "
            f"corpus's mean weights, plus {self.share:.2f} times the cosine of their words' summed vectors."
        )

    def sample(self, most: int) -> NDArray[np.int64]:
        """Of the chosen documents that have words; the same each time."""
        if len(self.with_words) <= most:
            return self.with_words
        return np.sort(np.random.default_rng(0).choice(self.with_words, most, replace=False))

    def notes(self) -> list[str]:
        empty = int(self.study.is_chosen.sum()) - len(self.with_words)
        return [f"Left out: {counted(empty, 'document')} with no words."] if empty else []
