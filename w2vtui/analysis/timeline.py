"""A word through periods or categories: how common it is, and the company that it keeps."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from w2vtui.analysis.contexts import REACH, Contexts
from w2vtui.analysis.counts import step, word
from w2vtui.analysis.grouping import MOST_PERIODS, Groups, group_by, round_step
from w2vtui.analysis.question import Subject, TextQuestion, matrix, parameter
from w2vtui.analysis.study import Study, Term
from w2vtui.corpus.census import FieldCensus, census_of_field
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.fields import ADD_FIELDS, NoFieldsError
from w2vtui.errors import UsageError
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.stats import dispersion, rate_interval

_FEWEST_DOCUMENTS = 5
_FEWEST_EXPECTED = 5  # uses, at the word's rate in all the periods
_THIN = f"fewer than {_FEWEST_DOCUMENTS} documents, or too little text to expect {_FEWEST_EXPECTED} uses"
_TIME_NAMES = ("year", "date", "time", "decade", "period")


class Period(NamedTuple):
    period: str  # where it starts
    label: str
    documents: int
    uses: int
    per_million: float
    low: float | None
    high: float | None
    tokens: int
    thin: bool
    neighbours: list[str]
    stability: list[float]  # of each neighbour: the share of resamples in which it stays near the top

    @property
    def marked(self) -> str:
        return f"{self.label}*" if self.thin else self.label


_KEYS = tuple("count" if name == "uses" else name for name in Period._fields)  # a tuple has a `count` of its own


class Course(NamedTuple):
    """A word's periods."""

    word: str
    field: str
    periods: list[Period]

    def chart(self) -> Bars:
        bars = [
            Bar(
                period.marked,
                period.per_million,
                None if period.low is None or period.high is None else (period.low, period.high),
                ", ".join(period.neighbours[:4]),
                period.thin,
            )
            for period in self.periods
        ]
        footnote = "Lines are 95% intervals from resampling documents. Beside each bar are the nearest contexts."
        title = f"{self.word}, by {self.field}"
        return Bars(title, self.field, "per million tokens", bars, f"{footnote} {self.caveat()}".strip())

    def caveat(self) -> str:
        return f"A period with * has {_THIN}." if any(period.thin for period in self.periods) else ""

    def shown(self) -> Table:
        rows = [
            (
                f"{period.label} *" if period.thin else period.label,
                period.documents,
                period.uses,
                round(period.per_million),
                "" if period.low is None else f"{period.low:,.0f}–{period.high:,.0f}",
                ", ".join(period.neighbours[:6]),
            )
            for period in self.periods
        ]
        return Table((self.field, "documents", "count", "per million", "95%", "nearest contexts"), rows)


def _periods(study: Study, term: Term, groups: Groups, contexts: Contexts, progress: OnProgress) -> Iterator[Period]:
    counts = study.counts(term)
    uses, tokens = groups.sums(counts), groups.sums(study.lengths)
    overall_rate = uses.sum() / max(tokens.sum(), 1)
    burst = dispersion(counts, study.lengths, groups.of_document)
    for at, (name, label) in enumerate(zip(groups.names, groups.labels, strict=True)):
        progress(at / len(groups.names))
        members = np.flatnonzero(groups.of_document == at)
        units = np.full(len(counts), -1)
        units[members] = members
        nearest = contexts.nearest(contexts.company(units))
        interval = rate_interval(counts[members], study.lengths[members], burst)
        yield Period(
            name,
            label,
            documents=len(members),
            uses=int(uses[at]),
            per_million=float(1e6 * uses[at] / max(tokens[at], 1)),
            low=1e6 * interval[0] if interval else None,
            high=1e6 * interval[1] if interval else None,
            tokens=int(tokens[at]),
            thin=bool(len(members) < _FEWEST_DOCUMENTS or tokens[at] * overall_rate < _FEWEST_EXPECTED),
            neighbours=[near for near, _ in nearest],
            stability=[share for _, share in nearest],
        )


def _likeliest(fields: list[FieldCensus]) -> FieldCensus:
    """The field to follow a word through: a time, or else one with few values, or else a number."""

    def fitness(field: FieldCensus) -> tuple[bool, ...]:
        is_named = field.is_ordered and any(name in field.name.lower() for name in _TIME_NAMES)
        return is_named, is_named or field.are_dates, 1 < field.distinct <= 40, field.is_ordered

    return max(fields, key=fitness)


@dataclass(frozen=True)
class Timeline(TextQuestion):
    """A word's rate, with its 95% interval, and its nearest contexts, through the values of a field."""

    HAS_FIGURE = True

    word: str = word()
    by: str = parameter("", "the field of the period or category (default: the year or date)", metavar="FIELD")
    _: KW_ONLY
    step: str = step()
    matrix: str | None = matrix()

    def _field_and_step(self, study: Study) -> tuple[str, str]:
        if self.by:
            return self.by, self.step
        if not study.fields:
            raise NoFieldsError("The documents have no year or other field yet.", ADD_FIELDS)
        field = _likeliest(study.fields)
        return field.name, self.step or round_step(field)

    def _groups(self, study: Study) -> Groups:
        fields = study.documents.fields
        typed, step = self._field_and_step(study)
        name = fields.name_of(typed)
        # Sorting a million timestamps into groups, only to refuse them, would take long.
        codes = np.flatnonzero(np.bincount(fields.columns[name].codes[study.is_chosen]))
        some = {fields.columns[name].values[code].casefold() for code in codes[: 10 * MOST_PERIODS].tolist() if code}
        size = int(np.count_nonzero(codes))
        if step or len(some) <= MOST_PERIODS:
            groups = group_by(study, typed, step, in_order=True)
            if (size := len(groups.names)) <= MOST_PERIODS:
                return groups
        better = round_step(census_of_field(fields, name, study.is_chosen))
        raise UsageError(
            f"{name} has {size:,} {'periods' if step else 'values'}, and a timeline holds {MOST_PERIODS:,}.",
            f"Try --step {better}." if better else "Use `w2vtui counts`, or choose some with --where.",
        )

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        groups, term = self._groups(study), study.term(self.word)
        contexts = Contexts(study, subject.embedding.vectors(self.matrix), term)
        course = Course(term.name, groups.field, list(_periods(study, term, groups, contexts, progress)))
        by = f"{groups.field}, in steps of {groups.step}," if groups.step else groups.field
        documents = study.description(groups.of_document >= 0)
        return Finding(
            f"{term.name} timeline",
            Table(_KEYS[:-1], [(*period[:-2], " ".join(period.neighbours)) for period in course.periods]),
            f"The frequency of {term.description()} was taken by {by} in {documents}, with 95% intervals "
            "from 2,000 resamples of the documents (of 200 random bundles, where there are more). The percentiles were "
            "widened to match Student's t, the upper end was studentised, and no interval is narrower than the "
            "quasi-Poisson one, with the dispersion taken within all periods. "
            "Its nearest contexts are the words that occur within "
            f"{REACH} tokens of it at least twice as often as in the corpus, ranked by that excess and by the excess "
            "of words with similar word2vec vectors.",
            chart=course.chart(),
            as_json=[dict(zip(_KEYS, period, strict=True)) for period in course.periods],
            notes=[*term.notes, *groups.notes],
            summary=course.caveat(),
            shown=course.shown,
            details=course,
        )
