"""A corpus's documents as a table, perhaps with a word's count in each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.concordance import Concordance
from w2vtui.corpus.conditions import chosen_by
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.selection import documents_of, is_chosen
from w2vtui.results.table import Table
from w2vtui.settings import Settings
from w2vtui.tokenizers import Tokenizer


@dataclass(frozen=True)
class DocumentList:
    documents: Documents
    chosen: NDArray[np.intp]
    counts: NDArray[np.intp] | None  # of the word, by document
    notes: list[str]

    def records(self, most: int | None = None) -> list[dict[str, Any]]:
        documents, tokens = self.documents, np.diff(self.documents.starts)
        return [
            {
                "name": documents.name(at),
                "read_as": documents.text(at).kind,
                "tokens": int(tokens[at]),
                "fields": documents.fields.of(at),
                "count": None if self.counts is None else int(self.counts[at]),
            }
            for at in self.chosen[:most].tolist()
        ]

    def table(self, most: int | None = None) -> Table:
        own, names = (
            ("name", "read_as", "tokens", *["count"] * (self.counts is not None)),
            list(self.documents.fields.columns),
        )
        rows = [
            (*map(record.get, own), *(record["fields"].get(name, "") for name in names))
            for record in self.records(most)
        ]
        return Table((*own, *(f"{name} (field)" if name in own else name for name in names)), rows)


def list_documents(corpus: Corpus, settings: Settings, where: str = "", word: str | None = None) -> DocumentList:
    """Those that the corpus has chosen and for which `where` holds too."""
    documents, notes = documents_of(corpus, settings)
    chosen = is_chosen(corpus, documents) & (chosen_by(where, documents.fields, notes) if where else True)
    counts = None
    if word is not None:
        tokenizer = Tokenizer.of(settings)
        spellings = {
            tuple(tokenizer.tokens(text)) for text in (word, word.replace("_", " ") if settings.phrases else word)
        }
        found = Concordance(corpus, tokenizer, documents, chosen).occurrences(
            [tokens for tokens in spellings if tokens]
        )
        counts = np.bincount(documents.holding(found[:, 0]), minlength=len(documents))
    return DocumentList(documents, np.flatnonzero(chosen), counts, notes)
