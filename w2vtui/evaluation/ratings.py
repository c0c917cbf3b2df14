"""Pairs of words, or of sentences, that people have rated."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.evaluation.analogies import is_section
from w2vtui.evaluation.intervals import Numbers, numbered, spearman
from w2vtui.evaluation.question_sets import Candidates, QuestionSet, sample
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_files import FORMATS, SetTable, UnclearColumnsError, cell
from w2vtui.model.tables import Floats
from w2vtui.tables.cells import number
from w2vtui.tables.sniffing import bare

_TAGGED = re.compile(r".+-[nvjar]")
_WORD_CORRELATION = Measure(
    "Spearman's ρ",
    "Word pairs were scored by Spearman's correlation between cosines and ratings; its interval is over words.",
    "Worst placed in {}",
    ("word", "other", "rating", "cosine"),
    "{} ~ {}",
    is_correlation=True,
)
_SENTENCE_CORRELATION = Measure(
    "Spearman's ρ",
    "Sentence pairs were scored by Spearman's correlation between ratings and the cosines of text vectors, beside the "
    "plain mean of their words' vectors; its interval is over sentences.",
    "Worst placed in {}",
    ("rating", "cosine", "sentence", "other sentence"),
    is_correlation=True,
)
_FAILED_SCORE = re.compile(r"n/?a|nan|null|[-+]?inf(inity)?|#.+|.*\d[.,]\d.*", re.IGNORECASE)
_TEXT = re.compile(r"(w|word|term|concept|item|lemma|s|sent|sentence|text|question)[12ab]|(first|second)(word)?")
_INDEX = re.compile(r"|(pair|row|item)?(id|idx|index|no|nr|number)|unnamed\d*|row")
_TAG = re.compile(r"[nvajr]|noun|verb|adj|adv|nn|vb|jj", re.IGNORECASE)
_MEANS = {"mean", "average", "avg"}
_RATINGS = _MEANS | {"similarity", "sim", "simlex", "score", "rating", "relatedness", "gold", "human", "label"}
_NO_RATINGS = {"sd", "std", "stdev", "stddev", "deviation", "var", "variance", "se", "error", "count", "freq", "age"}
_SENTENCE_WORDS = 3.5  # a cell's mean; names and terms have fewer


@dataclass(frozen=True)
class PairSet(QuestionSet):
    pairs: list[tuple[str, str, float]]
    is_tagged: bool = False  # as in cat-n

    def score(self, candidates: Candidates) -> Score:
        words = [(a, b) for a, b, _ in self.pairs]
        if self.is_tagged and not any(len(candidates.known(pair)) == 2 for pair in words):
            words = [(a[:-2], b[:-2]) for a, b in words]
        known = [(at, rows) for at, pair in enumerate(words) if len(rows := candidates.known(pair)) == 2]
        firsts, seconds = (candidates.vectors.units([rows[side] for _, rows in known]) for side in (0, 1))
        cosines = np.full(len(words), np.nan)
        ratings = [rating for *_, rating in self.pairs]
        cosines[[at for at, _ in known]] = np.vecdot(firsts, seconds)
        correlation, spread, gaps = spearman(cosines, np.array(ratings), numbered(words))
        worst = [
            (*(candidates.words[row] for row in rows), ratings[at], float(cosines[at]))
            for at, rows in (known[place] for place in np.argsort(-gaps, kind="stable"))
        ]
        return Score(
            self.name, "pairs", correlation, len(known), len(words), [], worst, measure=_WORD_CORRELATION, spread=spread
        )


def _cosines(vectors: Floats) -> Numbers:
    """The cosine of each even row with the next; NaN where one is zero. Rounded, so that equal texts tie."""
    lengths = np.linalg.norm(vectors[::2], axis=1) * np.linalg.norm(vectors[1::2], axis=1)
    cosines = np.vecdot(vectors[::2], vectors[1::2]) / np.where(lengths > 0, lengths, np.nan)
    return np.asarray(np.round(cosines, 5), np.float64)


@dataclass(frozen=True)
class SentenceSet(QuestionSet):
    pairs: list[tuple[str, str, float]]

    def thinned(self, most: int) -> Self:
        return replace(self, pairs=sample(self.pairs, most // 3))

    def score(self, candidates: Candidates) -> Score:
        vectors = candidates.vectors
        texts = [text for a, b, _ in self.pairs for text in (a, b)]
        speller = vectors.text_vectors
        rows = [candidates.known(list(speller.words(text))) for text in texts]
        if candidates.is_narrowed:
            texts = [" ".join(candidates.words[row] for row in known) for known in rows]
        ratings = np.array([rating for *_, rating in self.pairs])
        units = numbered((a, b) for a, b, _ in self.pairs)
        cosines = _cosines(vectors.embed(texts))
        plain = _cosines(np.array([vectors.matrix[known].sum(axis=0) for known in rows]))
        correlation, spread, gaps = spearman(cosines, ratings, units)
        answered = np.flatnonzero(~np.isnan(cosines))
        worst = [
            (float(ratings[at]), float(cosines[at]), *self.pairs[at][:2])
            for at in answered[np.argsort(-gaps, kind="stable")]
        ]
        found = Score(self.name, "sentences", correlation, len(answered), len(self.pairs), mistakes=worst)
        return replace(
            found, baselines={"mean": spearman(plain, ratings, units)[0]}, measure=_SENTENCE_CORRELATION, spread=spread
        )


class _Columns:
    """Finds the two texts and the rating among the columns of a table of pairs."""

    def __init__(self, table: SetTable, scored: list[list[str]]) -> None:
        self.table = table
        self.width = Counter(map(len, scored)).most_common(1)[0][0]
        full = [cells for cells in scored if len(cells) == self.width][:500]
        self.values = list(zip(*full, strict=True))
        self.numeric = [
            at for at, cells in enumerate(self.values) if 2 * sum(number(c) is not None for c in cells) > len(cells)
        ]
        self.headings = self._headings()
        self.notes: list[str] = []

    def _headings(self) -> list[str]:
        """The last full row with words above the numbers."""
        found: list[str] = []
        for _, cells in self.table.rows:
            if len(cells) == self.width - 1 and sum(bool(_TEXT.fullmatch(bare(text))) for text in cells) == 2:
                found = ["", *cells] if 0 in self.numeric else [*cells, ""]  # R gives row names no heading
            elif len(cells) >= self.width:
                above = [cells[at] for at in self.numeric if cells[at] and not _FAILED_SCORE.fullmatch(cells[at])]
                heads_row_numbers = self.numeric == [0] and not cells[0]  # as pandas writes them
                if not heads_row_numbers and all(number(text) is not None for text in above):
                    break
                found = cells
        return found

    def name(self, at: int) -> str:
        """A column's name, as --columns takes it."""
        heading = cell(self.headings, at)
        is_plain = bare(heading) and not heading.isdecimal() and "," not in heading
        return heading if is_plain and self.headings.count(heading) == 1 else str(at + 1)

    def is_sentences(self, at: int) -> bool:
        return sum(len(text.split()) for text in self.values[at]) > _SENTENCE_WORDS * len(self.values[at])

    def _is_index(self, at: int) -> bool:
        if self.headings:
            return bool(_INDEX.fullmatch(bare(self.headings[at])))
        counted = [number(text) or 0 for text in self.values[at]]
        return at == 0 and len(counted) > 10 and all(b - a == 1 for a, b in pairwise(counted))

    def texts(self) -> tuple[int, int]:
        texts = [at for at in range(self.width) if at not in self.numeric and any(self.values[at])]
        named = [at for at, heading in enumerate(self.headings[: self.width]) if _TEXT.fullmatch(bare(heading))]
        for found in (named, [at for at in texts if self.is_sentences(at)]):
            if len(found) == 2:
                return found[0], found[1]
        if len(texts) > 2:
            untagged = [at for at in texts if not all(map(_TAG.fullmatch, self.values[at]))]
            texts = untagged if len(untagged) >= 2 else texts
        if len(texts) < 2:  # numbers, such as items' IDs, stand for words
            return (1, 2) if self.width > 3 and self.headings and not self.headings[0] else (0, 1)
        before = [at for at in texts if at < max(self.numeric, default=0)]
        if self.headings and (len(before) > 2 or (len(named) == 1 and self.width > 3)):
            rating = self.name(self.rating(texts[0], texts[1]))
            ways = {f"{a} with {b}": (a, b, rating) for a, b in combinations(map(self.name, texts), 2)}
            raise UnclearColumnsError(f"The headings of {self.table.path} do not say which are the words.", ways)
        return texts[0], texts[1]

    def rating(self, first: int, second: int) -> int:
        others = [at for at in self.numeric if at not in (first, second)]
        numbers = [at for at in others if not self._is_index(at)]
        if not numbers and others and (others[0] < first or any(map(self.headings.__getitem__, others))):
            raise W2VError(
                f"{self.table.path} has no ratings: its only numbers count the rows.",
                "If it holds categories, head the columns category and word.",
            )
        numbers = numbers or others or [2]
        if len(numbers) == 1:
            return numbers[0]
        if not self.headings:
            at = next((at for at in numbers if at > second), numbers[-1] if self.is_sentences(first) else numbers[0])
            self.notes.append(
                f"{self.table.path.name} has several columns of numbers and no headings; the scores are taken from "
                f"column {at + 1}. A heading such as score, or --columns, chooses another."
            )
            return at
        words = {at: set(re.findall(r"[a-z]+", self.headings[at].casefold())) for at in numbers}
        possible = [at for at in numbers if not words[at] & _NO_RATINGS]
        named = [at for at in possible if words[at] & _RATINGS]
        for found in ([at for at in named if words[at] <= _RATINGS and words[at] & _MEANS], named, possible):
            if len(found) == 1:
                return found[0]
        ways = {f"the ratings under “{self.headings[at]}”": (self.name(at),) for at in numbers}
        raise UnclearColumnsError(f"The headings of {self.table.path} do not say which are the ratings.", ways)


