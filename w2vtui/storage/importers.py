"""Reads vectors: word2vec text and binary, GloVe, fastText .vec, and the tables of pandas, R and the Projector."""

import codecs
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from w2vtui import limits
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.machine import require_memory
from w2vtui.model.tables import Floats
from w2vtui.storage.paths import words_path
from w2vtui.tables.sniffing import find_layout

Batch = tuple[list[bytes], Floats]
Split = Callable[[bytes], tuple[bytes, bytes]]  # a line into its word and its numbers, with white space between them
_BATCH_BYTES = 2**22
_LONGEST_LINE = limits.TOKEN_BYTES + 32 * limits.DIM
_LARGEST_VALUE = 1e15  # its square must fit a float32 with room to add up
HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n|\n|\r)")
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_QUOTED = re.compile(rb'"((?:[^"\\]|""|\\"|\\)*)"[\s,;|]')
_WORD_HEADINGS = (b"", b"word", b"words", b"token", b"term", b"item", b"id", b"key", b"label")
_DECIMAL_COMMAS = bytes.maketrans(b',;|"', b".   ")
_DECIMAL_POINTS = bytes.maketrans(b',;|"', b"    ")
_SAMPLE_ROWS = 20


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


def _check_claims(name: str, layout: VectorLayout, size: int | None) -> None:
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
    _check_claims(name, layout, None if limit else size)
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


class _Style(NamedTuple):
    separator: bytes  # after the word; a space stands for any white space
    plain: bytes  # translates the rest of a line into numbers between spaces
    is_quoted: bool

    def split(self, line: bytes) -> tuple[bytes, bytes]:
        """A line's word and numbers. It works on bytes, since a word may be broken UTF-8."""
        if self.is_quoted and (match := _QUOTED.match(line)):
            return re.sub(rb'["\\]"', b'"', match[1]), line[match.end() :].translate(self.plain)
        word, rest, *_ = [*line.split(None if self.separator == b" " else self.separator, 1), b""]
        return word, rest.translate(self.plain)

    def dim(self, rows: list[bytes]) -> int:
        """How many numbers it finds in each row. 0 if the rows differ, or hold only counts or IDs."""
        words, rests = zip(*map(self.split, rows), strict=True)
        numbers = [rest.split() for rest in rests]
        fields = [field for row in numbers for field in row]
        is_even = any(words) and all(len(row) == len(numbers[0]) for row in numbers)
        return len(numbers[0]) if is_even and all(map(is_number, fields)) and b"." in b"".join(fields) else 0


def _styles(rows: list[bytes]) -> Iterator[_Style]:
    """The word may also end at a space, whatever parts the numbers."""
    found = find_layout([row.decode("latin-1") for row in rows], ["2"], is_loose=True).dialect.separator.encode()
    cuts_numbers = all(re.search(rb"\s-?\d*\.\d", row.partition(found)[0]) for row in rows)  # as in "cat 0.5,0.25"
    for separator in [b" "] if cuts_numbers else [found, b" "]:
        is_quoted = not separator.isspace() or all(map(_QUOTED.match, rows))
        if separator != b",":
            yield _Style(separator, _DECIMAL_COMMAS, is_quoted)
        yield _Style(separator, _DECIMAL_POINTS, is_quoted)


def _names_columns(line: bytes, split: Split, dim: int) -> bool:
    word, rest = split(line)
    names = rest.split()
    if len(names) not in (dim - 1, dim):  # R gives the words' column no name
        return False
    is_counting = any(names == [b"%d" % (start + at) for at in range(dim)] for start in (0, 1))
    return not any(map(is_number, names)) or (is_counting and (dim > 2 or word.lower() in _WORD_HEADINGS))


def detect_table(head: bytes) -> VectorLayout | None:
    """The layout of vectors with named columns, quoted words or commas. None for any other file."""
    skip = mark_length(head)
    lines = head[skip:].splitlines(keepends=True)
    rows = [line for line in lines[1:-1][:_SAMPLE_ROWS] or lines[1:] if line.strip()]
    if not rows or CONTROL_BYTE.search(head[:4096]):
        return None
    if not (style := next((style for style in _styles(rows) if style.dim(rows)), None)):
        return None
    layout, header = VectorLayout(style.dim(rows), None, False, skip, style.split), HEADER.match(lines[0])
    if _names_columns(lines[0], style.split, layout.dim) and (lines[0][:1] == b"\t" or not header):
        return replace(layout, skip=skip + len(lines[0]), has_names=True)
    if not style.is_quoted and all(row.endswith(style.split(row)[1]) for row in rows):
        return None  # plain text, which has a faster reader
    if header is None:
        return layout
    return replace(layout, rows=int(header[1]), skip=skip + header.end()) if int(header[2]) == layout.dim else None


def detect_projector(path: Path, head: bytes) -> VectorLayout | None:
    """The layout of rows of numbers alone, whose words are in a file beside them."""
    skip = mark_length(head)
    lines = head[skip:].splitlines()
    rows = [line.rstrip().split(b"\t") for line in lines[:-1][:_SAMPLE_ROWS] or lines if line.strip()]
    if not rows or not all(len(row) == len(rows[0]) and all(map(is_number, row)) for row in rows):
        return None
    has_ids = all(row[0].isdigit() for row in rows)
    places = [words_path(path, "projector")]
    if not has_ids:
        places.append(path.with_name("metadata.tsv"))
    if (beside := next(filter(Path.is_file, places), None)) is None:
        if has_ids or len(rows[0]) == 1:
            return None
        raise W2VError(f"{path} has only numbers, and no words.", f"Put them in {places[0]}, one a line.")
    with explaining_read_errors(str(beside)):
        labels = beside.read_bytes().removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").splitlines() or [b""]
    if b"\t" in labels[0]:  # only a file of several columns has a header
        del labels[0]
    words: Iterator[bytes] = (label.partition(b"\t")[0] for label in labels)
    return VectorLayout(
        len(rows[0]), len(labels), False, skip, lambda line: (next(words, b""), line), words_in=str(beside)
    )
