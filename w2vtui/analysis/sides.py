"""The two groups of a contrast, as units that can be shuffled between them."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.grouping import Groups, group_by, round_step
from w2vtui.analysis.study import Study
from w2vtui.analysis.units import FEWEST_UNITS, alone_if_blank, find_unit
from w2vtui.corpus.conditions import Condition, chosen_by, parse_conditions
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError

DOCUMENT = "document"  # the unit that is no field
MOST_UNITS = 128  # in a test, whose time grows with their square
_FEWEST_SPLITS = math.comb(2 * FEWEST_UNITS, FEWEST_UNITS)

Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]
_OF_TIMES = {"<": "before", "<=": "up to", ">": "after", ">=": "from"}
_SIGNS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least", "=": "", "!=": "not"}


def in_words(condition: Condition) -> str:
    """Without its field: "before 1914", or "Whig or Federalist"."""
    signs = _SIGNS | _OF_TIMES if re.search("(?i)year|date|decade", condition.field) else _SIGNS
    values = [value or "blank" for value in condition.values]
    return f"{signs[condition.sign]} {' or '.join(values) if len(values) < 3 else listed(values, 3)}".strip()


@dataclass(frozen=True)
class Sides:
    a: str  # conditions; the second is empty for the rest
    b: str
    unit: str  # a field, or DOCUMENT
    within: str  # what is held fixed, in words; empty for nothing
    sizes: tuple[int, int]  # in units
    of_document: Numbers  # what is shuffled: a unit or a bundle of them; -1 for a document that is left out
    is_a: Mask  # for each of those
    strata: Numbers  # for each of those. It changes places only with others of its stratum.
    is_member: Mask  # for each document, whether it is in either group
    notes: list[str]

    def names(self) -> tuple[str, str]:
        return self.a, self.b or "the rest"

    def _only_field(self) -> str:
        fields = {condition.field.casefold() for condition in parse_conditions(f"{self.a};{self.b}")}
        return fields.pop() if len(fields) == 1 else ""

    def plain_names(self) -> list[str]:
        """For a figure. If all the conditions have one field, the title names it."""
        form = "{1}" if self._only_field() else "{0} {1}"
        return [
            ", ".join(form.format(one.field, in_words(one)) for one in parse_conditions(conditions)) or "the rest"
            for conditions in (self.a, self.b)
        ]

    def title(self, subject: str) -> str:
        by = f", by {field}" if (field := self._only_field()) else ""
        return f"{subject}{by}: {' against '.join(self.plain_names())}"

    def by_unit(self, values: NDArray[np.int64]) -> NDArray[np.int64]:
        """The sums of a value of each document."""
        return np.bincount(self.of_document + 1, values, len(self.is_a) + 1)[1:].astype(np.int64)

    def units_on(self, side: int) -> Numbers:
        """Each document's unit, or -1 if it is not on this side (0 or 1)."""
        return np.where(self.is_a[self.of_document] != bool(side), self.of_document, -1)

    def described(self) -> list[str]:
        return [f"{name} ({self.counted(side)})" for side, name in enumerate(self.names())]

    def counted(self, side: int) -> str:
        size, unit = self.sizes[side], self.unit
        return counted(size, unit) if re.fullmatch("[a-z]*[^shxy]", unit) else f"{size:,} values of {unit}"

    def design(self) -> str:
        return f"by {self.unit}, within {self.within}" if self.within else f"by {self.unit}"


def _documents(study: Study, a: str, b: str, notes: list[str]) -> tuple[Mask, Mask]:
    fields, has_text = study.documents.fields, study.lengths > 0
    in_a = has_text & chosen_by(a, fields, notes)
    if b:
        in_b = has_text & chosen_by(b, fields, notes)
        if both := int(np.count_nonzero(in_a & in_b)):
            raise W2VError(f"The two groups share {counted(both, 'document')}.", "Choose conditions that part them.")
        return in_a, in_b
    in_b = has_text & ~in_a
    for condition in parse_conditions(a):
        unknown = in_b & condition.is_undecided(fields)
        if unknown.any() and not condition.is_cut:  # which has said so itself
            left_out = counted(int(unknown.sum()), "document")
            notes.append(f"Left out of the rest: {left_out} with no {fields.name_of(condition.field)}.")
        in_b &= ~unknown
    return in_a, in_b


def _in_shared_strata(strata: Numbers, in_a: Mask, in_b: Mask) -> Mask:
    """The groups' documents whose stratum has some of each group."""
    return (in_a | in_b) & (strata >= 0) & np.isin(strata, np.intersect1d(strata[in_a], strata[in_b]))


