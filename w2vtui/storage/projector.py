"""The Embedding Projector's pair of files: rows of numbers, and their words beside them."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.storage.importers import VectorLayout, is_number, mark_length
from w2vtui.storage.paths import words_path

_SAMPLE_ROWS = 20
# The Projector makes a number of any cell that JavaScript can, and has no quotes. This invisible mark prevents it.
_STAYS_TEXT = "\u2060"
_NUMBER = re.compile(r"(?ia)\s*(?:[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|0x[\da-f]+|0b[01]+|0o[0-7]+)\s*")
_SHOWN_AS_WRITTEN = re.compile(r"(?a)0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,8})\.\d{0,4}[1-9]")


def _as_text(cell: str) -> str:
    return cell + _STAYS_TEXT if _NUMBER.fullmatch(cell) and not _SHOWN_AS_WRITTEN.fullmatch(cell) else cell


def metadata_lines(words: list[str], labels: list[str] | None) -> tuple[list[str], list[str]]:
    """The file of words, and what the user should be told."""
    lines = list(map(_as_text, words))
    marked = [word for word, line in zip(words, lines, strict=True) if word != line]
    note = f"An invisible U+2060 keeps the Projector from taking {counted(len(marked), 'word')} for another number"
    if labels:
        titles = (_as_text(" ".join(label.split()) or word) for word, label in zip(words, labels, strict=True))
        lines = ["word\tlabel", *map("\t".join, zip(lines, titles, strict=True))]
    return lines, [f"{note}: {listed(marked, 3)}."] if marked else []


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
    words: Iterator[bytes] = (label.partition(b"\t")[0].removesuffix(_STAYS_TEXT.encode()) for label in labels)
    return VectorLayout(
        len(rows[0]), len(labels), False, skip, lambda line: (next(words, b""), line), words_in=str(beside)
    )
