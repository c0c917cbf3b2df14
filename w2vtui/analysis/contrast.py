"""Which words two groups of documents use differently, or say more, from one model."""

from collections import Counter
from dataclasses import KW_ONLY, MISSING, dataclass, replace
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from w2vtui.analysis import usage
from w2vtui.analysis.contexts import REACH
from w2vtui.analysis.counts import step
from w2vtui.analysis.differences import LEVEL, TestedWord, by_context, by_frequency
from w2vtui.analysis.group_test import SHUFFLES
from w2vtui.analysis.passages import passage_record, passage_table
from w2vtui.analysis.question import Subject, TextQuestion, matrix, parameter
from w2vtui.analysis.sides import Sides, choose_sides
from w2vtui.analysis.study import Study
from w2vtui.analysis.units import FEWEST_UNITS
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.errors import UsageError
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.embedding import Embedding, about_model
from w2vtui.vectors.vectors import Vectors

CAUTION = "The test finds only large differences, so other words may differ too."
_DRAWN_WORDS = 20
_SHOWN_WORDS = 30
_SHOWN_PASSAGES = 5  # of each side


class Measure(NamedTuple):
    """What a contrast compares."""

    title: str
    words: int  # that are tested, unless the user says
    axis: str
    key: str  # how to read an effect
    needs: str  # for a word to be tested
    method: str  # of the test and of the effect


MEASURES = {
    "context": Measure(
        "Words used differently",
        6000,
        "effect: 1 − cosine of the two sides' contexts, corrected for noise",
        "An effect of 0 is the same use, and 1 an unrelated one.",
        f"{FEWEST_UNITS} units on each side",
        f"For each word and {{unit}}, the word2vec vectors within {REACH} words were averaged, less the part that "
        "follows that unit's average for all words. The effect is 1 − the cosine of the two groups' means, estimated "
        "from products of different units so that noise adds nothing, and drawn towards 0 for a word of few uses. The "
        "statistic was the studentised agreement of units within groups.",
    ),
    "frequency": Measure(
        "Words said more",
        20_000,
        "effect: log2 of the ratio of the two sides' rates",
        "An effect of +1 is twice as often in A, and −1 twice as often in B.",
        f"{FEWEST_UNITS} units",
        "The effect is log2 of the first group's rate over the second's; where one has none, a use was shared between "
        "them as their text is. The statistic was the studentised sum of each {unit}'s excess of uses, on a scale "
        "that turns logarithmic for many. A word had also to stand out when the excesses were given random signs.",
    ),
}