def _units(study: Study, unit: str, keeps_blanks: bool, notes: list[str]) -> tuple[str, Numbers, list[str]]:
    """The unit's name, each document's unit or -1, and the units' names."""
    if not unit or (unit.casefold() == DOCUMENT and DOCUMENT not in map(str.casefold, study.documents.fields.columns)):
        return DOCUMENT, np.arange(len(study.lengths)), []
    groups = group_by(study, unit)
    if not keeps_blanks:
        notes += groups.notes
        return groups.field, groups.of_document, groups.names
    if blanks := int(np.count_nonzero((study.lengths > 0) & (groups.of_document < 0))):
        notes.append(f"A document with no {groups.field} is a unit by itself ({blanks:,} in all).")
    return groups.field, alone_if_blank(groups.of_document), groups.names


def _in_main_part(units: Numbers, parts: NDArray[np.integer], tokens: NDArray[np.int64]) -> Mask:
    """The documents that have tokens, and lie in the part where their unit has most. A tie goes to the lower part."""
    used = np.flatnonzero(tokens)
    keys = units[used].astype(np.int64) * (parts.max() + 1) + parts[used]
    _, first, cells = np.unique(keys, return_index=True, return_inverse=True)
    largest_first = np.argsort(-np.bincount(cells, tokens[used]), kind="stable")
    _, main = np.unique(units[used[first[largest_first]]], return_index=True)
    is_in = np.zeros(len(units), bool)
    is_in[used] = np.isin(cells, largest_first[main])
    return is_in


