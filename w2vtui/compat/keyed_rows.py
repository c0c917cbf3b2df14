"""The part of `KeyedVectors` that holds keys, rows and attributes, all of which a script may change."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from w2vtui.compat.refusals import removed, unsupported
from w2vtui.errors import UnknownWordError, UsageError

Array = NDArray[Any]
Key = str | int | np.integer[Any]
KEY_TYPES = (str, int, np.integer)


class KeyedRows:
    vocab = removed("vocab", "key_to_index, index_to_key, get_vecattr(key, name) and set_vecattr(key, name, value)")
    index2word = removed("index2word", "index_to_key")
    index2entity = removed("index2entity", "index_to_key")
    vectors_norm = removed("vectors_norm", "get_normed_vectors()")

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: str | None = None
    ) -> None:
        """`count` rows are set aside for `add_vector`."""
        if mapfile_path is not None:
            raise unsupported("mapfile_path", "Save the vectors, then load them with mmap='r'.")
        self.vector_size, self.mapfile_path = vector_size, None
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.next_index = 0
        self.vectors: Array = np.zeros((count, vector_size), dtype)
        self.norms: Array | None = None
        self.expandos: dict[str, Array] = {}

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> Array:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.vstack([self.get_vector(key) for key in key_or_keys])

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def _set_keys(self, keys: list[Any]) -> None:
        self.index_to_key, self.next_index, self.norms = keys, len(keys), None
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True))

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_index(self, key: Any, default: int | None = None) -> int:
        """A whole number that is not a key stands for that row."""
        if (row := self.key_to_index.get(key)) is not None:
            return row
        if isinstance(key, int | np.integer) and 0 <= key < len(self.index_to_key):
            return int(key)
        if default is None:
            raise UnknownWordError(f"Key '{key}' not present")
        return default

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A read-only view of the row, or with `norm` the row at length 1."""
        row = self.get_index(key)
        vector: Array = self.vectors[row] / self._lengths()[row] if norm else self.vectors[row]
        vector.flags.writeable = False
        return vector

    def word_vec(self, *args: Any, **kwargs: Any) -> Array:
        warnings.warn("word_vec is an old name. Use get_vector.", DeprecationWarning, stacklevel=2)
        return self.get_vector(*args, **kwargs)

    def _lengths(self) -> Array:
        if self.norms is None:
            self.norms = np.linalg.norm(self.vectors, axis=1)
        return self.norms

    def fill_norms(self, force: bool = False) -> None:
        """Use `force` after writing to `vectors` directly."""
        if force:
            self.norms = None
        self._lengths()

    def get_normed_vectors(self) -> Array:
        return np.asarray(self.vectors / self._lengths()[:, None])

    def unit_normalize_all(self) -> None:
        self.vectors /= self._lengths()[:, None]
        self.norms = np.ones(len(self.vectors), self.vectors.dtype)

    def init_sims(self, replace: bool = False) -> None:
        warnings.warn("init_sims is an old name. Use fill_norms or unit_normalize_all.", DeprecationWarning, 2)
        self.fill_norms()
        if replace:
            self.unit_normalize_all()

    def allocate_vecattrs(self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None) -> None:
        """Give these attributes, or all there are, a value for each key. New values are zero."""
        if attrs is None:
            attrs, types = list(self.expandos), [values.dtype for values in self.expandos.values()]
        for name, kind in zip(attrs, types or (), strict=True):
            if kind is str or np.dtype(kind).kind == "U":  # NumPy's own strings would cut longer values short
                kind = object
            old = self.expandos.get(name, np.zeros(0, kind))
            if not np.issubdtype(kind, old.dtype) and old.dtype != object:
                raise TypeError(f"The attribute {name!r} holds {old.dtype}, so it cannot take {np.dtype(kind)}.")
            if len(old) != len(self) or name not in self.expandos:
                self.expandos[name] = np.zeros(len(self), old.dtype)
                self.expandos[name][: len(old)] = old[: len(self)]

    def get_vecattr(self, key: Key, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        self.allocate_vecattrs([attr], [type(val)])
        self.expandos[attr][self.get_index(key)] = val

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Fill the next row that was set aside, or else add one. Returns the row."""
        row = self.next_index
        if row < len(self) and self.index_to_key[row] is None:
            self.vectors[row] = vector
            self.index_to_key[row], self.key_to_index[key] = key, row
            self.next_index, self.norms = row + 1, None
            return row
        warnings.warn("Each add_vector copies all the vectors. Use add_vectors, or give a count.", stacklevel=2)
        self.add_vectors(key, vector)
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Key | Sequence[Key],
        weights: ArrayLike,
        extras: dict[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Keys that are already here keep their vectors, unless `replace`. `extras` are attributes, by name."""
        rows = np.asarray(weights, self.vectors.dtype)
        if isinstance(keys, KEY_TYPES):
            keys, rows = [keys], rows.reshape(1, -1)
        keys = list(keys)
        if rows.shape != (len(keys), self.vector_size) and (keys or rows.size):
            raise UsageError(f"The weights have the shape {rows.shape}, not {(len(keys), self.vector_size)}.")
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(len(values) != len(keys) for values in columns.values()):
            raise UsageError("Each of the extras needs one value for each key.")
        self.allocate_vecattrs(list(columns), [values.dtype for values in columns.values()])
        places = {key: at for at, key in enumerate(keys) if replace or key not in self.key_to_index}
        if new := [key for key in places if key not in self.key_to_index]:
            self.vectors = np.pad(self.vectors, ((0, len(new)), (0, 0)))
            self.key_to_index.update(zip(new, range(len(self), len(self) + len(new)), strict=True))
            self.index_to_key += new
            self.allocate_vecattrs()
        if places:
            targets, sources = [self.key_to_index[key] for key in places], list(places.values())
            self.vectors[targets], self.norms = rows[sources], None
            for name, values in columns.items():
                self.expandos[name][targets] = values[sources]

    def resize_vectors(self, seed: int = 0) -> None:
        """Give `vectors` a row for each key of `index_to_key`. New rows are small and random."""
        old = self.vectors
        if old.shape != (shape := (len(self), self.vector_size)):
            self.vectors = (np.random.default_rng(seed).random(shape, np.float32) * 2 - 1) / self.vector_size
            self.vectors[: len(old), : old.shape[1]] = old[: len(self), : self.vector_size]
        self.allocate_vecattrs()
        self.norms = None

    def sort_by_descending_frequency(self) -> None:
        if not len(self):
            return
        order = np.argsort(self.expandos["count"], kind="stable")[::-1]  # of ties the last comes first, as in gensim
        self.allocate_vecattrs()
        self.expandos = {name: values[order] for name, values in self.expandos.items()}
        if len(self.vectors):
            self.vectors = self.vectors[order]
        self._set_keys([self.index_to_key[row] for row in order])
