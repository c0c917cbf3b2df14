"""Writes vectors for other tools."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from xopen import xopen

from w2vtui.display import counted, listed
from w2vtui.files.atomic import atomic_write
from w2vtui.vectors.vectors import Vectors

FORMATS = {
    "text": "word2vec text",
    "binary": "word2vec binary",
    "glove": "GloVe text, which has no header",
    "projector": "Embedding Projector TSV, with the words in OUT's name + .metadata.tsv",
    "npy": "a NumPy matrix, with the words in OUT's name + .words.txt",
}
_COMPRESSED: dict[str, Any] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


@contextmanager
def _output(path: Path) -> Iterator[IO[bytes]]:
    """Other tools go by a file's ending, so a name ending in .gz gets gzip."""
    with atomic_write(path) as file:
        if path.suffix in _COMPRESSED:
            with xopen(file, "wb", format=_COMPRESSED[path.suffix], threads=0) as packed:
                yield packed
        else:
            yield file


def _writable_words(words: list[str], separators: str) -> tuple[list[str], list[str]]:
    """Words in which the format's separators have become underscores, and warnings about that."""
    pattern = re.compile(f"[{separators}]|^$")
    changed = [row for row, word in enumerate(words) if pattern.search(word)]
    result, taken, clashes = list(words), set(words if changed else ()), []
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
    return result, notes + clashes[:10]


def export(vectors: Vectors, path: Path, format: str) -> list[str]:
    """Returns what the user should be told."""
    separate = format in ("projector", "npy")
    words, notes = _writable_words(vectors.words, "\t\n\r\v\f" + ("" if separate else " "))
    numbers = ("\t" if format == "projector" else " ").join(["%.9g"] * vectors.dim)  # nine digits restore a float32
    with _output(path) as file:
        if format in ("text", "binary"):
            file.write(f"{len(words)} {vectors.dim}\n".encode())
        if format == "npy":
            np.save(file, vectors.matrix)
        else:
            for word, row in zip(words, vectors.matrix, strict=True):
                values = row.astype("<f4").tobytes() if format == "binary" else (numbers % tuple(row.tolist())).encode()
                file.write((b"" if separate else word.encode() + b" ") + values + b"\n")
        if separate:
            beside = path.with_suffix(".metadata.tsv" if format == "projector" else ".words.txt")
            with atomic_write(beside) as word_file:
                word_file.write("".join(f"{word}\n" for word in words).encode())
            notes.append(f"The words are in {beside}.")
    return notes
