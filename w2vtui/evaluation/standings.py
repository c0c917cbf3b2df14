"""Compares models fairly: on the same questions, one by one, and with no winner among ties."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2vtui.evaluation.fields import FieldTask
from w2vtui.evaluation.question_sets import RESTRICT, Candidates, QuestionSet, evaluate
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import Task, score
from w2vtui.model.model import Model
from w2vtui.results.charts import Interval
from w2vtui.vectors.embedding import Embedding

ABOUT_CHANCE = "Chance here is the choice of questions; it leaves out how much a score moves from seed to seed."
BEST, TIED, WORSE, UNKNOWN = "best", "within chance", "worse", "cannot tell"


@dataclass(frozen=True)
class Standing:
    """One model's score, and how it compares with the highest."""

    name: str
    score: Score  # on the questions that its rivals have too
    words: int  # that all the models know
    is_best: bool = False  # its score is the highest, which makes it the winner only if the verdict says so
    difference: float | None = None  # from the highest
    interval: Interval = None  # of the difference
    rivals: tuple["Standing", ...] = ()  # of the one with the highest score

    @property
    def within_chance(self) -> bool | None:
        return None if self.interval is None else self.interval[0] <= 0 <= self.interval[1]

    def verdict(self) -> str:
        """BEST only for a model that beats every other by more than chance."""
        if self.score.score is None:
            return ""
        if not self.is_best:
            return {True: TIED, False: WORSE, None: UNKNOWN}[self.within_chance]
        others = {rival.verdict() for rival in self.rivals}
        return "" if not others else TIED if TIED in others else UNKNOWN if UNKNOWN in others else BEST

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
            "verdict": self.verdict(),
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


def compared(standings: Sequence[Standing], texts: Sequence[Hashable]) -> list[Standing]:
    """Each beside the highest. Scores from different texts answer different questions, and are not compared."""
    found = list(standings)
    scored = [at for at, standing in enumerate(found) if standing.score.score is not None]
    if not scored:
        return found
    top = max(scored, key=lambda at: found[at].score.score or 0)
    highest = found[top].score
    for at in scored:
        own = found[at].score
        if at != top and texts[at] == texts[top]:
            # Any model might have come first, so every two count as a comparison.
            interval = difference_interval(own, highest, math.comb(len(scored), 2))
            found[at] = replace(found[at], difference=(own.score or 0) - (highest.score or 0), interval=interval)
    found[top] = replace(found[top], is_best=True, rivals=tuple(found[at] for at in scored if at != top))
    return found


def text_asked(task: Task, model: Model) -> Hashable:
    """What a task's questions follow from, where they come from the model's own text."""
    if isinstance(task, QuestionSet) or model.record is None:
        return None
    origin = model.record.origin
    if isinstance(task, FieldTask):  # the same documents, however they were cut into words
        return origin.text_digest or origin.digest, *origin.selection
    return (
        origin.digest,
        model.record.settings.hold_out_latest,
        *(phrase.joined for one in model.phrases for phrase in one),
    )


@dataclass
class _Entrant:
    name: str
    load: Callable[[], Embedding]
    words: int
    text: Hashable  # which the held-out items come from
    score: Score | None
    scored_on: int  # words; the shared ones only shrink, so their number tells whether they have changed


class Standings:
    """Models ranked on one task. It holds one at a time.

    A set's questions are those on the words that all know, so a model is scored again when fewer are shared. A hit
    rate asks every model about every basket.
    """

    def __init__(self, task: Task, matrix: str | None = None, restrict: int = RESTRICT) -> None:
        self._task = task
        self._matrix = matrix
        self._restrict = restrict
        self._entrants: list[_Entrant] = []
        self._shared: frozenset[str] = frozenset()

    def add(self, name: str, load: Callable[[], Embedding], own: Score | None = None) -> None:
        """Enter a model. `own` is its score on all its words, where that is at hand."""
        embedding = load()
        text = text_asked(self._task, embedding.model)
        if isinstance(self._task, QuestionSet):
            words = Candidates(embedding.vectors(self._matrix), self._restrict).vocabulary()
        else:
            words = frozenset(embedding.vocabulary.words)
        self._shared = self._shared & words if self._entrants else words
        self._entrants.append(_Entrant(name, load, len(words), text, own, len(words)))

    def _score(self, entrant: _Entrant) -> Score:
        task, shared = self._task, len(self._shared)
        if not isinstance(task, QuestionSet):
            entrant.score = entrant.score or score(entrant.load(), task, self._matrix, self._restrict)
        elif entrant.score is None or entrant.scored_on != shared:
            among = None if all(other.words == shared for other in self._entrants) else self._shared
            entrant.score = evaluate(entrant.load().vectors(self._matrix), task, self._restrict, among)
            entrant.scored_on = shared
        return entrant.score

    def entered(self) -> list[tuple[Standing, Hashable]]:
        """Each model's standing before any comparison, and the text that its questions come from."""
        return [(Standing(one.name, self._score(one), len(self._shared)), one.text) for one in self._entrants]

    def results(self) -> list[Standing]:
        """The standings, in the order of adding."""
        entered = self.entered()
        return compared([standing for standing, _ in entered], [text for _, text in entered])
