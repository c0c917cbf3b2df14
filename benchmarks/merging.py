"""How far two seeds agree on a word's neighbours, with one run and with the default preset's merged runs."""

from pathlib import Path
from statistics import mean

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.vectors.top_k import top_k

_COMMON = np.arange(100, 3000)  # rows


def _neighbours(model: Path) -> list[set[int]]:
    vectors = w2vtui.load(model).vectors
    units = vectors.units(slice(len(vectors)))
    return [set(rows.tolist()) for _, best, _ in top_k(units[_COMMON], units, 10, own=_COMMON) for rows in best]


def _row(bench: Bench, corpus: Path, flags: str) -> list[object]:
    runs, neighbours = [], []
    for seed in (1, 2):
        runs.append(bench.train(corpus, f"{flags} --threads 2 --seed {seed}"))
        neighbours.append(_neighbours(bench.model))
    return [
        runs[0]["settings"]["merge"],
        mean(run["seconds"]["train"] for run in runs),
        mean(len(first & second) / 10 for first, second in zip(*neighbours, strict=True)),
        mean(run["analogy"] for run in runs),
        mean(run[name] for run in runs for name in bench.pair_sets),
    ]


def measure(bench: Bench) -> None:
    corpora = {
        "wiki17m's first 250,000 tokens": bench.wiki_head(250),
        "Its first 2M": bench.wiki_head(2000),
        "State of the Union": bench.addresses,
    }
    rows = [[name, *_row(bench, corpus, flags)] for name, corpus in corpora.items() for flags in ("--merge 1", "")]
    table(("Corpus", "Runs", "Seconds", "Top ten shared", "Analogy %", "Pairs"), rows)
