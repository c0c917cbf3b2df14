"""Pairs of words that people have rated."""

import re
from dataclasses import dataclass

import numpy as np

from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.intervals import numbered, spearman
from w2vtui.evaluation.kinds.base import QuestionSet
from w2vtui.evaluation.kinds.rated import rated_pairs
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_table import SetTable

_TAGGED = re.compile(r".+-[nvjar]")
_MEASURE = Measure(
    "Spearman's ρ",
    "Word pairs were scored by Spearman's correlation between cosines and ratings; its interval is over words.",
    "Worst placed in {}",
    ("word", "other", "rating", "cosine"),
    "{} ~ {}",
    is_correlation=True,
)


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
        cosines, ratings = np.full(len(words), np.nan), [rating for *_, rating in self.pairs]
        cosines[[at for at, _ in known]] = np.vecdot(firsts, seconds)
        correlation, spread, gaps = spearman(cosines, np.array(ratings), numbered(words))
        worst = [
            (*(candidates.words[row] for row in rows), ratings[at], float(cosines[at]))
            for at, rows in (known[place] for place in np.argsort(-gaps, kind="stable"))
        ]
        return Score(
            self.name, "pairs", correlation, len(known), len(words), [], worst, measure=_MEASURE, spread=spread
        )


def read(table: SetTable) -> PairSet | None:
    if not (rated := rated_pairs(table)):
        return None
    is_tagged = all(_TAGGED.fullmatch(word) for a, b, _ in rated.pairs for word in (a, b))
    note = f"The words of {table.path.name} end with tags such as -n, which are dropped unless the model has them."
    return PairSet(table.name, rated.pairs, is_tagged, notes=rated.notes + [note] * is_tagged)
