"""Which words two groups of documents use differently, from one model."""

from dataclasses import KW_ONLY, MISSING, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import REACH, Contexts, word_shares, word_weights
from w2vtui.analysis.counts import step
from w2vtui.analysis.group_test import SHUFFLES, run_test
from w2vtui.analysis.passages import Uses, find_uses, passage_record, passage_table
from w2vtui.analysis.question import Subject, TextQuestion, matrix, parameter
from w2vtui.analysis.sides import Sides, choose_sides
from w2vtui.analysis.study import Study
from w2vtui.analysis.units import FEWEST_UNITS
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.tables import Floats
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors

LEVEL = 0.05
CAUTION = "The test finds only large differences, so other words may differ too."
_DIRECTIONS = 95  # with the weight, a whole number of vector registers
_COMMON = 0.01  # the share of the text at which a word's weight is a half
_TRACE = 0.01  # of a context word
_WORDS = 6000
_MOST_DRAWN = 20
_SHOWN_WORDS = 30
_SHOWN_PASSAGES = 5  # of each side
_FITTED = 30_000  # words


def _context_table(vectors: Vectors) -> Floats:
    """Each word's vector, whitened within its main directions and weighted; and last, its weight."""
    shares = word_shares(vectors)
    weights, units = word_weights(shares, _COMMON), vectors.units(slice(None))
    mass = (weights * shares)[:_FITTED] / (weights * shares)[:_FITTED].sum()
    units -= mass @ units[:_FITTED]
    variances, directions = np.linalg.eigh((units[:_FITTED].T * mass) @ units[:_FITTED])
    variances, directions = variances[-_DIRECTIONS:], directions[:, -_DIRECTIONS:]
    # Directions in which the words hardly differ hold only noise, which whitening must not blow up.
    scaled = directions / np.sqrt(np.maximum(variances, 0.01 * variances[-1] + 1e-12))
    return np.ascontiguousarray(np.column_stack([units @ scaled, np.ones(len(units))]) * weights[:, None], np.float32)


def _measure(
    study: Study, sides: Sides, table: Floats, words: int, progress: OnProgress
) -> tuple[Floats, NDArray[np.int64]]:
    """By unit and word, with one more for all the rarer words: the sum of the windows, and the count."""
    from w2vtui.kernels.entries import add_contexts

    units, width, starts = len(sides.is_a), table.shape[1], study.documents.starts
    sums, counts = np.zeros((units * (words + 1), width), np.float32), np.zeros((units, words + 1), np.int64)
    for block in study.blocks(progress):
        first, last = study.documents.holding(np.array([block.start, block.start + len(block.rows) - 1])).tolist()
        known = np.flatnonzero(block.rows >= 0)
        edges = np.searchsorted(known, starts[first : last + 2] - block.start).astype(np.int64)
        owners, window = sides.of_document[first : last + 1].astype(np.int64), np.zeros((1, width), np.float32)
        add_contexts(block.rows[known], edges, owners, table, REACH, sums, counts, window)
    return sums.reshape(units, words + 1, width), counts


def _q_text(q: float) -> str:
    return f"q = {q:.2g}" if q >= 0.001 else "q < 0.001"


class TestedWord(NamedTuple):
    word: str
    z: float
    p: float
    q: float
    count_a: int
    count_b: int

    @property
    def differs(self) -> bool:
        return self.q < LEVEL


def _test_words(study: Study, vectors: Vectors, sides: Sides, words: int, progress: OnProgress) -> list[TestedWord]:
    """The commonest words, the most different first."""
    table = _context_table(vectors)
    common = min(words, len(vectors))
    sums, counts = _measure(study, sides, table, common, lambda share: progress(0.7 * share))
    whole = sums.sum(axis=1)
    styles = whole[:, :-1] / np.maximum(whole[:, -1:], 1e-9)  # each unit's style and subject
    by_side = [counts[is_on, :common] for is_on in (sides.is_a, ~sides.is_a)]
    tested = np.flatnonzero(np.minimum(*((side > 0).sum(axis=0) for side in by_side)) >= FEWEST_UNITS)
    if not len(tested):
        raise W2VError(f"No word is used by {FEWEST_UNITS} units on each side.", "Choose larger groups or units.")

    def means(part: slice) -> Floats:
        rows = tested[part]
        around = sums[:, rows] - counts[:, rows, None].astype(np.float32) * table[rows]
        # A word with no company, as in a document of one word, is taken to have the unit's usual.
        padded = (around[..., :-1] + _TRACE * styles[:, None]) / (np.maximum(around[..., -1:], 0) + _TRACE)
        return np.asarray(padded.transpose(1, 0, 2))

    found = run_test(
        means, styles, counts[:, tested].T, sides.is_a, sides.strata, lambda share: progress(0.7 + 0.3 * share)
    )
    names = vectors.lexicon.vocabulary.words
    columns = (*found, *(side.sum(axis=0)[tested] for side in by_side))
    rows = zip((names[row] for row in tested.tolist()), *(column.tolist() for column in columns), strict=True)
    return sorted(map(TestedWord._make, rows), key=lambda word: -word.z)


