"""Two groups of documents as units, and the permutation test of whether they put different things around a word."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import HALF_WEIGHT_AT
from w2vtui.analysis.grouping import group_by
from w2vtui.analysis.study import Study
from w2vtui.corpus.conditions import chosen_by, parse_conditions
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.stats import false_discovery_rates

FEWEST_UNITS = 4  # on each side. With three there are ten ways to split, too few for any p-value to be under 0.05.
MOST_UNITS = 128  # in a test, whose time grows with their square
SHUFFLES = 499
_WORDS_AT_ONCE = 250


@dataclass(frozen=True)
class Sides:
    a: str  # conditions; the second is empty for the rest
    b: str
    unit: str  # a field; empty for a document
    sizes: tuple[int, int]  # in units
    of_document: NDArray[np.intp]  # what is shuffled: a unit or a bundle of them; -1 for a document that is left out
    is_a: NDArray[np.bool_]  # for each of those
    is_member: NDArray[np.bool_]  # for each document, whether it is in either group
    notes: list[str]

    def names(self) -> tuple[str, str]:
        return self.a, self.b or "the rest"

    def units_on(self, side: int) -> NDArray[np.intp]:
        """Each document's unit, or -1 if it is not on this side (0 or 1)."""
        return np.where(self.is_a[self.of_document] != bool(side), self.of_document, -1)

    def described(self) -> list[str]:
        return [f"{name} ({self.counted(side)})" for side, name in enumerate(self.names())]

    def counted(self, side: int) -> str:
        size, unit = self.sizes[side], self.unit or "document"
        return counted(size, unit) if re.fullmatch("[a-z]*[^shxy]", unit) else f"{size:,} values of {unit}"


