"""A corpus's documents: where each lies in the ids, what it is called, and its fields."""

import json
from dataclasses import dataclass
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
    kind: str
    title: str
    unit: str
    has_rows: bool
    row_name: str
    first_line: int  # in the count of lines that runs through the whole corpus


@dataclass(frozen=True, eq=False)
class Documents:
    texts: list[TextEntry]
    text_of: NDArray[np.int64]  # by document, rising
    starts: NDArray[np.int64]  # each document's first token, and then the corpus's end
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
        number = document - int(np.searchsorted(self.text_of, self.text_of[document])) + 1
        return f"{text.file}: {self.fields.of(document).get(text.row_name) or f'row {number}'}"

    def write(self, folder: Path) -> None:
        columns = self.fields.columns
        values = {name: column.values for name, column in columns.items()}
        (folder / _NAMES).write_text(json.dumps({"texts": self.texts, "values": values}))
        codes = np.array([column.codes for column in columns.values()], np.uint32)
        np.savez(folder / _ARRAYS, text_of=self.text_of, starts=self.starts, codes=codes)

    @classmethod
    def read(cls, folder: Path) -> "Documents":
        stored = json.loads((folder / _NAMES).read_bytes())
        with np.load(folder / _ARRAYS) as arrays:
            text_of, starts, codes = arrays["text_of"], arrays["starts"], arrays["codes"]
        columns = {
            name: Column(values, row) for (name, values), row in zip(stored["values"].items(), codes, strict=True)
        }
        return cls([TextEntry(*text) for text in stored["texts"]], text_of, starts, Fields(len(text_of), columns))