def _has_score(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(number(text) is not None for text in (cells if len(cells) == 3 else cells[1:]))


def read_rated_pairs(table: SetTable) -> PairSet | SentenceSet | None:
    """Pairs of words or of sentences. The user may have chosen the ratings' column, or all three."""
    if len(table.columns) not in (0, 1, 3) or any(is_section(cells) for _, cells in table.rows):
        return None
    is_headed = bool(table.headed("w(ord)?1", "w(ord)?2"))
    scored = [cells for _, cells in table.rows if _has_score(cells) or (is_headed and number(cells[0]) is not None)]
    if not scored or 2 * len(scored) < len(table.rows) - 3 or (columns := _Columns(table, scored)).width < 3:
        return None
    chosen = table.chosen()[0] if table.columns else []
    first, second = chosen[:2] if len(chosen) == 3 else columns.texts()
    rating = chosen[-1] if chosen else columns.rating(first, second)
    pairs: list[tuple[str, str, float]] = []
    below_header = False
    for line, cells in table.rows:
        a, b, text = (cell(cells, at) for at in (first, second, rating))
        if cells == columns.headings or not (a or b or text):
            pass
        elif (score := number(text)) is not None:
            pairs += [(a, b, score)] if a and b else []  # such as a row of totals
        elif pairs or (a and b and (_FAILED_SCORE.fullmatch(text) or (below_header and not text))):
            raise W2VError(f"Line {line} of {table.path} has no score in column {rating + 1}.", FORMATS)
        below_header = len(cells) == columns.width  # other rows above the data are titles
    if not pairs:
        raise W2VError(f"{table.path} has no ratings in column {rating + 1}.", FORMATS)
    are_long = all(at < columns.width and columns.is_sentences(at) for at in (first, second))
    if are_long or bare(cell(columns.headings, first)).startswith("sent"):
        return SentenceSet(table.name, pairs, notes=columns.notes)
    if is_tagged := all(_TAGGED.fullmatch(word) for a, b, _ in pairs for word in (a, b)):
        columns.notes.append(
            f"The words of {table.path.name} end with tags such as -n, which are dropped unless the model has them."
        )
    return PairSet(table.name, pairs, is_tagged, notes=columns.notes)
