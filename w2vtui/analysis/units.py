"""Finds the field whose values are a contrast's units: what documents share, and carry to one group together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.amounts import likeliest
from w2vtui.corpus.conditions import Condition
from w2vtui.corpus.fields import Column, Fields

FEWEST_UNITS = 4  # on each side. With three there are ten ways to split, too few for any p-value to be under 0.05.
_LEAST_EFFECT = 1.1  # below this design effect, a field's values are as good as single documents
_LOOSELY, _NEARLY, _FIRMLY = 0.2, 0.5, 0.75  # degrees of nesting
_BEYOND_CHANCE = 1.65  # standard deviations. A unit taken in error costs some power; one missed gives false findings.
_LARGE_EFFECT = 3  # a design effect that cannot be ignored, however loosely the field nests
_SAME_SCALE = 0.1  # of a field's range


class _Candidate(NamedTuple):
    name: str
    design_effect: float  # how many times a test by document would count the evidence, were a value's documents alike
    nesting: float  # 1 if each value lies on one side, and 0 if its documents fall as by chance
    is_beyond_chance: bool
    sizes: tuple[int, int]  # the values on each side

    @property
    def nests(self) -> bool:
        matters = self.nesting >= _LOOSELY or self.design_effect >= _LARGE_EFFECT
        return self.design_effect >= _LEAST_EFFECT and (self.nesting >= _NEARLY or (matters and self.is_beyond_chance))

    def coarseness(self, documents: int) -> float:
        """Discounted for loose nesting, so that a president comes before a decade that is mostly one party's."""
        return (documents / sum(self.sizes) - 1) * self.nesting**2


def alone_if_blank(values: NDArray[np.integer]) -> NDArray[np.intp]:
    """Documents' values, numbered from 0, in which each -1 becomes a value of its own."""
    return np.where(values >= 0, values, values.max() + np.cumsum(values < 0)).astype(np.intp)


def _candidate(name: str, column: Column, leanings: NDArray[np.float64], lengths: NDArray[np.int64]) -> _Candidate:
    """`leanings` is above zero for the documents of side A and below it for B, and sums to zero in each stratum."""
    values, squares = alone_if_blank(column.codes.astype(np.intp) - 1), leanings**2
    effect = (np.bincount(values, leanings) ** 2).sum() / squares.sum()  # Kish's, with a correlation of 1
    if_nested = np.bincount(values) @ np.bincount(values, squares) / squares.sum()
    by_chance = np.sqrt(2 * max((np.bincount(values, squares) ** 2).sum() - squares @ squares, 0)) / squares.sum()
    is_a = np.bincount(values, np.sign(leanings) * lengths)[np.unique(values)] >= 0
    nesting, sizes = (effect - 1) / max(if_nested - 1, 1e-9), (int(is_a.sum()), int((~is_a).sum()))
    return _Candidate(name, effect, nesting, effect - 1 > _BEYOND_CHANCE * by_chance, sizes)


def _sizes(fields: Fields, name: str) -> NDArray[np.float64]:
    amounts = fields.amounts(name)
    return likeliest(amounts.sizes(amounts.are_dates))[fields.columns[fields.name_of(name)].codes]


def _is_same_scale(fields: Fields, first: str, second: str) -> bool:
    """Whether two fields tell the same amounts, as a year, a date and a decade do."""
    both = np.array([_sizes(fields, first), _sizes(fields, second)])
    ours, theirs = both[:, np.isfinite(both).all(axis=0)]
    return len(ours) > 0 and bool(np.median(abs(ours - theirs)) <= _SAME_SCALE * np.ptp(ours))


def find_unit(
    fields: Fields,
    conditions: list[Condition],
    is_a: NDArray[np.bool_],
    strata: NDArray[np.intp],
    lengths: NDArray[np.int64],
) -> str:
    """The coarsest field that nests, or nearly nests, in the groups; empty if documents are the units.

    The arguments hold only the groups' documents. A field with too few values is passed over for a finer one. If
    there is none, it is still the unit, and the test must refuse: three authors' books are not nine witnesses.
    """
    leanings = is_a - (np.bincount(strata, is_a) / np.maximum(np.bincount(strata), 1))[strata]
    named = {fields.name_of(condition.field) for condition in conditions}
    cut = [condition.field for condition in conditions if condition.is_cut]
    candidates = [_candidate(name, column, leanings, lengths) for name, column in fields.columns.items()]
    nested = [
        candidate
        for candidate in candidates
        if candidate.nests and not any(_is_same_scale(fields, name, candidate.name) for name in cut)
    ]
    if usable := [candidate for candidate in nested if min(candidate.sizes) >= FEWEST_UNITS]:
        return max(usable, key=lambda candidate: (candidate.coarseness(len(is_a)), candidate.name in named)).name
    scarce = [candidate for candidate in nested if candidate.nesting >= _FIRMLY]
    finest = max(scarce, key=lambda candidate: (sum(candidate.sizes), candidate.name in named), default=None)
    if finest is None:
        return ""
    has_many = len(fields.columns[finest.name].values) > 2 * FEWEST_UNITS  # unlike a rating or a gender
    # In `author=Eliot` and in `stars=1,2`, the values are the group itself and no sample of it.
    if finest.name in named:
        return finest.name if has_many and min(finest.sizes) > 1 else ""
    return finest.name if min(finest.sizes) > 1 or (has_many and max(finest.sizes) > 1) else ""
