"""`KeyedVectors` in our model format: imported vectors, and further tensors that other readers pass over."""

import errno
import json
import os
from typing import IO, Any

import numpy as np

from w2vtui.compat.keyed_rows import Array, KeyedRows
from w2vtui.compat.opening import PathLike, local_path, write_to
from w2vtui.compat.refusals import unsupported
from w2vtui.errors import UsageError
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.storage.container import damaged, holds_model, pack_json, read_container
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding

_DESCRIPTION, _PRECISE = "keyed_vectors", "keyed_vectors_f64"


def _listed(values: Array) -> list[Any]:
    """Under hs=1, each word has arrays of its own."""
    return [value.tolist() if isinstance(value, np.ndarray) else value for value in values.tolist()]


def _describe(keyed: KeyedRows) -> Array:
    keys = keyed.index_to_key
    for key in keys:
        if not isinstance(key, str | int | np.integer | None) or "\0" in str(key):
            raise UsageError(f"The key {key!r:.60} cannot be saved.", "Use whole numbers, or strings without NUL.")
    others = [[row, key if key is None else int(key)] for row, key in enumerate(keys) if not isinstance(key, str)]
    attributes = {name: [values.dtype.str, _listed(values)] for name, values in keyed.expandos.items()}
    try:
        return pack_json({"dtype": keyed.vectors.dtype.str, "other_keys": others, "attributes": attributes})
    except TypeError as error:
        raise UsageError(f"An attribute cannot be saved: {error}.", "Keep to numbers and strings.") from None


def save_keyed(keyed: KeyedRows, target: PathLike | IO[bytes]) -> None:
    if keyed.vectors.shape != (len(keyed), keyed.vector_size):
        raise UsageError(f"There are {len(keyed):,} keys, but vectors of the shape {keyed.vectors.shape}.")
    model = Model(Vocabulary(list(map(str, keyed.index_to_key))), {"in": np.asarray(keyed.vectors, np.float32)})
    extras = {_DESCRIPTION: _describe(keyed)}
    if keyed.vectors.dtype == np.float64:
        extras[_PRECISE] = keyed.vectors
    write_to(target, model, extras)


def load_keyed(source: PathLike, mmap: str | None) -> tuple[list[Any], Array, dict[str, Array]]:
    """The keys, vectors and attributes of any file that w2vtui opens."""
    if mmap not in (None, "r"):
        raise unsupported(f"mmap={mmap!r}", "Use mmap='r', or leave it out for vectors that can be changed.")
    if not (path := local_path(source)).exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    model, is_ours = load_model(path), holds_model(path)
    keys: list[Any] = list(model.vocabulary.words)
    vectors: Array = Embedding(model).vectors().matrix
    attributes = {} if model.vocabulary.counts is None else {"count": np.array(model.vocabulary.counts)}
    mapped = (
        read_container(path, only=(_DESCRIPTION, _PRECISE, *["in"] * bool(mmap)), mapped=bool(mmap)) if is_ours else {}
    )
    dtype = vectors.dtype
    if _DESCRIPTION in mapped:
        try:
            stored = json.loads(mapped[_DESCRIPTION].tobytes())
            for row, key in stored["other_keys"]:
                keys[row] = key
            attributes = {name: np.fromiter(values, kind) for name, (kind, values) in stored["attributes"].items()}
            dtype = np.dtype(stored["dtype"])
        except (ValueError, LookupError, TypeError):
            raise damaged(path, "its keys and attributes cannot be read") from None
    if not mmap:
        return keys, np.array(mapped.get(_PRECISE, vectors), dtype), attributes
    if not (is_ours and np.may_share_memory(vectors, model.tables["in"]) and dtype.itemsize >= 4):
        raise unsupported(f"mmap='r' for {path}, which does not hold its vectors as they are used", "Leave mmap out.")
    return keys, mapped.get(_PRECISE, mapped["in"]), attributes
