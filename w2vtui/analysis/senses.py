"""A word's uses, grouped into senses. `sense_graph.py` has the method, and `sense_result.py` the result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import Contexts
from w2vtui.analysis.counts import step, word
from w2vtui.analysis.passages import Uses, passage_table
from w2vtui.analysis.periods import Periods, chosen_step, is_time
from w2vtui.analysis.question import Subject, TextQuestion, matrix, parameter
from w2vtui.analysis.sense_graph import FEWEST_USES, LINKS, Labels, UseGraph
from w2vtui.analysis.sense_result import OverTime, Sense, WordSenses
from w2vtui.analysis.sense_sorting import SAMPLE, Sorting, restored, sample_of
from w2vtui.analysis.shares import shares_by_period
from w2vtui.analysis.study import Study, Term
from w2vtui.analysis.use_vectors import REACH, UseVectors
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.errors import UsageError, W2VError
from w2vtui.results.finding import Finding
from w2vtui.results.table import LazyList, Table
from w2vtui.storage import kept_senses
from w2vtui.storage.kept_senses import MOST_SENSES
from w2vtui.vectors.embedding import about_vectors
from w2vtui.vectors.vectors import Vectors

_MOSTLY, _LIFT = 0.5, 3  # of a sense's uses from one source, and times that source's share of the other uses
_MANY_VALUES = 3  # of a field, for one of them to be a source as an author is


def every_use(study: Study, subject: Subject, typed: str) -> NDArray[np.intp]:
    """Whatever the conditions, since corrections are of the word in all its text."""
    whole = subject.study(replace(study.scope, where=""), lambda _: None) if study.scope.where else study
    return whole.term(typed).found


def _words(study: Study, vectors: Vectors, term: Term, sorting: Sorting) -> Iterator[list[str]]:
    """For each sense, those that set it apart from the others."""
    found, documents = sorting.uses.found, np.arange(len(study.lengths))
    for sense in range(len(sorting.names)):
        own, rest = (
            Contexts(study, vectors, term._replace(found=found[is_in]))
            for is_in in (sorting.labels == sense, sorting.labels != sense)
        )
        against = rest.company(documents) if len(sorting.names) > 1 else None
        yield [word for word, _ in own.nearest(own.company(documents), against)]


def _senses(study: Study, vectors: Vectors, term: Term, sorting: Sorting, labels: Labels) -> Iterator[Sense]:
    order = np.argsort(-sorting.typicality(term.found), kind="stable")
    documents = study.documents.holding(term.found[:, 0])
    is_moved = np.append(sorting.is_moved, False)[sorting.uses.rows_of(term.found)]
    for at, words in enumerate(_words(study, vectors, term, sorting)):
        own = order[labels[order] == at]
        uses = Uses(study, [term.name], "typical first", term.found[own], len(np.unique(documents[own])))
        yield Sense(at + 1, sorting.names[at], words, len(own) / len(labels), int(is_moved[own].sum()), uses)


def _narrow_sources(study: Study, documents: NDArray[np.intp], labels: Labels) -> Iterator[str]:
    """A note on each sense that comes mostly from one document, or one author, which the others do not."""
    columns = study.documents.fields.columns
    fields = [name for name, column in columns.items() if len(column.values) > _MANY_VALUES]
    for sense in np.unique(labels).tolist() if np.ptp(labels) else ():
        is_own = labels == sense
        for name in [None, *sorted(fields, key=lambda name: -len(columns[name].values))]:
            sources = documents if name is None else columns[name].codes[documents]
            top = int(np.bincount(sources[is_own]).argmax())
            own, rest = (sources[is_own] == top).mean(), (sources[~is_own] == top).mean()
            if own > max(_MOSTLY, _LIFT * rest) and (name is None or top):
                source = study.documents.name(top) if name is None else f"{name}={columns[name].values[top]}"
                yield (
                    f"Sense {sense + 1} may be the habit or the subject of one source: {own:.0%} of its uses are from "
                    f"{source}, and {rest:.0%} of the others."
                )
                break


def _with_senses(found: WordSenses) -> Table:
    table = passage_table(found.study, found.uses.passages())

    def rows(part: slice) -> list[tuple[object, ...]]:
        return [(label + 1, *row) for label, row in zip(found.labels[part].tolist(), table.rows[part], strict=True)]

    headings = ["sense (field)" if name == "sense" else name for name in table.columns]
    return Table(("sense", *headings), LazyList(len(table.rows), rows))


@dataclass(frozen=True)
class Senses(TextQuestion):
    """A word's uses in groups, each with its words, its typical passages and its share over time."""

    HAS_FIGURE = True

    word: str = word()
    k: int | None = parameter(
        None, "how many senses (default: chosen)", int, low=1, high=MOST_SENSES, short="-k", label="senses"
    )
    _: KW_ONLY
    by: str = parameter("", "give their shares by this field (default: the year or date)", metavar="FIELD")
    step: str = step()
    uses: bool = parameter(False, "list every use, with its sense", bool)
    uncorrected: bool = parameter(False, "leave aside the corrections that were made in the app", bool)
    forget: bool = parameter(False, "delete this word's corrections", bool)
    matrix: str | None = matrix()

    def _periods(self, study: Study, term: Term) -> Periods | None:
        if self.by or self.step:
            return Periods(study, term, self.by, self.step or chosen_step(study, term, self.by))
        with suppress(W2VError):  # shares that nobody asked for are not worth a refusal
            if any(map(is_time, study.fields)):
                return Periods(study, term)
        return None

    def _corrected(
        self, study: Study, subject: Subject, name: str, uses: UseVectors, notes: list[str]
    ) -> Sorting | None:
        record = subject.embedding.record
        assert record
        if self.forget:
            had = kept_senses.keep(record, name, [])
            notes.append(f"The corrections to {name} were deleted." if had else f"{name} had no corrections.")
        if self.uncorrected or not (kept := kept_senses.read_all(record).get(name)):
            return None
        if self.k not in (None, len(kept)):
            notes.append(f"Your corrections make {counted(len(kept), 'sense')}, and so were left aside.")
            return None
        if not (sorting := restored(kept, study, every_use(study, subject, self.word), uses)):
            notes.append("Your corrections are of uses that the text no longer has, and were left aside.")
            return None
        moves = f", with {counted(moved, 'passage')} moved" if (moved := int(sorting.is_moved.sum())) else ""
        notes.append(f"These senses were corrected by hand{moves}; --uncorrected leaves that aside.")
        return sorting

    def _verdict(self, found: WordSenses) -> Iterator[str]:
        if found.is_corrected or found.are_clear or self.k == 1:
            return
        if self.k:
            yield "These groups are not all clearly apart, and some may be one sense on different subjects."
        elif len(found.uses) < FEWEST_USES:
            yield f"No clear senses: {found.word} has under {FEWEST_USES} uses, too few to tell."
        else:
            yield f"No clear senses: the uses of {found.word} do not fall into groups apart. -k makes some anyway."

    def _method(self, study: Study, subject: Subject, term: Term, found: WordSenses) -> str:
        sampled = f" That was done on {SAMPLE:,} random uses, and logistic regression placed the rest."
        if found.is_corrected:
            number = "The groups were then corrected by hand, and the uses most like a moved one followed it."
        else:
            until = f"down to {self.k}" if self.k else "until their typical uses were apart"
            number = f"They were merged {until}, and the less typical uses were then placed by their links."
        shares = found.over_time and (
            f" Shares by {found.over_time.periods.groups.field} have 95% Wilson intervals, with the design effect of "
            f"uses that share one {found.over_time.unit}."
        )
        return (
            f"Each of the {len(term.found):,} uses of {term.description()} in {study.description(term.among)} was "
            f"represented by the sum of the whitened vectors within {REACH} tokens, weighted by their rarity, nearness "
            f"and association with it. Each was linked to the {LINKS} most similar, and spectral clustering cut that "
            f"graph into pieces. {number}{sampled if len(term.found) > SAMPLE else ''}{shares or ''} "
            f"{about_vectors(subject.embedding, self.matrix)}"
        )

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        vectors, term = subject.embedding.vectors(self.matrix), study.term(self.word)
        if not len(term.found):
            raise W2VError(f"{term.name} is not used in these documents.")
        if len(term.found) < (self.k or 1):
            raise UsageError(f"{term.name} has {counted(len(term.found), 'use')}, too few for {self.k} senses.")
        periods, notes = self._periods(study, term), list(term.notes)
        uses, are_clear = UseVectors(study, vectors, term.words, sample_of(term.found)), None
        progress(0.1)
        if not (sorting := self._corrected(study, subject, term.name, uses, notes)):
            parts, are_clear = UseGraph.of(uses).senses(self.k)
            sorting = Sorting.of(uses, parts)
        progress(0.6)
        labels, documents = sorting.labels_of(term.found), study.documents.holding(term.found[:, 0])
        over_time = None
        if periods:
            units, shape = periods.units(""), (periods.count, len(sorting.names))
            shares = shares_by_period(labels, periods.of_document[documents], units.of_document[documents], shape)
            over_time = OverTime(periods, units.name, shares)
            notes += periods.notes
        senses = list(_senses(study, vectors, term, sorting, labels))
        every = Uses(study, [term.name], "text", term.found, len(np.unique(documents)))
        found = WordSenses(study, term.name, senses, every, labels, over_time, sorting, are_clear is None, are_clear)
        return Finding(
            f"{term.name} senses",
            _with_senses(found) if self.uses else found.table(),
            self._method(study, subject, term, found),
            chart=found.figure(),
            as_json=found.as_json(),
            notes=[*self._verdict(found), *notes, *_narrow_sources(study, documents, labels)],
            summary=f"{term.name}: {counted(len(senses), 'sense')}, of {counted(len(every), 'use')} in "
            f"{counted(every.documents, 'document')}.",
            shown=None if self.uses else found.shown,
            details=found,
        )
