"""Compares models fairly: on the words that they all know, and question by question."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2vtui.evaluation.question_sets import RESTRICT, Candidates, QuestionSet, evaluate
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import Task, score
from w2vtui.results.charts import Interval
from w2vtui.vectors.embedding import Embedding

ABOUT_CHANCE = "Chance here is the choice of questions; it leaves out how much a score moves from seed to seed."


@dataclass(frozen=True)
class Standing:
    """One model's score, and how it compares with the best."""

    name: str
    score: Score  # on the shared vocabulary
    words: int  # in that vocabulary
    is_best: bool = False
    difference: float | None = None  # from the best
    interval: Interval = None  # of the difference

    @property
    def within_chance(self) -> bool | None:
        return None if self.interval is None else self.interval[0] <= 0 <= self.interval[1]

    def verdict(self) -> str:
        if self.is_best or self.score.score is None:
            return "best" if self.is_best else ""
        return {True: "within chance", False: "worse", None: "cannot tell"}[self.within_chance]

    def gap_text(self) -> str:
        if self.difference is None:
            return ""
        gap = self.score.figure(self.difference)
        return f"{gap} ± {self.score.figure(self.interval[1] - self.difference)}" if self.interval else gap

    def as_json(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        return self.score.as_json() | {
            "words": self.words,
            "difference": self.difference,
            "difference_low": low,
            "difference_high": high,
            "within_chance": self.within_chance,
        }


def difference_interval(score: Score, best: Score, comparisons: int = 1) -> Interval:
    """The interval of the difference between two scores, at 95% for all the comparisons together."""
    ours, theirs = score.uncertainty, best.uncertainty
    if (
        not (ours and theirs)
        or score.score is None
        or best.score is None
        or len(ours.influence) != len(theirs.influence)
    ):
        return None
    spread = ours.minus(theirs)
    if (critical_value := spread.critical_value(0.025 / comparisons)) is None or not (score.interval and best.interval):
        return None
    variance = spread.variance()
    if score.outcomes is not None and best.outcomes is not None:  # McNemar's, which a few questions cannot fool
        variance = max(variance, float(np.nansum((score.outcomes - best.outcomes) ** 2)) / score.answered**2)
    half = critical_value * math.sqrt(variance)
    return score.score - best.score - half, score.score - best.score + half


def _narrowed(embedding: Embedding, shared: frozenset[str]) -> Embedding:
    """The model, as if it had only those items."""
    model = embedding.model
    vocabulary = embedding.vocabulary
    rows = [row for row, word in enumerate(vocabulary.words) if word in shared]
    kept = replace(
        vocabulary, words=[vocabulary.words[row] for row in rows], counts=vocabulary.known_counts[rows], labels=None
    )
    by_word = ("in", "out") if "out" in embedding.matrices else ("in",)
    tables = {name: table[rows] if name in by_word else table for name, table in model.tables.items()}
    return Embedding(replace(model, vocabulary=kept, tables=tables))


@dataclass
class _Entrant:
    name: str
    load: Callable[[], Embedding]
    words: int
    text: str | None  # which the held-out items come from
    score: Score | None
    scored_on: int  # words; the shared ones only shrink, so their number tells whether they have changed


class Standings:
    """Models ranked on one task. It holds one at a time, and scores it again only when fewer words are shared."""

    def __init__(self, task: Task, matrix: str | None = None, restrict: int = RESTRICT) -> None:
        self._task = task
        self._matrix = matrix
        self._restrict = restrict
        self._entrants: list[_Entrant] = []
        self._shared: frozenset[str] = frozenset()

    def add(self, name: str, load: Callable[[], Embedding], own: Score | None = None) -> None:
        """Enter a model. `own` is its score on all its words, where that is at hand."""
        embedding = load()
        text = None
        if isinstance(self._task, QuestionSet):
            words = Candidates(embedding.vectors(self._matrix), self._restrict).vocabulary()
        else:
            words = frozenset(embedding.vocabulary.words)
            text = embedding.record.origin.digest if embedding.record else None
        self._shared = self._shared & words if self._entrants else words
        self._entrants.append(_Entrant(name, load, len(words), text, own, len(words)))

    def _score(self, entrant: _Entrant) -> Score:
        if entrant.score is None or entrant.scored_on != len(self._shared):
            embedding = entrant.load()
            task = self._task
            is_whole = all(other.words == len(self._shared) for other in self._entrants)
            if is_whole:
                entrant.score = score(embedding, task, self._matrix, self._restrict)
            elif isinstance(task, QuestionSet):
                entrant.score = evaluate(embedding.vectors(self._matrix), task, self._restrict, self._shared)
            elif self._shared and embedding.record:
                entrant.score = score(_narrowed(embedding, self._shared), task, self._matrix)
            else:
                entrant.score = Score(task.name, "hits", None, 0, 0)
            entrant.scored_on = len(self._shared)
        return entrant.score

    def results(self) -> list[Standing]:
        """The standings, in the order of adding. Any model might have been best, so every two count as a comparison."""
        scores = [self._score(entrant) for entrant in self._entrants]
        top = max(range(len(scores)), key=lambda at: -2 if (value := scores[at].score) is None else value)
        best = scores[top]
        found = []
        for at, (entrant, own) in enumerate(zip(self._entrants, scores, strict=True)):
            standing = Standing(entrant.name, own, len(self._shared), at == top and own.score is not None)
            if at != top and own.score is not None and best.score is not None:
                is_paired = entrant.text == self._entrants[top].text
                interval = difference_interval(own, best, math.comb(len(scores), 2)) if is_paired else None
                standing = replace(standing, difference=own.score - best.score, interval=interval)
            found.append(standing)
        return found
