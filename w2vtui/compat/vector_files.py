"""The files of `KeyedVectors`: our model format, and word2vec's."""

import errno
import logging
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2vtui import limits
from w2vtui.compat.script_io import (
    CutShortError,
    PathLike,
    load_own,
    local_path,
    reading,
    unsupported,
    write_to,
    writing,
)
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.streams import peekable
from w2vtui.machine import require_memory
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.storage.container import Arrays, damaged, holds_model, is_container, pack_json, read_container, unpack_json
from w2vtui.storage.importers import HEADER, VectorLayout, detect_layout, mark_length, read_batches
from w2vtui.vectors.embedding import Embedding

Array = NDArray[Any]
_DESCRIPTION, _PRECISE = "keyed_vectors", "keyed_vectors_f64"
COUNTS = "script_counts"
_log = logging.getLogger(__name__)


def _listed(values: Array) -> list[Any]:
    """Under hs=1, each word has arrays of its own."""
    return [value.tolist() if isinstance(value, np.ndarray) else value for value in values.tolist()]


def _describe(keys: list[Any], vectors: Array, attributes: dict[str, Array]) -> Array:
    for key in keys:
        if not isinstance(key, str | int | np.integer | None) or "\0" in str(key):
            raise UsageError(f"The key {key!r:.60} cannot be saved.", "Use whole numbers, or strings without NUL.")
    others = [[row, key if key is None else int(key)] for row, key in enumerate(keys) if not isinstance(key, str)]
    listed = {name: [values.dtype.str, _listed(values)] for name, values in attributes.items()}
    try:
        return pack_json({"dtype": vectors.dtype.str, "other_keys": others, "attributes": listed})
    except TypeError as error:
        raise UsageError(f"An attribute cannot be saved: {error}.", "Keep to numbers and strings.") from None


def save_keyed(
    target: PathLike | IO[bytes], keys: list[Any], vectors: Array, attributes: dict[str, Array], extras: Arrays
) -> None:
    """As imported vectors in our model format, with further tensors that other readers pass over."""
    model = Model(Vocabulary(list(map(str, keys))), {"in": np.asarray(vectors, np.float32)})
    extras = extras | {_DESCRIPTION: _describe(keys, vectors, attributes)}
    if vectors.dtype == np.float64:
        extras[_PRECISE] = vectors
    write_to(target, model, extras)


def holds_script_ngrams(path: Path) -> bool:
    """Whether a script saved it from a `FastText`, or from its vectors."""
    return holds_model(path) and len(read_container(path, ("buckets", COUNTS))) == 2


def load_keyed(source: PathLike, mmap: str | None) -> tuple[list[Any], Array, dict[str, Array]]:
    """The keys, vectors and attributes of any file that w2vtui opens."""
    if mmap not in (None, "r"):
        raise unsupported(f"mmap={mmap!r}", "Use mmap='r', or leave it out for vectors that can be changed.")
    if not (path := local_path(source)).exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    model = load_own(path)
    is_ours = holds_model(path)
    keys: list[Any] = list(model.vocabulary.words)
    vectors: Array = Embedding(model).vectors().matrix
    attributes = {} if model.vocabulary.counts is None else {"count": np.array(model.vocabulary.counts)}
    wanted = (_DESCRIPTION, _PRECISE, "in") if mmap else (_DESCRIPTION, _PRECISE)
    mapped = read_container(path, wanted, mapped=bool(mmap)) if is_ours else {}
    dtype = vectors.dtype
    if _DESCRIPTION in mapped:
        try:
            stored = unpack_json(mapped[_DESCRIPTION])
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


class Decoding(NamedTuple):
    encoding: str
    errors: str