@dataclass(frozen=True)
class Differences:
    """The outcome of a contrast."""

    study: Study
    sides: Sides
    measure: str
    words: list[TestedWord]  # the flagged first, and of those the largest effect
    replicas: int = 0  # in which the test was repeated
    repeats: Counter[str] | None = None  # in how many of them each word is flagged

    @property
    def flagged(self) -> int:
        return sum(word.differs for word in self.words)

    def summary(self) -> str:
        return f"{self.flagged:,} of {counted(len(self.words), 'word')} differ (q < {LEVEL})"

    def effect_text(self, word: TestedWord) -> str:
        return f"{word.effect:+.1f}" if self.measure == "frequency" else f"{word.effect:z.2f}"

    def evidence(self, word: TestedWord) -> str:
        if self.repeats is None:
            return word.q_text
        return f"{word.q_text}, flagged in {self.repeats[word.word]} of {counted(self.replicas, 'replica')}"

    def verdict(self, name: str) -> str:
        word = next((word for word in self.words if word.word == name), None)
        if word is None:
            return f"“{name}” was not tested: that takes a common word, used by {MEASURES[self.measure].needs}."
        outcome = "differs" if word.differs else "is within chance"
        return f"“{name}” {outcome}: effect {self.effect_text(word)}, {self.evidence(word)}."

    def table(self, words: list[TestedWord]) -> Table:
        table = Table(TestedWord._fields, words)
        if self.repeats is None:
            return table
        return table.with_column("replicas", [self.repeats[word.word] for word in words])

    def shown(self, words: list[TestedWord]) -> Table:
        table = self.table(words)
        rows = [
            (word.word, self.effect_text(word).rjust(6), f"{word.z:4.1f}", *row[2:6], *row[7:])
            for word, row in zip(words, table.rows, strict=True)
        ]
        return Table(("word", "effect", *table.columns[1:6], *table.columns[7:]), rows)

    def chart(self, most: int) -> Bars:
        measure, drawn, label = MEASURES[self.measure], self.words[:most], self.study.lexicon.vocabulary.label
        groups = [f"said more: {name}" if self.measure == "frequency" else "" for name in self.sides.plain_names()]
        bars = [
            Bar(label(word.word), word.effect, None, self.evidence(word), not word.differs, groups[word.effect < 0])
            for word in drawn
        ]
        hollow = "" if all(word.differs for word in drawn) else " Hollow bars are within chance."
        caption = f"{self.summary()}, compared {self.sides.design()}.{hollow}"
        return Bars(self.sides.title(measure.title), "word", measure.axis, bars, caption)

    def method(self) -> str:
        a, b = self.sides.described()
        documents = self.study.description(self.sides.is_member)
        sentences = [
            f"In {documents}, {counted(len(self.words), 'common word')} were tested for a difference of "
            f"{self.measure} between {a} and {b}.",
            MEASURES[self.measure].method.format(unit=self.sides.unit),
            f"The statistic was compared with {SHUFFLES} shuffles of whole units, pooled over words, and the false "
            "discovery rate was controlled by the method of Benjamini and Hochberg (1995).",
        ]
        if self.sides.within:
            sentences.append(f"Units were compared and shuffled only within {self.sides.within}.")
        if self.replicas:
            sentences.append(f"The test was repeated with the vectors of {counted(self.replicas, 'replica')}.")
        return " ".join(sentences)


def _group(default: Any, label: str, help: str) -> Any:
    return parameter(default, help, label=label, metavar="CONDITION", repeatable=True, separator="; ")


