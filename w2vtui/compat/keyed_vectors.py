"""gensim's `KeyedVectors`: its rows, queries and scores, and here the ways to make and keep one."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike

from w2vtui.compat.keyed_file import load_keyed, save_keyed
from w2vtui.compat.keyed_rows import Array, Key
from w2vtui.compat.keyed_scores import KeyedScores
from w2vtui.compat.opening import PathLike
from w2vtui.compat.refusals import unsupported
from w2vtui.compat.word2vec_format import Decoding, read_counts, read_vectors, vector_line, write_lines
from w2vtui.errors import UsageError


class KeyedVectors(KeyedScores):
    """Vectors by key. Lookup is exact: no case is folded and no spelling is mended."""

    vectors_lockf: Array  # set by a model that trains these vectors

    @classmethod
    def _holding(cls, keys: list[Any], vectors: Array, attributes: dict[str, Array]) -> Self:
        keyed = cls(vectors.shape[1])
        keyed._set_keys(keys)
        keyed.vectors, keyed.expandos = vectors, attributes
        return keyed

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """Those of the keys that have a vector, in their order. `allow_inference` admits composed ones."""
        kept = [key for key in dict.fromkeys(keys) if key in (self if allow_inference else self.key_to_index)]
        vectors = np.array([self[key] for key in kept], self.vectors.dtype).reshape(len(kept), self.vector_size)
        subset = KeyedVectors._holding(kept, vectors, _counts_by_rank(len(kept)))
        for name in self.expandos if copy_vecattrs else ():
            for key in filter(self.has_index_for, kept):
                subset.set_vecattr(key, name, self.get_vecattr(key, name))
        return subset

    def save(self, fname_or_handle: PathLike | IO[bytes], *args: Any, **kwargs: Any) -> None:
        """In w2vtui's model format, which the app and the commands open too."""
        if args or kwargs:
            raise unsupported(
                f"{', '.join(kwargs) or 'further arguments'} in save",
                "It writes one file that is no pickle, and load(mmap='r') can map it. Give only the name.",
            )
        save_keyed(self, fname_or_handle)

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """What `save` wrote, or the vectors of any w2vtui model."""
        return cls._holding(*load_keyed(fname, mmap))

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """`fvocab` lists the words' counts. Without it they fall by one from row to row."""
        decoding = Decoding(encoding, unicode_errors)
        words, vectors = read_vectors(fname, binary, decoding, limit, datatype, no_header)
        if fvocab is None:
            return cls._holding(words, vectors, _counts_by_rank(len(words)))
        counts = read_counts(fvocab, decoding)
        return cls._holding(words, vectors, {"count": np.array([counts.get(word, 0) for word in words], np.int64)})

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """The keys go by falling `sort_attr`, where they have it. `total_vec` is what the header will claim."""
        keys: Sequence[Any] = [key for key in self.index_to_key if key is not None]
        if sort_attr in self.expandos:
            keys = sorted(keys, key=lambda key: self.get_vecattr(key, sort_attr), reverse=True)
        elif fvocab is not None:
            raise UsageError(f"The keys have no {sort_attr!r} to write to fvocab.", "Set it, or leave fvocab out.")
        header = f"{len(keys) if total_vec is None else total_vec} {self.vector_size}\n".encode()
        lines = (vector_line(f"{prefix}{key}", self[key], binary) for key in keys)
        write_lines(fname, chain([header] if write_header else [], lines), append)
        if fvocab is not None:
            counts = (f"{prefix}{key} {self.get_vecattr(key, sort_attr)}\n".encode() for key in keys)
            write_lines(fvocab, counts, append)

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here, and set `vectors_lockf` to `lockf` for them."""
        words, vectors = read_vectors(fname, binary, Decoding(encoding, unicode_errors))
        if vectors.shape[1] != self.vector_size:
            raise UsageError(f"{fname} has {vectors.shape[1]} dimensions, and these vectors have {self.vector_size}.")
        shared = [at for at, word in enumerate(words) if word in self.key_to_index]
        rows = [self.key_to_index[words[at]] for at in shared]
        self.vectors[rows], self.norms = vectors[shared], None
        self.vectors_lockf = np.resize(getattr(self, "vectors_lockf", np.ones(1, np.float32)), len(self))
        self.vectors_lockf[rows] = lockf


def _counts_by_rank(keys: int) -> dict[str, Array]:
    """Made-up counts that keep the rows in their order."""
    return {"count": np.arange(keys, 0, -1)}