@dataclass(frozen=True)
class Differences:
    """The outcome of a contrast."""

    study: Study
    vectors: Vectors
    sides: Sides
    words: list[TestedWord]  # the most different first

    @property
    def flagged(self) -> int:
        return sum(word.differs for word in self.words)

    def summary(self) -> str:
        return f"{self.flagged:,} of {counted(len(self.words), 'word')} differ (q < {LEVEL})"

    def verdict(self, name: str) -> str:
        word = next((word for word in self.words if word.word == name), None)
        if word is None:
            needs = f"a common word with {FEWEST_UNITS} units on each side that use it"
            return f"“{name}” was not tested: that takes {needs}."
        return f"“{name}” {'differs' if word.differs else 'is within chance'}: z = {word.z:.1f}, {_q_text(word.q)}."

    def usage(self, typed: str) -> list["Usage"]:
        """How each side uses a word."""
        contexts = Contexts(self.study, self.vectors, self.study.term(typed))
        units = [self.sides.units_on(side) for side in (0, 1)]
        companies = [contexts.company(of_side) for of_side in units]
        return [
            Usage(
                self.sides.names()[side],
                [near for near, _ in contexts.nearest(companies[side], companies[1 - side])],
                find_uses(self.study, typed, among=units[side] >= 0),
            )
            for side in (0, 1)
        ]

    def chart(self, most: int | None) -> Bars:
        drawn = self.words[:most][:_MOST_DRAWN]
        bars = [Bar(word.word, word.z, remark=_q_text(word.q), is_doubtful=not word.differs) for word in drawn]
        footnote = f"{self.summary()}, compared {self.sides.design()}."
        if not all(word.differs for word in drawn):
            footnote += " Hollow bars are within chance."
        return Bars(" against ".join(self.sides.names()), "word", "difference in context (z)", bars, footnote)

    def method(self) -> str:
        a, b = self.sides.described()
        documents = self.study.description(self.sides.is_member)
        within = f" Units were compared and shuffled only within {self.sides.within}." if self.sides.within else ""
        return (
            f"In {documents}, {counted(len(self.words), 'common word')} were tested for different "
            f"contexts between {a} and {b}. For each word and {self.sides.unit}, the word2vec vectors "
            f"within {REACH} words were averaged, less the part that follows that unit's average for all words. "
            f"The studentised agreement of units within groups was compared with {SHUFFLES} shuffles of whole units, "
            "pooled over words, and the false discovery rate was controlled by the method of Benjamini and Hochberg "
            f"(1995).{within}"
        )


class Usage(NamedTuple):
    """How one side uses a word."""

    group: str
    near: list[str]  # what it puts near the word more than the other side does
    uses: Uses


def _group(default: Any, label: str, help: str) -> Any:
    return parameter(default, help, label=label, metavar="CONDITION", repeatable=True, separator="; ")


@dataclass(frozen=True)
class Contrast(TextQuestion):
    """Test which words two groups of documents use differently. Each group is a condition, such as "year<1880"."""

    HAS_FIGURE = True

    a: str = _group(MISSING, "group A", 'the first group, such as "year<1880"')
    b: str = _group("", "group B", "the second group (default: the rest)")
    _: KW_ONLY
    unit: str = parameter(
        "", "what is shuffled whole, such as author or document (default: found from the fields)", metavar="FIELD"
    )
    within: str = parameter("", "a field to hold fixed, such as the genre, or the year with --step", metavar="FIELD")
    step: str = step()
    words: int = parameter(_WORDS, "test the N commonest words", int, low=1, high=20_000)
    word: str = parameter("", "show what each side puts near this word, and each side's passages", metavar="WORD")
    top: int | None = parameter(
        None, f"how many words (default: {_SHOWN_WORDS}; in JSON and CSV, all), or with --word, passages", int, low=1
    )
    matrix: str | None = matrix()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step and not self.within:
            raise UsageError("--step needs --within, the field whose values it groups.")

    def check_against(self, subject: Subject) -> None:
        choose_sides(self.study_of(subject), self.a, self.b, self.unit, self.within, self.step)

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        vectors = subject.embedding.vectors(self.matrix)
        name = study.term(self.word).name if self.word else ""  # an unknown word need not wait for the test

        design = (self.a, self.b, self.unit, self.within, self.step)

        def test() -> Differences:
            sides = choose_sides(study, *design)
            return Differences(study, vectors, sides, _test_words(study, vectors, sides, self.words, progress))

        found = study.remembered("contrast", (vectors, design, self.words), test)
        sides = found.sides
        a, b = sides.described()
        words = [word for word in found.words if word.word == name] if name else found.words[: self.top]
        table = Table(TestedWord._fields, words)
        shown = [(word.word, f"{word.z:4.1f}", *word[2:]) for word in words[: self.top or _SHOWN_WORDS]]
        whole = Finding(
            f"contrast {self.a}",
            table,
            found.method(),
            chart=found.chart(None if name else self.top),
            as_json={
                "unit": sides.unit,
                "within": sides.within or None,
                "units_a": sides.sizes[0],
                "units_b": sides.sizes[1],
                "words": table.records(),
            },
            notes=sides.notes,
            summary=f"A: {a}. B: {b}. Compared {sides.design()}. {found.summary()}. {CAUTION}",
            shown=lambda: Table(table.columns, shown),
            details=found,
        )
        return self._of_word(name, found, whole) if name else whole

    def _of_word(self, name: str, found: Differences, whole: Finding) -> Finding:
        usages, facts = found.usage(name), dict(whole.as_json)
        rows, lines = [], []
        for side, (_, near, uses) in zip("ab", usages, strict=True):
            passages = uses.passages()[: self.top or _SHOWN_PASSAGES]
            table = passage_table(found.study, passages)
            facts[f"near_{side}"] = near
            facts[f"passages_{side}"] = [passage_record(found.study, passage) for passage in passages]
            rows += [(side.upper(), " ".join(near), *row) for row in table.rows]
            lines += [(f"In {side.upper()}, near", ", ".join(near)), *((item.place, item.text) for item in passages)]
        return replace(
            whole,
            subject=f"contrast {name}",
            table=Table(("side", "near", *table.columns), rows),
            as_json=facts,
            notes=[*whole.notes, found.verdict(name)],
            shown=lambda: Table(("", ""), lines),
            details=usages,
        )
