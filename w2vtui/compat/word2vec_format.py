"""Reads and writes word2vec's files as a script says they are, where our own importer would work that out."""

import codecs
import logging
import os
import shutil
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from w2vtui import limits
from w2vtui.compat.keyed_rows import Array
from w2vtui.compat.opening import PathLike, local_path, reading, writing
from w2vtui.compat.refusals import CutShortError
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.streams import peekable
from w2vtui.machine import require_memory
from w2vtui.storage.container import is_container
from w2vtui.storage.importers import HEADER, VectorLayout, detect_layout, read_batches

_log = logging.getLogger(__name__)


class Decoding(NamedTuple):
    encoding: str
    errors: str


def _layout(name: str, head: bytes, binary: bool, no_header: bool) -> VectorLayout:
    if is_container(head) or head.startswith(b"\x80"):
        raise UsageError(f"{name} is a saved model, not a file in word2vec format.", "Open it with load().")
    if no_header and binary:
        raise NotImplementedError("A binary file cannot be read without its header.")
    skip, seen = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8), detect_layout(head)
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
