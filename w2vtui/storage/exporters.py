"""Every format that a model can be exported in."""

import codecs
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from w2vtui.display import counted, listed
from w2vtui.errors import UsageError
from w2vtui.files.streams import unpacked_name
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.results.table import Table, apostrophe_notes
from w2vtui.storage.fasttext import write_fasttext
from w2vtui.storage.outputs import EXPORT, Claim, Output
from w2vtui.storage.paths import words_path
from w2vtui.storage.projector import metadata_lines
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.k_means import cluster
from w2vtui.vectors.prediction import Recommender
from w2vtui.vectors.top_k import Rows
from w2vtui.vectors.vectors import Vectors

# Other programs go by these endings, and would fail on a format of ours.
_FOREIGN_ENDINGS = (
    ".zip", ".tar", ".tgz", ".7z", ".npz", ".kv", ".model", ".wordvectors", ".pkl", ".pickle", ".safetensors", ".pt",
    ".pth", ".h5", ".hdf5", ".onnx", ".gguf", ".ftz", ".magnitude", ".parquet", ".feather", ".arrow", ".json", ".jsonl",
    ".xlsx", ".xls", ".ods", ".rds", ".mat", ".sqlite",
)  # fmt: skip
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


@dataclass(frozen=True)
class Export:
    """What to write, and where."""

    embedding: Embedding
    path: Path
    format: str = "text"
    matrix: str | None = None
    top: int = 10  # neighbours or recommendations of each word
    clusters: int | None = None
    verbatim: bool = False  # CSV without the apostrophes that make it safe for spreadsheets
    progress: Callable[[float], None] = lambda share: None  # of the slow formats; it may raise to stop the work

    @property
    def vectors(self) -> Vectors:
        return self.embedding.vectors(self.matrix)

    def outputs(self) -> list[Output]:
        if str(self.path) == "-":
            raise UsageError("Only the export command can write to standard output.", "Give the name of a file.")
        outputs = [Output(self.path, EXPORT)]
        if FORMATS[self.format].has_word_file:
            outputs.append(Output(words_path(self.path, self.format), EXPORT))
        return outputs

    def write(self, claim: Claim) -> list[str]:
        """Write under a claim on `outputs`. Returns what the user should be told."""
        format, ending = FORMATS[self.format], _ending(self.path)
        with claim.writing(self.path) as file:
            if format.ending == ".csv":
                file.write(codecs.BOM_UTF8)  # without the mark, Excel assumes a legacy encoding
            notes = self.write_to(file)
            if format.has_word_file:
                lines, word_notes = word_lines(self.vectors, self.format, self.embedding.vocabulary.labels)
                claim.write(words := words_path(self.path, self.format), lines)
                notes += [*word_notes, f"The words are in {words}."]
        if ending != format.ending and ending in (*_FOREIGN_ENDINGS, *(it.ending for it in FORMATS.values())):
            notes.append(f"{self.path} ends in {ending}, but holds {format.description} (usually {format.ending}).")
        return notes

    def write_to(self, file: IO[bytes]) -> list[str]:
        notes = FORMATS[self.format].write(self, file) or []
        if FORMATS[self.format].ending == ".csv" and not self.verbatim:
            vocabulary = self.embedding.vocabulary
            remedy = "To get words as they are, export them verbatim (--verbatim)."
            notes += apostrophe_notes([*vocabulary.words, *(vocabulary.labels or ())], remedy)
        return notes


@dataclass(frozen=True)
class Format:
    description: str
    usual_name: str
    write: Callable[[Export, IO[bytes]], list[str] | None]
    has_word_file: bool = False

    @property
    def ending(self) -> str:
        return Path(self.usual_name).suffix


def _ending(path: Path) -> str:
    return Path(unpacked_name(path.name)).suffix.lower()


def format_by_ending(path: Path) -> str | None:
    if (ending := _ending(path)) in _FOREIGN_ENDINGS:
        raise UsageError(
            f"{path} ends in {ending}, which is no format that vectors are exported in.",
            "End the name in .txt, .bin, .npy or .csv, with .gz to compress it. --format writes under any name.",
        )
    return {".bin": "binary", ".npy": "npy", ".csv": "csv"}.get(ending)


def _apart(export: Export, file: IO[bytes]) -> None:
    write_numbers(export.vectors, file, export.format)


def _clusters(export: Export, file: IO[bytes]) -> None:
    file.write(cluster(export.vectors, export.clusters).table().as_csv(verbatim=export.verbatim).encode())


def _neighbours(export: Export, file: IO[bytes]) -> None:
    vectors = export.vectors
    blocks = (
        (start, rows, np.where(vectors.norms[start : start + len(rows), None] > 0, cosines, -np.inf))
        for start, rows, cosines in vectors.nearest(vectors.units(slice(None)), export.top, np.arange(len(vectors)))
    )
    export_rankings(export.embedding.vocabulary, file, "neighbour", blocks, export.verbatim, export.progress)


def _recommendations(export: Export, file: IO[bytes]) -> None:
    blocks = Recommender(export.embedding).for_each_item(export.top)
    export_rankings(export.embedding.vocabulary, file, "recommendation", blocks, export.verbatim, export.progress)


FORMATS = {
    "text": Format(
        "word2vec text, which gensim and most other tools read",
        "vectors.txt",
        lambda it, file: write_with_words(it.vectors, file),
    ),
    "binary": Format(
        "word2vec binary: the same, in a smaller file",
        "vectors.bin",
        lambda it, file: write_with_words(it.vectors, file, binary=True),
    ),
    "glove": Format(
        "GloVe text: a word and its numbers on each line",
        "glove.txt",
        lambda it, file: write_with_words(it.vectors, file, header=False),
    ),
    "fasttext": Format(
        "fastText's own .bin, with any vectors for parts of words",
        "fasttext.bin",
        lambda it, file: write_fasttext(file, it.embedding, it.matrix),
    ),
    "projector": Format("two files for Embedding Projector, which draws a 3D map", "vectors.tsv", _apart, True),
    "npy": Format("a NumPy matrix for Python, with a file of words beside it", "vectors.npy", _apart, True),
    "clusters": Format("every word's cluster, for a spreadsheet (CSV)", "clusters.csv", _clusters),
    "neighbours": Format("every word's ten nearest, for a spreadsheet (CSV)", "neighbours.csv", _neighbours),
    "recommendations": Format(
        "ten recommendations for every item, for a spreadsheet (CSV)", "recommendations.csv", _recommendations
    ),
    "csv": Format(
        "every word's numbers, for a spreadsheet (CSV)",
        "vectors.csv",
        lambda it, file: export_vectors(it.vectors, file, it.verbatim),
    ),
}
