"""How often a sweep names a winner among settings that differ only by seed, and how often it finds a real one."""

import lzma
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.seeds import SeedNoise, compared_settings, mean_score
from w2vtui.evaluation.standings import BEST, WORSE, Standing
from w2vtui.evaluation.tasks import open_task, score
from w2vtui.storage.model_file import read_model
from w2vtui.vectors.embedding import Embedding

SHAPES = ((2, 1), (8, 1), (2, 3), (8, 3))  # settings, and seeds of each
SWEEPS = 200
random = np.random.default_rng(0)


def verdicts(settings: Sequence[Sequence[Score]]) -> list[str]:
    means = [Standing("", mean_score(scores), 0) for scores in settings]
    found = compared_settings(means, [None] * len(means), len(settings[0]), SeedNoise.of(settings))
    return [standing.verdict() for standing in found]


def dealt(runs: Sequence[Score], settings: int, seeds: int) -> list[list[Score]]:
    return [[runs[at] for at in row] for row in random.choice(len(runs), (settings, seeds), replace=False)]


def rates(equal: Sequence[Score], better: Sequence[Score]) -> Iterator[str]:
    """For each shape, the share of sweeps with a false winner, with any called worse, and with the real winner."""
    for settings, seeds in SHAPES:
        placebos = [verdicts(dealt(equal, settings, seeds)) for _ in range(SWEEPS)]
        real = [verdicts(dealt(better, 1, seeds) + dealt(equal, settings - 1, seeds)) for _ in range(SWEEPS // 2)]
        shares = [BEST in one for one in placebos], [WORSE in one for one in placebos], [one[0] == BEST for one in real]
        yield " / ".join(f"{100 * np.mean(share):.0f}" for share in shares)


def trained(bench: Bench, corpus: Path, epochs: int, seeds: range, **settings: Any) -> list[Path]:
    paths = [bench.work / f"{corpus.stem}-{epochs}-{seed}.w2v" for seed in seeds]
    for seed, path in zip(seeds, paths, strict=True):
        if not path.exists():
            w2vtui.train(corpus, output=path, epochs=epochs, seed=seed, threads=1, **settings)
    return paths


def rows(bench: Bench, corpus: Path, tasks: list[str], **settings: Any) -> Iterator[list[Any]]:
    pools = trained(bench, corpus, 3, range(1, 25), **settings), trained(bench, corpus, 4, range(25, 34), **settings)
    for task in map(open_task, tasks):
        equal, better = ([score(Embedding(read_model(path)), task) for path in pool] for pool in pools)
        means = [float(np.mean([one.score for one in pool])) for pool in (equal, better)]
        yield [task.name, *means, SeedNoise.of([equal]).variance ** 0.5, *rates(equal, better)]


def measure(bench: Bench) -> None:
    with tarfile.open(bench.data / "corpora/sotu.tar.xz") as archive:
        archive.extractall(bench.work, filter="data")
    retail = bench.derived(
        "retail.csv", lambda: lzma.decompress((bench.data / "corpora/retail.csv.xz").read_bytes()).decode()
    )
    sets = [str(bench.data / "eval" / name) for name in ("questions-words.txt", "simverb-3500.csv", "stsb-dev.csv")]
    items = {"preset": "items", "group_by": "InvoiceNo", "text_column": "StockCode", "hold_out": True}
    shapes = [f"{settings} × {seeds}" for settings, seeds in SHAPES]
    columns = ("Task", "3 epochs", "4 epochs", "SD over seeds", *shapes)
    metadata = bench.data / "corpora/sotu.csv"
    table(columns, list(rows(bench, bench.work / "sotu", [*sets, "field:party"], metadata=metadata)))
    table(columns, list(rows(bench, retail, ["recommend@10"], **items)))
