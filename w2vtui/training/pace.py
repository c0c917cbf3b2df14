"""How large a run's steps are.

A step of skip-gram moves an output row by the gradients of whole windows at once. The same gradients, taken one by one,
would be steadier. So where that matters, the run takes smaller steps.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vtui.settings import Settings

# A word's travel is the rate times its pairs in an epoch. Past this, it gains less than it loses to the steps' noise.
_AMPLE_TRAVEL = 30
_FEW_SUCCESSORS = 3  # a word with more is learned more slowly, by the root of their number
_LARGE_STEP = 0.6  # the rate times the pairs of a window
_HUGE_STEP = 1.0  # which the limit alone leaves too noisy
_LONGEST_MOVE = 2.5
_WILD_RATE = 1.0  # too high for even one pair. The run should diverge and say so, not end with poor vectors.
_STAIR = 10_000  # tokens that gensim trains at one rate


@dataclass(frozen=True)
class Pace:
    settings: Settings
    share: float = 1.0  # of the rate that was asked for
    steady: float = 0.0  # the share of the run before the rate falls
    longest_move: float = 0.0  # of an output's score in a step; 0 where steps are too small to need watching
    is_careful: bool = False  # whether windows must not share a step

    def rate_at(self, done: float) -> float:
        """When this share of the run is done."""
        fallen = (done - self.steady) / (1 - self.steady) if done > self.steady else 0.0
        return self.share * (self.settings.lr + (self.settings.min_lr - self.settings.lr) * fallen)


def _pairs_of_a_window(settings: Settings, sentence: float) -> float:
    """On average, and at least one. A sentence's ends cut windows short."""
    reaches = np.arange(settings.window if settings.fixed_window else 1, settings.window + 1)
    within = np.minimum(reaches, (length := max(sentence, 2)) - 1)
    return float(np.mean(2 * within - within * (within + 1) / length))


def pace_for(settings: Settings, tokens: int, sentence: float, uses: float, successors: Callable[[], float]) -> Pace:
    """`sentence` is the mean length, and `uses` the median word's count, after subsampling.

    `successors` counts the distinct words that follow such a word. It reads the corpus, so it is seldom asked.
    """
    # A rate that falls by stairs has a higher mean than a straight line, and tiny runs count on that.
    stairs, rest = divmod(tokens, _STAIR)
    steady = (stairs * _STAIR**2 + rest**2) / tokens**2 / settings.epochs
    is_by_pair = settings.objective == "negative" and not settings.share_negatives
    if settings.architecture == "cbow" or settings.objective == "softmax" or is_by_pair or settings.lr > _WILD_RATE:
        return Pace(settings, steady=steady)
    pairs = _pairs_of_a_window(settings, sentence)
    travel = (settings.lr + settings.min_lr) * uses * pairs
    room = _AMPLE_TRAVEL / travel if travel else math.inf
    if room < 1:
        room *= math.sqrt(max(successors() / _FEW_SUCCESSORS, 1))
    share = min(math.pow(min(room, 1), 2 / 3), math.sqrt(_HUGE_STEP / max(settings.lr * pairs, _HUGE_STEP)))
    share = max(share, 1 / pairs)  # the mean of a window's gradients is as steady as one
    is_large = settings.lr * share * pairs > _LARGE_STEP
    steady = min(steady, max(room - 1, 0.0))
    return Pace(settings, share, steady, _LONGEST_MOVE if is_large else 0.0, share < 1 or is_large)
