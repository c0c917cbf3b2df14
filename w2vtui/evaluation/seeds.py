"""Compares settings, and not models: by the mean score over seeds, and with the seeds' luck counted as chance.

A seed changes a score in two ways. It gets some questions right and others wrong, which the spread over questions
already counts. It can also make the whole model better or worse, which shows only between seeds.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2vtui.evaluation.intervals import Numbers
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.standings import Standing, compared, difference_interval
from w2vtui.stats import t_quantile

# One seed cannot show its own luck, so a whole model is taken to vary as a score on this many questions does.
# docs/performance.md has what real runs vary by.
_AS_QUESTIONS = 10_000


def _mean(rows: Sequence[Numbers]) -> Numbers:
    """By question, over the seeds that answered it."""
    counts = np.count_nonzero(~np.isnan(rows), axis=0)
    return np.where(counts > 0, np.nansum(rows, axis=0) / np.maximum(counts, 1), np.nan)


def _mean_value(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if len(known) == len(values) else None


def mean_score(scores: Sequence[Score]) -> Score:
    """The mean of several models' scores on one task."""
    first = scores[0]
    if len(scores) == 1:
        return first
    spreads = [spread for score in scores if (spread := score.uncertainty)]
    outcomes = [score.outcomes for score in scores if score.outcomes is not None]
    spread = None
    if len(spreads) == len(scores):
        extra = sum(spread.extra_variance for spread in spreads) / len(spreads) ** 2
        spread = replace(spreads[0], influence=_mean([spread.influence for spread in spreads]), extra_variance=extra)
    return replace(
        first,
        score=_mean_value([score.score for score in scores]),
        sections=[mean_score(parts) for parts in zip(*(score.sections for score in scores), strict=True)],
        mistakes=[],
        baselines={name: _mean_value([score.baselines.get(name) for score in scores]) for name in first.baselines},
        outcomes=_mean(outcomes) if len(outcomes) == len(scores) else None,
        spread=spread,
    )


@dataclass(frozen=True)
class SeedNoise:
    """The variance of a score from seed to seed, and the degrees of freedom of that estimate."""

    variance: float
    of_whole_model: float  # the part of it that the spread over questions does not count
    freedom: int

    @classmethod
    def of(cls, settings: Sequence[Sequence[Score]]) -> "SeedNoise":
        """Each setting has a score for each seed. They are pooled, since a few seeds of one say little."""
        squares, by_questions, freedom = 0.0, 0.0, 0
        for scores in settings:
            mean = mean_score(scores)
            if len(scores) == 1 or mean.score is None or mean.spread is None:
                continue
            freedom += len(scores) - 1
            for score in scores:
                assert score.score is not None and score.uncertainty
                by_questions += replace(score.uncertainty.minus(mean.spread), extra_variance=0.0).variance()
                by_questions += score.uncertainty.extra_variance * (1 - 1 / len(scores))
                squares += (score.score - mean.score) ** 2
        if freedom:
            return cls(squares / freedom, max(squares - by_questions, 0.0) / freedom, freedom)
        highest = max(scores[0].score or 0.0 for scores in settings)
        of_one = (1 - highest**2) ** 2 if settings[0][0].measure.is_correlation else highest * (1 - highest)
        return cls(0.0, of_one / _AS_QUESTIONS, _AS_QUESTIONS)

    def margin(self, by_questions: float, seeds: int, comparisons: int) -> float:
        """The margin of two means of so many seeds, given that of their questions, at 95% for all the comparisons.

        It is never less than a t-test of the seeds alone would give, which holds however few the questions are.
        """
        scale = t_quantile(0.025 / comparisons, self.freedom) * math.sqrt(2 / seeds)
        return max(math.hypot(by_questions, scale * math.sqrt(self.of_whole_model)), scale * math.sqrt(self.variance))


@dataclass(frozen=True)
class SettingStanding(Standing):
    """A setting's mean score, and how it compares with the highest. Its `interval` is over questions alone."""

    margin: float | None = None  # the largest difference that questions and seeds together explain

    @property
    def within_chance(self) -> bool | None:
        return None if self.margin is None else abs(self.difference or 0) <= self.margin

    def gap_text(self) -> str:
        if self.difference is None or self.margin is None:
            return super().gap_text()
        return f"{self.score.figure(self.difference)} ± {self.score.figure(self.margin)}"

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"margin": self.margin}


def compared_settings(
    means: Sequence[Standing], texts: Sequence[Hashable], seeds: int, noise: SeedNoise
) -> list[Standing]:
    """Each beside the highest, as `compared` gives them, but with the seeds' noise in the verdicts.

    Whether the highest is truly best is one question however many settings there are, and two-sided tests of it
    against each answer that at 5% (rank verification). Only failing that is every pair counted, to say which are worse.
    """
    alone = [SettingStanding(mean.name, mean.score, mean.words) for mean in means]
    found = compared(alone, texts)
    top = next((standing for standing in found if standing.is_best), None)
    if top is None or not top.rivals:
        return found

    def with_margin(standing: Standing, comparisons: int) -> Standing:
        assert isinstance(standing, SettingStanding)
        if not (interval := standing.interval and difference_interval(standing.score, top.score, comparisons)):
            return standing
        return replace(standing, margin=noise.margin((interval[1] - interval[0]) / 2, seeds, comparisons))

    has_winner = all(with_margin(rival, 1).within_chance is False for rival in top.rivals)
    found = [with_margin(standing, 1 if has_winner else math.comb(len(top.rivals) + 1, 2)) for standing in found]
    rivals = tuple(standing for standing in found if not standing.is_best and standing.score.score is not None)
    return [replace(standing, rivals=rivals) if standing.is_best else standing for standing in found]
