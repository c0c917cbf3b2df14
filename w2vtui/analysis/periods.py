"""A timeline's documents, in periods and in units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.course import FEWEST_SCORED
from w2vtui.analysis.grouping import MOST_PERIODS, Groups, axis_of, group_by, round_step
from w2vtui.analysis.sides import DOCUMENT
from w2vtui.analysis.study import Study, Term
from w2vtui.analysis.units import alone_if_blank, find_unit
from w2vtui.corpus.census import FieldCensus, census_of_field
from w2vtui.corpus.conditions import Condition
from w2vtui.corpus.fields import ADD_FIELDS, NoFieldsError
from w2vtui.errors import UsageError

Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]

_TIME_NAMES = ("year", "date", "time", "decade", "period")
_MOST_LINES = 12
_PERIODS_TRIED = (12, 8, 5)  # at most, in a timeline that chooses its own step
_MOST_BLANK = 0.25  # the share of those that may have too few uses for a meaning
_FEWEST_SPARE = 3  # units beyond the first of each period, from which to learn how much units differ


def _is_named_as_time(field: FieldCensus) -> bool:
    return field.is_ordered and any(name in field.name.lower() for name in _TIME_NAMES)


def is_time(field: FieldCensus) -> bool:
    return _is_named_as_time(field) or field.are_dates


def likeliest_field(fields: list[FieldCensus]) -> FieldCensus:
    """The field to follow a word through: a time, or else one with few values, or else a number."""

    def fitness(field: FieldCensus) -> tuple[bool, ...]:
        return _is_named_as_time(field), is_time(field), 1 < field.distinct <= 40, field.is_ordered

    return max(fields, key=fitness)


def _periods(study: Study, typed: str, step: str, breaks: str, among: Mask | None) -> Groups:
    fields, is_chosen = study.documents.fields, study.is_chosen if among is None else among
    name = fields.name_of(typed)
    # Sorting a million timestamps into groups, only to refuse them, would take long.
    codes = np.flatnonzero(np.bincount(fields.columns[name].codes[is_chosen]))
    some = {fields.columns[name].values[code].casefold() for code in codes[: 10 * MOST_PERIODS].tolist() if code}
    size = int(np.count_nonzero(codes))
    if step or breaks or len(some) <= MOST_PERIODS:
        groups = group_by(study, typed, step, True, breaks, among)
        if (size := len(groups.names)) <= MOST_PERIODS:
            return groups
    better = round_step(census_of_field(fields, name, is_chosen))
    raise UsageError(
        f"{name} has {size:,} {'periods' if step else 'values'}, and a timeline holds {MOST_PERIODS:,}.",
        f"Try --step {better}." if better else "Use `w2vtui counts`, or choose some with --where.",
    )


def round_steps(field: FieldCensus) -> list[str]:
    """The finest first."""
    return list(dict.fromkeys(round_step(field, most) for most in _PERIODS_TRIED))


def chosen_step(study: Study, term: Term, typed: str) -> str:
    fields = study.documents.fields
    field = census_of_field(fields, fields.name_of(typed), study.is_chosen if term.among is None else term.among)
    return finest_step(study, term, round_steps(field), lambda step: _periods(study, typed, step, "", term.among))


def finest_step(study: Study, term: Term, steps: Sequence[str], groups_at: Callable[[str], Groups]) -> str:
    """The first step at which most periods have a meaning. A word too rare for any gets the first."""
    if not steps[0]:
        return ""
    for step in steps:
        groups = groups_at(step)
        uses = groups.sums(study.counts(term))[groups.sums(study.lengths) > 0]
        if len(uses) and np.mean(uses < FEWEST_SCORED) <= _MOST_BLANK:
            return step
    return steps[0]


def members_of(owners: Numbers, count: int) -> list[Numbers]:
    """For each owner, the places in the array that are its own. Those of -1 are nobody's."""
    order = np.argsort(owners.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(owners + 1, minlength=count + 1))[:-1])[1:]


