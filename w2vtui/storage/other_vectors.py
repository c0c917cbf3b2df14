"""Reads vectors that are not in lines: a NumPy matrix with its words beside it, and a JSON object of lists."""

import io
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.files.streams import read_small_text
from w2vtui.model.tables import Floats
from w2vtui.storage.importers import Batch, MatrixBuilder, VectorLayout, check_claims, mark_length
from w2vtui.storage.paths import words_path

NUMPY_START = b"\x93NUMPY"
_BATCH_BYTES = 2**22
_ENTRY = re.compile(rb'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*\[([^\[\]"]*+)\]')

Rows = tuple[list[str], Floats, list[str]]  # words, their matrix, and any warnings


def read_numpy(path: Path, stream: io.BufferedReader, limit: int | None, size: int | None) -> Rows:
    if not (beside := words_path(path, "npy")).is_file():
        raise W2VError(f"{path} is a NumPy array, which has no words.", f"Put them in {beside}, one a line.")
    damaged = W2VError(f"{path} is cut short or damaged.", "Download or export it again.")
    try:
        is_first_version = np.lib.format.read_magic(stream) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        shape, is_by_column, dtype = read_header(stream)
    except Exception as error:  # it is a Python literal, whose parser has many kinds of error
        raise damaged from error
    if len(shape) != 2 or dtype.kind not in "fiu":
        raise W2VError(f"{path} is not a matrix of numbers.", "Save one row for each word.")
    check_claims(str(path), VectorLayout(shape[1], shape[0], True, 0), size)
    words = re.split(r"\r\n?|\n", read_small_text(beside).rstrip("\r\n"))
    if len(words) != shape[0]:
        raise W2VError(f"{beside} has {len(words):,} words, but {path} has {shape[0]:,} rows.", "Export both again.")
    wanted, row_bytes = min(limit or len(words), len(words)), shape[1] * dtype.itemsize
    step = len(words) if is_by_column else math.ceil(_BATCH_BYTES / row_bytes)
    rows = MatrixBuilder(str(path), shape[1], len(words) if is_by_column else wanted)
    for start in range(0, wanted, step):
        count = min(step, len(words) - start)
        if len(data := stream.read(count * row_bytes)) < count * row_bytes:
            raise damaged
        block = np.frombuffer(data, dtype).reshape((count, -1), order="F" if is_by_column else "C")[: wanted - start]
        with np.errstate(over="ignore"):
            rows.add([word.encode() for word in words[start : start + len(block)]], block.astype(np.float32))
    return rows.finish()


def json_dim(head: bytes) -> int:
    """The length of the first list, if a file begins as {"cat": [0.5, …]} does. Otherwise 0."""
    body = head[mark_length(head) :].lstrip()
    entry = _ENTRY.match(body) if body.startswith(b"{") else None
    return entry[2].count(b",") + 1 if entry and re.search(rb"\d\.\d", head[:4096]) else 0


def _json_batches(name: str, stream: io.BufferedReader, dim: int) -> Iterator[Batch]:
    rest, number = b"", 0
    stream.read(mark_length(stream.peek(3)))
    while len(rest) < _BATCH_BYTES and (data := stream.read(_BATCH_BYTES)):
        data, at = rest + data, 0
        words, rows = [], []
        while entry := _ENTRY.match(data, at):
            at, number = entry.end(), number + 1
            try:
                words.append(json.loads(entry[1]).encode(errors="surrogatepass"))
                with np.errstate(over="ignore"):
                    rows.append(np.array(entry[2].split(b","), np.float32).reshape(dim))
            except ValueError:
                raise W2VError(
                    f"Entry {number:,} of {name} is not a word with {dim} numbers.", "Mend or delete that entry."
                ) from None
        rest = data[at:]
        yield words, np.array(rows, np.float32).reshape(-1, dim)
    if rest.strip() != b"}":
        raise W2VError(f"{name} is cut short or damaged after entry {number:,}.", "Download or export it again.")


def read_json(name: str, stream: io.BufferedReader, dim: int, limit: int | None) -> Rows:
    check_claims(name, VectorLayout(dim, None, False, 0), None)
    rows = MatrixBuilder(name, dim, 0)
    for words, block in _json_batches(name, stream, dim):
        wanted = limit and limit - rows.read
        rows.add(words[:wanted], block[:wanted])
        if rows.read == limit:
            break
    return rows.finish()
