"""Every format that a model can be exported in."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from w2vtui.analysis.question import Subject
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.streams import unpacked_name
from w2vtui.results.table import apostrophe_notes
from w2vtui.storage.exporters import export_rankings, export_vectors, word_lines, write_numbers, write_with_words
from w2vtui.storage.fasttext import write_fasttext
from w2vtui.storage.outputs import EXPORT, Claim, Inputs, Output
from w2vtui.storage.paths import words_path
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.k_means import cluster
from w2vtui.vectors.prediction import recommender_of
from w2vtui.vectors.vectors import Vectors

if TYPE_CHECKING:
    from w2vtui.analysis.study import Study

# Other programs go by these endings, and would fail on a format of ours.
_FOREIGN_ENDINGS = (
    ".zip", ".tar", ".tgz", ".7z", ".npz", ".kv", ".model", ".wordvectors", ".pkl", ".pickle", ".safetensors", ".pt",
    ".pth", ".h5", ".hdf5", ".onnx", ".gguf", ".ftz", ".magnitude", ".parquet", ".feather", ".arrow", ".json", ".jsonl",
    ".xlsx", ".xls", ".ods", ".rds", ".mat", ".sqlite",
)  # fmt: skip
_BY_ENDING = {".bin": "binary", ".npy": "npy", ".csv": "csv", ".html": "html", ".htm": "html", ".study": "study"}


@dataclass(frozen=True)
class Export:
    """What to write, and where."""

    subject: Subject
    path: Path
    format: str = "text"
    matrix: str | None = None
    top: int = 10  # neighbours or recommendations of each word
    clusters: int | None = None
    verbatim: bool = False  # CSV without the apostrophes that make it safe for spreadsheets
    progress: Callable[[float], None] = lambda share: None  # of the slow formats; it may raise to stop the work
    fields_from: str = ""  # this and the next add fields, for the formats that read the text
    metadata: str = ""
    with_text: bool = False  # passages, on a page
    lists: Sequence[str] | None = None  # that a study holds; by default, those that were made for the model

    def __post_init__(self) -> None:
        if self.with_text and self.format != "html":
            raise UsageError("--with-text puts passages on a web page.", "End the name in .html.")
        if (self.fields_from or self.metadata) and not FORMATS[self.format].reads_text:
            raise UsageError(f"The format {self.format} holds no fields, so none can be added to it.")

        if self.lists is not None and self.format != "study":
            raise UsageError("Only a study holds lists.", "Add --format study.")

    @property
    def embedding(self) -> Embedding:
        return self.subject.embedding

    @property
    def vectors(self) -> Vectors:
        return self.embedding.vectors(self.matrix)

    def study(self) -> "Study":
        """The model's whole text and its fields. Raises if it has no text."""
        from w2vtui.analysis.study import Scope

        return self.subject.study(Scope(self.fields_from, self.metadata), self.progress)

    def outputs(self) -> list[Output]:
        if str(self.path) == "-":
            raise UsageError("Only the export command can write to standard output.", "Give the name of a file.")
        outputs = [Output(self.path, EXPORT)]
        if FORMATS[self.format].has_word_file:
            outputs.append(Output(words_path(self.path, self.format), EXPORT))
        return outputs

    def spared(self, inputs: Inputs) -> Inputs:
        """These, and what only the export reads."""
        return inputs.with_file(self.metadata or None, "the table of metadata")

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
    reads_text: bool = False  # and its fields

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
    return _BY_ENDING.get(ending)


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
    blocks = recommender_of(export.embedding).for_each_item(export.top)
    export_rankings(export.embedding.vocabulary, file, "recommendation", blocks, export.verbatim, export.progress)


def _page(export: Export, file: IO[bytes]) -> list[str]:
    from w2vtui.analysis.page.writing import WebPage

    study, notes = None, []
    try:
        study = export.study()
    except W2VError as error:
        if export.with_text or export.fields_from or export.metadata:
            raise
        if export.embedding.record:
            notes.append(f"The page has only the vectors. {error.cause} {error.remedy}".strip())
    title = Path(unpacked_name(export.path.name)).stem.replace("_", " ").strip("- ") or "Word vectors"
    page = WebPage(export.embedding, export.matrix, study, export.with_text)
    return [*page.write(file, title, export.progress), *notes]


def _study(export: Export, file: IO[bytes]) -> list[str]:
    from w2vtui.analysis.study_export import write_study

    notes = write_study(file, export.embedding.model, export.study(), export.lists, export.progress)
    if replicas := len(export.subject.replicas):
        notes.append(f"The model's {replicas} replicas are not inside. `w2vtui replicas` makes them for the study.")
    return notes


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
    "html": Format("a web page, which anyone can ask in a browser", "words.html", _page, reads_text=True),
    "study": Format(
        "a study: one file with the model, its text and its fields", "model.study", _study, reads_text=True
    ),
}
