"""Vectors as pandas, R, spreadsheets and the Embedding Projector keep them."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.storage.importers import CONTROL_BYTE, HEADER, Layout, Split, is_number
from w2vtui.storage.vector_exports import words_path

_QUOTED = re.compile(rb'"((?:[^"\\]|""|\\"|\\)*)"[\s,;]')
_WORD_HEADINGS = (b"", b"word", b"words", b"token", b"term", b"item", b"id", b"key", b"label")
_DECIMAL_COMMAS, _COMMAS = bytes.maketrans(b",;", b". "), bytes.maketrans(b",", b" ")
# What ends the word (None for any white space), and how the rest becomes plain numbers.
_STYLES = (
    (b"\t", None), (None, None), (b",", _COMMAS), (b";", _DECIMAL_COMMAS), (None, _DECIMAL_COMMAS), (None, _COMMAS),
)  # fmt: skip


def _splitter(separator: bytes | None, table: bytes | None, quoted: bool) -> Split:
    def split(line: bytes) -> tuple[bytes, bytes]:
        if quoted and (match := _QUOTED.match(line)):
            return re.sub(rb'["\\]"', b'"', match[1]), line[match.end() :].translate(table)
        word, rest, *_ = [*line.split(separator, 1), b""]
        return word, rest.translate(table)

    return split


def _names_columns(line: bytes, split: Split, dim: int) -> bool:
    word, rest = split(line)
    names = rest.replace(b'"', b"").split()
    if len(names) not in (dim - 1, dim):  # R gives the words' column no name
        return False
    is_counting = any(names == [b"%d" % (start + at) for at in range(dim)] for start in (0, 1))
    return not any(map(is_number, names)) or (is_counting and (dim > 2 or word.lower() in _WORD_HEADINGS))


def detect_table(head: bytes) -> Layout | None:
    """For vectors with named columns, quoted words or commas. None for any other file."""
    skip = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    lines = head[skip:].splitlines(keepends=True)
    rows = [line for line in lines[1:-1][:20] or lines[1:] if line.strip()]
    if not rows or CONTROL_BYTE.search(head[:4096]):
        return None
    all_quoted = all(map(_QUOTED.match, rows))
    for separator, table in _STYLES:
        split = _splitter(separator, table, all_quoted or separator in (b",", b";"))
        numbers = [split(row)[1].split() for row in rows]
        dim, fields = len(numbers[0]), [field for row in numbers for field in row]
        if any(len(row) != dim for row in numbers) or not all(map(is_number, fields)):
            continue
        if not any(b"." in field for field in fields):  # counts or IDs
            continue
        layout = Layout(dim, None, False, skip, split)
        if _names_columns(lines[0], split, dim) and (lines[0][:1] == b"\t" or not HEADER.match(lines[0])):
            return replace(layout, skip=skip + len(lines[0]), has_names=True)
        if not (table or all_quoted):
            return None
        if not (header := HEADER.match(lines[0])):
            return layout
        if int(header[2]) == dim:
            return replace(layout, rows=int(header[1]), skip=skip + header.end())
    return None


def detect_projector(path: Path, head: bytes) -> Layout | None:
    """For rows of numbers alone, whose words are in a file beside them."""
    body = head.removeprefix(codecs.BOM_UTF8)
    lines = body.splitlines()
    rows = [line.rstrip().split(b"\t") for line in lines[:-1][:20] or lines if line.strip()]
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
