"""Every format that a model can be exported in."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import numpy as np

from w2vtui.files.atomic import compressing_write
from w2vtui.files.streams import ExpansionLimit, decompressed, explaining_read_errors
from w2vtui.storage.fasttext import FASTTEXT_MARK, write_fasttext
from w2vtui.storage.importers import detect_layout, read_rows
from w2vtui.storage.outputs import Kind, Output
from w2vtui.storage.table_exports import export_neighbours
from w2vtui.storage.vector_exports import word_lines, words_path, write_apart, write_with_words
from w2vtui.vectors.clusters import cluster
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.vectors import Vectors


@dataclass(frozen=True)
class Export:
    """What to write, and where."""

    embedding: Embedding
    path: Path
    format: str = "text"
    matrix: str | None = None
    top: int = 10  # neighbours of each word
    clusters: int | None = None

    @property
    def vectors(self) -> Vectors:
        return self.embedding.vectors(self.matrix)

    def outputs(self) -> list[Output]:
        outputs = [Output(self.path, Kind("an export", _is_export))]
        if FORMATS[self.format].has_word_file:
            outputs.append(Output(words_path(self.path, self.format), Kind("an export's words", self._is_word_file)))
        return outputs

    def write(self) -> list[str]:
        """Returns what the user should be told."""
        return FORMATS[self.format].write(self) or []

    def _is_word_file(self, path: Path) -> bool:
        """Any list of words looks like one, so it must match the vectors beside it or those to be written."""
        lines = path.read_bytes()
        return lines == word_lines(self.vectors)[0] or lines.count(b"\n") == _rows_in(self.path)


@dataclass(frozen=True)
class Format:
    description: str
    usual_name: str
    write: Callable[[Export], list[str] | None]
    has_word_file: bool = False


def _apart(export: Export) -> list[str]:
    return write_apart(export.vectors, export.path, export.format)


def _as_fasttext(export: Export) -> None:
    with compressing_write(export.path) as file:
        write_fasttext(file, export.embedding, export.matrix)


FORMATS = {
    "text": Format("word2vec text", "vectors.txt", lambda it: write_with_words(it.vectors, it.path)),
    "binary": Format("word2vec binary", "vectors.bin", lambda it: write_with_words(it.vectors, it.path, binary=True)),
    "glove": Format(
        "GloVe text, which has no header", "glove.txt", lambda it: write_with_words(it.vectors, it.path, header=False)
    ),
    "fasttext": Format("fastText's own .bin, with any n-grams", "fasttext.bin", _as_fasttext),
    "projector": Format("Embedding Projector TSV, with a file of words beside it", "vectors.tsv", _apart, True),
    "npy": Format("a NumPy matrix, with a file of words beside it", "vectors.npy", _apart, True),
    "clusters": Format(
        "every word's cluster, as CSV",
        "clusters.csv",
        lambda it: cluster(it.vectors, it.clusters).table().save(it.path),
    ),
    "neighbours": Format(
        "every word's ten nearest, as CSV", "neighbours.csv", lambda it: export_neighbours(it.vectors, it.path, it.top)
    ),
}
_NPY = b"\x93NUMPY"
_OUR_TABLES = re.compile(rb"(\xef\xbb\xbf)?word,(cluster\r?\n|rank,neighbour,score)")
_LONG_FRACTION = re.compile(rb"\d\.\d{5}")
_ONLY_NUMBERS = re.compile(rb"[-\d.e+\t]+\n")


@contextmanager
def _content(path: Path) -> Iterator[BufferedReader]:
    with explaining_read_errors(str(path)), path.open("rb") as file:
        yield decompressed(file, ExpansionLimit(str(path), path.stat().st_size))


def _is_export(path: Path) -> bool:
    """In any of the formats, since one may replace another."""
    with _content(path) as stream:
        head = stream.peek(1)
        if head.startswith(_NPY) or _OUR_TABLES.match(head) or head.startswith(FASTTEXT_MARK):
            return True
        if (layout := detect_layout(head)) is None:
            return bool(_ONLY_NUMBERS.match(head) and _LONG_FRACTION.search(head))
        read_rows(str(path), stream, layout, 20, None)  # raises if only the first line looked like vectors
        return layout.rows is not None or layout.dim >= 20 or bool(_LONG_FRACTION.search(head))


def _rows_in(path: Path) -> int | None:
    if not path.is_file():
        return None
    with _content(path) as stream:
        if not stream.peek(1).startswith(_NPY):
            return sum(1 for _ in stream)
        try:
            np.lib.format.read_magic(stream)
            return int(np.lib.format.read_array_header_1_0(stream)[0][0])
        except (ValueError, IndexError):
            return None