def _layout(name: str, head: bytes, binary: bool, no_header: bool) -> VectorLayout:
    """The layout that a script states, where our own importer would work it out. The file must not belie it."""
    if is_container(head) or head.startswith(b"\x80"):
        raise UsageError(f"{name} is a saved model, not a file in word2vec format.", "Open it with load().")
    if no_header and binary:
        raise NotImplementedError("A binary file cannot be read without its header.")
    skip = mark_length(head)
    seen = detect_layout(head)
    if no_header:
        if seen is None or (seen.rows is not None and seen.dim > 1):
            raise UsageError(f"{name} does not begin with a word and its vector.", "Leave out no_header=True.")
        return VectorLayout(seen.dim, None, False, skip)
    if not (header := HEADER.match(head, skip)):
        raise UsageError(f"{name} does not begin with its numbers of rows and dimensions.", "Try no_header=True.")
    if not 0 < int(header[2]) <= limits.DIM:
        raise UsageError(f"{name} claims {int(header[2]):,} dimensions; the limit is 1 to {limits.DIM:,}.")
    # A short binary file can pass for text, but not with all its numbers on each line.
    lines = head[header.end() :].splitlines()[:2]
    if binary and seen and not seen.binary and lines and all(len(line.split()) == seen.dim + 1 > 2 for line in lines):
        raise UsageError(f"{name} is text.", "Leave out binary=True.")
    if not binary and seen and seen.binary:
        raise UsageError(f"{name} is binary.", "Pass binary=True.")
    return VectorLayout(int(header[2]), int(header[1]), binary, header.end())


def read_vectors(
    source: PathLike,
    binary: bool,
    decoding: Decoding,
    limit: int | None = None,
    dtype: DTypeLike = np.float32,
    no_header: bool = False,
) -> tuple[list[str], Array]:
    """The words and their rows. Of a word that is listed twice, the first is kept."""
    name = str(source)
    words: list[str] = []
    with reading(source) as file:
        stream = peekable(file, size=2**19)
        layout = _layout(name, stream.peek(1), binary, no_header)
        stream.read(layout.skip)
        wanted = min(limit or limits.VOCABULARY, limits.VOCABULARY if layout.rows is None else layout.rows)
        expected = 0 if layout.rows is None else wanted
        require_memory(np.dtype(dtype).itemsize * expected * layout.dim, f"The vectors of {name}", "Pass limit=.")
        matrix = np.empty((expected, layout.dim), dtype)
        try:
            for raw, block in read_batches(name, stream, layout, wanted, dtype):
                if (end := len(words) + len(raw)) > len(matrix):
                    matrix.resize((end * 9 // 8, layout.dim), refcheck=False)
                matrix[len(words) : end] = block
                words += [word.decode(*decoding) for word in raw]
        except W2VError as error:
            raise (CutShortError if binary else UsageError)(error.cause, error.remedy) from None
    if len(words) < expected:
        raise CutShortError(f"The header of {name} says {layout.rows:,} rows, but it holds {len(words):,}.")
    if len(set(words)) == len(words):
        return words, matrix[: len(words)]
    firsts = sorted(dict(zip(reversed(words), reversed(range(len(words))), strict=True)).values())
    _log.warning("%s repeats a word on %d rows; the first is kept.", name, len(words) - len(firsts))
    return [words[row] for row in firsts], matrix[firsts]


def read_counts(source: PathLike, decoding: Decoding) -> dict[str, int]:
    with reading(source) as file:
        pairs = (line.rsplit(None, 1) for line in file if line.strip())
        return {word.decode(*decoding): int(count) for word, count in pairs}


def vector_line(key: str, vector: Array, binary: bool) -> bytes:
    numbers = vector.astype("<f4").tobytes() if binary else f"{' '.join(map(str, vector))}\n".encode()
    return f"{key} ".encode() + numbers


def write_lines(target: PathLike | IO[Any], lines: Iterable[bytes], append: bool) -> None:
    """Atomically, even when appending."""
    with writing(target) as file:
        if append and isinstance(target, str | os.PathLike) and local_path(target).is_file():
            with reading(target) as old:
                shutil.copyfileobj(old, file)
        file.writelines(lines)
