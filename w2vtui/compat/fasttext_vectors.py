"""Vectors that also answer for unknown words, from their n-grams."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from w2vtui.compat.keyed_vectors import KeyedVectors
from w2vtui.compat.script_io import load_own, local_path, write_to
from w2vtui.compat.script_objects import added_to, extras_of, packed
from w2vtui.compat.script_weights import counts_of, own_rows, whole_words
from w2vtui.compat.translation import checked_argument, warn_if_mapped
from w2vtui.compat.vector_files import COUNTS
from w2vtui.errors import UsageError
from w2vtui.model.model import Model
from w2vtui.model.subwords import Members, Subwords, ngram_hashes
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.storage.container import holds_model, read_container


class FastTextKeyedVectors(KeyedVectors):
    """A row of `vectors` is the mean of the word's row of `vectors_vocab` and its rows of `vectors_ngrams`."""

    compatible_hash = True

    def __init__(
        self, vector_size: int, min_n: int, max_n: int, bucket: int, count: int = 0, dtype: Any = np.float32
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n = min_n
        self.max_n = max_n
        self.bucket = bucket
        if self._has_ngrams:
            checked_argument("max_n", "max_n", max_n)
        self.vectors_ngrams = np.zeros((self.bucket, vector_size), np.float32)
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones(1, np.float32), np.ones(1, np.float32)

    @property
    def _has_ngrams(self) -> bool:
        return bool(self.bucket) and self.max_n >= max(self.min_n, 1)

    def buckets_of(self, words: list[Any]) -> Members:
        if odd := [word for word in words if not isinstance(word, str)]:
            raise UsageError(f"FastText needs tokens of text, not {odd[0]!r:.60}.", "Convert them with str().")
        owners, hashes = ngram_hashes(words, max(self.min_n, 1), self.max_n)
        return Members(np.searchsorted(owners, np.arange(len(words) + 1)), (hashes % self.bucket).astype(np.int32))

    def subwords(self, with_all_learned: bool = False) -> Subwords | None:
        """With a row for each bucket of the vocabulary's words, and perhaps for each other that is not zero."""
        if not self._has_ngrams:
            return None
        is_used = np.array(self.vectors_ngrams.any(axis=1)) if with_all_learned else np.zeros(self.bucket, bool)
        is_used[self.buckets_of(self.index_to_key).rows] = True
        return Subwords(max(self.min_n, 1), self.max_n, self.bucket, np.flatnonzero(is_used))

    @cached_property
    def vectors_vocab(self) -> Floats:
        """Each word's own row. Those of a loaded model are worked out when first needed."""
        if not self._has_ngrams:
            return self.vectors
        members = self.buckets_of(self.index_to_key[: len(self.vectors)])
        return own_rows(self.vectors, members.means(self.vectors_ngrams), members.sizes)

    def adjust_vectors(self) -> None:
        """Bring `vectors` up to date after a change to `vectors_vocab` or `vectors_ngrams`."""
        self.vectors, self.norms = self.vectors_vocab, None
        if self._has_ngrams:
            members = self.buckets_of(self.index_to_key)
            self.vectors = whole_words(self.vectors_vocab, members.means(self.vectors_ngrams), members.sizes)

    def adjust_later(self, compose: Callable[[], Floats]) -> None:
        """Training a few words moves all that share their n-grams, so `vectors` waits until it is next read."""
        self._compose = compose
        vars(self).pop("vectors", None)

    @cached_property
    def vectors(self) -> Floats:  # type: ignore[override]
        vectors = vars(self)["vectors"] = self._compose()
        vars(self).pop("_compose", None)  # another thread may have read it meanwhile
        return vectors

    def __contains__(self, word: Any) -> bool:
        return bool(self.bucket) or self.has_index_for(word)

    def get_vector(self, word: Any, norm: bool = False) -> Floats:
        """An unknown word has the mean of its n-grams, which is zero if none was ever trained."""
        if not self.bucket or not isinstance(word, str) or word in self.key_to_index:
            return super().get_vector(word, norm)
        vector = self.buckets_of([word]).means(self.vectors_ngrams)[0]
        return np.asarray(vector / (np.linalg.norm(vector) or 1) if norm else vector)

    def get_sentence_vector(self, sentence: Iterable[Any]) -> Floats:
        return self.get_mean_vector(list(sentence))

    def as_model(self) -> Model:
        subwords = self.subwords(with_all_learned=True)
        tables = {"in": self.vectors} | ({"subwords": self.vectors_ngrams[subwords.used]} if subwords else {})
        return Model(Vocabulary(list(self.index_to_key), subwords=subwords), tables)

    def take_ngrams(self, model: Model) -> None:
        if subwords := model.vocabulary.subwords:
            table = model.tables["subwords"]
            if len(table) == self.bucket and table.flags.writeable:  # fastText's own can be gigabytes
                self.vectors_ngrams = table
            else:
                self.vectors_ngrams[subwords.used] = table

    @classmethod
    def of_model(cls, model: Model) -> Self:
        subwords = model.vocabulary.subwords
        wv = cls(model.dim, *((subwords.min_n, subwords.max_n, subwords.buckets) if subwords else (0, 0, 0)))
        wv._set_keys(list(model.vocabulary.words))
        wv.vectors = np.require(model.inputs, requirements="W")
        wv.take_ngrams(model)
        return wv

    def save(self, fname_or_handle: Any) -> None:
        added = extras_of(wv=self._added(), keys=packed(self.expandos, ("count", "code", "point")))
        write_to(fname_or_handle, self.as_model(), {COUNTS: counts_of(self)} | added)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None) -> Self:
        warn_if_mapped(mmap)
        wv = cls.of_model(load_own(path := local_path(fname)))
        if holds_model(path) and (stored := read_container(path, only=(COUNTS,))):
            wv.expandos["count"] = stored[COUNTS].copy()
        wv.expandos |= added_to(path, "keys")
        vars(wv).update(added_to(path, "wv"))
        return wv
