"""Which words two groups of documents use differently, from one model."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import REACH, Contexts, word_shares, word_weights
from w2vtui.analysis.group_test import SHUFFLES, run_test
from w2vtui.analysis.passages import PassageList, find_passages
from w2vtui.analysis.sides import FEWEST_UNITS, Sides
from w2vtui.analysis.study import Study
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors

WORDS = 6000
LEVEL = 0.05
CAUTION = "The test finds only large differences, so other words may differ too."
_DIRECTIONS = 63  # with the weight, a whole number of vector registers
_COMMON = 0.01  # the share of the text at which a word's weight is a half
_TRACE = 0.01  # of a context word
_MOST_DRAWN = 20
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
    from w2vtui.kernels.contexts import add_contexts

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


@dataclass(frozen=True)
class Contrast:
    study: Study
    vectors: Vectors
    sides: Sides
    words: int  # so many of the commonest were considered
    table: Table  # the most different first

    @property
    def flagged(self) -> int:
        return sum(row[3] < LEVEL for row in self.table.rows)

    def summary(self) -> str:
        return f"{self.flagged:,} of {counted(len(self.table.rows), 'word')} differ (q < {LEVEL})"

    def near(self, word: str) -> tuple[list[str], list[str]]:
        """What each side puts near a word more than the other does."""
        contexts = Contexts(self.study, self.vectors, self.study.term(word))
        a, b = (contexts.company(self.sides.units_on(side)) for side in (0, 1))
        return [near for near, _ in contexts.nearest(a, b)], [near for near, _ in contexts.nearest(b, a)]

    def passages(self, word: str, side: int, order: str = "spread") -> PassageList:
        found = find_passages(self.study, word, None, order, self.sides.units_on(side) >= 0)
        return replace(found, arguments=[*self._arguments(), "--word", word, "--top", str(max(len(found), 1))])

    def verdict(self, word: str) -> str:
        for _, z, _, q, *_ in (row for row in self.table.rows if row[0] == word):
            return f"“{word}” {'differs' if q < LEVEL else 'is within chance'}: z = {z:.1f}, {_q_text(q)}."
        return f"“{word}” was not tested: that takes a common word with {FEWEST_UNITS} units on each side that use it."

    def of_word(self, word: str, passages: int) -> Finding:
        whole = self.finding()
        facts = whole.as_json | {"words": [record for record in whole.as_json["words"] if record["word"] == word]}
        rows = []
        for side, (name, near) in enumerate(zip("ab", self.near(word), strict=True)):
            found = self.passages(word, side)
            listed = found.finding(found.page(passages))
            facts |= {f"near_{name}": near, f"passages_{name}": listed.as_json}
            rows += [(name.upper(), " ".join(near), *row) for row in listed.table.rows]
        return replace(
            whole,
            subject=f"contrast {word}",
            table=Table(("side", "near", *listed.table.columns), rows),
            arguments=[*whole.arguments, "--word", word],
            as_json=facts,
            notes=[*whole.notes, self.verdict(word)],
        )

    def _arguments(self) -> list[str]:
        sides = self.sides
        given = {
            "--a": sides.a,
            "--b": sides.b,
            "--unit": sides.unit,
            "--words": str(self.words) * (self.words != WORDS),
        }
        return [
            "contrast",
            *(part for pair in given.items() if pair[1] for part in pair),
            *self.study.scope.arguments(),
        ]

    def finding(self, most: int | None = None) -> Finding:
        sides, table, (a, b) = self.sides, Table(self.table.columns, self.table.rows[:most]), self.sides.names()
        bars = [
            Bar(word, z, remark=_q_text(q), is_doubtful=q >= LEVEL) for word, z, _, q, *_ in table.rows[:_MOST_DRAWN]
        ]
        hollow = " Hollow bars are within chance." * any(bar.is_doubtful for bar in bars)
        return Finding(
            f"contrast {a}",
            table,
            f"In {self.study.description()}, {counted(len(self.table.rows), 'common word')} were tested for different "
            f"contexts between {a} ({sides.counted(0)}) and {b} ({sides.counted(1)}). For each word and "
            f"{sides.unit or 'document'}, the word2vec vectors within {REACH} words were averaged, less the part that "
            "follows that unit's average for all words. The agreement of units within groups was compared with "
            f"{SHUFFLES} shuffles of whole units, pooled over words, and the false discovery rate was controlled by "
            "the method of Benjamini and Hochberg (1995).",
            self._arguments(),
            Bars(f"{a} against {b}", "word", "difference in context (z)", bars, f"{self.summary()}.{hollow}"),
            {"units_a": sides.sizes[0], "units_b": sides.sizes[1], "words": table.records()},
            sides.notes,
        )


def contrast(
    study: Study, vectors: Vectors, sides: Sides, words: int = WORDS, progress: OnProgress = lambda _: None
) -> Contrast:
    table, common = _context_table(vectors), min(words, len(vectors))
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

    found = run_test(means, styles, counts[:, tested].T, sides.is_a, lambda share: progress(0.7 + 0.3 * share))
    names = vectors.lexicon.vocabulary.words
    columns = (*found, *(side.sum(axis=0)[tested] for side in by_side))
    rows = zip((names[row] for row in tested.tolist()), *(column.tolist() for column in columns), strict=True)
    ranked = Table(("word", "z", "p", "q", "count_a", "count_b"), sorted(rows, key=lambda row: -row[1]))
    return Contrast(study, vectors, sides, words, ranked)
