"""A corpus's documents: where each lies in the ids, what it is called, and its fields."""

import hashlib
import json
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.fields import Column, Fields

_NAMES, _ARRAYS = "documents.json", "documents.npz"


class TextEntry(NamedTuple):
    """What a reader yielded: one document, or the rows of a table."""

    file: str
    path: str  # the file's whole path, through any archive
    hash: str  # of the raw bytes of the file, or of its archive
    kind: str
    title: str
    unit: str
    has_rows: bool
    row_name: str
    first_line: int  # in the count of lines that runs through the whole corpus


def _key(*names: str) -> int:
    composed = unicodedata.normalize("NFC", "\0".join(names))  # a copy through macOS may take a name's letters apart
    return int.from_bytes(hashlib.sha256(composed.encode(errors="surrogatepass")).digest()[:7], "little")


@dataclass(frozen=True, eq=False)
class Documents:
    texts: list[TextEntry]
    text_of: NDArray[np.int64]  # by document, rising
    starts: NDArray[np.int64]  # each document's first token, and then the corpus's end
    lines: NDArray[np.int64]  # by document: the line or record of its file on which a row ends, or else 0
    fields: Fields

    def __len__(self) -> int:
        return len(self.text_of)

    def holding(self, tokens: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.searchsorted(self.starts, tokens, "right") - 1

    def text(self, document: int) -> TextEntry:
        return self.texts[int(self.text_of[document])]

    def name(self, document: int) -> str:
        text = self.text(document)
        if not text.has_rows:
            return f"{text.file}: {text.title}" if text.title else text.file
        column = self.fields.columns.get(text.row_name)
        if column and (name := column.values[column.codes[document]]):
            return f"{text.file}: {name}"
        return f"{text.file}: row {document - self._firsts[self.text_of[document]] + 1}"

    @cached_property
    def _firsts(self) -> list[int]:
        """Each text's first document."""
        return list(np.searchsorted(self.text_of, np.arange(len(self.texts))).tolist())

    def hashes(self, is_chosen: NDArray[np.bool_] | None = None) -> list[str]:
        """The hashes of the files that give these documents. Every table of events gives to every basket."""
        texts = self.texts
        if is_chosen is not None and all(text.hash for text in texts):
            texts = [texts[at] for at in np.unique(self.text_of[is_chosen]).tolist()]
        return sorted({text.hash for text in texts if text.hash})

    def keys(self) -> NDArray[np.int64]:
        """What each document is, as a number: its file, its title, and a row's name or else its line there."""
        namesakes, of_texts = Counter[tuple[str, str]](), []
        for text in self.texts:
            namesakes[text.file, text.title] += 1
            of_texts.append(_key(text.file, text.title, str(namesakes[text.file, text.title])))
        keys = np.array(of_texts, np.int64)[self.text_of] + self.lines
        for at, text in enumerate(self.texts):
            if column := self.fields.columns.get(text.row_name):
                rows = self.text_of == at
                keys[rows] = np.array([_key(value) for value in column.values], np.int64)[column.codes[rows]]
        return keys

    def write(self, folder: Path) -> None:
        columns = self.fields.columns
        values = {name: column.values for name, column in columns.items()}
        (folder / _NAMES).write_text(json.dumps({"texts": self.texts, "values": values}))
        codes = np.array([column.codes for column in columns.values()], np.uint32)
        np.savez(folder / _ARRAYS, text_of=self.text_of, starts=self.starts, lines=self.lines, codes=codes)

    @classmethod
    def read(cls, folder: Path) -> "Documents":
        stored = json.loads((folder / _NAMES).read_bytes())
        with np.load(folder / _ARRAYS) as arrays:
            text_of, starts, lines, codes = (arrays[name] for name in ("text_of", "starts", "lines", "codes"))
        columns = {
            name: Column(values, row) for (name, values), row in zip(stored["values"].items(), codes, strict=True)
        }
        texts = [TextEntry(*text) for text in stored["texts"]]
        return cls(texts, text_of, starts, lines, Fields(len(text_of), columns))
