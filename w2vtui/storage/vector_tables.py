"""Vectors as pandas, R, spreadsheets and the Embedding Projector keep them."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.storage.importers import CONTROL_BYTE, HEADER, Layout, Split, is_number
from w2vtui.storage.vector_exports import words_path
from w2vtui.tables.layout import find_layout

_QUOTED = re.compile(rb'"((?:[^"\\]|""|\\"|\\)*)"[\s,;|]')
_WORD_HEADINGS = (b"", b"word", b"words", b"token", b"term", b"item", b"id", b"key", b"label")
_DECIMAL_COMMAS = bytes.maketrans(b',;|"', b".   ")
_DECIMAL_POINTS = bytes.maketrans(b',;|"', b"    ")
_SAMPLE_ROWS = 20


class _Style(NamedTuple):
    separator: bytes  # after the word; a space stands for any white space
    plain: bytes  # translates the rest of a line into numbers between spaces
    is_quoted: bool

    def split(self, line: bytes) -> tuple[bytes, bytes]:
        """It works on bytes, since a word may be broken UTF-8, and leaves the numbers to NumPy."""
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


def detect_table(head: bytes) -> Layout | None:
    """For vectors with named columns, quoted words or commas. None for any other file."""
    skip = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    lines = head[skip:].splitlines(keepends=True)
    rows = [line for line in lines[1:-1][:_SAMPLE_ROWS] or lines[1:] if line.strip()]
    if not rows or CONTROL_BYTE.search(head[:4096]):
        return None
    if not (style := next((style for style in _styles(rows) if style.dim(rows)), None)):
        return None
    layout, header = Layout(style.dim(rows), None, False, skip, style.split), HEADER.match(lines[0])
    if _names_columns(lines[0], style.split, layout.dim) and (lines[0][:1] == b"\t" or not header):
        return replace(layout, skip=skip + len(lines[0]), has_names=True)
    if not style.is_quoted and all(row.endswith(style.split(row)[1]) for row in rows):
        return None  # plain text, which has a faster reader
    if header is None:
        return layout
    return replace(layout, rows=int(header[1]), skip=skip + header.end()) if int(header[2]) == layout.dim else None


def detect_projector(path: Path, head: bytes) -> Layout | None:
    """For rows of numbers alone, whose words are in a file beside them."""
    body = head.removeprefix(codecs.BOM_UTF8)
    lines = body.splitlines()
    rows = [line.rstrip().split(b"\t") for line in lines[:-1][:_SAMPLE_ROWS] or lines if line.strip()]
    if not rows or not all(len(row) == len(rows[0]) and all(map(is_number, row)) for row in rows):
        return None
    has_ids = all(row[0].isdigit() for row in rows)
    places = [words_path(path, "projector"), *[path.with_name("metadata.tsv")] * (not has_ids)]
    if (beside := next(filter(Path.is_file, places), None)) is None:
        if has_ids or len(rows[0]) == 1:
            return None
        raise W2VError(f"{path} has only numbers, and no words.", f"Put them in {places[0]}, one a line.")
    with explaining_read_errors(str(beside)):
        labels = beside.read_bytes().removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").splitlines() or [b""]
    labels = labels[b"\t" in labels[0] :]  # only a file of several columns has a header
    words: Iterator[bytes] = (label.partition(b"\t")[0] for label in labels)
    return Layout(
        len(rows[0]),
        len(labels),
        False,
        len(head) - len(body),
        lambda line: (next(words, b""), line),
        words_in=str(beside),
    )
