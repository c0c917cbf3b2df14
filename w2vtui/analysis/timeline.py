"""A word through periods or categories: what it means in each, and how common it is. `course.py` has the result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from w2vtui.analysis import drift
from w2vtui.analysis.anchors import SHORTLIST, named_anchors
from w2vtui.analysis.contexts import REACH, Contexts
from w2vtui.analysis.counts import step, word
from w2vtui.analysis.course import FEWEST_DOCUMENTS, FEWEST_EXPECTED, FEWEST_SCORED, Course, Period
from w2vtui.analysis.course_chart import chart_of
from w2vtui.analysis.meanings import HOW
from w2vtui.analysis.period_meanings import MOST_REPLICAS, MOST_ROWS, MOST_USES, USE, PeriodMeanings
from w2vtui.analysis.periods import Periods, Units, pairs_of
from w2vtui.analysis.question import Subject, TextQuestion, matrix, parameter
from w2vtui.analysis.sides import DOCUMENT
from w2vtui.analysis.study import Study, Term
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError
from w2vtui.results.finding import Finding
from w2vtui.stats import rate_intervals
from w2vtui.vectors.embedding import about_vectors
from w2vtui.vectors.query_syntax import Similarity, Sum, parse, split_part
from w2vtui.vectors.vectors import Vectors

_MOST_ANCHORS = 12
_SIGN = re.compile(r"~|\s[+\-−]\s")  # of a query


def _rated(study: Study, term: Term, periods: Periods, units: Units) -> Iterator[Period]:
    """The periods, with all that counting tells."""
    groups, split, used = periods.groups, periods.split, periods.used
    pairs, owners = pairs_of(periods.of_document[used], units.of_document[used])
    counts, lengths = (np.bincount(pairs, values[used]) for values in (study.counts(term), study.lengths))
    uses, tokens, sizes = (np.bincount(owners, values, periods.count) for values in (counts, lengths, None))
    intervals = (1e6 * rate_intervals(counts, lengths, owners, periods.count)).tolist()
    overall_rate = uses.sum() / max(tokens.sum(), 1)
    for at, members in enumerate(periods.members):
        line, place = divmod(at, len(groups.names))
        low, high = intervals[at] if np.count_nonzero(study.lengths[members]) > 1 else (None, None)
        yield Period(
            groups.names[place],
            groups.spans[place],
            groups.labels[place],
            group=split.names[line] if split else "",
            x=periods.axis.places[place],
            members=members,
            condition=groups.conditions[place] + (f"; {split.conditions[line]}" if split else ""),
            units=int(sizes[at]),
            uses=int(uses[at]),
            per_million=float(1e6 * uses[at] / max(tokens[at], 1)),
            low=low,
            high=high,
            tokens=int(tokens[at]),
            thin=bool(len(members) < FEWEST_DOCUMENTS or tokens[at] * overall_rate < FEWEST_EXPECTED),
            neighbours=[],
            stability=[],
            similar=[],
            near=[],
        )


def course_of(
    study: Study,
    term: Term,
    periods: Periods,
    units: Units,
    meanings: PeriodMeanings | None,
    asked: Sequence[str] = (),
    replicas: Sequence[Vectors] = (),
) -> Course:
    """With no contexts yet. Without `meanings` it has only the rates."""
    rated, anchors = list(_rated(study, term, periods, units)), list(asked)
    if meanings:
        anchors, similar = anchors or meanings.anchors(), meanings.similar()
        curves = meanings.curves(anchors, list(replicas))
        rated = [period._replace(similar=similar.get(at, []), near=curves[at]) for at, period in enumerate(rated)]
    return Course(
        term.name,
        periods.groups.field,
        rated,
        anchors,
        are_chosen=not asked,
        change=meanings.change if meanings else None,
        unit=meanings.unit if meanings else units.name,
        rate_unit=units.name,
        step=periods.groups.step,
        split=periods.split.field if periods.split else "",
        is_ordered=periods.axis.is_ordered,
        ticks=periods.axis.ticks,
        conditions="",
    )


def _with_contexts(study: Study, contexts: Contexts, period: Period) -> Period:
    if not period.uses:
        return period
    documents = np.full(len(study.lengths), -1)
    documents[period.members] = period.members
    nearest = contexts.nearest(contexts.company(documents))
    return period._replace(neighbours=[near for near, _ in nearest], stability=[share for _, share in nearest])


def _about_periods(course: Course) -> Iterator[str]:
    present = [period for period in course.periods if period.tokens]
    if 2 * sum(period.uses < FEWEST_SCORED for period in present) > len(present):
        remedy = " A larger --step, or --breaks, would give each more." if course.is_ordered else ""
        yield f"Most periods have under {FEWEST_SCORED} uses, too few to tell a meaning.{remedy}"
    alone = [f"{period.group} {period.label}".strip() for period in present if period.units == 1 and period.similar]
    if alone and course.unit == course.rate_unit:
        yield f"With only one {course.unit}, these take their spread from the other periods: {listed(alone)}."


def _about_replicas(course: Course, count: int) -> str:
    spreads = [near.spread for period in course.periods for near in period.near if near.spread is not None]
    if not spreads:
        return ""
    return (
        f"Between the model and {counted(count, 'replica')}, a similarity has a standard deviation of "
        f"{np.mean(spreads):.3f} on average, and {max(spreads):.3f} at most. The intervals do not include that."
    )


def _about_meaning(course: Course) -> str:
    own_style = "" if course.unit in (DOCUMENT, USE) else f" That style was measured for each {course.unit} apart."
    text = (
        f" In a period with {FEWEST_SCORED} uses or more, the term stands for {HOW}{own_style} Its cosines with "
        f"{listed(course.anchors, _MOST_ANCHORS)} were corrected for few uses: the noise that differences by "
        f"{course.unit} imply was taken off the vector's squared length, which was then drawn towards the mean of all "
        f"periods (with a prior standard deviation of {drift.LENGTHS_VARY:.0%}). Their 95% intervals are Student's, by "
        f"the delta method, from the variance by {course.unit} within the period and up to {drift.BORROWED} degrees of "
        f"freedom from the other periods. Of a period's uses, at most {MOST_USES:,} were read, evenly spaced, and "
        f"over {MOST_ROWS} units were put in bundles of neighbours (both limits fall when periods are many)."
    )
    if course.change is not None:
        text += f" Change was tested by {drift.SHUFFLES} shuffles between the periods, by {course.unit}."
    if course.are_chosen and course.has_changed:
        text += (
            " The periods were parted along their first principal component, and each side's anchor was chosen from "
            f"its {SHORTLIST} nearest words, for being near to it and far from the other."
        )
    return text


@dataclass(frozen=True)
class Timeline(TextQuestion):
    """A word's meaning and its rate through the values of a field, with 95% intervals."""

    HAS_FIGURE = True

    word: str = word()
    by: str = parameter("", "the field of the period or category (default: the year or date)", metavar="FIELD")
    _: KW_ONLY
    near: tuple[str, ...] = parameter(
        (), "follow its similarity to this word, @LIST or axis a:b (default: chosen)", metavar="WORD", is_list=True
    )
    step: str = step()
    breaks: str = parameter(
        "", "begin periods here, such as 1861,1933, in place of steps", metavar="N", repeatable=True
    )
    split: str = parameter("", "a line for each value of this field", metavar="FIELD")
    unit: str = parameter("", "a field, or document, that intervals are over (default: chosen)", metavar="FIELD")
    matrix: str | None = matrix()

    def __post_init__(self) -> None:
        if self.near is None:
            object.__setattr__(self, "near", ())
        super().__post_init__()
        if self.step and self.breaks:
            raise UsageError("--breaks takes the place of --step.", "Give one of them.")

    def _word_and_near(self, study: Study) -> tuple[str, tuple[str, ...]]:
        """`freedom ~ liberty` names both."""
        if _SIGN.search(self.word):
            query = parse(self.word, lambda typed: study.lexicon.find(typed) is not None)
            if isinstance(query, Similarity):
                return query.first, (query.second, *self.near)
            if isinstance(query, Sum) and len(query.terms) > 1:
                raise UsageError(
                    "A timeline follows a word's uses in the text, and a sum of words has none.",
                    "Follow one word and name the others with --near, or put them in a list.",
                )
        return self.word, self.near

    def _method(self, study: Study, term: Term, periods: Periods, course: Course) -> str:
        cuts = f", in steps of {course.step}," if course.step else f", cut at {self.breaks}," if self.breaks else ""
        split = f" and by {course.split}" if course.split else ""
        return (
            f"The use of {term.description()} was followed by {course.field}{cuts}{split} in "
            f"{study.description(periods.of_document >= 0)}. Its rates have 95% quasi-Poisson intervals, on the scale "
            f"of square roots and with Student's t. The dispersion, by {course.rate_unit}, is the largest of 1, the "
            "period's own and the mean of all periods'. The upper end allows for that many more uses."
            f"{_about_meaning(course) if course.has_curves else ''} "
            f"Its nearest contexts are the words that occur within {REACH} tokens of it at least twice as often as in "
            "the corpus, ranked by that excess and by the excess of words with similar vectors."
        )

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        typed, near = self._word_and_near(study)
        vectors, term = subject.embedding.vectors(self.matrix), study.term(typed)
        asked = list(dict.fromkeys(named_anchors(vectors, near)))
        if len(asked) > _MOST_ANCHORS:
            raise UsageError(f"A timeline holds {_MOST_ANCHORS} curves.", "Put words that belong together in a list.")
        periods = Periods(study, term, self.by, self.step, self.breaks, self.split)
        units = periods.units(self.unit)
        meanings = PeriodMeanings(study, vectors, term, periods, units, progress)
        replicas = [replica.vectors(self.matrix) for replica in subject.replicas[:MOST_REPLICAS]]
        course = course_of(study, term, periods, units, meanings, asked, replicas)
        contexts = Contexts(study, vectors, term)
        part = split_part(term.name) if term.among is not None else None
        course = course._replace(
            periods=[_with_contexts(study, contexts, period) for period in course.periods],
            conditions="; ".join(filter(None, (self.where, part and part[1]))),
        )
        of_replicas = _about_replicas(course, len(replicas))
        method = [
            self._method(study, term, periods, course),
            of_replicas,
            about_vectors(subject.embedding, self.matrix),
        ]
        summary = [course.verdict(), f"Intervals are 95%, {course.design()}.", *_about_periods(course)]
        summary += [of_replicas, course.caveat()]
        return Finding(
            f"{term.name} timeline",
            course.table(),
            " ".join(filter(None, method)),
            chart=chart_of(course),
            as_json=course.records(),
            notes=[*term.notes, *periods.notes, *meanings.notes],
            summary=" ".join(filter(None, summary)),
            shown=course.shown,
            details=course,
        )
