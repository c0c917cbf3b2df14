"""How a term is used in each period: its neighbours there, and its curves."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from w2vtui.analysis.anchors import chosen_anchors, direction_of, nearest_rows
from w2vtui.analysis.course import CHANGED_AT, FEWEST_SCORED, Nearness
from w2vtui.analysis.drift import Drift, Reals
from w2vtui.analysis.meanings import Meanings, meanings_of, word_in_part
from w2vtui.analysis.periods import Numbers, Periods, Units, are_enough, members_of
from w2vtui.analysis.sides import DOCUMENT
from w2vtui.analysis.study import Study, Term
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import W2VError
from w2vtui.vectors.vectors import Vectors, rows_of

USE = "use"  # the unit of last resort
MOST_REPLICAS = 3  # each costs as much as the model itself
_SIMILAR = 8
_USES, _FEWEST_USES, MOST_USES = 120_000, 500, 20_000  # that are read: in all, and in a period
_ROWS, _FEWEST_ROWS, MOST_ROWS = 600, 4, 40  # of units or bundles of them, likewise


class PeriodMeanings:
    def __init__(
        self, study: Study, vectors: Vectors, term: Term, periods: Periods, units: Units, progress: OnProgress
    ) -> None:
        self._study, self._vectors, self._term, self._periods, self._progress = study, vectors, term, periods, progress
        self._documents = study.documents.holding(term.found[:, 0])
        uses = members_of(periods.of_document[self._documents], periods.count)
        self.counts = np.array([len(some) for some in uses])
        self._present = np.flatnonzero(self.counts)
        self._is_scored = self.counts[self._present] >= FEWEST_SCORED
        self._uses = [uses[at] for at in self._present]
        words = [*term.words, *(part for word in term.words for part in word.split())]
        self._own = set(rows_of(vectors.members(words)[0]))
        self._drift: Drift | None = None
        self.unit, self.notes = units.name, list[str]()
        if self._is_scored.any():
            self._measure(units)

    def _units_of_uses(self, units: Units) -> Numbers:
        """A name that only one author uses has no spread between authors to measure."""
        having = np.flatnonzero(self._study.counts(self._term) * (self._periods.of_document >= 0))
        for name, of_document in ((units.name, units.of_document), (DOCUMENT, np.arange(len(units.of_document)))):
            if are_enough(self._periods.of_document[having], of_document[having]):
                self.unit = name
                return of_document[self._documents]
        self.unit = USE
        return np.arange(len(self._documents))

    def _drift_by(self, meanings: Meanings) -> Drift:
        rows = int(np.clip(_ROWS // len(self._uses), _FEWEST_ROWS, MOST_ROWS))
        most = int(np.clip(_USES // len(self._uses), _FEWEST_USES, MOST_USES))
        said = []
        for at, uses in zip(self._present.tolist(), self._uses, strict=True):
            self._progress(at / self._periods.count)
            members = self._periods.members[at]
            writers = None if self._writers is None else self._writers[members]
            said.append(meanings.witnesses(self._term.found[uses], self._units[uses], members, rows, most, writers))
        return Drift(meanings, said)

    def _measure(self, units: Units) -> None:
        try:
            self._meanings = meanings_of(self._study, self._vectors)
        except W2VError as error:  # the rates can still be given
            self.notes.append(error.cause)
            return
        self._units = self._units_of_uses(units)
        # A document's own style would be its subject, which is part of what the word means there.
        self._writers = None if self.unit in (DOCUMENT, USE) else units.of_document
        if self.unit != units.name:
            self.notes.append(
                f"Too few periods have {self._term.name} in more than one {units.name}, so the intervals of "
                f"similarity are by {self.unit}. They speak only of these texts."
            )
        self._drift = self._drift_by(self._meanings)

    @property
    def _scored(self) -> list[int]:
        return list(self._present[self._is_scored].tolist())

    @cached_property
    def change(self) -> float | None:
        return self._drift.p_value() if self._drift and self._is_scored.sum() > 1 else None

    def similar(self) -> dict[int, list[str]]:
        if not self._drift:
            return {}
        words, vectors = self._study.lexicon.vocabulary.words, self._drift.offsets[self._is_scored].astype(np.float32)
        nearest = nearest_rows(self._vectors, self._meanings.placed(vectors), _SIMILAR, self._own)
        return {at: [words[row] for row in rows] for at, rows in zip(self._scored, nearest, strict=True)}

    def anchors(self) -> list[str]:
        """Two that show a change, but only if there is one, for words picked to differ would dress noise as one."""
        if not self._drift:
            return []
        has_changed = self.change is not None and self.change <= CHANGED_AT
        poles = self._drift.poles(self._is_scored) if has_changed else [self._drift.mean(self._is_scored)]
        return chosen_anchors(self._vectors, poles, self._own)

    def _scores_in(self, replicas: list[Vectors], anchors: list[str]) -> dict[str, list[Reals]]:
        def fitted() -> list[tuple[Vectors, Meanings]]:
            aligned = [replica.in_rows_of(self._vectors) for replica in replicas]
            return [(vectors, Meanings(self._study, vectors)) for vectors in aligned]

        scores: dict[str, list[Reals]] = {anchor: [] for anchor in anchors}
        for vectors, meanings in self._study.remembered("replicas' meanings", replicas, fitted):
            drift = self._drift_by(meanings)
            for anchor in anchors:
                with suppress(W2VError):  # it lacks the word
                    scores[anchor].append(drift.curve(direction_of(vectors, anchor))[:, 0])
        return scores

    def curves(self, anchors: list[str], replicas: list[Vectors]) -> list[list[Nearness]]:
        """For each period, its nearness to each anchor."""
        reader = self._vectors.reading(lambda vectors, typed: word_in_part(self._study, vectors, typed))
        targets = [direction_of(reader, anchor) for anchor in anchors]
        near = [[Nearness(anchor) for anchor in anchors] for _ in range(self._periods.count)]
        if not self._drift:
            return near
        others = self._scores_in(replicas, anchors)
        for number, (anchor, target) in enumerate(zip(anchors, targets, strict=True)):
            curve = self._drift.curve(target)
            if others[anchor]:
                curve = np.column_stack([curve, np.std([curve[:, 0], *others[anchor]], axis=0, ddof=1)])
            for at, figures in zip(self._scored, curve[self._is_scored].tolist(), strict=True):
                near[at][number] = Nearness(anchor, *figures)
        return near
