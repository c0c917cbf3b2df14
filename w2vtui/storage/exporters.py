"""Writes vectors and rankings in other programs' formats."""

import re
from collections.abc import Callable, Iterable
from typing import IO

import numpy as np

from w2vtui.display import counted, listed
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.results.table import Table
from w2vtui.storage.projector import metadata_lines
from w2vtui.vectors.top_k import Rows
from w2vtui.vectors.vectors import Vectors

_OTHER_SPACE = re.compile(r"\s")
_BLANK = r"^[\s\ufeff]*$"  # the Projector drops such a line, so that every later word would be wrong


def _writable_words(words: list[str], separators: str, blank: str = "^$") -> tuple[list[str], list[str]]:
    """Words in which the format's separators have become underscores, and warnings about that."""
    pattern = re.compile(f"[{separators}]|{blank}")
    changed = [row for row, word in enumerate(words) if pattern.search(word)]
    result = list(words)
    taken = set(words if changed else ())
    clashes = []
    for row in changed:
        word = wanted = pattern.sub("_", words[row])
        while word in taken:
            word += "_"
        if word != wanted:
            clashes.append(f"“{words[row]}” would clash with “{wanted}”, so it is written as “{word}”.")
        taken.add(word)
        result[row] = word
    examples = listed([f"“{words[row]}” → {result[row]}" for row in changed], 3)
    notes = [f"White space became _ in {counted(len(changed), 'word')}: {examples}."] if changed else []
    if " " in separators and (spaced := [ascii(word) for word in result if _OTHER_SPACE.search(word)]):
        notes.append(
            f"Unicode white space stays in {counted(len(spaced), 'word')}: {listed(spaced, 3)}. "
            "A program that reads the file must split at plain spaces only."
        )
    return result, notes + clashes[:10]


def word_lines(vectors: Vectors, format: str, labels: list[str] | None) -> tuple[bytes, list[str]]:
    words, notes = _writable_words(vectors.words, "\t\n\r\v\f", _BLANK if format == "projector" else "^$")
    if format == "projector":
        words, marks = metadata_lines(words, labels)
        notes += marks
    return "".join(f"{word}\n" for word in words).encode(), notes


def _numbers(row: Floats, separator: str) -> bytes:
    return (separator.join(["%.9g"] * len(row)) % tuple(row.tolist())).encode()  # nine digits restore a float32


def write_with_words(vectors: Vectors, file: IO[bytes], header: bool = True, binary: bool = False) -> list[str]:
    """Returns what the user should be told."""
    words, notes = _writable_words(vectors.words, "\t\n\r\v\f ")
    if header:
        file.write(f"{len(words)} {vectors.dim}\n".encode())
    for word, row in zip(words, vectors.matrix, strict=True):
        file.write(word.encode() + b" " + (row.astype("<f4").tobytes() if binary else _numbers(row, " ")) + b"\n")
    return notes


def write_numbers(vectors: Vectors, file: IO[bytes], format: str) -> None:
    """The matrix alone, for the formats that keep their words in another file."""
    if format == "npy":  # np.save would write past a compressor, straight to the descriptor
        header = {"descr": "<f4", "fortran_order": False, "shape": vectors.matrix.shape}
        np.lib.format.write_array_header_1_0(file, header)
    for row in vectors.matrix:
        file.write(row.astype("<f4").tobytes() if format == "npy" else _numbers(row, "\t") + b"\n")


def _cell(text: str, verbatim: bool) -> str:
    return Table((), [(text,)]).as_csv(header=False, verbatim=verbatim)[:-1] if text else ""


def export_vectors(vectors: Vectors, file: IO[bytes], verbatim: bool) -> None:
    """A word and its numbers on each line."""
    file.write(Table(("word", *(f"v{at + 1}" for at in range(vectors.dim))), []).as_csv().encode())
    for word, row in zip(vectors.words, vectors.matrix, strict=True):
        file.write(f"{_cell(word, verbatim)},".encode() + _numbers(row, ",") + b"\n")


def export_rankings(
    vocabulary: Vocabulary,
    file: IO[bytes],
    heading: str,
    blocks: Iterable[tuple[int, Rows, Floats]],
    verbatim: bool,
    progress: Callable[[float], None],
) -> None:
    """Every word's best rows as `top_k` gives them, with one pair a line. A score of -inf is left out."""
    columns = ("word", "rank", heading, "score", *(("label", f"{heading}_label") if vocabulary.labels else ()))
    file.write(Table(columns, []).as_csv().encode())
    words = [_cell(word, verbatim) for word in vocabulary.words]
    labels = [f",{_cell(label, verbatim)}" for label in vocabulary.labels or ()] or [""] * len(words)
    for start, best, scores in blocks:
        for row, (others, values) in enumerate(zip(best, scores, strict=True), start):
            lines = [
                f"{words[row]},{rank},{words[other]},{value:.6g}{labels[row]}{labels[other]}\n"
                for rank, (other, value) in enumerate(zip(others.tolist(), values.tolist(), strict=True), 1)
                if value > -np.inf
            ]
            file.write("".join(lines).encode())
        progress((start + len(best)) / len(words))
