"""Answers a typed query."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.display import listed
from w2vtui.errors import UnknownWordError, W2VError
from w2vtui.lists.saved_lists import read_or_split
from w2vtui.model.tables import Floats
from w2vtui.results.table import Table
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.lexicon import matching
from w2vtui.vectors.prediction import probabilities, recommender_of
from w2vtui.vectors.query_syntax import (
    CONDITION,
    FUNCTIONS,
    Call,
    Similarity,
    Sum,
    as_subtraction,
    parse,
    split_list,
    split_part,
    unquote,
    word_list,
)
from w2vtui.vectors.spaces import require_one_space
from w2vtui.vectors.vectors import Vectors, Word, best_rows, bounded, rows_of

ENOUGH_FOR_ANALOGIES = 1_000_000  # tokens
_MOST_IN_GRID = 200
_COLUMNS = ("word", "score", "count")


@dataclass(frozen=True)
class Axis:
    low: str
    high: str
    words: list[Word]
    direction: Floats  # of unit length, from the first word of each pair towards the second


def make_axis(vectors: Vectors, text: str) -> Axis:
    """From pairs such as `he:she, man:woman`."""
    parts = split_list(text, ",")
    if len(parts) == 1 and len(split_list(text, ":")) > 2:
        parts = split_list(text, " ")
    pairs = [split_list(part, ":") for part in parts]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise W2VError("An axis is made of pairs of words.", "Write he:she, man:woman.")
    words = [vectors.resolve(unquote(word)) for pair in pairs for word in pair]
    direction = np.mean([high.unit - low.unit for low, high in zip(words[::2], words[1::2], strict=True)], axis=0)
    if (length := np.linalg.norm(direction)) < 1e-6:
        raise W2VError("These pairs cancel out, so they make no axis.")
    return Axis(words[0].name, words[1].name, words, direction / length)


@dataclass(frozen=True)
class QueryOptions:
    top: int = 10
    matrix: str | None = None
    method: str = "3cosadd"
    include_inputs: bool = False
    min_count: int = 0
    pattern: str = ""
    among: str = ""  # a list, whose words alone are answers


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
    members: list[str] = field(default_factory=list)  # of the lists that "nearest" was asked about
    other: Embedding | None = None  # whose words the answers are, if not the model's own
    is_reweighted: bool = False  # a basket's scores, which are then no probabilities

    @property
    def is_ranking(self) -> bool:
        """Whether its words are the best of the whole vocabulary, best first."""
        return self.kind in ("nearest", "predict", "fill", "basket")

    @property
    def words(self) -> list[str]:
        return [word for word, *_ in self.table.rows]

    def as_json(self) -> dict[str, Any]:
        return self.facts if self.kind in ("similarity", "grid") else {"results": self.table.records(), **self.facts}


def ask(embedding: Embedding, text: str, options: QueryOptions | None = None, other: Embedding | None = None) -> Answer:
    """With `other`, a model in the same space, the answers are its words, and so is the second word of `a ~ b`."""
    asker = _Asker(embedding, options or QueryOptions(), other)
    match parse(text, lambda word: embedding.lexicon.find(word) is not None or embedding.lexicon.is_list(word)):
        case Sum() as query:
            answer = asker.nearest(query)
        case Similarity() as pair:
            answer = asker.similarity(pair)
        case Call(name, argument):
            if other:
                raise W2VError(f"{name}() asks one model, so it cannot answer with another's words.", "Leave out --in.")
            answer = getattr(asker, name)(argument)
    vocabulary = (other or embedding).vocabulary
    if vocabulary.labels and "score" in answer.table.columns[:2]:
        answer = replace(answer, table=answer.table.with_column("label", map(vocabulary.label, answer.words)))
    facts = answer.facts | asker.facts | ({"composed": list(asker.composed)} if asker.composed else {})
    facts |= {"parts": list(asker.parts)} if asker.parts else {}
    facts |= {"missing": list(asker.missing)} if asker.missing else {}
    return replace(answer, notes=list(dict.fromkeys(asker.notes)), facts=facts, other=other)


def ask_with_replicas(embedding: Embedding, replicas: Sequence[Embedding], text: str, options: QueryOptions) -> Answer:
    """Adds, for each word found, in how many replicas it is among the top ten, and the deviation of its score."""
    answer = ask(embedding, text, options)
    if not replicas or answer.kind != "nearest" or "parts" in answer.facts:
        return answer
    words = answer.words
    votes = np.zeros(len(words), int)
    scores = np.full((len(replicas), len(words)), np.nan)
    for replica, line in zip(replicas, scores, strict=True):
        with suppress(W2VError):  # resampling may have lost a word of the query
            again = ask(replica, text, replace(options, top=10))
            assert again.scores is not None
            best = set(again.words)
            rows = replica.vocabulary.rows(words)
            votes += np.array([word in best for word in words], int)
            line[rows >= 0] = again.scores[rows[rows >= 0]]
    known = [column[np.isfinite(column)] for column in scores.T]
    spreads = [float(values.std(ddof=1)) if len(values) > 1 else None for values in known]
    table = answer.table.with_column("in_top_ten", votes.tolist()).with_column("spread", spreads)
    return replace(answer, table=table, facts={**answer.facts, "replicas": len(replicas)})


def _names(words: list[Word]) -> list[str]:
    return [word.name for word in words]


class _Asker:
    """One method for each kind of query."""

    def __init__(self, embedding: Embedding, options: QueryOptions, other: Embedding | None) -> None:
        self.embedding = embedding
        self.options = options
        self.vectors = embedding.vectors(options.matrix)
        self.notes: list[str] = require_one_space(embedding, other) if other else []
        self.answering = other.vectors() if other else self.vectors
        if other and options.matrix not in (None, embedding.default_matrix):
            raise W2VError("Only a model's own matrix lies in the space of another.", "Leave out --matrix.")
        self.is_across = other is not None
        self.vocabulary = self.answering.lexicon.vocabulary  # of the answers
        self.words = self.vocabulary.words
        self.facts: dict[str, Any] = {}
        self.composed: dict[str, None] = {}
        self.missing: dict[str, None] = {}
        self.parts: dict[str, None] = {}  # words with a condition

    def _word(self, typed: str) -> Word:
        try:
            word = self.vectors.resolve(typed)
        except UnknownWordError as error:
            terms = as_subtraction(typed)
            if len(terms) == 1 or not all(map(self.vectors.can_resolve, terms)):
                raise
            cause = f"{error.cause} To subtract, write {' - '.join(terms)}."
            raise UnknownWordError(cause, error.remedy, error.suggestions) from None
        self._note_origins([word])
        if word.row is not None and typed not in (word.name, self.embedding.vocabulary.label(word.name)):
            self.notes.append(f"Using “{word.name}” for “{typed}”.")
        return word

    def _note_origins(self, words: list[Word]) -> None:
        for word in words:
            if word.notes:
                self.parts[word.name] = None
                self.notes += word.notes
            elif word.missing:
                self.missing |= dict.fromkeys(word.missing)
                self.notes.append(f"Not in the vocabulary, so left out of {word.name}: {listed([*word.missing], 12)}.")
            elif word.row is None and not word.members:
                self.composed[word.name] = None
                parts = " + ".join(self.embedding.lexicon.parts(word.name)) or "its parts"
                self.notes.append(f"“{word.name}” is not in the vocabulary, so it was composed from {parts}.")

    def _different(self, function: str, argument: str, least: int) -> list[Word]:
        """A list gives its members."""
        typed = map(self._word, word_list(argument))
        words = list({part.name: part for word in typed for part in word.members or [word]}.values())
        if len(words) < least:
            raise W2VError(f"{function} needs {least} or more different words.", f"Write {FUNCTIONS[function]}.")
        return words

    def _ranking(self, words: list[Word], scores: Any, descending: bool) -> Table:
        count = self.embedding.vocabulary.count
        rows = [
            (word.name, float(score), None if word.row is None else count(word.row))
            for word, score in zip(words, bounded(scores), strict=True)
        ]
        return Table(_COLUMNS, sorted(rows, key=itemgetter(_COLUMNS.index("score")), reverse=descending))

    def _table(self, rows: list[int], scores: Any) -> Table:
        return Table(_COLUMNS, [(self.words[row], float(scores[row]), self.vocabulary.count(row)) for row in rows])

    def _answering_word(self, typed: str) -> Word:
        return self.answering.resolve(typed) if self.is_across else self._word(typed)

    def _members(self) -> NDArray[np.bool_]:
        """Which words the list has. One of several words needs a vector of its own, as a phrase has."""
        members, missing = self.answering.members(read_or_split(self.options.among))
        if not members:
            raise W2VError(f"No word of the list is in the vocabulary: {listed(missing)}.")
        self.facts["among"] = {"known": len(members), "unknown": len(missing)}
        self.missing |= dict.fromkeys(missing)
        if missing:
            share = f"{len(missing):,} of the list's {len(members) + len(missing):,}"
            self.notes.append(f"The model lacks {share}: {listed(missing, 3)}.")
        if (several := sum(" " in term for term in missing)) and not self.embedding.has_items:
            self.notes.append(f"A member of several words ({several:,} here) must be in the text and in --terms.")
        is_member = np.zeros(len(self.words), bool)
        is_member[rows_of(members)] = True
        return is_member

    def _filtered(self, scores: NDArray[Any], inputs: list[Word]) -> NDArray[Any]:
        if not (self.options.include_inputs or self.is_across):
            parts = [part for word in inputs if word.row is None for part in self.embedding.lexicon.parts(word.name)]
            scores[rows_of([*inputs, *self.vectors.members(parts)[0]])] = -np.inf
        is_allowed = matching(self.words, self.options.pattern) if self.options.pattern else None
        if self.options.min_count > 1:
            if self.vocabulary.counts is None:
                remedy = "Load only the first rows with --limit."
                raise W2VError("Imported vectors have no counts to filter by.", remedy)
            is_common = self.vocabulary.may_have_uses(self.options.min_count)
            is_allowed = is_common if is_allowed is None else is_common & is_allowed
        if self.options.among:
            is_allowed = self._members() & (True if is_allowed is None else is_allowed)
        if is_allowed is not None:
            scores[~is_allowed] = -np.inf
            if not is_allowed.any():
                self.notes.append("No word passes the filter.")
        return scores

    def _multiplied(self, weights: list[float], words: list[Word]) -> NDArray[Any]:
        """3CosMul (Levy and Goldberg 2014). A weight becomes a power."""
        sides = np.ones((2, len(self.words)), np.float32)
        for weight, word in zip(weights, words, strict=True):
            sides[int(weight < 0)] *= np.clip((1 + self.answering.cosines(word.unit)) / 2, 0, 1) ** abs(weight)
        scores: NDArray[Any] = sides[0] / (sides[1] + 1e-6)
        scores[self.answering.zero_rows] = -np.inf
        return scores

    def nearest(self, query: Sum) -> Answer:
        weights = [weight for weight, _ in query.terms]
        words = [self._word(word) for _, word in query.terms]
        if self.options.method == "3cosmul" and len(words) > 1:
            scores = self._multiplied(weights, words)
        else:
            scores = self.answering.cosines(np.array(weights) @ [word.unit for word in words])
        scores = self._filtered(scores, words)
        names = _names(words)
        analogy = None
        if sorted(weights) == [-1, 1, 1]:
            b, c = (name for weight, name in zip(weights, names, strict=True) if weight > 0)
            analogy = (names[weights.index(-1)], b, c)
            self._note_small_corpus()
        expected = None if query.expected is None else self._answering_word(query.expected)
        facts = {"expected": self._rank(expected, scores)} if expected else {}
        terms = [
            f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g}×'}{name}"
            for weight, name in zip(weights, map(self.embedding.vocabulary.label, names), strict=True)
        ]
        table = self._table(best_rows(scores, self.options.top), scores)
        title = " ".join(terms).removeprefix("+ ")
        members = [member.name for word in words for member in word.members]
        return Answer("nearest", title, table, names, facts=facts, analogy=analogy, scores=scores, members=members)

    def _note_small_corpus(self) -> None:
        vocabulary = self.embedding.vocabulary
        is_counted = vocabulary.counts is not None and vocabulary.counts[-1] and vocabulary.guessed is None
        if is_counted and not self.embedding.model.synthetic:
            tokens = vocabulary.tokens
            if tokens < ENOUGH_FOR_ANALOGIES:
                self.notes.append(f"A corpus of {tokens:,} tokens is too small for analogies; they need millions.")

    def _rank(self, expected: Word, scores: NDArray[Any]) -> dict[str, Any]:
        """A list ranks as its best member does."""
        if expected.members and (each := scores[rows_of([expected])]).max() > -np.inf:
            expected = expected.members[int(each.argmax())]
        word = expected.name
        score = -np.inf if expected.row is None else float(scores[expected.row])
        if score == -np.inf:
            self.notes.append(f"“{word}” cannot be an answer: it is an input, unknown or filtered out.")
            return {"word": word, "rank": None, "score": None}
        rank = int(np.count_nonzero(scores > score)) + 1
        self.notes.append(f"“{word}” ranks {rank:,} of {np.count_nonzero(scores > -np.inf):,}, at {score:.3f}.")
        return {"word": word, "rank": rank, "score": score}

    def similarity(self, query: Similarity) -> Answer:
        first, second = self._word(query.first), self._answering_word(query.second)
        names = [first.name, second.name]
        cosine = float(bounded(first.unit @ second.unit))
        table = Table(("word", "other", "similarity"), [(*names, cosine)])
        return Answer("similarity", " ~ ".join(names), table, names, facts={"similarity": cosine})

    def odd(self, argument: str) -> Answer:
        words = self._different("odd", argument, 3)
        units = np.array([word.unit for word in words])
        mean = units.mean(axis=0)
        table = self._ranking(words, units @ mean / (np.linalg.norm(mean) or 1), descending=False)
        odd = table.rows[0][0]
        return Answer("odd", f"Odd one out: {odd}", table, _names(words), facts={"odd": odd})

    def grid(self, argument: str) -> Answer:
        words = self._different("grid", argument, 2)
        if len(words) > _MOST_IN_GRID:
            raise W2VError(f"A grid holds at most {_MOST_IN_GRID} words.")
        units = np.array([word.unit for word in words])
        names = _names(words)
        cosines = bounded(units @ units.T).tolist()
        table = Table(("", *names), [(name, *line) for name, line in zip(names, cosines, strict=True)])
        return Answer("grid", "Similarity grid", table, names, facts={"words": names, "grid": cosines})

    def _predicted(self, kind: str, title: str, names: list[str], offsets: Sequence[int] = ()) -> Answer:
        scores = self._filtered(probabilities(self.embedding, names, offsets), [])
        return Answer(kind, title, self._table(best_rows(scores, self.options.top), scores), names)

    def predict(self, argument: str) -> Answer:
        name = self._word(unquote(argument.strip())).name
        return self._predicted("predict", f"Probability near {name}", [name])

    def fill(self, argument: str) -> Answer:
        lexicon = self.embedding.lexicon
        pieces = re.findall(rf"(?:{CONDITION}|\S)+", argument)
        gaps = [
            at
            for at, piece in enumerate(pieces)
            if piece.strip(".,!").startswith(("_", "?")) and not piece.strip("_?.,!")
        ]
        if len(gaps) != 1:
            raise W2VError("Mark one gap with _.", f"Write {FUNCTIONS['fill']}.")
        before, after = self._tokens(pieces[: gaps[0]]), self._tokens(pieces[gaps[0] + 1 :])
        window = lexicon.settings.window if lexicon.settings else len(pieces)
        sides = before[-window:], after[:window]
        left, right = ([word for word in side if self.vectors.can_resolve(word)] for side in sides)
        if not (left or right):
            raise W2VError("No word around the gap is in the vocabulary.")
        if unknown := [word for side in sides for word in side if word not in left + right]:
            self.notes.append(f"Not in the vocabulary, so left out: {listed(unknown)}.")
        self._note_origins(words := [self.vectors.resolve(word) for word in left + right])
        offsets = [*range(-len(left), 0), *range(1, len(right) + 1)]
        return self._predicted("fill", f"Probability in: {' '.join(pieces)}", _names(words), offsets)

    def _tokens(self, pieces: list[str]) -> list[str]:
        """The tokenizer would take the @ off a list, and a condition apart."""
        lexicon = self.embedding.lexicon
        tokens = []
        for is_whole, run in groupby(
            pieces, lambda piece: lexicon.is_list(bare := piece.rstrip(".,!?")) or bool(split_part(bare))
        ):
            texts = list(run)
            tokens += [text.rstrip(".,!?") for text in texts] if is_whole else lexicon.tokenizer.tokens(" ".join(texts))
        return tokens

    def basket(self, argument: str) -> Answer:
        recommender = recommender_of(self.embedding)
        lexicon = self.embedding.lexicon
        typed = [argument.strip()] if lexicon.find(argument.strip()) is not None else word_list(argument)
        if not typed:
            raise W2VError("The basket is empty.", f"Write {FUNCTIONS['basket']}.")
        known = [item for item in typed if lexicon.find(item) is not None or lexicon.is_list(item)]
        if not known:
            lexicon.row(typed[0])  # raises, with suggestions
        if unknown := [item for item in typed if item not in known]:
            self.missing |= dict.fromkeys(unknown)
            self.notes.append(f"Not in the vocabulary, so left out: {listed(unknown)}.")
        words = [self._word(item) for item in known]
        scores = next(recommender.probabilities([np.array(rows_of(words))], self.options.include_inputs))
        table = self._table(best_rows(self._filtered(scores, words), self.options.top), scores)
        title = f"Recommended with {', '.join(map(self.embedding.vocabulary.label, _names(words)))}"
        return Answer("basket", title, table, _names(words), is_reweighted=recommender.is_reweighted)

    def axis(self, argument: str) -> Answer:
        pairs, *typed = split_list(argument, ";") or [""]
        axis = make_axis(self.vectors, pairs)
        self._note_origins(axis.words)
        if typed:
            words = self._different("axis", ",".join(typed), 1)
        else:
            scores = self._filtered(self.vectors.cosines(axis.direction), axis.words)
            each = -(-self.options.top // 2)
            lowest = best_rows(np.where(scores > -np.inf, -scores, -np.inf), each)
            rows = dict.fromkeys(best_rows(scores, each) + lowest)
            words = [Word(self.words[row], row, self.vectors.matrix[row]) for row in rows]
        table = self._ranking(words, [word.unit @ axis.direction for word in words], descending=True)
        return Answer("axis", f"{axis.low} ← → {axis.high}", table, _names(axis.words), axis=axis)