@dataclass(frozen=True)
class Contrast(TextQuestion):
    """Test which words two groups of documents use differently. Each group is a condition, such as "year<1880"."""

    HAS_FIGURE = True

    a: str = _group(MISSING, "group A", 'the first group, such as "year<1880"')
    b: str = _group("", "group B", "the second group (default: the rest)")
    _: KW_ONLY
    measure: str = parameter("context", "compare a word's context, or its frequency", choices=tuple(MEASURES))
    unit: str = parameter(
        "", "what is shuffled whole, such as author or document (default: found from the fields)", metavar="FIELD"
    )
    within: str = parameter("", "a field to hold fixed, such as the genre, or the year with --step", metavar="FIELD")
    step: str = step()
    words: int | None = parameter(
        None, "test the N commonest words (default: 6,000, or 20,000 by frequency)", int, low=1, high=20_000
    )
    word: str = parameter("", "show how each side uses this word, with its passages", metavar="WORD")
    top: int | None = parameter(
        None, f"how many words (default: {_SHOWN_WORDS}; in JSON and CSV, all), or with --word, passages", int, low=1
    )
    replicas: bool = parameter(False, "repeat the test in each of the model's replicas", bool)
    matrix: str | None = matrix()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step and not self.within:
            raise UsageError("--step needs --within, the field whose values it groups.")

    def _sides(self, study: Study) -> Sides:
        return choose_sides(study, self.a, self.b, self.unit, self.within, self.step)

    def check_against(self, subject: Subject) -> None:
        self._sides(self.study_of(subject))

    def _test(self, study: Study, vectors: Vectors, replicas: list[Embedding], progress: OnProgress) -> Differences:
        sides, words = self._sides(study), self.words or MEASURES[self.measure].words
        if self.measure == "frequency":
            return Differences(study, sides, self.measure, by_frequency(study, sides, words, progress))

        def run(done: int, used: Vectors) -> list[TestedWord]:
            return by_context(study, used, sides, words, lambda share: progress((done + share) / (1 + len(replicas))))

        own, repeats = run(0, vectors), Counter[str]()
        for done, replica in enumerate(replicas, 1):
            # A passing embedding, so that only one replica's blended matrix is held at a time.
            theirs = Embedding(replica.model, replica.lexicon).vectors(self.matrix).in_rows_of(vectors)
            repeats.update(word.word for word in run(done, theirs) if word.differs)
        return Differences(study, sides, self.measure, own, len(replicas), repeats if replicas else None)

    def _about_replicas(self, subject: Subject) -> list[str]:
        if self.measure == "frequency":
            return ["Frequencies need no vectors, so replicas would only repeat them."] if self.replicas else []
        if self.replicas:
            return [] if subject.replicas else ["This model has no replicas. `w2vtui replicas MODEL` makes some."]
        if count := len(subject.replicas):
            return [f"This model has {counted(count, 'replica')}: --replicas says in how many each word is flagged."]
        return []

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        vectors = subject.embedding.vectors(self.matrix)
        name = study.term(self.word).name if self.word else ""  # an unknown word need not wait for the test
        replicas = subject.replicas if self.replicas else []
        key = (vectors, replace(self, word="", top=None), len(replicas))
        with threadpool_limits(1, "blas"):  # the products are small, and between them its threads would spin
            found = study.remembered(
                f"contrast {self.measure}", key, lambda: self._test(study, vectors, replicas, progress)
            )
        sides, method = found.sides, found.method()
        if self.measure == "frequency" and not name:  # which uses no vectors
            method += f" The words are those of {about_model(subject.embedding)}."
        a, b = sides.described()
        words = [word for word in found.words if word.word == name] if name else found.words[: self.top]
        table = found.table(words)
        whole = Finding(
            f"contrast {self.a}",
            table,
            method,
            as_json={
                "measure": self.measure,
                "unit": sides.unit,
                "within": sides.within or None,
                "units_a": sides.sizes[0],
                "units_b": sides.sizes[1],
                "replicas": found.replicas,
                "words": table.records(),
            },
            notes=[*sides.notes, *self._about_replicas(subject)],
            summary=f"A: {a}. B: {b}. Compared {sides.design()}. {found.summary()}. {MEASURES[self.measure].key}",
            shown=lambda: found.shown(words[: self.top or _SHOWN_WORDS]),
            details=found,
        )
        if name:
            return self._of_word(name, vectors, found, whole)
        chart, numbers = found.chart(self.top or _DRAWN_WORDS), found.table(found.words)
        return replace(whole, summary=f"{whole.summary} {CAUTION}", chart=chart, numbers=numbers)

    def _of_word(self, name: str, vectors: Vectors, found: Differences, whole: Finding) -> Finding:
        both, facts = usage.usages(found.study, vectors, found.sides, name), dict(whole.as_json)
        rows, lines = [], []
        for side, (_, like, near, uses, per_million) in zip("ab", both, strict=True):
            passages = uses.passages()[: self.top or _SHOWN_PASSAGES]
            table = passage_table(found.study, passages)
            facts |= {f"like_{side}": like, f"near_{side}": list(near), f"per_million_{side}": per_million}
            facts[f"passages_{side}"] = [passage_record(found.study, passage) for passage in passages]
            rows += [(side.upper(), " ".join(near), *row, " ".join(like)) for row in table.rows]
            lines += [
                (f"In {side.upper()}", f"{counted(len(uses), 'use')}, {per_million:,.1f} per million tokens"),
                ("  used like", ", ".join(like) or "(too few uses to say)"),
                ("  used near", ", ".join(near) or "(nothing of its own)"),
                *((item.place, item.text) for item in passages),
            ]
        verdict = found.verdict(name)
        figure = usage.rate_figure if self.measure == "frequency" else usage.company_figure
        chart, numbers = figure(name, both, found.sides, f"{verdict} Compared {found.sides.design()}.")
        return replace(
            whole,
            subject=f"contrast {name}",
            table=Table(("side", "near", *table.columns, "like"), rows),
            method=f"{whole.method} {usage.METHOD}",
            chart=chart,
            numbers=numbers,
            as_json=facts,
            headline=[verdict],
            summary=f"{whole.summary} {usage.KEY}",
            shown=lambda: Table(("", ""), lines),
            details=both,
        )
