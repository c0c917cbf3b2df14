"""What `timeline` says of each of a page's words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from w2vtui.analysis.course import CHANGED_AT, FEWEST_DOCUMENTS, FEWEST_SCORED, FEWEST_SURE, Course
from w2vtui.analysis.drift import SHUFFLES
from w2vtui.analysis.meanings import HOW
from w2vtui.analysis.period_meanings import PeriodMeanings
from w2vtui.analysis.periods import Periods, finest_step, is_time, likeliest_field, round_steps
from w2vtui.analysis.study import Study, Term
from w2vtui.analysis.timeline import course_of
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.function_words import folded, function_words
from w2vtui.vectors.vectors import Vectors

# The commonest words get each part, as far as the work allows.
_MOST_RATED, _RATED_WORK = 20_000, 2e8  # words, and words times documents
_MOST_MEANT, _MEANT_WORK = 3000, 1.2e10  # words, and words times the numbers of the matrix
_FEWEST = 200
_EXAMPLE_USES, _EXAMPLE_DOCUMENTS = 300, 50  # a name that few books have changes with the book


def date_field(study: Study) -> FieldCensus | None:
    field = likeliest_field(study.fields) if study.fields else None
    return field if field and is_time(field) and field.distinct > 1 else None


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, 0 if figure >= 10 else 1)


def _turn(course: Course) -> float:
    """How clearly a word leaves one anchor and nears the other, beyond what the intervals allow."""
    if not course.has_changed or len(course.anchors) < 2 or sum(p.uses for p in course.periods) < _EXAMPLE_USES:
        return 0
    sure = [period for period in course.periods if not period.is_doubtful]
    moves = []
    for curve in zip(*(period.near for period in sure), strict=True):
        moves.append(max(near.low or 0 for near in curve) - min(near.high or 0 for near in curve))
    return min(moves, default=0)


class OverTime:
    def __init__(self, study: Study, vectors: Vectors, field: FieldCensus, words: int) -> None:
        self._study, self._vectors, self.field = study, vectors, field.name
        self.rated = min(words, _MOST_RATED, max(int(_RATED_WORK / len(study.documents)), _FEWEST))
        self.meant = min(self.rated, _MOST_MEANT, max(int(_MEANT_WORK / vectors.matrix.size), _FEWEST))
        self._steps, any_word = round_steps(field), next(study.commonest(1))
        self._periods = {step: Periods(study, any_word, field.name, step) for step in self._steps}
        self._units = {step: periods.units("") for step, periods in self._periods.items()}
        self.finest = self._periods[self._steps[0]]
        self.courses: list[dict[str, Any]] = []
        self._turns: dict[int, float] = {}

    def add(self, term: Term) -> None:
        """The next word."""
        study, row = self._study, len(self.courses)
        step = finest_step(study, term, self._steps, lambda step: self._periods[step].groups)
        periods, units, meanings = self._periods[step], self._units[step], None
        if row < self.meant and self._vectors.norms[row]:
            meanings = PeriodMeanings(study, self._vectors, term, periods, units, lambda _: None)
        course = course_of(study, term, periods, units, meanings)
        widely = min(_EXAMPLE_DOCUMENTS, len(periods.used) / 2)
        if (turn := _turn(course)) > 0 and np.count_nonzero(study.counts(term)) >= widely:
            self._turns[row] = turn
        self.courses.append(self._record(course, is_meant=meanings is not None))

    def _record(self, course: Course, is_meant: bool) -> dict[str, Any]:
        verdict = course.verdict() if is_meant else f"Meaning is followed only for the commonest {self.meant:,}."
        return {
            "summary": " ".join(filter(None, (verdict, f"Intervals are 95%, {course.design()}.", course.caveat()))),
            "anchors": course.anchors,
            "ticks": course.ticks,
            "periods": [
                {
                    "label": period.marked,
                    "x": period.x,
                    "doubtful": period.is_doubtful,
                    "uses": period.uses,
                    "rate": [*map(_rounded, (period.per_million, period.low, period.high))] if period.tokens else None,
                    "near": [
                        None if near.score is None else [round(it or 0, 2) for it in (near.score, near.low, near.high)]
                        for near in period.near
                    ],
                    "similar": period.similar[:5],
                }
                for period in course.periods
            ],
        }

    def span(self) -> str:
        return self.finest.groups.extent

    def examples(self) -> list[int]:
        """The rows of the words whose change is clearest, other than those of grammar."""
        dull, words = function_words(self._study.corpus), self._vectors.lexicon.vocabulary.words
        rows = [row for row in self._turns if folded(words[row]) not in dull]
        return sorted(rows, key=self._turns.__getitem__, reverse=True)

    def omissions(self, words: int) -> Iterator[str]:
        if self.meant < words:
            yield f"Meaning over time, beyond the commonest {self.meant:,}."
        if self.rated < words:
            yield f"Frequency over time, beyond the commonest {self.rated:,}."
        yield "Change over time for a sum, or in similarity to a word of your choice."

    def method(self) -> list[str]:
        return [
            f"Time is the documents' {self.field}, in the finest round steps at which most periods have "
            f"{FEWEST_SCORED} uses of the word. In such a period, the word stands for {HOW} Its cosines are corrected "
            "for few uses, and their 95% intervals are Student's, from the variance between the units that each "
            "answer names. They do not allow for the chance in training. Rates have 95% quasi-Poisson intervals. "
            f"A hollow point rests on fewer than {FEWEST_DOCUMENTS} documents or {FEWEST_SURE} uses, or little text.",
            f"Change was tested by {SHUFFLES} shuffles of those units between the periods. Where p is at most "
            f"{CHANGED_AT}, the two words that best show the change were chosen for the curves. Up to one in "
            f"{1 / CHANGED_AT:.0f} unchanged words would pass too. The examples favour words with a large "
            "change. The timeline command of w2vtui gives the same figures.",
        ]
