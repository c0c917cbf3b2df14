"""One matrix of word vectors, and the arithmetic on it."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.display import listed
from w2vtui.errors import UnknownWordError, UsageError, W2VError
from w2vtui.lists.saved_lists import read_list
from w2vtui.model.tables import Floats
from w2vtui.stats import dots, unit_rows
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.query_syntax import split_part
from w2vtui.vectors.text_vectors import TextVectors
from w2vtui.vectors.top_k import Rows, top_k

Summand = str | NDArray[Any] | tuple[str | NDArray[Any], float]


def best_rows(scores: NDArray[Any], count: int) -> list[int]:
    """The rows with the highest scores, best first. Rows at -inf are left out."""
    rows = np.arange(len(scores))
    if 0 < count * 64 < len(scores):
        # The best of a sample bound the best of all, and comparing is much cheaper than partitioning.
        rows = np.flatnonzero(scores >= np.partition(scores[::32], -count)[-count])
    rows = rows[scores[rows] > -np.inf]
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:count]]]


def bounded(cosines: Any) -> Any:
    """Without the rounding error that takes a vector's cosine with itself past 1."""
    return np.clip(cosines, -1, 1)


def _count(topn: object) -> int:
    if not isinstance(topn, Integral):
        raise UsageError(f"topn must be a whole number, not {topn!r:.60}.")
    return max(int(topn), 0)


def _has_weight(term: Any) -> bool:
    return isinstance(term, tuple) and len(term) == 2 and isinstance(term[1], Real | np.bool_)


def _weighted(terms: Any) -> list[tuple[Any, float]]:
    is_vector = isinstance(terms, np.ndarray) and terms.ndim <= 1 and terms.dtype.kind not in "UO"
    if is_vector or _has_weight(terms) or isinstance(terms, str) or not isinstance(terms, Iterable):
        terms = [] if terms is None else [terms]
    return [(term[0], float(term[1])) if _has_weight(term) else (term, 1.0) for term in terms]


class Word(NamedTuple):
    """What a typed word stands for."""

    name: str
    row: int | None  # None if it was composed from its n-grams or words, is a list, or has a condition
    vector: Floats
    members: tuple["Word", ...] = ()  # of a list, whose vector is their centre
    missing: tuple[str, ...] = ()  # the list's words that have no vector
    whole: tuple["Word", ...] = ()  # of a word in part of the text: the same in all of it
    notes: tuple[str, ...] = ()  # on such a word's uses

    @property
    def unit(self) -> Floats:
        if not (norm := np.linalg.norm(self.vector)):
            raise W2VError(f"“{self.name}” has a vector of zeros, which points nowhere.")
        return np.asarray(self.vector / norm)


def rows_of(words: Iterable[Word]) -> list[int]:
    """A list gives those of its members."""
    return [part.row for word in words for part in word.members or word.whole or [word] if part.row is not None]


PartReader = Callable[["Vectors", str], Word]  # gives `energy[year<1900]` its vector, from the text


def _no_text(typed: str) -> Word:
    raise W2VError(f"{typed} needs the text, and this has only the vectors.", "Use it in a query or on a map.")


