"""Gathers what a page shows, and puts it in one file with the page's style and script."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from string import Template
from typing import IO, Any

import numpy as np
from threadpoolctl import threadpool_limits

from w2vtui.analysis.page.over_time import OverTime, date_field
from w2vtui.analysis.page.quotations import Quotations
from w2vtui.analysis.study import Study
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.vectors.embedding import Embedding, about_vectors
from w2vtui.vectors.starters import starters

_MOST_NUMBERS = 6_000_000  # of the vectors, at a byte each
_MOST_WORDS = 50_000
_FEWEST_WORDS = 5000  # however long the vectors are
_MEANING_COST = 25  # times that of the rest of a word's work


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _hash(source: str) -> str:
    """By which the page's policy lets its own script and style run, and no other."""
    return f"sha256-{_base64(hashlib.sha256(source.encode()).digest())}"


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _elements(tag: str, texts: Iterable[str]) -> str:
    return "\n".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)


class WebPage:
    def __init__(self, embedding: Embedding, matrix: str | None, study: Study | None, with_text: bool) -> None:
        """Without a study it has only the vectors."""
        self._embedding, self._matrix, self._study = embedding, matrix, study
        self._vectors = vectors = embedding.vectors(matrix)
        self._thing = "item" if embedding.has_items else "word"
        self._size = min(len(vectors), _MOST_WORDS, max(_MOST_NUMBERS // vectors.dim, _FEWEST_WORDS))
        date = date_field(study) if study else None
        self._time = OverTime(study, vectors, date, self._size) if study and date else None
        self._quotations = Quotations(study, self._time) if study and with_text else None

    def _read_text(self, progress: OnProgress) -> None:
        rated, meant = (self._time.rated, self._time.meant) if self._time else (0, 0)
        count = self._size if self._quotations else rated
        for row, term in enumerate(self._study.commonest(count) if self._study else ()):
            progress((row + _MEANING_COST * min(row, meant)) / (count + _MEANING_COST * meant))
            if self._time and row < rated:
                self._time.add(term)
            if self._quotations:
                self._quotations.add(term)

    def _packed_vectors(self) -> bytes:
        """Cosines need only directions, so each row is scaled to fill a signed byte."""
        matrix = self._vectors.matrix[: self._size]
        peaks = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-30)
        return bytes(np.rint(matrix / peaks * 127).astype(np.int8).tobytes())

    def _examples(self) -> list[str]:
        """Queries, of which the page opens on the first."""
        embedding, words = self._embedding, self._embedding.vocabulary.words
        tokens = None
        if self._study and not embedding.has_items:
            tokens = self._study.corpus.ids, embedding.vocabulary.rows(self._study.corpus.words)
        found = starters(embedding, tokens)
        topics = [row for row in embedding.vocabulary.rows(found.words).tolist() if row < self._size] or [0]
        changed = self._time.examples()[:3] if self._time else []
        queries = [words[row] for row in dict.fromkeys([*changed, *topics])][:5]
        sums = [example.query for example in found.examples if example.meaning == "analogy"]
        return queries + (sums or [f"{words[topics[0]]} + {words[other]}" for other in topics[1:2]])

    def _data(self, progress: OnProgress) -> dict[str, Any]:
        vocabulary, share = self._embedding.vocabulary, 0.6 if self._quotations else 1
        with threadpool_limits(1, "blas"):  # the products are small
            self._read_text(lambda done: progress(done * share))
        passages = self._quotations.read(lambda done: progress(share + done * (1 - share))) if self._quotations else []
        return {
            "words": vocabulary.words[: self._size],
            "titles": (vocabulary.labels or [])[: self._size],
            "counts": [vocabulary.count(row) for row in range(self._size)],
            "examples": self._examples(),
            "lacking": f"This page has {self._holding()}.",
            "courses": self._time.courses if self._time else [],
            "passages": passages,
        }

    def _holding(self) -> str:
        if self._size == len(self._vectors):
            return counted(self._size, self._thing)
        which = "first" if self._embedding.vocabulary.counts is None else "commonest"
        return f"the {which} {self._size:,} of the model's {len(self._vectors):,} {self._thing}s"

    def _subtitle(self) -> str:
        parts = [counted(self._size, self._thing)]
        if self._study and (documents := int(self._study.is_chosen.sum())) > 1:
            parts.append(counted(documents, "basket" if self._embedding.has_items else "document"))
        if self._time:
            parts.append(self._time.span())
        if self._embedding.model.synthetic:
            parts.append("synthetic text")
        return " · ".join(parts)

    def _omissions(self) -> Iterator[str]:
        if rest := len(self._vectors) - self._size:
            yield f"The model's other {counted(rest, self._thing)}, so some neighbours may be missing."
        if (settings := self._embedding.settings) and settings.min_count > 1:
            yield f"{self._thing.title()}s seen fewer than {settings.min_count} times, which have no vector."
        if self._time:
            yield from self._time.omissions(self._size)
        else:
            reason = "the documents have no dates" if self._study else "it was made from the vectors alone"
            yield f"Change over time, since {reason}."
        yield "The text, but for a few passages of each word." if self._quotations else "The text itself."

    def _method(self) -> Iterator[str]:
        yield about_vectors(self._embedding, self._matrix, names_files=False)
        yield (
            f"Neighbours are ranked by cosine, which is high for {self._thing}s that are used alike, opposites among "
            "them. A sum adds vectors of length 1, and its own terms are left out of the answer. The vectors were "
            "rounded to a byte for each number, so close ranks may swap. The map flattens the cosines between the "
            "nearest by multidimensional scaling, and then parts the labels: it shows groups, not exact distances."
        )
        yield from self._time.method() if self._time else ()

    def write(self, file: IO[bytes], title: str, progress: OnProgress) -> list[str]:
        """Returns what the user should be told. Users' words are packed, so none can be read as markup."""
        data = json.dumps(self._data(progress), separators=(",", ":"), allow_nan=False).encode()
        style, script = _asset("page.css"), _asset("page.js")
        page = Template(_asset("page.html")).substitute(
            title=html.escape(title),
            subtitle=html.escape(self._subtitle()),
            a_word=f"an {self._thing}" if self._embedding.has_items else f"a {self._thing}",
            omissions=_elements("li", self._omissions()),
            method=_elements("p", self._method()),
            style=style,
            style_hash=_hash(style),
            script=script,
            script_hash=_hash(script),
            data=_base64(gzip.compress(data, 6, mtime=0)),
            vectors=_base64(self._packed_vectors()),
        )
        file.write(page.encode(errors="replace"))
        curves = f", with their change from {self._time.span()}" if self._time else ""
        text = "It has no passages; --with-text adds some."
        if self._quotations:
            quoted = "It quotes the text at every word, and names the documents."
            text = f"{quoted} Share it only where you may share the text."
        return [f"The page has {self._holding()}{curves}.{f' {text}' if self._study else ''}"]