def _bundled(members: list[Numbers]) -> list[Numbers]:
    """Each side's units in bundles of one size, a row each, which are as free to change sides as the units are."""
    rng = np.random.default_rng(0)
    total, fewest = sum(map(len, members)), min(map(len, members))
    size = max(1, min(-(-total // MOST_UNITS), fewest // 16))
    room = MOST_UNITS - min(fewest // size, MOST_UNITS // 2)
    return [rng.permutation(units)[: min(len(units) // size, room) * size].reshape(-1, size) for units in members]


def _matched(members: list[Numbers], stratum_of: Numbers) -> list[Numbers]:
    """Bundles in which row n of one side has the same strata as row n of the other, so that the two can swap."""
    rng, room = np.random.default_rng(0), int(stratum_of.max()) + 1
    quotas = np.minimum(*(np.bincount(stratum_of[units], minlength=room) for units in members))
    size = -(-int(quotas.sum()) // (MOST_UNITS // 2))
    chosen, sides = rng.permutation(quotas.sum())[: quotas.sum() // size * size].reshape(-1, size), []
    for units in members:
        units = units[np.lexsort((rng.random(len(units)), stratum_of[units]))]
        strata = stratum_of[units]
        places = np.arange(len(units)) - np.searchsorted(strata, strata)  # within the stratum
        sides.append(units[places < quotas[strata]][chosen])
    return sides


def _shuffled(members: list[Numbers], stratum_of: Numbers, notes: list[str]) -> tuple[list[Numbers], Numbers]:
    """What is shuffled: for each side, rows of units. Then the stratum of each row."""
    total, strata = sum(map(len, members)), stratum_of[np.concatenate(members)]
    if total <= MOST_UNITS:
        return [units[:, None] for units in members], strata
    if np.ptp(strata):
        rows = _matched(members, stratum_of)
        strata = np.tile(np.arange(len(rows[0])), 2)
    else:
        rows = _bundled(members)
        strata = np.zeros(sum(map(len, rows)), np.intp)
    (_, size), (first, second) = rows[0].shape, (side.size for side in rows)
    taken = "them all" if first + second == total else f"{first:,} and {second:,} of them at random"
    bundles = f", in random bundles of {size:,}" if size > 1 else ""
    notes.append(f"There are over {MOST_UNITS} units, so the test took {taken}{bundles}.")
    return rows, strata


def _ways_to_split(members: list[Numbers], stratum_of: Numbers) -> int:
    """Counted only as far as it takes to tell whether they are enough."""
    room = int(stratum_of.max()) + 1
    in_a, in_b = (np.minimum(np.bincount(stratum_of[units], minlength=room), _FEWEST_SPLITS) for units in members)
    return math.prod(math.comb(a + b, a) for a, b in np.column_stack([in_a, in_b])[in_a > 0][:_FEWEST_SPLITS].tolist())


def _held_fixed(within: Groups) -> str:
    if not within.step:
        return within.field
    return f"{within.field} by {within.step}" if within.step.isalpha() else f"{within.field} in steps of {within.step}"


def _too_few(a: str, b: str, unit: str, sizes: tuple[int, int]) -> W2VError:
    kind, remedy = "documents", "Widen the groups, or add texts."
    if unit != DOCUMENT:
        kind = f"values of {unit}"
        remedy += f" To compare just these texts, habits of one {unit} included, use --unit {DOCUMENT}."
    return W2VError(
        f"Too few units: {a} has {sizes[0]:,} and {b or 'the rest'} has {sizes[1]:,}. "
        f"The test needs at least {FEWEST_UNITS} {kind} on each side.",
        remedy,
    )


def _too_few_within(study: Study, within: Groups, unit: str) -> W2VError:
    if within.step:
        remedy = "Use a larger --step, or groups that overlap more."
    elif step := round_step(next(field for field in study.fields if field.name == within.field)):
        remedy = f"Group its values, as with --step {step}."
    else:
        remedy = "Hold fixed a field whose values have several units, of both groups."
    by = f", comparing by {unit}" if unit else ""
    return W2VError(f"Too few units of the two groups meet within {_held_fixed(within)}{by}.", remedy)


def _on_one_side(units: Numbers, names: list[str], in_b: Mask, tokens: NDArray[np.int64], notes: list[str]) -> Mask:
    """The documents that stay when each unit keeps to the side where it has more text."""
    stays = _in_main_part(units, in_b.astype(np.intp), tokens)
    if len(left := units[(tokens > 0) & ~stays]):
        notes.append(
            f"On both sides: {listed([names[at] for at in np.unique(left).tolist()])}. "
            f"Each counts only where it has more text, which leaves out {counted(len(left), 'document')}."
        )
    return stays


def _found_unit(study: Study, conditions: str, in_a: Mask, strata: Numbers, is_kept: Mask) -> str:
    kept = np.flatnonzero(is_kept)
    if not len(kept):
        return ""
    fields = study.documents.fields.taken(kept)
    return find_unit(fields, parse_conditions(conditions), in_a[kept], strata[kept], study.lengths[kept])


def choose_sides(study: Study, a: str, b: str = "", unit: str = "", within: str = "", step: str = "") -> Sides:
    """With no `unit`, it is found from the fields."""
    notes: list[str] = []
    in_a, in_b = _documents(study, a, b, notes)
    fixed = group_by(study, within, step) if within else None
    strata = fixed.of_document if fixed else np.zeros(len(in_a), np.intp)
    is_shared = _in_shared_strata(strata, in_a, in_b)
    field = unit or _found_unit(study, f"{a};{b}", in_a, strata, is_shared)
    unit, units, names = _units(study, field, not unit, notes)
    is_kept = (units >= 0) & (is_shared if fixed else in_a | in_b)
    is_kept = _on_one_side(units, names, in_b, study.lengths * is_kept, notes)
    if fixed:
        in_main = _in_main_part(units, strata, study.lengths * is_kept)
        stays = _in_shared_strata(strata, in_a & in_main, in_b & in_main)
        notes += fixed.notes
        if left := int(np.count_nonzero((in_a | in_b) & (strata >= 0) & (is_kept | ~is_shared) & ~stays)):
            notes.append(
                f"Holding {fixed.field} fixed leaves out {counted(left, 'document')}: a unit counts only in the "
                f"{'period' if step else fixed.field} with most of its text, and only if the other group is there."
            )
        is_kept = stays

    members = [np.unique(units[is_kept & side]) for side in (in_a, in_b)]
    sizes, stratum_of = (len(members[0]), len(members[1])), np.zeros(units.max() + 2, np.intp)
    stratum_of[units[is_kept]] = strata[is_kept]
    if min(sizes) < FEWEST_UNITS or _ways_to_split(members, stratum_of) < _FEWEST_SPLITS:
        raise _too_few_within(study, fixed, field) if fixed else _too_few(a, b, unit, sizes)
    (first, second), row_strata = _shuffled(members, stratum_of, notes)
    rows, row_of = np.arange(len(first) + len(second)), np.full(len(stratum_of), -1)
    row_of[np.vstack([first, second])] = rows[:, None]
    of_document, held = np.where(is_kept, row_of[units], -1), _held_fixed(fixed) if fixed else ""
    return Sides(a, b, unit, held, sizes, of_document, rows < len(first), row_strata, is_kept, notes)
