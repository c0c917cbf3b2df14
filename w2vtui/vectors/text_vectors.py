"""A vector for any text: the sum of its words, centred, partly whitened and weighted by their rarity."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.errors import UsageError
from w2vtui.languages import is_unspaced
from w2vtui.model.tables import Floats
from w2vtui.stats import dots
from w2vtui.vectors.lexicon import Lexicon

SMOOTHING = 0.0003  # the share of the corpus at which a word counts half (Arora et al. 2017)
WHITENING = 0.7  # 1 would give every direction the same variance
_FITTED_WORDS = 10_000  # the commonest; the rest are too small a share to move the fit
_KEPT_WORDS = 2**16
_PART = regex.compile(r"[\p{L}\p{M}\p{N}]{2,}")
_MOST_UNSPACED = 8  # words in a phrase that shows no seams, or in one word of text that came split
_OUTER_MARKS = regex.compile(r"^\p{P}+|\p{P}+$")


class TextVectors:
    """Makes vectors of texts. It is fitted on the vocabulary alone, so a text's vector depends on no other text."""

    def __init__(self, lexicon: Lexicon, matrix: Floats, ngrams: Floats | None = None) -> None:
        """`ngrams` compose the words that have no row."""
        self.lexicon = lexicon
        self._vocabulary = lexicon.vocabulary
        self.matrix = matrix
        self._ngrams = ngrams
        self.dim = int(matrix.shape[1])
        self._shares = self._shares_of_corpus()
        self._weights = (SMOOTHING / (SMOOTHING + self._shares)).astype(np.float32)
        self._centre, self._whitening = self._fit()
        self._spelled = lru_cache(_KEPT_WORDS)(self._spell)
        self._word = lru_cache(_KEPT_WORDS)(self._word_vector)

    def __reduce__(self) -> tuple[object, ...]:
        """The caches cannot be pickled, and would keep a `Vectors` from going to another process."""
        return TextVectors, (self.lexicon, self.matrix, self._ngrams)

    def _shares_of_corpus(self) -> NDArray[np.float64]:
        counts = self._vocabulary.counts
        if counts is not None and counts.any():
            return np.asarray(counts / self._vocabulary.tokens)
        by_rank = 1 / (np.arange(len(self.matrix)) + 3)  # Zipf's law; files list the commonest first
        return np.asarray(by_rank / by_rank.sum())

    def _fit(self) -> tuple[Floats, Floats]:
        """The mean and the spread of the corpus's tokens. Too few words show neither, and are left as they are."""
        sample = self.matrix[:_FITTED_WORDS]
        shares = self._shares[:_FITTED_WORDS]
        if np.count_nonzero(shares) >= 2 * self.dim:
            shares = (shares / shares.sum()).astype(np.float32)
            centre = shares @ sample
            spread = (sample - centre) * np.sqrt(shares)[:, None]
            variances, axes = np.linalg.eigh((spread.T @ spread).astype(np.float64))
            if variances.mean() > 1e-10 * (centre @ centre):
                gains = np.maximum(variances / variances.mean(), 0.01) ** (-WHITENING / 2)
                # Turned back to the model's axes, since the signs of eigenvectors differ between machines.
                return centre, ((axes * gains) @ axes.T).astype(np.float32)
        return np.zeros(self.dim, np.float32), np.eye(self.dim, dtype=np.float32)

    def word_table(self, rows: slice | NDArray[np.integer]) -> tuple[Floats, Floats]:
        """What some words add to a text, and the factor by which each whitened vector was scaled for that."""
        whitened = (self.matrix[rows] - self._centre) @ self._whitening
        factors = self._weights[rows] * _evening(whitened) * self.matrix[rows].any(axis=1)
        return whitened * factors[:, None], factors

    def whitened(self, vector: Floats) -> Floats:
        """One that is in the model's space. It may be half a row."""
        return np.asarray((vector - self._centre[: len(vector)]) @ self._whitening[: len(vector)])

    def projections(self, direction: Floats) -> Floats:
        """Of every whitened word, without whitening them all."""
        turned = self._whitening @ direction
        return np.asarray(self.matrix @ turned - self._centre @ turned)

    def _composed(self, word: str) -> Floats | None:
        subwords = self._vocabulary.subwords
        if subwords is None or self._ngrams is None or word in (self._vocabulary.stop_words or ()):
            return None
        if not (vector := subwords.members([word]).means(self._ngrams)[0]).any():
            return None
        whitened = self.whitened(vector)
        return np.asarray(whitened * _evening(whitened))

    def _word_vector(self, word: str) -> Floats | None:
        """One word at a time, for a product of matrices rounds differently in each size of batch."""
        row = self._vocabulary.index.get(word)
        vector = self._composed(word) if row is None else self.word_table(slice(row, row + 1))[0][0]
        return vector if vector is not None and vector.any() else None

    def _known(self, token: str) -> str | None:
        row = self.lexicon.find(token)
        return None if row is None else self._vocabulary.words[row]

    def _spell(self, token: str) -> tuple[str, ...]:
        """A token that the model lacks may have parts that it knows, as ship's and storm-tossed do."""
        bare = _OUTER_MARKS.sub("", token) or token
        if word := self._known(token) or self._known(bare):
            return (word,)
        settings = self.lexicon.settings
        may_be_an_id = settings is not None and settings.tokenizer == "whitespace"
        if not may_be_an_id and bare not in (self._vocabulary.stop_words or ()):
            parts = _PART.findall(bare)
            if parts != [bare] and any(known := [self._known(part) for part in parts]):
                return tuple(word or part for word, part in zip(known, parts, strict=True))
        return (bare,)

    @cached_property
    def _longest_phrases(self) -> dict[str, int]:
        """In words, by their first word."""
        longest: dict[str, int] = {}
        if self.lexicon.settings is None or self.lexicon.settings.phrases:
            for first, *rest in (word.split("_") for word in self._vocabulary.words if "_" in word):
                longest[first] = max(longest.get(first, 0), 1 + len(rest))
        return longest

    def words(self, text: str) -> Iterator[str]:
        """As the model spells them, with its phrases joined."""
        words = [word for token in self.lexicon.terms.tokens(text) for word in self._spelled(token)]
        phrase, at = self.lexicon.tokenizer.phrase, 0
        while at < len(words):
            longest = _MOST_UNSPACED if is_unspaced(words[at]) else self._longest_phrases.get(words[at], 1)
            length = min(longest, len(words) - at)
            while length > 1 and phrase(words[at : at + length]) not in self._vocabulary.index:
                length -= 1
            yield phrase(words[at : at + length])
            at += length

    def unknown_words(self, text: str) -> list[str]:
        """Stop words were left out on purpose, so they are not among these."""
        stop_words = self._vocabulary.stop_words or ()
        return [word for word in dict.fromkeys(self.words(text)) if self._word(word) is None and word not in stop_words]

    def word_vectors(self, text: str) -> dict[str, Floats]:
        """What each of its known words adds to a text."""
        return {word: vector for word in self.words(text) if (vector := self._word(word)) is not None}

    def telling_words(self, text: str, query: str) -> set[str]:
        """Those that bring a text nearest to a query."""
        direction = self.vector(query)
        products = {word: float(vector @ direction) for word, vector in self.word_vectors(text).items()}
        return {word for word, product in products.items() if product > max(products.values()) / 3 > 0}

    def vector(self, text: str) -> Floats:
        """Of length 1, or zeros if no word is known."""
        total = np.zeros(self.dim, np.float32)
        for word in self.words(text):
            if (vector := self._word(word)) is not None:
                total += vector
        return np.asarray(total / (np.sqrt(total @ total) or np.float32(1)))

    def embed(self, texts: Iterable[str]) -> Floats:
        """A row for each text."""
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise UsageError(f"embed takes a list of texts, not {texts!r:.60}.", "Put a single text in a list.")
        return np.fromiter((self.vector(_checked(text)) for text in texts), np.dtype((np.float32, (self.dim,))))


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(f"A text is a string, not {text!r:.60}.")
    return text


def _evening(whitened: Floats) -> Floats:
    """The factor that leaves a vector the square root of its length, so that no one word drowns the others."""
    roots = np.sqrt(np.sqrt(dots(whitened, whitened)))
    return np.asarray(1 / np.where(roots > 0, roots, np.float32(1)))
