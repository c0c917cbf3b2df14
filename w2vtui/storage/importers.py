"""Reads vectors: word2vec text and binary, GloVe, fastText .vec, and any table whose layout is known."""

import codecs
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import DTypeLike

from w2vtui import limits
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.machine import require_memory
from w2vtui.model.tables import Floats

Batch = tuple[list[bytes], Floats]
Split = Callable[[bytes], tuple[bytes, bytes]]  # a line into its word and its numbers, with white space between them
_BATCH_BYTES = 2**22
_LONGEST_LINE = limits.TOKEN_BYTES + 32 * limits.DIM
_LARGEST_VALUE = 1e15  # its square must fit a float32 with room to add up
HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n|\n|\r)")
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


@dataclass(frozen=True)
class VectorLayout:
    """How a file holds its vectors."""

    dim: int
    rows: int | None  # as the header claims
    binary: bool
    skip: int  # bytes before the first row
    split: Split | None = None  # for lines that are not plain
    has_names: bool = False  # of the columns, on the first line
    words_in: str = ""  # another file, which then says how many rows there are


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def mark_length(head: bytes) -> int:
    """The bytes of UTF-8's byte-order mark, or 0 if there is none."""
    return len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0


def _trailing_numbers(line: bytes) -> int:
    return len(list(takewhile(is_number, reversed(line.split()[1:]))))


def detect_layout(head: bytes) -> VectorLayout | None:
    """The layout that a file's first bytes show. None if they are not vectors."""
    skip = mark_length(head)
    header = HEADER.match(head, skip)
    body = head[header.end() if header else skip :]
    lines = [line for line in body.splitlines()[:20] if line.strip()]
    widths = [_trailing_numbers(line) for line in lines]
    if header:
        rows, dim = int(header[1]), int(header[2])
        first_row = body.partition(b" ")[2][: 4 * dim]
        is_text = not widths or widths[0] >= dim or (widths[0] and not CONTROL_BYTE.search(body[:4096]))
        if is_text or CONTROL_BYTE.search(body[:4096]) or not first_row.isascii():
            return VectorLayout(dim, rows, not is_text, header.end())
    if widths and widths[0] and not CONTROL_BYTE.search(body[:4096]):
        return VectorLayout(Counter(width for width in widths if width).most_common(1)[0][0], None, False, skip)
    return None


def _parse_row(name: str, number: int, line: bytes, dim: int) -> tuple[bytes, list[float]]:
    """The last `dim` fields are the numbers, and the word is all that comes before."""
    word, *fields = line.rstrip().rsplit(None, dim)
    spilled = word.split()[1:]
    too_long = bool(spilled) and b"." in spilled[-1] and is_number(spilled[-1])
    if len(fields) < dim or too_long or not all(map(is_number, fields)):
        found = f"{counted(_trailing_numbers(line), 'number')} at its end, where {dim} are expected"
        raise W2VError(f"Line {number:,} of {name} has {found}.", "Mend or delete that line.")
    return word, [float(field) for field in fields]


def _parse_lines(name: str, first: int, lines: list[bytes], dim: int, dtype: DTypeLike = np.float32) -> Batch:
    halves = [line.partition(b" ") for line in lines]
    try:
        with warnings.catch_warnings(action="ignore"):
            block = np.loadtxt([half[2] for half in halves], dtype, comments=None, ndmin=2, encoding="ascii")
        if block.shape == (len(lines), dim):
            return [half[0] for half in halves], block
    except ValueError:
        pass
    rows = [_parse_row(name, number, line, dim) for number, line in enumerate(lines, first) if line.strip()]
    with np.errstate(over="ignore"):
        return [word for word, _ in rows], np.array([values for _, values in rows], dtype).reshape(-1, dim)


def _parse_split(name: str, first: int, lines: list[bytes], dim: int, split: Split) -> Batch:
    rows = [split(line) if line.strip() else None for line in lines]
    for number, row in enumerate(rows, first):
        if row and (found := len(row[1].split())) != dim:
            cause = f"Line {number:,} of {name} has {counted(found, 'value')}, where {dim} are expected."
            raise W2VError(cause, "Mend or delete that line.")
    _, block = _parse_lines(name, first, [b"_ " + row[1] if row else b"" for row in rows], dim)
    return [row[0] for row in rows if row], block


def _text_batches(
    name: str, stream: io.BufferedReader, layout: VectorLayout, wanted: int, dtype: DTypeLike
) -> Iterator[Batch]:
    number, rest = 1 + (layout.has_names or (layout.rows is not None and not layout.words_in)), b""
    while True:
        data = stream.read(_BATCH_BYTES)
        lines = (rest + data).splitlines(keepends=True)
        rest = lines.pop() if data else b""
        if len(rest) > _LONGEST_LINE:
            raise W2VError(f"Line {number + len(lines):,} of {name} is too long to be a word and its vector.")
        while lines and wanted:
            part, lines = lines[:wanted], lines[wanted:]
            if layout.split:
                words, block = _parse_split(name, number, part, layout.dim, layout.split)
            else:
                words, block = _parse_lines(name, number, part, layout.dim, dtype)
            number, wanted = number + len(part), wanted - len(words)
            yield words, block
        if not (data and wanted):
            return


