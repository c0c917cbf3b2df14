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
_BY_DOCUMENT = ("text_of", "starts", "lines", "offsets", "given_rows", "given_keys")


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
    offsets: NDArray[np.int64]  # each document's first byte in the cached text
    fields: Fields
    # A study file has only some rows and namesakes, so it says what follows from counting them.
    given_rows: NDArray[np.int64] | None = None
    given_keys: NDArray[np.int64] | None = None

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
        return f"{text.file}: row {self.row_numbers[document]}"

    @cached_property
    def row_numbers(self) -> NDArray[np.int64]:
        """Each document's place in its text, from 1."""
        if self.given_rows is not None:
            return self.given_rows
        return np.arange(1, len(self) + 1) - np.searchsorted(self.text_of, self.text_of)

    def hashes(self, is_chosen: NDArray[np.bool_] | None = None) -> list[str]:
        """The hashes of the files that give these documents. Every table of events gives to every basket."""
        texts = self.texts
        if is_chosen is not None and all(text.hash for text in texts):
            texts = [texts[at] for at in np.unique(self.text_of[is_chosen]).tolist()]
        return sorted({text.hash for text in texts if text.hash})

    def keys(self) -> NDArray[np.int64]:
        """What each document is, as a number: its file, its title, and a row's name or else its line there."""
        if self.given_keys is not None:
            return self.given_keys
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
        arrays = {name: array for name in _BY_DOCUMENT if (array := getattr(self, name)) is not None}
        np.savez(folder / _ARRAYS, codes=codes, **arrays)

    @classmethod
    def read(cls, folder: Path) -> "Documents":
        stored = json.loads((folder / _NAMES).read_bytes())
        with np.load(folder / _ARRAYS) as file:
            arrays = dict(file)
        codes = arrays.pop("codes")
        columns = {
            name: Column(values, row) for (name, values), row in zip(stored["values"].items(), codes, strict=True)
        }
        texts = [TextEntry(*text) for text in stored["texts"]]
        return cls(texts, fields=Fields(len(arrays["text_of"]), columns), **arrays)
