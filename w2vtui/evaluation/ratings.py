"""Pairs of words, or of sentences, that people have rated."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.evaluation.analogies import is_section
from w2vtui.evaluation.intervals import Numbers, numbered, spearman
from w2vtui.evaluation.question_sets import Candidates, QuestionSet, sample
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_files import FORMATS, SetTable, UnclearColumnsError, cell
from w2vtui.model.tables import Floats
from w2vtui.stats import dots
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
_NO_RATING = re.compile(r"[-–—?.]*|n[/.]?a\.?|<na>|nan|null|none|missing|[-+]?inf(inity)?|#.+", re.IGNORECASE)
_SPOILT_RATING = re.compile(r".*\d[.,]\d.*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|(\D*\s)?[\d.,]+\s*(-|–|\.\.|to)\s*[\d.,]+\D*|%|.*\b(scale|points?|pts|units?)\b.*", re.IGNORECASE
)
_SERIAL = re.compile(r"0\d+|(19|20)\d\d\w*")  # a padded ID, or a year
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
        cosines[[at for at, _ in known]] = dots(firsts, seconds)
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
    cosines = dots(vectors[::2], vectors[1::2]) / np.where(lengths > 0, lengths, np.nan)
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


def _are_numbers(cells: tuple[str, ...]) -> bool:
    filled = [text for text in cells if not _NO_RATING.fullmatch(text)]
    return 2 * sum(number(text) is not None for text in filled) > len(filled)


class _Columns:
    """Finds the two texts and the rating among the columns of a table of pairs."""

    def __init__(self, table: SetTable, scored: list[list[str]]) -> None:
        self.table = table
        self.width = Counter(map(len, scored)).most_common(1)[0][0]
        full = [cells for cells in scored if len(cells) == self.width][:500]
        self.values = list(zip(*full, strict=True))
        self.numeric = [at for at, cells in enumerate(self.values) if _are_numbers(cells)]
        self.headings = self._headings()

    def _headings(self) -> list[str]:
        """The full row above the numbers that looks most like headings. Titles and units may stand there too."""
        found: list[list[str]] = []
        for _, cells in self.table.rows:
            if len(cells) == self.width - 1 and sum(bool(_TEXT.fullmatch(bare(text))) for text in cells) == 2:
                found.append(["", *cells] if 0 in self.numeric else [*cells, ""])  # R gives row names no heading
            elif len(cells) >= self.width:
                above = [cells[at] for at in self.numeric if not _NO_RATING.fullmatch(cells[at])]
                heads_row_numbers = self.numeric == [0] and not cells[0]  # as pandas writes them
                if not heads_row_numbers and all(
                    number(text) is not None or _SPOILT_RATING.fullmatch(text) for text in above
                ):
                    break
                found.append(cells)

        def likeness(cells: list[str]) -> tuple[int, int]:
            usual = sum(bool(_TEXT.fullmatch(bare(text))) or bare(text) in _RATINGS for text in cells)
            return usual, len({text for text in cells if text and not _UNIT.fullmatch(text)})

        return max(reversed(found), key=likeness, default=[])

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
        return at == 0 and len(self.values[at]) > 10 and self._counts_rows(at)

    def _counts_rows(self, at: int) -> bool:
        return all(b - a == 1 for a, b in pairwise(number(text) or 0 for text in self.values[at]))

    def _described(self, at: int) -> str:
        if self.headings:
            return f"“{cell(self.headings, at)}”"
        return f"column {at + 1} ({', '.join(text[:12] for text in self.values[at][:3])}, …)"

    def _unclear(self, what: str, ways: Mapping[str, Sequence[str]]) -> UnclearColumnsError:
        path = self.table.path
        cause = f"The headings of {path} do not say" if self.headings else f"{path} has no headings to say"
        return UnclearColumnsError(f"{cause} which are the {what}.", ways)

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
        if len(before) > 2 or (len(named) == 1 and self.width > 3):
            rating = self.name(self.rating(texts[0], texts[1]))
            ways = {
                f"{self._described(a)} with {self._described(b)}": (self.name(a), self.name(b), rating)
                for a, b in combinations(texts, 2)
            }
            raise self._unclear("words", ways)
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
        for found in self._likely_ratings(numbers, first):
            if len(found) == 1:
                return found[0]
        raise self._unclear("ratings", {f"the ratings in {self._described(at)}": (self.name(at),) for at in numbers})

    def _likely_ratings(self, numbers: list[int], first: int) -> list[list[int]]:
        """Shortlists of those columns, the surest first."""
        if not self.headings:
            rated = [at for at in numbers if not all(map(_SERIAL.fullmatch, self.values[at]))]
            return [[at for at in rated if at > first or not self._counts_rows(at)]]
        words = {at: set(re.findall(r"[a-z]+", self.headings[at].casefold())) for at in numbers}
        possible = [at for at in numbers if not words[at] & _NO_RATINGS]
        named = [at for at in possible if words[at] & _RATINGS]
        return [[at for at in named if words[at] <= _RATINGS and words[at] & _MEANS], named, possible]

    def _is_headings(self, cells: list[str]) -> bool:
        return bool(self.headings) and [*filter(None, cells)] == [*filter(None, self.headings)]

    def _begins_table(self, cells: list[str]) -> bool:
        if self.headings:
            return self._is_headings(cells)
        return len(cells) >= (self.width if self.table.separator == " " else 2) or _has_score(cells)

    def pairs(self, first: int, second: int, rating: int) -> tuple[list[tuple[str, str, float]], list[str]]:
        """The rated pairs, and notes on the rows that were left out."""
        path, rows = self.table.path, self.table.rows
        # Titles stand above the headings or, without any, above the first full row.
        start = next((at for at, (_, cells) in enumerate(rows) if self._begins_table(cells)), 0)
        pairs: list[tuple[str, str, float]] = []
        unrated, notes = [], []
        for line, cells in rows[start:]:
            a, b, text = (cell(cells, at) for at in (first, second, rating))
            if self._is_headings(cells) or not (a or b or text):
                continue
            # Between spaces a blank leaves no cell, and the next column would be taken for it.
            is_shifted = self.table.separator == " " and len(cells) <= max(self.numeric, default=0)
            if (score := number(text)) is not None and not is_shifted:
                pairs += [(a, b, score)] if a and b else []  # such as a row of totals
            elif is_shifted or _NO_RATING.fullmatch(text):
                unrated += [str(line)] if a and b else []
            elif not pairs and self.headings and (a == b or not (a and b) or _UNIT.fullmatch(text)):
                notes.append(f"Line {line} of {path.name} holds units (“{text}”) and no pair, so it is left out.")
            else:
                raise W2VError(
                    f"Line {line} of {path} has “{text[:40]}” in column {rating + 1}, where a rating should be.",
                    "Make it a number or a blank. If the line holds units or a remark, delete it.",
                )
        if not pairs:
            raise W2VError(f"{path} has no ratings in column {rating + 1}.", FORMATS)
        if unrated:
            lines = f"line{'s' * (len(unrated) > 1)} {listed(unrated)}"
            notes.append(f"Left out {counted(len(unrated), 'pair')} of {path.name} with no rating: {lines}.")
        return pairs, notes


def _has_score(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(number(text) is not None for text in (cells if len(cells) == 3 else cells[1:]))


def read_rated_pairs(table: SetTable) -> PairSet | SentenceSet | None:
    """Pairs of words or of sentences. The user may have chosen the ratings' column, or all three."""
    if len(table.columns) not in (0, 1, 3) or any(is_section(cells) for _, cells in table.rows):
        return None
    is_headed = bool(table.headed("w(ord)?1", "w(ord)?2"))
    scored = [cells for _, cells in table.rows if _has_score(cells) or (is_headed and number(cells[0]) is not None)]
    unrated = sum(not _has_score(cells) and bool(_NO_RATING.fullmatch(cell(cells, 2))) for _, cells in table.rows)
    if (
        not scored
        or 2 * len(scored) < len(table.rows) - (unrated if len(scored) > 1 else 0) - 3
        or (columns := _Columns(table, scored)).width < 3
    ):
        return None
    chosen = table.chosen()[0] if table.columns else []
    first, second = chosen[:2] if len(chosen) == 3 else columns.texts()
    rating = chosen[-1] if chosen else columns.rating(first, second)
    pairs, notes = columns.pairs(first, second, rating)
    are_long = all(at < columns.width and columns.is_sentences(at) for at in (first, second))
    if are_long or bare(cell(columns.headings, first)).startswith("sent"):
        return SentenceSet(table.name, pairs, notes=notes)
    if is_tagged := all(_TAGGED.fullmatch(word) for a, b, _ in pairs for word in (a, b)):
        notes.append(
            f"The words of {table.path.name} end with tags such as -n, which are dropped unless the model has them."
        )
    return PairSet(table.name, pairs, is_tagged, notes=notes)
