"""Two groups of documents, as the units that a test may shuffle between them."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.grouping import group_by
from w2vtui.analysis.study import Study
from w2vtui.corpus.conditions import chosen_by, parse_conditions
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError

FEWEST_UNITS = 4  # on each side. With three there are ten ways to split, too few for any p-value to be under 0.05.
MOST_UNITS = 128  # in a test, whose time grows with their square


@dataclass(frozen=True)
class Sides:
    a: str  # conditions; the second is empty for the rest
    b: str
    unit: str  # a field; empty for a document
    sizes: tuple[int, int]  # in units
    of_document: NDArray[np.intp]  # what is shuffled: a unit or a bundle of them; -1 for a document that is left out
    is_a: NDArray[np.bool_]  # for each of those
    notes: list[str]

    def names(self) -> tuple[str, str]:
        return self.a, self.b or "the rest"

    def units_on(self, side: int) -> NDArray[np.intp]:
        """As `of_document`, with only the first or the second side."""
        return np.where(self.is_a[self.of_document] != bool(side), self.of_document, -1)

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
    chance, total, fewest = np.random.default_rng(0), sum(map(len, members)), min(map(len, members))
    size = max(1, min(-(-total // MOST_UNITS), fewest // 16))
    room, sides = MOST_UNITS - min(fewest // size, MOST_UNITS // 2), []
    for units in members:
        count = min(len(units) // size, room)
        sides.append(
            list((units if total <= MOST_UNITS else chance.permutation(units))[: count * size].reshape(count, size))
        )
    if total > MOST_UNITS:
        used = " and ".join(f"{len(side) * size:,}" for side in sides)
        bundles = f", in random bundles of {size:,}" * (size > 1)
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
    return Sides(a, b, unit, sizes, np.where(is_kept, number[units], -1), is_first, notes)