def _documents(study: Study, a: str, b: str, notes: list[str]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    fields, has_text = study.documents.fields, study.lengths > 0
    in_a = has_text & chosen_by(a, fields, notes)
    if b:
        in_b = has_text & chosen_by(b, fields, notes)
        if both := int(np.count_nonzero(in_a & in_b)):
            raise W2VError(f"The two groups share {counted(both, 'document')}.", "Choose conditions that part them.")
        return in_a, in_b
    in_b = has_text & ~in_a
    for condition in parse_conditions(a):  # a blank is not known to differ, unless it is what was asked about
        name = fields.name_of(condition.field)
        if "" not in condition.values and (blank := in_b & (fields.columns[name].codes == 0)).any():
            notes.append(f"Left out of the rest: {counted(int(blank.sum()), 'document')} with no {name}.")
            in_b &= ~blank
    return in_a, in_b


def _bundled(members: list[NDArray[np.intp]], notes: list[str]) -> list[list[NDArray[np.intp]]]:
    """Each side's units in bundles of one size, which are as free to change sides as the units are."""
    rng = np.random.default_rng(0)
    total, fewest = sum(map(len, members)), min(map(len, members))
    size = max(1, min(-(-total // MOST_UNITS), fewest // 16))
    room, sides = MOST_UNITS - min(fewest // size, MOST_UNITS // 2), []
    for units in members:
        count = min(len(units) // size, room)
        sides.append(
            list((units if total <= MOST_UNITS else rng.permutation(units))[: count * size].reshape(count, size))
        )
    if total > MOST_UNITS:
        used = " and ".join(f"{len(side) * size:,}" for side in sides)
        bundles = f", in random bundles of {size:,}" if size > 1 else ""
        notes.append(f"There are over {MOST_UNITS} units, so the test took {used} of them at random{bundles}.")
    return sides


def choose_sides(study: Study, a: str, b: str = "", unit: str = "") -> Sides:
    notes: list[str] = []
    in_a, in_b = _documents(study, a, b, notes)
    units, names = np.arange(len(in_a)), []
    if unit:
        groups = group_by(study, unit)
        unit, units, names = groups.field, groups.of_document, groups.names
        notes += groups.notes
    size = int(units.max()) + 2
    tokens_a, tokens_b = (np.bincount(units + 1, study.lengths * side, size)[1:] for side in (in_a, in_b))
    is_a, is_b = (tokens_a >= tokens_b) & (tokens_a > 0), tokens_b > tokens_a
    is_kept = (units >= 0) & np.where(is_a[units], in_a, in_b)
    if len(both := np.flatnonzero((tokens_a > 0) & (tokens_b > 0))):
        dropped = counted(int(np.count_nonzero((in_a | in_b) & (units >= 0) & ~is_kept)), "document")
        notes.append(
            f"On both sides: {listed([names[at] for at in both.tolist()])}. "
            f"Each counts only where it has more text, which leaves out {dropped}."
        )
    members = [np.flatnonzero(is_a), np.flatnonzero(is_b)]
    if min(map(len, members)) < FEWEST_UNITS:
        kind = f"values of {unit}" if unit else "documents"
        raise W2VError(
            f"Too few units: {a} has {len(members[0]):,} and {b or 'the rest'} has {len(members[1]):,}. "
            f"The test needs at least {FEWEST_UNITS} {kind} on each side.",
            "Widen the groups, or add texts.",
        )
    first, second = _bundled(members, notes)
    number = np.full(size, -1)
    for at, bundle in enumerate(first + second):
        number[bundle] = at
    sizes, is_first = (len(members[0]), len(members[1])), np.arange(len(first + second)) < len(first)
    return Sides(a, b, unit, sizes, np.where(is_kept, number[units], -1), is_first, is_kept, notes)


class Tested(NamedTuple):
    z: NDArray[np.float64]
    p: NDArray[np.float64]
    q: NDArray[np.float64]


def _agreements(means: Floats, styles: Floats, counts: NDArray[np.int64], splits: Floats, pairs: Floats) -> Floats:
    """For each word and split: how much more the units of a side agree with each other than with the other side's."""
    trust = (counts / (counts + HALF_WEIGHT_AT)).astype(np.float32)
    shares = trust / trust.sum(axis=1, keepdims=True)
    away, usual = ((values - shares[:, None] @ values) * trust[..., None] for values in (means, styles))
    # A unit's style is taken off only as far as this word follows it. More would give the word the groups' difference.
    slopes = np.vecdot(away, usual).sum(axis=1) / np.maximum(np.vecdot(usual, usual).sum(axis=1), 1e-20)
    away -= np.clip(slopes, 0, 1)[:, None, None] * usual
    products = away @ away.transpose(0, 2, 1)
    # The sum over pairs u ≠ v of (s_u − m)(s_v − m) products_uv, where s is a split and m its weighted mean. The rows
    # of `products` sum to zero, which leaves three products of matrices.
    first, second = np.triu_indices(splits.shape[1], 1)
    own, middle = np.diagonal(products, axis1=1, axis2=2), shares @ splits.T
    crossed = products[:, first, second] @ pairs.T
    return np.asarray(2 * crossed + 2 * middle * (own @ splits.T) - middle**2 * own.sum(axis=1, keepdims=True))


def run_test(
    means: Callable[[slice], Floats],
    styles: Floats,
    counts: NDArray[np.int64],
    is_a: NDArray[np.bool_],
    progress: Callable[[float], None],
) -> Tested:
    """Test each word.

    `counts` is by word and unit, and `means` gives some words' mean contexts by word, unit and dimension.
    `styles` holds each unit's mean context for all words.
    """
    rng = np.random.default_rng(0)
    splits = np.array([is_a, *(rng.permutation(is_a) for _ in range(SHUFFLES))], np.float32)
    first, second = np.triu_indices(len(is_a), 1)
    pairs = splits[:, first] * splits[:, second]
    z = np.empty((len(counts), len(splits)), np.float32)
    for start in range(0, len(counts), _WORDS_AT_ONCE):
        progress(start / len(counts))
        part = slice(start, start + _WORDS_AT_ONCE)
        scores = _agreements(means(part), styles, counts[part], splits, pairs)
        # The real split is standardised with the shuffled ones, so that by chance it is just one of them.
        z[part] = (scores - scores.mean(axis=1, keepdims=True)) / np.maximum(scores.std(axis=1, keepdims=True), 1e-12)
    # One word's shuffles cannot give a p-value small enough to survive thousands of tests, so all words' are pooled.
    pooled = np.sort(z[:, 1:], axis=None)
    ties = np.float32(1e-3)  # rounding must not lift the real split above a shuffle that repeats it
    p = (1 + len(pooled) - np.searchsorted(pooled, z[:, 0] - ties)) / (1 + len(pooled))
    return Tested(z[:, 0].astype(float), p, false_discovery_rates(p))
