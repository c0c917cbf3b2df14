"""Scores vectors on a set of questions of any kind."""

from collections.abc import Set
from dataclasses import replace

from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.question_sets import QuestionSet
from w2vtui.evaluation.score import Score
from w2vtui.vectors.vectors import Vectors

__all__ = ["RESTRICT", "Score", "evaluate"]

RESTRICT = 300_000


def evaluate(
    vectors: Vectors, questions: QuestionSet, restrict: int = RESTRICT, among: Set[str] | None = None
) -> Score:
    """`among` is a vocabulary that several models share, as `Candidates` spell it."""
    score = questions.score(Candidates(vectors, restrict, among))
    return replace(score, path=questions.path, columns=questions.columns)
