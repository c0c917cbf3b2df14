"""What to ask a model first: telling words of its own corpus, and forms of query that suit it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.vocabulary import ID_MASK
from w2vtui.vectors.answers import ENOUGH_FOR_ANALOGIES, QueryOptions, ask
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.prediction import offers_baskets
from w2vtui.vectors.query_syntax import quoted
from w2vtui.vectors.top_k import Rows
from w2vtui.vectors.vectors import Vectors, best_rows

Tokens = tuple[NDArray[np.uint32], NDArray[Any]]  # a corpus's ids, and the row of each id or -1

_WORDS, _SHORTLIST, _CANDIDATES = 5, 20, 600
_GRAMMAR_SHARE = 0.7  # of a text's tokens: its commonest words, which carry grammar and no topic
_STRETCH, _MOST_STRETCHES, _PARTS = 200, 4000, 12  # a stretch of tokens is about a paragraph
_ARTICLES = 6  # so many of the commonest words usually include them
_ANALOGY, _ANALOGY_WORDS = "king - man + woman", ("king", "man", "woman", "queen")


@dataclass(frozen=True)
class ExampleQuery:
    meaning: str
    query: str
    brief: str  # the same query, with IDs in place of items' titles


@dataclass(frozen=True)
class Starters:
    words: list[str]  # the most telling first
    examples: list[ExampleQuery]
    watch: list[str]  # queries to follow during training


def starters(
    embedding: Embedding, tokens: Tokens | None = None, is_trained: bool = True, words: Sequence[str] = ()
) -> Starters:
    """The text tells most, but imported vectors have none. `words` were chosen earlier, and are kept."""
    lexicon, has_items = embedding.lexicon, embedding.has_items
    kept = [row for word in words if (row := lexicon.exact(word)) is not None]
    if has_items:
        rows = kept or _popular_items(embedding)
    elif kept:
        rows = _best_learned(embedding.vectors(), np.array(kept)).tolist()
    else:
        rows = _telling_rows(embedding, tokens, is_trained)

    def example(meaning: str, form: str, *chosen: int) -> ExampleQuery:
        titles = map(lexicon.shown, chosen)
        ids = (embedding.vocabulary.words[row] for row in chosen)
        return ExampleQuery(meaning, form.format(*map(quoted, titles)), form.format(*map(quoted, ids)))

    watch = [quoted(lexicon.shown(row)) for row in rows]
    examples = []
    if len(rows) > 1:
        first = rows[0]
        second = rows[1]
        near = _nearest(embedding.vectors(), rows[:2])
        examples.append(example("compare", "{} ~ {}", first, second))
        if offers_baskets(embedding):
            baskets = [example("goes with", "basket({})", first), example("with both", "basket({}, {})", first, second)]
            examples = [*baskets, *examples]
            watch = [basket.query for basket in baskets] + watch
        elif not has_items and _suits_analogies(embedding, is_trained):
            examples.append(ExampleQuery("analogy", _ANALOGY, _ANALOGY))
            watch.insert(1, _ANALOGY)
        else:
            examples.append(example("mix", "{} + {}", first, second))
        if near is not None:
            examples.append(example("odd one out", "odd({}, {}, {})", first, near, second))
    return Starters([embedding.vocabulary.words[row] for row in rows], examples[:3], watch[:_WORDS])


def _nearest(vectors: Vectors, rows: list[int]) -> int | None:
    """To the first of the rows, among the common words, and not just another form of it."""
    scores = vectors.units(slice(20 * _CANDIDATES)) @ vectors.units(rows[:1])[0]
    scores[[row for row in rows if row < len(scores)]] = -np.inf
    words = vectors.lexicon.vocabulary.words
    return min(best_rows(scores, 5), key=lambda row: words[row][:4] == words[rows[0]][:4], default=None)


def _suits_analogies(embedding: Embedding, is_trained: bool) -> bool:
    rows = [embedding.lexicon.exact(word) for word in _ANALOGY_WORDS]
    counts = embedding.vocabulary.counts
    if any(row is None or not embedding.vectors().matrix[row].any() for row in rows):
        return False
    if is_trained:  # then it can be tried, though a small corpus gets it right only by luck
        least = ENOUGH_FOR_ANALOGIES
        works = ask(embedding, _ANALOGY, QueryOptions(top=1)).words == ["queen"]
    else:
        least = 10 * ENOUGH_FOR_ANALOGIES
        works = True
    return works and (counts is None or embedding.model.synthetic or bool(counts.sum() >= least))


def _popular_items(embedding: Embedding) -> list[int]:
    size = len(embedding.vocabulary)
    return list(dict.fromkeys(min(rank, size * rank // 40) for rank in (0, 2, 5, 10, 20)))


def _telling_rows(embedding: Embedding, tokens: Tokens | None, is_trained: bool) -> list[int]:
    rows = _candidates(embedding)
    vectors = embedding.vectors()
    merits = _topicality(rows, tokens) if tokens else _distinctness(vectors, rows)
    rows = rows[np.argsort(-merits, kind="stable")[:_SHORTLIST]]
    if not is_trained:
        return [int(row) for row in rows[:_WORDS]]
    rows = _best_learned(vectors, rows) if tokens else rows
    units = vectors.units(rows)
    chosen = list[int]()
    for at in range(len(rows)):  # each from another topic, while there are any
        if len(chosen) < _WORDS and all(units[at] @ units[other] < 0.3 for other in chosen):
            chosen.append(at)
    return [int(rows[at]) for at in dict.fromkeys([*chosen, *range(len(rows))])][:_WORDS]


def _best_learned(vectors: Vectors, rows: Rows) -> Rows:
    """Close neighbours make a clear answer, but by that alone the numerals would come first."""
    cosines = np.sort(vectors.units(rows) @ vectors.units(slice(10 * _CANDIDATES)).T)
    merits = _ranks(cosines[:, -11:].mean(axis=1)) + _ranks(_distinctness(vectors, rows))
    return rows[np.argsort(-merits, kind="stable")]


def _distinctness(vectors: Vectors, rows: Rows) -> NDArray[Any]:
    """A topic's word is far from the words of grammar, and has a few rarer words much nearer than the rest.

    Names have that too, but also the longest vectors, which count against them.
    """
    cosines = vectors.units(rows) @ vectors.units(slice(10 * _CANDIDATES)).T
    nearest = np.argsort(-cosines)[:, :100]
    best = np.take_along_axis(cosines, nearest, axis=1)
    signs = (
        best[:, :11].mean(axis=1) - best.mean(axis=1),
        np.log1p(nearest[:, :11]).mean(axis=1),
        -np.sort(cosines[:, : max(rows.min(), 1)])[:, -5:].mean(axis=1),
    )
    return np.asarray(sum(map(_ranks, signs)) - _ranks(np.linalg.norm(vectors.matrix[rows], axis=1)) / 2)


def _ranks(values: NDArray[Any]) -> NDArray[Any]:
    return np.argsort(np.argsort(values, kind="stable"), kind="stable")


def _is_spelled_out(word: str) -> bool:
    """Letters alone, and more than an initial or a title such as mr. One wide character can be a whole word."""
    is_wide = any(unicodedata.east_asian_width(letter) == "W" for letter in word)
    return len(word) >= (2 if is_wide else 4) and all(unicodedata.category(letter)[0] in "LM" for letter in word)


def _candidates(embedding: Embedding) -> Rows:
    """Common enough to be learned well, but not the words of grammar. Without counts, rank stands for count."""
    vocabulary = embedding.vocabulary
    matrix = embedding.vectors().matrix
    size = len(vocabulary)
    counts = vocabulary.counts
    start = 800 if counts is None else int(np.searchsorted(np.cumsum(counts), _GRAMMAR_SHARE * counts.sum()))
    start = min(start, size // 3)
    band = range(start, min(size, start + max(min(size // 8, 2 * _CANDIDATES), 40)))
    usable = [row for row in band if matrix[row].any()] or list(band)
    spelled = [row for row in usable if _is_spelled_out(vocabulary.words[row])]
    return np.array((spelled if len(spelled) >= _WORDS else usable)[:_CANDIDATES], np.intp)


def _topicality(rows: Rows, tokens: Tokens) -> NDArray[Any]:
    """A topic's word comes back within a paragraph more than chance has it. Unlike a name, it is in every part too."""
    ids, row_of = tokens
    length = max(min(_STRETCH, len(ids) // _PARTS), 1)
    starts = np.linspace(0, len(ids) - length, min(len(ids) // length, _MOST_STRETCHES)).astype(np.intp)
    found = row_of[ids[starts[:, None] + np.arange(length)] & ID_MASK]
    places = np.minimum(np.searchsorted(rows, found), len(rows) - 1)
    is_candidate = rows[places] == found
    pairs, repeats = np.unique(np.nonzero(is_candidate)[0] * len(rows) + places[is_candidate], return_counts=True)
    stretches, columns = np.divmod(pairs, len(rows))
    seen, within = (np.bincount(columns, weights, len(rows)) for weights in (repeats, None))
    expected = len(starts) * (1 - np.exp(-seen / len(starts)))
    by_part = np.zeros((_PARTS, len(rows)))
    np.add.at(by_part, (stretches * _PARTS // len(starts), columns), 1)
    evenness = np.minimum(by_part / np.maximum(within, 1), 1 / _PARTS).sum(axis=0)
    # Where a language has articles, they tell the names of things from words such as "because".
    follows_commonest = is_candidate[:, 1:] & (found[:, :-1] >= 0) & (found[:, :-1] < _ARTICLES)
    led = np.bincount(places[:, 1:][follows_commonest], minlength=len(rows)) / np.maximum(seen, 1)
    return np.asarray((expected - within) / (expected + 20) * evenness**4 * (0.1 + led))
