"""Documents in order: of how much they speak of a concept, or of their likeness to one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.document_index import DocumentIndex, lengths_of
from w2vtui.analysis.meanings import word_in_part
from w2vtui.analysis.study import Study, Term
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.selection import is_chosen
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.evaluation.tf_idf import Ints
from w2vtui.lists.saved_lists import read_list
from w2vtui.model.tables import Floats
from w2vtui.results.finding import Finding
from w2vtui.results.table import LazyList, Table, lazily
from w2vtui.vectors.query_syntax import split_part

RELATED = 50  # words that count towards each word of a concept
_MOST_OF_VOCABULARY = 0.1  # that those may be, in a small one
_MOST_FACETS = 32  # words of a long text, the weightiest first
_LEAST_WEIGHT = 0.1  # of the weightiest's. Lighter words, such as "the", are left out.
_TELLING = 5  # words that are given with each document


class Ranked(NamedTuple):
    document: int
    name: str
    score: float
    words: list[str]  # that did most for its score


@dataclass(frozen=True)
class Ranking:
    study: Study
    title: str  # the concept, or the document that the others are like
    documents: Ints  # the best first
    rows: LazyList[Ranked]
    counts: NDArray[np.intp] | None = None  # by document, of a concept that is one word or one list
    nearest_word: Callable[[int], str] | None = None  # in a document, to a concept


def _ranked(
    index: DocumentIndex, scores: Floats, top: int, parts_of: Callable[[int], tuple[NDArray[np.integer], Floats]]
) -> tuple[Ints, LazyList[Ranked]]:
    """Scores are of `with_words`, and -inf leaves one out. `parts_of` gives a document's terms and what each added."""
    order = np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores > -np.inf))]

    def row(at: int) -> Ranked:
        document = int(index.with_words[at])
        terms, parts = parts_of(document)
        best = [place for place in np.argsort(-parts, kind="stable")[:_TELLING] if parts[place] > 0]
        words = [index.word(int(terms[place])) for place in best]
        return Ranked(document, index.study.documents.name(document), float(scores[at]), words)

    return index.with_words[order], lazily(row, order)


def _finding(ranking: Ranking, subject: str, method: str, notes: list[str]) -> Finding:
    fields, counts = ranking.study.documents.fields, ranking.counts

    def count(row: Ranked) -> dict[str, int]:
        return {} if counts is None else {"count": counts.item(row.document)}

    def cells(row: Ranked) -> tuple[object, ...]:
        return row.name, row.score, *count(row).values(), " ".join(row.words), *fields.cells(row.document)

    def record(row: Ranked) -> dict[str, object]:
        own = fields.of(row.document)
        return {"name": row.name, "fields": own, "score": row.score, "words": row.words, **count(row)}

    headings = ("name", "score", "words") if counts is None else ("name", "score", "count", "words")
    return Finding(
        subject,
        Table(fields.after(headings), lazily(cells, ranking.rows)),
        method,
        as_json=lazily(record, ranking.rows),
        notes=notes if len(ranking.rows) else [*notes, "There is no document to rank."],
        shown=lambda: Table(headings, lazily(lambda row: cells(row)[: len(headings)], ranking.rows)),
        details=ranking,
    )


def by_likeness(index: DocumentIndex, document: int, top: int, progress: OnProgress) -> Finding:
    """Its details are the `Ranking`."""
    study = index.study
    name = study.documents.name(document)
    if not index.counts.sizes[document]:
        raise W2VError(f"{name} has no words, so nothing is like it.")
    scores, own = index.likeness_to(document, progress), index.direction(document)
    scores[index.with_words == document] = -np.inf

    def shared(other: int) -> tuple[NDArray[np.integer], Floats]:
        bag = index.weighted(index.counts.taken([other])).bags
        return bag.terms, np.maximum(bag.values - index.centre[bag.terms], 0) * own[bag.terms]

    ranking = Ranking(study, name, *_ranked(index, scores, top, shared))
    method = f"{study.description()} were ranked by their likeness to {name}. {index.about_likeness()}"
    return _finding(ranking, f"like {name}", method, index.notes())


def term_of(study: Study, text: str) -> Term | None:
    """The one word or list that a text is, perhaps with a condition; none for several words."""
    lexicon = study.lexicon
    if text.startswith("@") and " " not in text and lexicon.find(text) is None and lexicon.is_mistyped_list(text):
        read_list(text)  # raises if there is none
    return study.term(text) if lexicon.is_list(text) or split_part(text) or lexicon.find(text) is not None else None