def _binary_batches(name: str, stream: io.BufferedReader, layout: VectorLayout, wanted: int) -> Iterator[Batch]:
    size, rest = 4 * layout.dim, b""
    while wanted and (data := stream.read(_BATCH_BYTES)):
        data, at = rest + data, 0
        words: list[bytes] = []
        rows = []
        while len(words) < wanted and 0 <= (space := data.find(b" ", at)) < len(data) - size:
            words.append(data[at:space].lstrip(b"\r\n"))  # word2vec.c ends each row with a line end
            at = space + 1 + size
            rows.append(data[space + 1 : at])
        rest, wanted = data[at:], wanted - len(words)
        if wanted and len(rest) > _LONGEST_LINE:
            break
        yield words, np.frombuffer(b"".join(rows), "<f4").reshape(-1, layout.dim)
    if wanted and rest.strip():
        raise W2VError(
            f"{name} is cut short or damaged: it ends in the middle of a row.", "Download or export it again."
        )


def read_batches(
    name: str, stream: io.BufferedReader, layout: VectorLayout, wanted: int, dtype: DTypeLike = np.float32
) -> Iterator[Batch]:
    """The rows after the header, with their words as written. Plain text is read as `dtype`."""
    if layout.binary:
        return _binary_batches(name, stream, layout, wanted)
    return _text_batches(name, stream, layout, wanted, dtype)


def check_claims(name: str, layout: VectorLayout, size: int | None) -> None:
    if not 0 < layout.dim <= limits.DIM:
        raise W2VError(f"{name} has {layout.dim:,} dimensions; the limit is 1 to {limits.DIM:,}.")
    rows = layout.rows or 0
    if rows > limits.VOCABULARY:
        raise W2VError(f"The header of {name} claims {rows:,} rows; the limit is {limits.VOCABULARY:,}.")
    if size is not None and rows * layout.dim > max(size, 2**20):
        raise W2VError(
            f"The header of {name} claims {rows:,} rows, more than the file can hold.", "It may be cut short."
        )


def read_rows(
    name: str, stream: io.BufferedReader, layout: VectorLayout, limit: int | None, size: int | None
) -> tuple[list[str], Floats, list[str]]:
    """The words, their matrix and any warnings. `size` is the stream's length, where that is known."""
    check_claims(name, layout, None if limit else size)
    stream.read(layout.skip)
    wanted = limit or limits.VOCABULARY + 1
    expected = None if layout.rows is None else min(layout.rows, wanted)
    rows = MatrixBuilder(name, layout.dim, expected or 0)
    for words, block in read_batches(name, stream, layout, wanted):
        rows.add(words, block)
    if expected is not None and rows.read != expected:
        held = f"{rows.read:,}{' or more' if rows.read == limit else ''}"
        if layout.words_in:
            raise W2VError(
                f"{layout.words_in} has {layout.rows:,} words, but {name} has {held} rows.", "Export both again."
            )
        raise W2VError(
            f"The header of {name} says {layout.rows:,} rows, but it holds {held}.", "Mend it or export again."
        )
    if not 0 < rows.read <= limits.VOCABULARY:
        raise W2VError(f"{name} holds {rows.read:,} vectors; the limit is 1 to {limits.VOCABULARY:,}.")
    found, matrix, notes = rows.finish()
    if layout.has_names:
        notes.insert(0, f"Line 1 of {name} was taken for the names of its columns.")
    return found, matrix, notes


class MatrixBuilder:
    """Gathers batches into one matrix, without ever holding two."""

    def __init__(self, name: str, dim: int, expected: int) -> None:
        self._name = name
        self._require(expected, dim)
        self._matrix = np.empty((expected, dim), np.float32)
        self._words: dict[str, None] = {}
        self._mangled: dict[bytes, str] = {}
        self._repeated: list[str] = []
        self.read = 0

    def _require(self, rows: int, dim: int) -> None:
        require_memory(4 * rows * dim, f"The vectors of {self._name}", "Load only the first rows with --limit.")

    def _decode(self, raw: bytes) -> str:
        try:
            if b"\0" not in raw:
                return raw.decode()
        except UnicodeDecodeError:
            pass
        if raw not in self._mangled:
            word = raw.replace(b"\0", b"\xff").decode(errors="replace")
            # Two words cut at the same place must stay two words.
            self._mangled[raw] = repr(raw)[2:-1] if word in self._words else word
        return self._mangled[raw]

    def add(self, words: list[bytes], block: Floats) -> None:
        if len(words) and not -_LARGEST_VALUE < block.min() <= block.max() < _LARGEST_VALUE:
            at = int(np.flatnonzero(~(np.abs(block) < _LARGEST_VALUE).all(axis=1))[0])
            row = f"Row {self.read + at + 1:,} of {self._name} (“{self._decode(words[at])[:60]}”)"
            raise W2VError(f"{row} holds a value that is not a usable number.", "Mend or delete that row.")
        start, kept = len(self._words), []
        for at, raw in enumerate(words):
            word = self._decode(raw)
            if word in self._words:
                self._repeated.append(word)
            else:
                self._words[word] = None
                kept.append(at)
        if len(self._words) > len(self._matrix):
            self._require(len(self._words) // 8 + len(words), block.shape[1])
            self._matrix.resize((len(self._words) * 9 // 8, block.shape[1]), refcheck=False)
        self._matrix[start : len(self._words)] = block if len(kept) == len(block) else block[kept]
        self.read += len(words)

    def finish(self) -> tuple[list[str], Floats, list[str]]:
        notes = []
        if mangled := list(self._mangled.values()):
            notes.append(f"{counted(len(mangled), 'word')} not in valid UTF-8, loaded with marks: {listed(mangled)}.")
        if repeated := list(dict.fromkeys(self._repeated)):
            notes.append(
                f"{counted(len(repeated), 'word')} listed twice or more; the first is kept: {listed(repeated)}."
            )
        return list(self._words), self._matrix[: len(self._words)], notes