def pairs_of(periods: Numbers, units: Numbers) -> tuple[Numbers, Numbers]:
    """A unit counts anew in each period. Gives the pair that each thing belongs to, and each pair's period."""
    room = int(units.max(initial=0)) + 1
    pairs, numbers = np.unique(periods.astype(np.int64) * room + units, return_inverse=True)
    return numbers, pairs // room


def are_enough(periods: Numbers, units: Numbers) -> bool:
    owners = pairs_of(periods, units)[1]
    return len(owners) - len(np.unique(owners)) >= _FEWEST_SPARE


@dataclass(frozen=True)
class Units:
    name: str  # a field, or DOCUMENT
    of_document: Numbers


class Periods:
    """With a split, each of its groups has all the periods, and one group's follow another's."""

    def __init__(
        self, study: Study, term: Term, by: str = "", step: str = "", breaks: str = "", split: str = ""
    ) -> None:
        self._study, among = study, term.among
        if not by:
            if not study.fields:
                raise NoFieldsError("The documents have no year or other field yet.", ADD_FIELDS)
            by = likeliest_field(study.fields).name
            step = step or chosen_step(study, term, by)
        self.groups = _periods(study, by, "" if breaks else step, breaks, among)
        self.axis = axis_of(study, by, self.groups, are_named=bool(breaks))
        self.split = group_by(study, split, among=among) if split else None
        self.notes = list(self.groups.notes)
        self.of_document, self.count = self.groups.of_document, len(self.groups.names)
        if self.split:
            if self.split.field == self.groups.field:
                raise UsageError(f"The periods are already those of {self.split.field}.", "Split by another field.")
            lines = len(self.split.names)
            if lines > _MOST_LINES or lines * self.count > MOST_PERIODS:
                raise UsageError(
                    f"{self.split.field} has {lines:,} values, and a timeline holds {_MOST_LINES} lines and "
                    f"{MOST_PERIODS:,} points.",
                    "Choose some with --where, or use a larger --step.",
                )
            is_in = (self.of_document >= 0) & (self.split.of_document >= 0)
            self.of_document = np.where(is_in, self.split.of_document * self.count + self.of_document, -1)
            self.count *= lines
            self.notes += self.split.notes
        self.used = np.flatnonzero((self.of_document >= 0) & (study.lengths > 0))

    @cached_property
    def members(self) -> list[Numbers]:
        return members_of(self.of_document, self.count)

    def _nesting_field(self, groups: Groups, is_ordered: bool) -> str:
        """The unit of a contrast between the first half of the groups and the second."""
        places = groups.of_document[self.used]
        if not len(places) or not np.ptp(places):
            return ""
        is_first = places < max(np.median(places), places.min() + 1)
        fields, lengths = self._study.documents.fields.taken(self.used), self._study.lengths[self.used]
        parting = [Condition(groups.field, "<" if is_ordered else "=", ("",))]
        name = find_unit(fields, parting, is_first, np.zeros(len(places), np.intp), lengths)
        return "" if name in (self.groups.field, self.split and self.split.field) else name

    def units(self, typed: str) -> Units:
        """Those that were asked for, or else found from the fields. Documents stand in where those are too few."""
        field = typed or self._nesting_field(self.groups, self.axis.is_ordered)
        field = field or (self._nesting_field(self.split, False) if self.split else "")
        documents, names = Units(DOCUMENT, np.arange(len(self.of_document))), self._study.documents.fields.columns
        if not field or (field.casefold() == DOCUMENT and DOCUMENT not in map(str.casefold, names)):
            return documents
        values = group_by(self._study, field)
        name, of_document = values.field, alone_if_blank(values.of_document)
        if are_enough(self.of_document[self.used], of_document[self.used]):
            return Units(name, of_document)
        self.notes.append(
            f"Too few periods have more than one {name}, so the intervals are by document. "
            f"They do not allow for the habits of one {name}."
        )
        return documents
