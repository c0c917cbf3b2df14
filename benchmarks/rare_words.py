"""How far rare words crowd the answers of the default model, for each way of mixing its two matrices."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.ratings import PairSet
from w2vtui.vectors.top_k import top_k
from w2vtui.vectors.vectors import Vectors

_RARE_ANSWER, _RARE_IN_A_PAIR = 20, 50  # uses
_COMMON = np.arange(100, 3000)  # rows
_HEADINGS = ("Gives queen", "Analogy %", "Unrestricted", "Rare neighbours, %", "Pairs", "Pairs with a rare word")


def _rare_pairs(bench: Bench, vectors: Vectors) -> float:
    """The mean correlation of the sets, each weighted by its pairs that have a rare word."""
    counts = vectors.lexicon.vocabulary.known_counts
    rare = {word for word, count in zip(vectors.words, counts, strict=True) if count < _RARE_IN_A_PAIR}
    scores = [
        evaluate(vectors, replace(rated, pairs=[p for p in rated.pairs if rare & {p[0].lower(), p[1].lower()}]))
        for rated in bench.pair_sets.values()
        if isinstance(rated, PairSet)
    ]
    return float(np.average([score.score or 0 for score in scores], weights=[score.answered for score in scores]))


def _scores(bench: Bench, vectors: Vectors) -> list[float]:
    units, quality = vectors.units(slice(len(vectors))), bench.quality_of(vectors)
    neighbours = np.concatenate([best for _, best, _ in top_k(units[_COMMON], units, 10, own=_COMMON)])
    return [
        vectors.most_similar(["king", "woman"], ["man"], 1)[0][0] == "queen",
        quality["analogy"],
        quality["unrestricted"],
        100 * float(np.mean(vectors.lexicon.vocabulary.known_counts[neighbours] < _RARE_ANSWER)),
        mean(quality[name] for name in bench.pair_sets),
        _rare_pairs(bench, vectors),
    ]


def rows_of(bench: Bench, name: str, models: Sequence[w2vtui.Model]) -> list[list[object]]:
    rows = []
    for matrix in ("in", "blend", "tapered"):
        queens, *others = zip(*(_scores(bench, model.vectors_of(matrix)) for model in models), strict=True)
        rows.append([name, f"`{matrix}`", f"{sum(queens)} of {len(models)}", *map(mean, others)])
    return rows


def measure(bench: Bench) -> None:
    rows = rows_of(bench, "wiki17m", [w2vtui.train(bench.wiki, seed=seed) for seed in bench.seeds])
    rows += rows_of(bench, "100 novels", [w2vtui.train(bench.all_novels)])
    rows += rows_of(bench, "wiki17m, `quick --subwords`", [w2vtui.train(bench.wiki, preset="quick", subwords=True)])
    table(("Corpus", "Matrix", *_HEADINGS), rows)
