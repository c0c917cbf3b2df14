"""A sample of a word's uses, sorted into senses, and the changes that a person can make to that."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.sense_graph import Labels, UseGraph
from w2vtui.analysis.study import Study
from w2vtui.analysis.use_vectors import UseVectors
from w2vtui.errors import W2VError
from w2vtui.stats import unit_rows
from w2vtui.storage.kept_senses import MOST_SENSES, KeptSense, Use

SAMPLE = 3000  # uses


def sample_of(found: NDArray[np.intp]) -> NDArray[np.intp]:
    if len(found) <= SAMPLE:
        return found
    return found[np.sort(np.random.default_rng(0).choice(len(found), SAMPLE, replace=False))]


def _named(study: Study, found: NDArray[np.intp]) -> NDArray[np.int64]:
    """Each of all a word's uses as a row of (document's key, place), which no condition or mended reader shifts."""
    keys = study.remembered("keys", None, study.documents.keys)[study.documents.holding(found[:, 0])]
    order, places = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int64)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return np.column_stack([keys, places])


def _rows_of(named: NDArray[np.int64], wanted: list[Use]) -> NDArray[np.intp]:
    """The row of each wanted use, or -1 where the text no longer has it."""
    keys, places = np.array(wanted, np.int64).reshape(-1, 2).T
    order = np.argsort(named[:, 0], kind="stable")
    first, end = (np.searchsorted(named[order, 0], keys, side) for side in ("left", "right"))
    return np.where(first + places < end, order.take(first + places, mode="clip"), -1)


@dataclass(frozen=True, eq=False)
class Sorting:
    uses: UseVectors
    labels: Labels  # for each of its uses, from 0
    is_moved: NDArray[np.bool_]  # by a person, so that nothing else moves it
    names: tuple[str, ...]  # that a person gave; one for each sense, and mostly empty

    @classmethod
    def of(cls, uses: UseVectors, labels: Labels) -> "Sorting":
        return cls(uses, labels, np.zeros(len(labels), bool), ("",) * (int(labels.max()) + 1))

    @cached_property
    def _graph(self) -> UseGraph:
        return UseGraph.of(self.uses)

    def labels_of(self, found: NDArray[np.intp]) -> Labels:
        """Of any uses. Those outside the sample go to the sense whose uses they are most like."""
        at = self.uses.rows_of(found)
        labels = self.labels[at]
        if len(self.names) > 1 and (is_outside := at < 0).any():
            labels[is_outside] = self.uses.classified(self.labels, found[is_outside])
        return labels

    def typicality(self, found: NDArray[np.intp]) -> NDArray[np.float64]:
        """How near each use is to its own sense and how far from the next. Moved ones lead; the sample's follow."""
        sums = np.eye(len(self.names), dtype=np.float32)[self.labels].T @ self.uses.vectors
        cosines = self.uses.vectors @ unit_rows(sums).T
        is_own = self.labels[:, None] == np.arange(len(self.names))
        scores = 2 * cosines[is_own] - np.where(is_own, 0, cosines).max(axis=1) + 10 * self.is_moved
        return np.asarray(np.append(scores, -np.inf)[self.uses.rows_of(found)])

    # Corrections

    def _with(self, labels: Labels) -> "Sorting":
        """A new label is a new sense, and a sense that has lost its uses goes."""
        used, labels = np.unique(labels, return_inverse=True)
        if len(used) > MOST_SENSES:
            raise W2VError(f"A word can have at most {MOST_SENSES} senses.")
        return replace(self, labels=labels, names=tuple((*self.names, "")[at] for at in used.tolist()))

    def _including(self, use: NDArray[np.intp]) -> "Sorting":
        if self.uses.rows_of(use)[0] >= 0:
            return self
        at = int(np.searchsorted(self.uses.found[:, 0], use[0, 0]))
        uses = self.uses.of_other(np.insert(self.uses.found, at, use, axis=0))
        labels = np.insert(self.labels, at, self.labels_of(use))
        return Sorting(uses, labels, np.insert(self.is_moved, at, False), self.names)

    def moved(self, use: NDArray[np.intp], sense: int) -> "Sorting":
        """With one use, and those like it, in another sense. The number after the last makes a new one."""
        whole = self._including(use[None])
        at = int(whole.uses.rows_of(use[None])[0])
        is_moved = whole.is_moved.copy()
        is_moved[at] = True
        return replace(whole, is_moved=is_moved)._with(whole._graph.following(whole.labels, is_moved, at, sense))

    def split(self, sense: int) -> "Sorting":
        members = np.flatnonzero(self.labels == sense)
        if len(members) < 2:
            raise W2VError("This sense has one use, and cannot be split.")
        parts = UseGraph.of(self.uses.of_other(self.uses.found[members])).senses(2).labels
        labels = self.labels.copy()
        labels[members[(parts == 1) & ~self.is_moved[members]]] = len(self.names)
        return self._with(labels)

    def merged(self, sense: int, into: int) -> "Sorting":
        return self._with(np.where(self.labels == sense, into, self.labels))

    def renamed(self, sense: int, name: str) -> "Sorting":
        return replace(self, names=(*self.names[:sense], name, *self.names[sense + 1 :]))

    def as_kept(self, study: Study, every: NDArray[np.intp]) -> list[KeptSense]:
        """`every` is the word's uses in all of the study's documents."""
        named = _named(study, every)[np.searchsorted(every[:, 0], self.uses.found[:, 0])]

        def uses(sense: int, is_moved: bool) -> list[Use]:
            return list(map(tuple, named[(self.labels == sense) & (self.is_moved == is_moved)].tolist()))

        return [KeptSense(name, uses(sense, False), uses(sense, True)) for sense, name in enumerate(self.names)]


def restored(kept: list[KeptSense], study: Study, every: NDArray[np.intp], like: UseVectors) -> Sorting | None:
    """Undoes `as_kept`. None if the text has none of those uses."""
    entries = [
        (use, label, is_moved)
        for label, sense in enumerate(kept)
        for is_moved, uses in ((True, sense.moved), (False, sense.uses))
        for use in uses
    ][: 2 * SAMPLE]
    rows, firsts = np.unique(_rows_of(_named(study, every), [use for use, _, _ in entries]), return_index=True)
    if not len(firsts := firsts[rows >= 0]):
        return None
    labels, is_moved = np.array([entry[1:] for entry in entries], np.intp)[firsts].T
    names = tuple(sense.name for sense in kept)
    return Sorting(like.of_other(every[rows[rows >= 0]]), labels, is_moved > 0, names)._with(labels)