def _facets(index: DocumentIndex, text: str, term: Term | None) -> tuple[list[list[Floats]], Floats, list[str]]:
    """The vectors of each thing that a concept asks for, the weights of those things, and the words that are unknown.

    Any word of a list will do, whereas a sentence asks for each of its words.
    """
    texts = index.texts
    if term and term.among is not None:
        meaning = word_in_part(index.study, index.word_vectors, text).vector
        return [[texts.whitened(meaning)]], np.ones(1, np.float32), []
    if term:
        rows = texts.lexicon.vocabulary.rows(term.words).tolist()
        found = [
            index.table[row] if row >= 0 else texts.vector(word) for word, row in zip(term.words, rows, strict=True)
        ]
        if not (known := [vector for vector in found if vector.any()]):
            raise W2VError(f"No word of {term.name} is in the vocabulary.", "Say it in words that the corpus uses.")
        unknown = [word for word, vector in zip(term.words, found, strict=True) if not vector.any()]
        return [known], np.ones(1, np.float32), unknown
    vectors = np.array(list(texts.word_vectors(text).values()))
    weights = lengths_of(vectors)
    kept = [at for at in np.argsort(-weights)[:_MOST_FACETS] if weights[at] >= _LEAST_WEIGHT * weights.max()]
    return [[vectors[at]] for at in kept], weights[kept] / weights[kept].sum(), texts.unknown_words(text)


def _credits(cosines: Floats) -> Floats:
    """How much of a use of one word a use of each other is: 1 for itself, falling to 0 past its nearest."""
    related = min(RELATED, int(_MOST_OF_VOCABULARY * len(cosines)) + 1, len(cosines) - 1)
    floor = min(max(np.partition(cosines, -related - 1)[-related - 1], 0), cosines.max() - 1e-6)
    return np.asarray(np.maximum(cosines - floor, 0) / (cosines.max() - floor) * (cosines != 0), np.float32)


def by_concept(index: DocumentIndex, text: str, term: Term | None, top: int, progress: OnProgress) -> Finding:
    """Its details are the `Ranking`. The text has a known word, unless it is a term."""
    study, vocabulary = index.study, index.study.lexicon.vocabulary
    facets, weights, unknown = _facets(index, text, term)
    lengths, nearness = lengths_of(index.table), np.full(len(index.table), -1, np.float32)
    credits = np.zeros((len(index.table), len(facets)), np.float32)
    for column, vectors in zip(credits.T, facets, strict=True):
        for vector in vectors:
            progress(0)
            cosines = index.table @ vector / lengths / np.linalg.norm(vector)
            np.maximum(column, _credits(cosines), out=column)
            np.maximum(nearness, cosines, out=nearness)
    if term:  # a word's meaning in part of the text may lie far from its own vector
        rows = vocabulary.rows(term.words)
        credits[rows[rows >= 0]] = 1
    nearness[-1] = -2  # the terms that have no vector
    usual = np.maximum(vocabulary.known_counts @ credits[:-1], 1) / vocabulary.tokens
    lifts = (credits / usual).astype(np.float32)

    # A few uses in a short document are weak evidence, so each is diluted with some of the usual text.
    tokens = np.diff(study.documents.starts)
    added = float(np.median(tokens[(tokens > 0) & is_chosen(study.corpus, study.documents)]))
    scores = np.zeros(len(index.with_words), np.float32)
    for part, bags in index.parts(index.with_words, progress):
        ratios = (bags.sums(lifts) + added) / (tokens[index.with_words[part], None] + added)
        scores[part] = np.log2(ratios) @ weights
    if term and term.among is not None:
        scores[~term.among[index.with_words]] = -np.inf
    by_word = lifts @ weights

    def credited(document: int) -> tuple[NDArray[np.integer], Floats]:
        bag = index.counts.taken([document])
        return bag.terms, bag.values * by_word.take(bag.terms, mode="clip")

    def nearest_word(document: int) -> str:
        terms = index.counts.taken([document]).terms
        return index.word(int(terms[nearness.take(terms, mode="clip").argmax()]))

    title, counts = (term.name, study.counts(term)) if term else (text, None)
    ranking = Ranking(study, title, *_ranked(index, scores, top, credited), counts, nearest_word)
    method = (
        f"{study.description()} were ranked by their use of {term.description() if term else f'“{text}”'}. A word's "
        f"uses were counted with those of up to {RELATED} nearest words, each by how far its cosine passed that of the "
        f"next. The score is log2 of a document's rate over the corpus's, after adding {added:,.0f} tokens (the median "
        "length) at the corpus's rate to each document"
    )
    method += ", and is averaged over the words by their rarity." if len(facets) > 1 else "."
    notes = [*(term.notes if term else ()), *index.notes()]
    if unknown:
        notes.append(f"Not in the vocabulary, so left out: {listed(unknown)}.")
    return _finding(ranking, f"{title} documents", method, notes)
