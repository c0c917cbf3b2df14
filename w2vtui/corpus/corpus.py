"""An encoded corpus, and its folder in the cache."""

import json
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import explaining_os_errors
from w2vtui.model.record import Origin, Phrase
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START

IDS, WORDS, COUNTS, ORIGIN = "ids.u32", "words.utf8", "counts.i64", "origin.json"
# For passages: the text in compressed frames, where each ends, and marks (token, byte, line, frame).
TEXT, FRAMES, MARKS = "text.zst", "frames.i64", "marks.i64"
OnProgress = Callable[[float], None]  # gets the share done, and may raise to stop the work
STEP = 2**22  # tokens that a pass over the ids holds in memory at once


@dataclass(frozen=True)
class Corpus:
    """Every token, before any is dropped. Ids number the words in order of first appearance."""

    ids: NDArray[np.uint32]
    words: list[str]
    counts: NDArray[np.int64]
    origin: Origin
    folder: Path | None = None
    phrases: list[list[Phrase]] = field(default_factory=list)  # that each pass joined
    compile_seconds: float = 0.0  # of the time that opening it took
    whole: "Corpus | None" = None  # that it was selected from
    term_uses: dict[str, int] = field(default_factory=dict)  # of all that --terms lists, as they are written there

    @property
    def as_read(self) -> "Corpus":
        return self.whole or self

    @property
    def distinct(self) -> int:
        return int(np.count_nonzero(self.counts))

    def first_sentences(self, tokens: int) -> list[list[str]]:
        sentences: list[list[str]] = []
        for token in self.ids[:tokens].tolist():
            if token & SENTENCE_START:
                sentences.append([])
            sentences[-1].append(self.words[token & ID_MASK])
        return sentences


def mapped(path: Path, dtype: Any) -> NDArray[Any]:
    return np.asarray(np.memmap(path, dtype, "r")) if path.stat().st_size else np.frombuffer(b"", dtype)


def temporary_ids(parts: Iterable[Any], folder: str | None = None) -> NDArray[np.uint32]:
    """Ids in a mapped file that goes when they do."""
    with explaining_os_errors("write a temporary file"), tempfile.TemporaryFile(dir=folder) as file:
        file.writelines(parts)
        file.flush()
        return np.asarray(np.memmap(file, np.uint32, "r")) if file.tell() else np.zeros(0, np.uint32)


def word_counts(ids: NDArray[np.uint32], words: int) -> NDArray[np.int64]:
    parts = (np.bincount(ids[at : at + STEP] & ID_MASK, minlength=words) for at in range(0, len(ids), STEP))
    return sum(parts, np.zeros(words, np.int64))


def write_origin(folder: Path, origin: Origin) -> None:
    (folder / ORIGIN).write_text(json.dumps(msgspec.to_builtins(origin)))


def load_corpus(folder: Path) -> Corpus:
    origin = msgspec.convert(json.loads((folder / ORIGIN).read_text()), Origin)
    words = (folder / WORDS).read_bytes().decode().split("\0")[:-1]
    ids, counts = mapped(folder / IDS, np.uint32), np.fromfile(folder / COUNTS, np.int64)
    return Corpus(ids, words, counts, origin, folder)
