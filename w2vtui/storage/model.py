"""A model, and its file. docs/model-file.md describes the format."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Origin, Phrase
from w2vtui.corpus.word_lists import read_labels
from w2vtui.errors import W2VError
from w2vtui.files.atomic import atomic_write
from w2vtui.settings import OPTIONS, Settings
from w2vtui.storage.container import damaged, read_container, write_container
from w2vtui.training.progress import Progress, Schedule
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Vectors
from w2vtui.vocabulary import Vocabulary

PARTIAL = ".partial"


@dataclass(frozen=True)
class Record:
    """How a model was trained."""

    settings: Settings
    origin: Origin
    progress: Progress
    started: str  # ISO 8601, in UTC
    continued: bool = False  # from another model's weights


@dataclass(frozen=True)
class Model:
    """Word vectors, trained here or imported."""

    embedding: Embedding
    record: Record | None = None
    notes: list[str] = field(default_factory=list)  # warnings from reading the file
    phrases: list[list[Phrase]] = field(default_factory=list)  # that each pass joined

    @property
    def vectors(self) -> Vectors:
        """The vectors of the model's default matrix."""
        return self.embedding.vectors()

    def vectors_of(self, matrix: str) -> Vectors:
        """The vectors of "in", "out", "mean" or "concat"."""
        return self.embedding.vectors(matrix)

    @property
    def settings(self) -> dict[str, Any]:
        """Every resolved setting, by the name of its keyword. Empty for imported vectors."""
        return self.record.settings.as_dict() if self.record else {}

    @property
    def complete(self) -> bool:
        return self.record is None or self.record.progress.complete

    def labelled(self, path: Path) -> "Model":
        """The same model, with titles from a file."""
        old = self.embedding
        vocabulary = replace(old.vocabulary, labels=read_labels(path, old.vocabulary.words))
        return replace(self, embedding=Embedding(Lexicon(vocabulary, old.settings), old.w_in, old.w_out, old.synthetic))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model atomically. An unfinished run never replaces a finished model."""
        path = Path(path)
        if not self.complete and _holds_finished_model(path):
            raise W2VError(f"{path} is a finished model, and this run is not.", "Save it under another name.")
        with atomic_write(path) as file:
            write_model(file, self)

    def __repr__(self) -> str:
        return f"<w2vtui.Model: {len(self.embedding.w_in):,} words, {self.embedding.w_in.shape[1]} dimensions>"


def partial_path(path: Path) -> Path:
    return path if path.suffix == PARTIAL else path.with_name(path.name + PARTIAL)


def finished_path(path: Path) -> Path:
    return path.with_suffix("") if path.suffix == PARTIAL else path


def replica_folder(path: Path) -> Path:
    return path.with_name(path.name + ".replicas")


def write_model(file: BinaryIO, model: Model) -> None:
    write_container(file, _arrays(model))


def _holds_finished_model(path: Path) -> bool:
    with suppress(W2VError):
        if path.is_file():
            record = read_record(path)
            return record is None or record.progress.complete
    return False


def _packed(words: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join([*words, ""]).encode(), np.uint8)


def _unpacked(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\0")[:-1]


def _arrays(model: Model) -> dict[str, NDArray[Any]]:
    embedding, vocabulary, record = model.embedding, model.embedding.vocabulary, model.record
    described = None
    if record:
        progress = {
            name: getattr(record.progress, name) for name in ("next_ticket", "unfinished", "tokens_done", "seconds")
        }
        described = {
            **vars(record),
            "settings": record.settings.as_dict(),
            "origin": asdict(record.origin),
            "progress": {**progress, "tokens": record.progress.schedule.tokens},
        }
    arrays: dict[str, NDArray[Any] | None] = {  # widest first, so that each is aligned
        "in": embedding.w_in if record else embedding.vectors().matrix,
        "out": embedding.w_out if record else None,
        "counts": vocabulary.counts if record else None,
        "dropped_counts": vocabulary.dropped_counts if record else None,
        "loss": record.progress.ledger if record else np.zeros((0, 2)),
        "words": _packed(vocabulary.words),
        "dropped_words": _packed(vocabulary.dropped_words) if record else None,
        "labels": _packed(vocabulary.labels) if vocabulary.labels else None,
        "phrases": np.frombuffer(json.dumps(model.phrases).encode(), np.uint8) if model.phrases else None,
        "record": np.frombuffer(json.dumps(described).encode(), np.uint8),
    }
    return {name: array for name, array in arrays.items() if array is not None}


def _record(path: Path, arrays: dict[str, NDArray[Any]]) -> Record | None:
    try:
        described = json.loads(arrays["record"].tobytes())
        if described is None:
            return None
        settings = Settings(**{name: value for name, value in described.pop("settings").items() if name in OPTIONS})
        progress = described.pop("progress")
        schedule = Schedule(progress.pop("tokens"), settings.epochs)
        progress["unfinished"] = [(ticket, cursor) for ticket, cursor in progress["unfinished"]]
        places = [progress["next_ticket"], *(number for pair in progress["unfinished"] for number in pair)]
        if arrays["loss"].shape != schedule.empty_ledger().shape or min(places) < 0:
            raise ValueError
        origin = Origin(**described.pop("origin"))
        return Record(settings, origin, Progress(schedule, np.array(arrays["loss"]), **progress), **described)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise damaged(path, "its record of the run cannot be read") from None


def read_record(path: Path) -> Record | None:
    """How a model was trained, without reading its matrices."""
    return _record(path, read_container(path, only=("record", "loss")))


def read_model(path: Path) -> Model:
    arrays = read_container(path)
    record = _record(path, arrays)
    try:
        words, w_in = _unpacked(arrays["words"]), arrays["in"]
        labels = _unpacked(arrays["labels"]) if "labels" in arrays else None
        passes = json.loads(arrays["phrases"].tobytes()) if "phrases" in arrays else []
        phrases = [[Phrase(*row) for row in rows] for rows in passes]
        if w_in.ndim != 2 or not len(w_in) == len(words) == len(labels or words) or w_in.dtype != np.float32:
            raise ValueError
        if record is None:
            return Model(Embedding(Lexicon(Vocabulary(words, labels=labels)), w_in))
        w_out, counts = arrays["out"], arrays["counts"]
        if not (w_in.shape == w_out.shape == (len(counts), record.settings.dim) and counts.dtype == np.int64):
            raise ValueError
        vocabulary = Vocabulary(words, counts, _unpacked(arrays["dropped_words"]), arrays["dropped_counts"], labels)
    except (ValueError, LookupError, TypeError):
        raise damaged(path, "its parts do not fit together") from None
    return Model(
        Embedding(Lexicon(vocabulary, record.settings), w_in, w_out, record.origin.synthetic), record, phrases=phrases
    )