class Vectors:
    """Words and their vectors. Nothing changes them, so their norms cannot go stale."""

    def __init__(self, lexicon: Lexicon, matrix: Floats, ngrams: Floats | None = None) -> None:
        """`ngrams` compose the words that have no row."""
        self.lexicon = lexicon
        self.ngrams = ngrams
        self.matrix = matrix.view()
        self.matrix.flags.writeable = False
        self._read_part: Callable[[str], Word] = _no_text

    def reading(self, reader: PartReader) -> "Vectors":
        """The same, in which a word may have a condition."""
        self.prepare()
        other = copy.copy(self)
        other._read_part = partial(reader, self)
        return other

    @property
    def words(self) -> list[str]:
        """Commonest first. Changing the list changes nothing else."""
        return self.lexicon.word_list()

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.matrix)

    def __iter__(self) -> Iterator[str]:
        return iter(self.lexicon.vocabulary.words)

    def __contains__(self, word: object) -> bool:
        """Whether this very spelling has a vector."""
        self.lexicon.expect_many_lookups()
        return isinstance(word, str) and self.lexicon.exact(word) is not None

    def __getitem__(self, word: str) -> Floats:
        return np.array(self._look_up(word).vector)

    def _look_up(self, typed: object) -> Word:
        """For programs. The app has its errors explained at once, off the thread that draws."""
        self.lexicon.expect_many_lookups()
        return self.resolve(typed, explain_later=True)

    def resolve(self, typed: object, explain_later: bool = False) -> Word:
        if not isinstance(typed, str):
            raise UnknownWordError(f"A word is a string, not {typed!r:.60}.")
        if self.lexicon.is_list(typed):
            return self.centre(typed, read_list(typed))
        if (row := self.lexicon.find(typed)) is None:
            if split_part(typed):
                return self._read_part(typed)
            if composed := self.composed(typed):
                return composed
            if explain_later:
                raise self.lexicon.deferred_error(typed)
            row = self.lexicon.row(typed)
        return Word(self.lexicon.vocabulary.words[row], row, self.matrix[row])

    def can_resolve(self, typed: str) -> bool:
        is_known = self.lexicon.find(typed) is not None or self.lexicon.is_list(typed)
        return is_known or split_part(typed) is not None or self.composed(typed) is not None

    def row_with_vector(self, typed: str) -> int | None:
        row = self.lexicon.find(typed)
        return row if row is not None and self.matrix[row].any() else None

    def members(self, words: Iterable[str]) -> tuple[list[Word], list[str]]:
        """Those of a list's words that have a vector of their own, once each, and the rest. None is composed."""
        found = {}
        missing = []
        for typed in words:
            if (row := self.row_with_vector(typed)) is not None:
                found[row] = Word(self.lexicon.vocabulary.words[row], row, self.matrix[row])
            else:
                missing.append(typed)
        return list(found.values()), missing

    def centre(self, name: str, words: Iterable[str]) -> Word:
        """Each member has an equal say in the direction. The length is on their scale, which predictions need."""
        members, missing = self.members(words)
        if not members:
            raise UnknownWordError(f"No word of {name} is in the vocabulary: {listed(missing)}.")
        rows = rows_of(members)
        vector = self.units(rows).mean(axis=0) * np.linalg.norm(self.matrix[rows], axis=1).mean()
        return Word(name, None, vector, tuple(members), tuple(missing))

    def composed(self, typed: str) -> Word | None:
        """None for several words, and for one that shares neither n-grams nor parts with the vocabulary."""
        subwords = self.lexicon.vocabulary.subwords
        name = self.lexicon.tokenizer.normalise(typed)
        if parts := self.lexicon.parts(typed):
            return Word(name, None, self.centre(name, parts).vector)
        if subwords is None or self.ngrams is None or name.split() != [name] or self.lexicon.is_mistyped_list(typed):
            return None
        vector = self.widened(subwords.members([name]).means(self.ngrams))[0]
        return Word(name, None, vector) if vector.any() else None

    def widened(self, inputs: Floats) -> Floats:
        """N-grams make only input vectors, which are the first half of concatenated ones."""
        return np.pad(inputs, ((0, 0), (0, self.dim - inputs.shape[1])))

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words."""
        return float(bounded(self._look_up(first).unit @ self._look_up(second).unit))

    def most_similar(
        self,
        positive: Summand | Iterable[Summand] | None = None,
        negative: Summand | Iterable[Summand] | None = None,
        topn: int = 10,
    ) -> list[tuple[str, float]]:
        """The words nearest to a sum of unit vectors, leaving out those given. A term may be a (word, weight) pair."""
        count = _count(topn)
        target = np.zeros(self.dim, np.float32)
        given = []
        for sign, terms in ((1.0, positive), (-1.0, negative)):
            for item, weight in _weighted(terms):
                if isinstance(item, str):
                    given.append(self._look_up(item))
                target += sign * weight * (given[-1].unit if isinstance(item, str) else self._as_vector(item))
        scores = self.cosines(target)
        scores[rows_of(given)] = -np.inf
        words = self.lexicon.vocabulary.words
        return [(words[row], float(scores[row])) for row in best_rows(scores, count)]

    def neighbours(self, words: Iterable[str], topn: int = 10) -> list[list[tuple[str, float]]]:
        """`most_similar` for each of many words."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise UsageError(f"words must be a list of words, not {words!r:.60}. For one word, use most_similar.")
        count = _count(topn)
        asked = [self.resolve(word) for word in words]
        units = np.array([word.unit for word in asked], np.float32).reshape(-1, self.dim)
        own = np.array([-1 if word.row is None else word.row for word in asked], np.intp)
        # A list's members are left out afterwards, so there must be room for them.
        spare = max((len(word.members) for word in asked), default=0)
        names = self.lexicon.vocabulary.words
        found = []
        for start, rows, scores in self.nearest(units, count + spare, own):
            for index, (line, cosines) in enumerate(zip(rows.tolist(), scores.tolist(), strict=True), start):
                given = set(rows_of([asked[index]]))
                pairs = zip(line, cosines, strict=True)
                found.append([(names[row], c) for row, c in pairs if c > -np.inf and row not in given][:count])
        return found

    def nearest(self, units: Floats, count: int, own: Rows) -> Iterator[tuple[int, Rows, Floats]]:
        """`top_k` by cosine."""
        unranked = np.where(self.norms > 0, np.float32(0), np.float32(-np.inf))
        for start, rows, scores in top_k(units, self.matrix, count, scale=self._inverse_norms, bias=unranked, own=own):
            yield start, rows, np.where(scores > -np.inf, bounded(scores), scores)

    def embed(self, texts: Iterable[str]) -> Floats:
        """A row of length 1 for each text, or of zeros where no word is known."""
        return self.text_vectors.embed(texts)

    @cached_property
    def text_vectors(self) -> TextVectors:
        """What makes a vector of any text."""
        return TextVectors(self.lexicon, self.matrix, self.ngrams)

    def _as_vector(self, item: Any) -> Floats:
        with suppress(TypeError, ValueError):
            if (vector := np.asarray(item, np.float32)).shape == (self.dim,):
                return vector
        raise UsageError(f"A term must be a word or a vector of {self.dim} numbers, not {item!r:.60}.")

    @cached_property
    def norms(self) -> Floats:
        return np.asarray(np.sqrt(dots(self.matrix, self.matrix)))

    @cached_property
    def _inverse_norms(self) -> Floats:
        return np.asarray(np.divide(1, self.norms, out=np.zeros_like(self.norms), where=self.norms > 0))

    @cached_property
    def zero_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._inverse_norms == 0)

    def prepare(self) -> None:
        """Compute the norms ahead of the first query."""
        _ = self.zero_rows

    def units(self, rows: Sequence[int] | NDArray[np.intp] | slice) -> Floats:
        """Several rows at unit length. Zero vectors stay zero."""
        return unit_rows(self.matrix[rows if isinstance(rows, slice) else np.asarray(rows, np.intp)])

    def in_rows_of(self, other: "Vectors") -> "Vectors":
        """For the other's words, in its order. A word that these lack, as a resampled replica may, has zeros."""
        rows = self.lexicon.vocabulary.rows(other.lexicon.vocabulary.words)
        return Vectors(other.lexicon, np.where(rows[:, None] >= 0, self.matrix[rows], 0))

    def cosines(self, target: Floats) -> Floats:
        """Each word's cosine to a direction; -inf for a zero vector, which is never ranked."""
        length = np.linalg.norm(target)
        if not 1e-6 < length < np.inf:
            raise W2VError("The terms add up to nothing, so there is no direction to look in.")
        scores: Floats = self.matrix @ (target / length).astype(np.float32)
        scores = np.asarray(bounded(scores * self._inverse_norms))
        scores[self.zero_rows] = -np.inf
        return scores
