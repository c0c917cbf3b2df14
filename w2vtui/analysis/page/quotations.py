"""A few passages for each of a page's words."""

from typing import Any

import numpy as np

from w2vtui.analysis.document_names import short_name
from w2vtui.analysis.page.over_time import OverTime
from w2vtui.analysis.study import Study, Term
from w2vtui.corpus.corpus import OnProgress

_SHARES = ((3000, 6), (12_000, 2))  # the commonest so many words have so many passages; the rest have one
_CONTEXT = 90  # characters on each side


class Quotations:
    def __init__(self, study: Study, time: OverTime | None) -> None:
        self._study, self._dates = study, study.documents.fields.columns[time.field] if time else None
        self._times = time.finest.of_document if time else np.arange(len(study.documents))
        self._chosen: list[list[list[int]]] = []

    def add(self, term: Term) -> None:
        """Choose for the next word, spread over the documents that have it, period by period."""
        most = next((count for words, count in _SHARES if len(self._chosen) < words), 1)
        documents, firsts, sizes = np.unique(self._study.documents.holding(term.found[:, 0]), True, False, True)
        uses = (firsts + sizes // 2)[np.argsort(self._times[documents], kind="stable")]
        uses = uses if len(uses) >= most else np.arange(len(term.found))
        count = min(most, len(uses))
        self._chosen.append(term.found[uses[(2 * np.arange(count) + 1) * len(uses) // (2 * count or 1)]].tolist())

    def _source(self, document: int) -> str:
        name = short_name(self._study.documents.name(document)).replace("_", " ")
        date = self._dates.values[self._dates.codes[document]] if self._dates else ""
        return name if date in name else f"{date}, {name}"

    def read(self, progress: OnProgress) -> list[list[dict[str, Any]]]:
        """In the text's order, so that each part of it is unpacked once."""
        places = sorted({(token, size) for uses in self._chosen for token, size in uses})
        read = {}
        for at, place in enumerate(places):
            progress(at / len(places))
            passage = self._study.concordance.passage(*place, _CONTEXT)
            read[place] = {
                "source": self._source(passage.document),
                "text": [passage.before, passage.match, passage.after],
            }
        return [[read[token, size] for token, size in uses] for uses in self._chosen]
