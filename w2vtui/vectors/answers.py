"""Answers a typed query."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.table import Table
from w2vtui.vectors.axes import Axis, make_axis
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.filters import allowed
from w2vtui.vectors.prediction import probabilities
from w2vtui.vectors.query_syntax import FUNCTIONS, Call, Similarity, Sum, parse, split_list, unquote, word_list
from w2vtui.vectors.vectors import best_rows

_ENOUGH_FOR_ANALOGIES = 1_000_000  # tokens
_MOST_IN_GRID = 200


@dataclass(frozen=True)
class Options:
    top: int = 10
    matrix: str | None = None
    method: str = "3cosadd"
    include_inputs: bool = False
    min_count: int = 0
    pattern: str = ""


@dataclass(frozen=True)
class Answer:
    kind: str  # "nearest", "similarity", or the name of a function
    title: str
    table: Table  # (word, score, count), except for a grid or a similarity
    inputs: list[str]
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # further keys for JSON
    analogy: tuple[str, str, str] | None = None  # a is to b as c is to the answer
    axis: Axis | None = None
    scores: NDArray[Any] | None = None  # of every word, for "nearest"

    def as_json(self) -> dict[str, Any]:
        return self.facts if self.kind in ("similarity", "grid") else {"results": self.table.records(), **self.facts}


def ask(embedding: Embedding, text: str, options: Options | None = None) -> Answer:
    asker = _Asker(embedding, options or Options())
    match parse(text, lambda word: embedding.lexicon.find(word) is not None):
        case Sum() as query:
            answer = asker.nearest(query)
            if len(query.terms) > 1 and "-" in text and not set(text.strip()) & set(" +*:"):
                asker.notes.append(f"“{text.strip()}” is not a word here, so it was read as {answer.title}.")
        case Similarity() as pair:
            answer = asker.similarity(pair)
        case Call(name, argument):
            answer = getattr(asker, name)(argument)
    if embedding.vocabulary.labels and "score" in answer.table.columns[:2]:
        answer = replace(
            answer,
            table=answer.table.with_column("label", [embedding.vocabulary.label(row[0]) for row in answer.table.rows]),
        )
    return replace(answer, notes=list(dict.fromkeys(asker.notes)))


class _Asker:
    """One method for each kind of query."""

    def __init__(self, embedding: Embedding, options: Options) -> None:
        self.embedding, self.options = embedding, options
        self.vectors, self.words = embedding.vectors(options.matrix), embedding.vocabulary.words
        self.notes: list[str] = []

    def _row(self, typed: str) -> int:
        row = self.embedding.lexicon.row(typed)
        if typed not in (self.words[row], self.embedding.vocabulary.label(self.words[row])):
            self.notes.append(f"Using “{self.words[row]}” for “{typed}”.")
        return row

    def _rows(self, function: str, argument: str, least: int) -> list[int]:
        rows = list(dict.fromkeys(self._row(word) for word in word_list(argument)))
        if len(rows) < least:
            raise W2VError(f"{function} needs {least} or more different words.", f"Write {FUNCTIONS[function]}.")
        return rows

    def _names(self, rows: list[int]) -> list[str]:
        return [self.words[row] for row in rows]

    def _table(self, rows: list[int], scores: Any) -> Table:
        count = self.embedding.vocabulary.count
        return Table(("word", "score", "count"), [(self.words[row], float(scores[row]), count(row)) for row in rows])

    def _filtered(self, scores: NDArray[Any], inputs: list[int]) -> NDArray[Any]:
        if not self.options.include_inputs:
            scores[inputs] = -np.inf
        if (mask := allowed(self.embedding.vocabulary, self.options.min_count, self.options.pattern)) is not None:
            scores[~mask] = -np.inf
            if not mask.any():
                self.notes.append("No word passes the filter.")
        return scores

    def _multiplied(self, weights: list[float], rows: list[int]) -> NDArray[Any]:
        """3CosMul (Levy and Goldberg 2014). A weight becomes a power."""
        sides = np.ones((2, len(self.words)), np.float32)
        for weight, row in zip(weights, rows, strict=True):
            sides[int(weight < 0)] *= np.clip((1 + self.vectors.cosines(self.vectors.unit(row))) / 2, 0, 1) ** abs(
                weight
            )
        scores: NDArray[Any] = sides[0] / (sides[1] + 1e-6)
        scores[self.vectors.zero_rows] = -np.inf
        return scores

    def nearest(self, query: Sum) -> Answer:
        weights, rows = [weight for weight, _ in query.terms], [self._row(word) for _, word in query.terms]
        if self.options.method == "3cosmul" and len(rows) > 1:
            scores = self._multiplied(weights, rows)
        else:
            scores = self.vectors.cosines(np.array(weights) @ [self.vectors.unit(row) for row in rows])
        scores, names = self._filtered(scores, rows), self._names(rows)
        analogy = None
        if sorted(weights) == [-1, 1, 1]:
            b, c = (name for weight, name in zip(weights, names, strict=True) if weight > 0)
            analogy = (names[weights.index(-1)], b, c)
            self._note_small_corpus()
        facts = {"expected": self._rank(self._row(query.expected), scores)} if query.expected is not None else {}
        terms = [
            f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g}×'}{name}"
            for weight, name in zip(weights, map(self.embedding.vocabulary.label, names), strict=True)
        ]
        table = self._table(best_rows(scores, self.options.top), scores)
        return Answer(
            "nearest", " ".join(terms).removeprefix("+ "), table, names, facts=facts, analogy=analogy, scores=scores
        )

    def _note_small_corpus(self) -> None:
        vocabulary = self.embedding.vocabulary
        if vocabulary.counts is not None and vocabulary.counts[-1] and not self.embedding.model.synthetic:
            tokens = int(vocabulary.counts.sum() + vocabulary.dropped_counts.sum())
            if tokens < _ENOUGH_FOR_ANALOGIES:
                self.notes.append(f"A corpus of {tokens:,} tokens is too small for analogies; they need millions.")

    def _rank(self, row: int, scores: NDArray[Any]) -> dict[str, Any]:
        word, score = self.words[row], float(scores[row])
        if score == -np.inf:
            self.notes.append(f"“{word}” cannot be an answer: it is an input or is filtered out.")
            return {"word": word, "rank": None, "score": None}
        rank = int(np.count_nonzero(scores > score)) + 1
        self.notes.append(f"“{word}” ranks {rank:,} of {np.count_nonzero(scores > -np.inf):,}, at {score:.3f}.")
        return {"word": word, "rank": rank, "score": score}

    def similarity(self, query: Similarity) -> Answer:
        rows = [self._row(query.first), self._row(query.second)]
        names, cosine = self._names(rows), float(self.vectors.unit(rows[0]) @ self.vectors.unit(rows[1]))
        table = Table(("word", "other", "similarity"), [(*names, cosine)])
        return Answer("similarity", " ~ ".join(names), table, names, facts={"similarity": cosine})

    def odd(self, argument: str) -> Answer:
        rows = self._rows("odd", argument, 3)
        units = np.array([self.vectors.unit(row) for row in rows])
        mean = units.mean(axis=0)
        scores = dict(zip(rows, units @ mean / (np.linalg.norm(mean) or 1), strict=True))
        ranked = sorted(rows, key=scores.__getitem__)
        odd = self.words[ranked[0]]
        return Answer("odd", f"Odd one out: {odd}", self._table(ranked, scores), self._names(rows), facts={"odd": odd})

    def grid(self, argument: str) -> Answer:
        rows = self._rows("grid", argument, 2)
        if len(rows) > _MOST_IN_GRID:
            raise W2VError(f"A grid holds at most {_MOST_IN_GRID} words.")
        units, names = np.array([self.vectors.unit(row) for row in rows]), self._names(rows)
        cosines = (units @ units.T).tolist()
        table = Table(("", *names), [(name, *line) for name, line in zip(names, cosines, strict=True)])
        return Answer("grid", "Similarity grid", table, names, facts={"words": names, "grid": cosines})

    def _predicted(self, kind: str, title: str, rows: list[int]) -> Answer:
        scores = self._filtered(probabilities(self.embedding, rows), [])
        return Answer(kind, title, self._table(best_rows(scores, self.options.top), scores), self._names(rows))

    def predict(self, argument: str) -> Answer:
        row = self._row(unquote(argument.strip()))
        return self._predicted("predict", f"Probability near {self.words[row]}", [row])

    def fill(self, argument: str) -> Answer:
        lexicon, pieces = self.embedding.lexicon, argument.split()
        gaps = [
            at
            for at, piece in enumerate(pieces)
            if piece.strip(".,!").startswith(("_", "?")) and not piece.strip("_?.,!")
        ]
        if len(gaps) != 1:
            raise W2VError("Mark one gap with _.", f"Write {FUNCTIONS['fill']}.")
        before, after = (
            lexicon.tokenizer.tokens(" ".join(side)) for side in (pieces[: gaps[0]], pieces[gaps[0] + 1 :])
        )
        window = lexicon.settings.window if lexicon.settings else len(pieces)
        found = [(word, lexicon.find(word)) for word in before[-window:] + after[:window]]
        rows = [row for _, row in found if row is not None]
        if not rows:
            raise W2VError("No word around the gap is in the vocabulary.")
        if unknown := [word for word, row in found if row is None]:
            self.notes.append(f"Not in the vocabulary, so left out: {listed(unknown)}.")
        return self._predicted("fill", f"Probability in: {' '.join(pieces)}", rows)

    def axis(self, argument: str) -> Answer:
        pairs, *words = split_list(argument, ";") or [""]
        axis = make_axis(self.vectors, pairs)
        scores = self.vectors.cosines(axis.direction)
        if words:
            rows = [row for row in self._rows("axis", ",".join(words), 1) if self.vectors.unit(row).any()]
        else:
            scores, each = self._filtered(scores, axis.rows), -(-self.options.top // 2)
            lowest = best_rows(np.where(scores > -np.inf, -scores, -np.inf), each)
            rows = list(dict.fromkeys(best_rows(scores, each) + lowest))
        table = self._table(sorted(rows, key=lambda row: -float(scores[row])), scores)
        return Answer("axis", f"{axis.low} ← → {axis.high}", table, self._names(axis.rows), axis=axis)
