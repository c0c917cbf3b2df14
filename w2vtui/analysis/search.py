"""The passages nearest in meaning to a text."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from w2vtui.analysis.passage_index import FEWEST_KNOWN, PassageIndex, shortlist
from w2vtui.analysis.study import Study
from w2vtui.corpus.concordance import Passage
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.text_vectors import SMOOTHING, WHITENING, TextVectors

_COLUMNS = ("file", "line", "text", "score", "place")
_CONTEXT = 300  # characters on each side, for reading on
_ENDS = ".!?…'\"’”»)]_。！？"
_OPENING = re.compile(r"(?<!\S)(?:[^\w\s]|_){1,4}$")
_CLOSING = re.compile(r"(?:[^\w\s]|_){1,5}(?!\S)|[.,;:!?。！？]")


class Hit(NamedTuple):
    passage: Passage  # its match is the whole passage
    score: float
    fields: dict[str, str]

    @property
    def shown(self) -> str:
        """With a mark where a long sentence was cut."""
        item = self.passage
        is_late = item.match[:1].islower() and bool(item.before.strip())
        return "…" * is_late + item.match + "…" * (item.match[-1:] not in _ENDS and bool(item.after.strip()))


@dataclass(frozen=True, eq=False)
class Found:
    query: str
    hits: list[Hit]
    finding: Finding


def _with_punctuation(passage: Passage) -> Passage:
    """A span of tokens lacks its opening quote and its full stop."""
    opening, closing = _OPENING.search(passage.before), _CLOSING.match(passage.after)
    start, end = opening.start() if opening else len(passage.before), closing.end() if closing else 0
    match = passage.before[start:] + passage.match + passage.after[:end]
    return replace(passage, before=passage.before[:start], match=match, after=passage.after[end:])


def check_query(texts: TextVectors, query: str) -> None:
    """Raises if no word is known."""
    if texts.vector(query).any():
        return
    if not (words := list(texts.words(query))):
        raise UsageError("There is no word to search for.", "Describe what to find, such as 'a storm at sea'.")
    if len(words) == 1:
        texts.lexicon.row(words[0])  # raises, with suggestions
    raise W2VError(f"No word of “{query[:100]}” is in the vocabulary.", "Say it in words that the corpus uses.")


def _method(study: Study, query: str, top: int) -> str:
    return (
        f"Passages of {study.description()} were ranked by their cosine to “{query}”. A text's vector was the sum of "
        f"its word2vec vectors, each centred, whitened with strength {WHITENING}, scaled to the square root of its "
        f"length and weighted by a / (a + its share of the corpus), with a = {SMOOTHING} (Arora et al. 2017). "
        f"The best {shortlist(top):,} were ranked again by the mean of that cosine and the weighted mean cosine of "
        "each of the query's words to its nearest word in the passage. "
        f"Scores of passages with under {FEWEST_KNOWN} known words were scaled down."
    )


def _table(hits: list[Hit], names: list[str]) -> Table:
    return Table(
        (*_COLUMNS, *(f"{name} (field)" if name in _COLUMNS else name for name in names)),
        [
            (item.file, item.line, item.match, score, item.place, *(fields.get(name, "") for name in names))
            for item, score, fields in hits
        ],
    )


def search(
    study: Study,
    index: PassageIndex,
    query: str,
    top: int = 10,
    matrix: str | None = None,
    progress: OnProgress = lambda _: None,
) -> Found:
    """`matrix` is what the index was opened with."""
    check_query(index.texts, query)
    best, hits = index.nearest(query, study, top, lambda share: progress(share / 2)), list[Hit]()
    for token, length, score in best:
        progress((1 + len(hits) / len(best)) / 2)
        passage = _with_punctuation(study.concordance.passage(token, length, _CONTEXT))
        hits.append(Hit(passage, score, study.documents.fields.of(passage.document)))
    table, unknown = _table(hits, list(study.documents.fields.columns)), index.texts.unknown_words(query)
    options = ["--top", str(top), *(["--matrix", matrix] if matrix else []), *study.scope.arguments()]
    finding = Finding(
        f"{query} passages",
        table,
        _method(study, query, top),
        ["search", f" {query}" if query.startswith("-") else query, *options],  # or it would be read as a flag
        as_json=[
            {**dict(zip(_COLUMNS, row, strict=False)), "fields": hit.fields}
            for row, hit in zip(table.rows, hits, strict=True)
        ],
        notes=[f"Not in the vocabulary, so left out: {listed(unknown)}."] if unknown else [],
    )
    return Found(query, hits, finding)
