"""Scores vectors on analogies and word pairs, by gensim's rules so that figures compare."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.files.table import Table
from w2vtui.model.tables import Floats
from w2vtui.vectors.question_sets import AnalogySet, PairSet, QuestionSet
from w2vtui.vectors.vectors import Vectors

RESTRICT = 300_000
_MOST_COSINES = 2**26  # held at once


@dataclass(frozen=True)
class Score:
    name: str
    kind: str  # "analogies", "pairs" or "hits"
    score: float | None  # None if it cannot be told
    answered: int
    total: int
    sections: list["Score"] = field(default_factory=list)
    mistakes: list[tuple[Any, ...]] = field(default_factory=list)  # for pairs: all of them, the worst placed first
    baseline: float | None = None  # the hit rate of recommending the most popular items
    path: Path | None = None  # of the questions
    baselines: dict[str, float | None] = field(default_factory=dict)  # for hits: popular, next and together
    outcomes: NDArray[np.float64] | None = None  # for each question in order: 1, 0, or NaN if it was not answered

    def mistake_table(self) -> Table:
        columns = (
            ("word", "other", "rating", "cosine") if self.kind == "pairs" else ("a", "b", "c", "expected", "answer")
        )
        return Table(columns, self.mistakes)

    def text(self) -> str:
        if self.score is None:
            return "n/a"
        baseline = "" if self.baseline is None else f" (most popular: {self.baseline:.1%})"
        return f"{self.score:.3f}" if self.kind == "pairs" else f"{self.score:.1%}{baseline}"

    def coverage(self) -> str:
        return f"{self.answered:,} of {self.total:,} answered"

    def as_json(self) -> dict[str, Any]:
        summary = {name: getattr(self, name) for name in ("name", "kind", "score", "answered", "total")}
        summary |= {"baseline": self.baseline} if self.kind == "hits" else {}
        return summary | ({"sections": [section.as_json() for section in self.sections]} if self.sections else {})


class _Candidates:
    """The first rows, found without regard to case. The commonest variant stands for a word."""

    def __init__(self, vectors: Vectors, restrict: int) -> None:
        self.vectors = vectors
        self.words = vectors.words[:restrict]
        self.folded = "\0".join(self.words).upper().split("\0")
        self._rows = dict(zip(reversed(self.folded), reversed(range(len(self.folded))), strict=True))
        self._found: dict[str, int | None] = {}

    def rows(self, words: list[str]) -> list[int] | None:
        rows = [self._found[word] if word in self._found else self._find(word) for word in words]
        return None if None in rows else rows  # type: ignore[return-value]

    def _find(self, word: str) -> int | None:
        respelled = self.vectors.lexicon.tokenizer.normalise(word).replace(" ", "_")
        row = self._rows.get(word.upper(), self._rows.get(respelled.upper()))
        self._found[word] = row if row is not None and self.vectors.matrix[row].any() else None
        return self._found[word]

    def variants(self) -> dict[int, list[int]]:
        """For a word's row, the rows of its other spellings."""
        others = defaultdict(list)
        if len(self._rows) < len(self.folded):
            for row, word in enumerate(self.folded):
                if self._rows[word] != row:
                    others[self._rows[word]].append(row)
        return dict(others)


def evaluate(vectors: Vectors, questions: QuestionSet, restrict: int = RESTRICT) -> Score:
    candidates = _Candidates(vectors, restrict)
    score = _analogies(candidates, questions) if isinstance(questions, AnalogySet) else _pairs(candidates, questions)
    return replace(score, path=questions.path)


def _batches(questions: list[list[int]], most_words: int) -> Iterator[tuple[list[int], list[list[int]]]]:
    words: set[int] = set()
    start = 0
    for position, question in enumerate(questions):
        if len(words) + 3 > most_words:
            yield sorted(words), questions[start:position]
            words, start = set(), position
        words.update(question[:3])
    yield sorted(words), questions[start:]


def _answers(
    units: Floats, zero_rows: NDArray[np.intp], questions: list[list[int]], variants: dict[int, list[int]]
) -> Iterator[int | None]:
    """(b - a + c) . w is a sum of three cosines. Few words recur in many questions, so each word's are taken once."""
    offset, scores = np.empty((2, len(units)), np.float32)
    for words, batch in _batches(questions, max(8, _MOST_COSINES // len(units))):
        cosines = dict(zip(words, units[words] @ units.T, strict=True))
        last_pair = None
        for a, b, c, _ in batch:
            if (a, b) != last_pair:
                np.subtract(cosines[b], cosines[a], out=offset)
                offset[[a, b, *variants.get(a, ()), *variants.get(b, ())]] = offset[zero_rows] = -np.inf
                last_pair = (a, b)
            np.add(offset, cosines[c], out=scores)
            for row in (c, *variants.get(c, ())):
                scores[row] = -np.inf
            best = int(scores.argmax())
            yield best if scores[best] > -np.inf else None


def _analogies(candidates: _Candidates, questions: AnalogySet) -> Score:
    words, folded, variants = candidates.words, candidates.folded, candidates.variants()
    units = candidates.vectors.units(slice(len(words)))
    zero_rows, sections = np.flatnonzero(candidates.vectors.norms[: len(words)] == 0), []
    for name, asked in questions.sections.items():
        known = [rows for question in asked if (rows := candidates.rows(question))]
        mistakes = [
            (words[a], words[b], words[c], words[expected], "" if answer is None else words[answer])
            for (a, b, c, expected), answer in zip(known, _answers(units, zero_rows, known, variants), strict=True)
            if answer is None or folded[answer] != folded[expected]
        ]
        sections.append(_accuracy(name, len(known), len(asked), mistakes, []))
    answered, total = sum(part.answered for part in sections), sum(part.total for part in sections)
    return _accuracy(questions.name, answered, total, [wrong for part in sections for wrong in part.mistakes], sections)


def _accuracy(name: str, answered: int, total: int, mistakes: list[Any], sections: list[Score]) -> Score:
    score = (answered - len(mistakes)) / answered if answered else None
    return Score(name, "analogies", score, answered, total, sections, mistakes)


def _ranks(values: NDArray[Any]) -> NDArray[np.float64]:
    """Ties share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[groups])


def _pairs(candidates: _Candidates, questions: PairSet) -> Score:
    known = [(rows, rating) for a, b, rating in questions.pairs if (rows := candidates.rows([a, b]))]
    firsts, seconds = (candidates.vectors.units([rows[side] for rows, _ in known]) for side in (0, 1))
    cosines = np.vecdot(firsts, seconds)
    ours, theirs = _ranks(cosines), _ranks(np.array([rating for _, rating in known]))
    varies = len(known) > 1 and np.ptp(ours) > 0 and np.ptp(theirs) > 0
    spearman = float(np.corrcoef(ours, theirs)[0, 1]) if varies else None
    worst = [
        (*(candidates.words[row] for row in known[at][0]), known[at][1], float(cosines[at]))
        for at in np.argsort(-abs(ours - theirs), kind="stable")
    ]
    return Score(questions.name, "pairs", spearman, len(known), len(questions.pairs), mistakes=worst)
