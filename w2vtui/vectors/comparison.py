"""Which words differ most between two models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors

_NEIGHBOURS = 25
_MOST_BY_ALIGNMENT, _MOST_BY_NEIGHBOURS = 200_000, 20_000  # of the commonest shared words
_TOKENS_PER_FLOOR = 50_000
_ABOUT_NOISE = (
    " Noise is how far a word moves when one model is trained again on its own text, and the ranking is by the excess"
    " over that. It is no test: any two sets of texts give nearly every word an excess."
)


@dataclass(frozen=True)
class Comparison:
    method: str  # "alignment" or "neighbours"
    floor: int
    table: Table  # most changed first
    notes: list[str]

    def describe(self) -> str:
        how = (
            "1 − cosine after Procrustes alignment"
            if self.method == "alignment"
            else "the share of nearest neighbours that differ"
        )
        floor = f" seen at least {self.floor:,} times in each" if self.floor > 1 else ""
        noise = _ABOUT_NOISE if "noise" in self.table.columns else ""
        return " ".join([f"{len(self.table.rows):,} shared words{floor}. Distance is {how}.{noise}", *self.notes])


def _usual_floor(*models: Vectors) -> int:
    """Rare words differ between any two runs, and would crowd out real change."""
    totals = [int(counts.sum()) for model in models if (counts := model.lexicon.vocabulary.counts) is not None]
    return min(100, min(totals, default=0) // _TOKENS_PER_FLOOR)


def _by_alignment(first: Floats, second: Floats) -> NDArray[np.float64]:
    left, _, right = np.linalg.svd(first.T.astype(float) @ second)
    return np.asarray(np.maximum(1 - np.vecdot(first @ (left @ right), second), 0))


def _neighbours(units: Floats, count: int) -> NDArray[np.intp]:
    parts = []
    for start in range(0, len(units), 512):
        cosines = units[start : start + 512] @ units.T
        np.fill_diagonal(cosines[:, start:], -np.inf)
        parts.append(np.argpartition(cosines, -count)[:, -count:].copy())
    return np.concatenate(parts)


def _by_neighbours(first: Floats, second: Floats) -> NDArray[np.float64]:
    count = max(1, min(_NEIGHBOURS, len(first) // 5))
    both = np.sort(np.hstack([_neighbours(first, count), _neighbours(second, count)]))
    return np.asarray(1 - (np.diff(both) == 0).sum(axis=1) / count)


def _distances(first: Vectors, second: Vectors, words: list[str], method: str) -> NDArray[np.float64]:
    """NaN for a word that either lacks."""
    rows = [vectors.lexicon.vocabulary.rows(words) for vectors in (first, second)]
    present = (rows[0] >= 0) & (rows[1] >= 0)
    distances = np.full(len(words), np.nan)
    measure = _by_alignment if method == "alignment" else _by_neighbours
    distances[present] = measure(first.units(rows[0][present]), second.units(rows[1][present]))
    return distances


def compare(
    first: Vectors, second: Vectors, floor: int | None = None, replicas: Sequence[Sequence[Vectors]] = ((), ())
) -> Comparison:
    """`replicas` holds each model's own. A word's noise is its mean distance from itself in them."""
    floor = _usual_floor(first, second) if floor is None else floor
    method = "alignment" if first.dim == second.dim else "neighbours"
    other_rows = second.lexicon.vocabulary.rows(first.words)
    usable = other_rows >= 0
    for vectors, rows in ((first, np.arange(len(first))), (second, other_rows)):
        counts = vectors.lexicon.vocabulary.counts
        usable &= (vectors.norms[rows] > 0) & (True if counts is None else counts[rows] >= floor)
    shared = np.flatnonzero(usable)[: _MOST_BY_ALIGNMENT if method == "alignment" else _MOST_BY_NEIGHBOURS].tolist()
    if len(shared) < 3:
        remedy = "Lower --min-count." if floor > 1 else "Were they read with the same tokenizer?"
        raise W2VError(f"The models share only {len(shared)} words{' that are common enough' * (floor > 1)}.", remedy)
    words = [first.words[row] for row in shared]
    distances = excess = _distances(first, second, words, method)
    counts_of = first.lexicon.vocabulary.count, second.lexicon.vocabulary.count
    rows_out = [
        (first.words[row], float(distance), counts_of[0](row), counts_of[1](other_rows[row]))
        for row, distance in zip(shared, distances, strict=True)
    ]
    table = Table(("word", "distance", "count_a", "count_b"), rows_out)
    if samples := [
        _distances(model, copy, words, method)
        for model, copies in zip((first, second), replicas, strict=True)
        for copy in copies
    ]:
        # A word that resampling lost from every replica rests on one document, so all of its change may be noise.
        noise = np.ma.masked_invalid(samples).mean(axis=0).filled(distances)
        excess = distances - noise
        table = table.with_column("noise", noise.tolist()).with_column("excess", excess.tolist())
    few = method == "alignment" and len(words) < 2 * first.dim
    notes = ["With so few words for so many dimensions, alignment can hide change."] if few else []
    return Comparison(
        method, floor, Table(table.columns, [table.rows[at] for at in np.argsort(-excess, kind="stable")]), notes
    )
