"""Pairs of sentences that people have rated."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.intervals import Numbers, numbered, spearman
from w2vtui.evaluation.kinds.base import QuestionSet, sample
from w2vtui.evaluation.kinds.rated import rated_pairs
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_table import SetTable
from w2vtui.model.tables import Floats

_MEASURE = Measure(
    "Spearman's ρ",
    "Sentence pairs were scored by Spearman's correlation between ratings and the cosines of text vectors, beside the "
    "plain mean of their words' vectors; its interval is over sentences.",
    "Worst placed in {}",
    ("rating", "cosine", "sentence", "other sentence"),
    is_correlation=True,
)


def _cosines(vectors: Floats) -> Numbers:
    """Of each even row with the next; NaN where one is zero. Rounded, so that equal texts tie."""
    lengths = np.linalg.norm(vectors[::2], axis=1) * np.linalg.norm(vectors[1::2], axis=1)
    cosines = np.vecdot(vectors[::2], vectors[1::2]) / np.where(lengths > 0, lengths, np.nan)
    return np.asarray(np.round(cosines, 5), np.float64)


@dataclass(frozen=True)
class SentenceSet(QuestionSet):
    pairs: list[tuple[str, str, float]]

    def thinned(self, most: int) -> Self:
        return replace(self, pairs=sample(self.pairs, most // 3))

    def score(self, candidates: Candidates) -> Score:
        vectors, texts = candidates.vectors, [text for a, b, _ in self.pairs for text in (a, b)]
        speller = vectors.text_vectors
        rows = [candidates.known(list(speller.words(text))) for text in texts]
        if candidates.is_narrowed:
            texts = [" ".join(candidates.words[row] for row in known) for known in rows]
        ratings, units = np.array([rating for *_, rating in self.pairs]), numbered((a, b) for a, b, _ in self.pairs)
        cosines = _cosines(vectors.embed(texts))
        plain = _cosines(np.array([vectors.matrix[known].sum(axis=0) for known in rows]))
        correlation, spread, gaps = spearman(cosines, ratings, units)
        answered = np.flatnonzero(~np.isnan(cosines))
        worst = [
            (float(ratings[at]), float(cosines[at]), *self.pairs[at][:2])
            for at in answered[np.argsort(-gaps, kind="stable")]
        ]
        found = Score(self.name, "sentences", correlation, len(answered), len(self.pairs), mistakes=worst)
        return replace(found, baselines={"mean": spearman(plain, ratings, units)[0]}, measure=_MEASURE, spread=spread)


def read(table: SetTable) -> SentenceSet | None:
    rated = rated_pairs(table)
    return SentenceSet(table.name, rated.pairs, notes=rated.notes) if rated and rated.are_sentences else None
