"""The passages nearest in meaning to a text."""

import re
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from w2vtui.analysis.passage_index import FEWEST_KNOWN, open_index, shortlist
from w2vtui.analysis.question import Subject, TextQuestion, argument, matrix, top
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
        """The passage, with a mark where a long sentence was cut."""
        item = self.passage
        opening = "…" if item.match[:1].islower() and item.before.strip() else ""
        closing = "…" if item.match[-1:] not in _ENDS and item.after.strip() else ""
        return opening + item.match + closing

    def cells(self) -> tuple[str, int, str, float, str]:
        return self.passage.file, self.passage.line, self.passage.match, self.score, self.passage.place


class Found(NamedTuple):
    query: str
    hits: list[Hit]
    study: Study
    texts: TextVectors  # which can tell the words that brought a hit near


def _with_punctuation(passage: Passage) -> Passage:
    """A passage with the opening quote and the full stop that a span of tokens lacks."""
    opening, closing = _OPENING.search(passage.before), _CLOSING.match(passage.after)
    start, end = opening.start() if opening else len(passage.before), closing.end() if closing else 0
    match = passage.before[start:] + passage.match + passage.after[:end]
    return replace(passage, before=passage.before[:start], match=match, after=passage.after[end:])


def _check_query(texts: TextVectors, query: str) -> None:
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


@dataclass(frozen=True)
class Search(TextQuestion):
    """The passages nearest in meaning to a text, even where they use other words."""

    text: str = argument("TEXT", 'what to find, such as "a storm at sea"')
    _: KW_ONLY
    top: int = top(10, "passages")
    matrix: str | None = matrix()

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        texts, fields = subject.embedding.vectors(self.matrix).text_vectors, study.documents.fields
        _check_query(texts, self.text)  # before an index is built for nothing
        is_unfinished = not subject.embedding.model.complete
        index = study.remembered("index", texts, lambda: open_index(study, texts, progress, is_unfinished))
        # The products are small, and on a busy machine BLAS's threads would spend longer waiting for each other.
        with threadpool_limits(1, "blas"):
            best = index.nearest(self.text, study, self.top, lambda share: progress(share / 2))
        hits: list[Hit] = []
        for token, length, score in best:
            progress((1 + len(hits) / len(best)) / 2)
            passage = _with_punctuation(study.concordance.passage(token, length, _CONTEXT))
            hits.append(Hit(passage, score, fields.of(passage.document)))
        shown = [(hit.score, hit.passage.place, hit.shown) for hit in hits]
        unknown = texts.unknown_words(self.text)
        return Finding(
            f"{self.text} passages",
            Table(fields.after(_COLUMNS), [(*hit.cells(), *fields.cells(hit.passage.document)) for hit in hits]),
            _method(study, self.text, self.top),
            as_json=[dict(zip(_COLUMNS, hit.cells(), strict=True), fields=hit.fields) for hit in hits],
            notes=[f"Not in the vocabulary, so left out: {listed(unknown)}."] if unknown else [],
            shown=lambda: Table(("", "", ""), shown, has_prose=True),
            details=Found(self.text, hits, study, texts),
        )
