"""The word embedding association test (Caliskan, Bryson and Narayanan 2017)."""

import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.vectors.vectors import Vectors, Word, rows_of

Scores = NDArray[np.float64]
_LEAST_WORDS = 2
_MOST_EXACT = 200_000  # splits: ten words against ten
_SAMPLES = 99_999  # with the observed split, a round number
_BATCH = 2**20  # numbers shuffled at once


class Group(NamedTuple):
    name: str
    words: Sequence[str]


class Chance(NamedTuple):
    p: float  # one-sided
    splits: int  # that were tried, the observed one among them
    is_exact: bool


@dataclass(frozen=True)
class Association:
    groups: list[Group]  # X, Y, A and B, with only the words that were used
    missing: list[Group]
    scores: Scores  # of X's words and then Y's: the mean cosine to A less that to B
    effect: float
    chance: Chance  # from shuffling the targets, as the test is published
    attribute_chance: Chance  # from shuffling the attributes
    replica_effects: list[float]
    replica_scores: list[dict[str, float]]


def chance_of(scores: Scores, size: int, progress: Callable[[float], None] = lambda _: None) -> Chance:
    """The share of splits of the scores whose first group has a sum as high as the first `size` have."""
    if 2 * size > len(scores):  # the same question, asked of the smaller group
        scores, size = -scores[::-1], len(scores) - size
    least = scores[:size].sum() - 1e-12  # rounding must not split ties
    if (splits := math.comb(len(scores), size)) <= _MOST_EXACT:
        sums = np.fromiter(map(sum, itertools.combinations(scores.tolist(), size)), float, splits)
        return Chance(int(np.count_nonzero(sums >= least)) / splits, splits, True)
    random, step, reached = np.random.default_rng(0), max(_BATCH // len(scores), 1), 1
    for done in range(0, _SAMPLES, step):
        progress(done / _SAMPLES)
        shuffled = random.permuted(np.tile(scores, (min(step, _SAMPLES - done), 1)), axis=1)
        reached += int(np.count_nonzero(shuffled[:, :size].sum(axis=1) >= least))
    return Chance(reached / (_SAMPLES + 1), _SAMPLES + 1, False)


def _found(vectors: Vectors, groups: Sequence[Group]) -> tuple[list[list[Word]], list[Group]]:
    """Each group's words in the model, and those that it lacks."""
    members, lacking = [], []
    for group in groups:
        words, missing = vectors.members(group.words)
        if len(words) < _LEAST_WORDS:
            raise W2VError(
                f"{group.name} has {counted(len(words), 'word')} in the vocabulary; each list needs {_LEAST_WORDS}.",
                f"Missing: {listed(missing)}." if missing else "Add more; eight or more is usual.",
            )
        members.append(words)
        lacking.append(Group(group.name, missing))
    return members, lacking


def _refuse_overlap(groups: Sequence[Group]) -> None:
    for (role, first), (other_role, second) in itertools.combinations(zip("XYAB", groups, strict=True), 2):
        if shared := sorted(set(first.words) & set(second.words)):
            raise W2VError(
                f"{role} ({first.name}) and {other_role} ({second.name}) both hold {listed(shared)}.",
                "Keep each word in only one of the four lists.",
            )


def _leanings(vectors: Vectors, x: list[Word], y: list[Word], a: list[Word], b: list[Word]) -> Scores:
    targets, towards, away = (vectors.units(rows_of(words)).astype(np.float64) for words in (x + y, a, b))
    return np.asarray(targets @ (towards.mean(axis=0) - away.mean(axis=0)))


def _effect(scores: Scores, size: int) -> float:
    if (spread := scores.std(ddof=1)) < 1e-7:
        raise W2VError("Every target word leans the same, so there is no effect to measure.")
    return float((scores[:size].mean() - scores[size:].mean()) / spread)


def associate(
    vectors: Vectors,
    groups: Sequence[Group],
    replicas: Sequence[Vectors] = (),
    progress: Callable[[float], None] = lambda _: None,
) -> Association:
    """Whether X, more than Y, is nearer to A than to B."""
    (x, y, a, b), missing = _found(vectors, groups)
    used = [Group(group.name, [word.name for word in words]) for group, words in zip(groups, (x, y, a, b), strict=True)]
    _refuse_overlap(used)
    scores = _leanings(vectors, x, y, a, b)
    effect, effects, by_word = _effect(scores, len(x)), [], []
    for replica in replicas:
        with suppress(W2VError):  # resampling may have lost too many of the words
            found = _found(replica, used)[0]
            again = _leanings(replica, *found)
            effects.append(_effect(again, len(found[0])))
            by_word.append({word.name: float(score) for word, score in zip(found[0] + found[1], again, strict=True)})
    chance = chance_of(scores, len(x), lambda share: progress(share / 2))
    attribute_chance = chance_of(_leanings(vectors, a, b, x, y), len(a), lambda share: progress((1 + share) / 2))
    return Association(used, missing, scores, effect, chance, attribute_chance, effects, by_word)
