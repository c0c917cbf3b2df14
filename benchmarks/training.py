"""Each variant beside gensim: our runs of every seed around its one timed run, with both programs' quality."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from benchmarks.bench import CLASSIC, PEERS, Bench, table

# Our flags, and the run of gensim that they are held against.
VARIANTS = {
    "skip-gram, negative": ("", "skipgram"),
    "skip-gram, `--no-share-negatives`": ("--no-share-negatives", "skipgram"),
    "CBOW, negative": ("--architecture cbow", "cbow"),
    "skip-gram, hierarchical": ("--objective hierarchical", "skipgram-tree"),
    "CBOW, hierarchical": ("--architecture cbow --objective hierarchical", "cbow-tree"),
}
COLUMNS = ("Variant", "M words/s", "Peer", "Ratio (range)", "Analogy %", "Peer", "WordSim-353", "Peer")


def beside(name: str, ours: Sequence[dict[str, Any]], theirs: Sequence[dict[str, Any]]) -> list[Any]:
    """The first of the peer's runs is the timed one."""
    ratios = [run["speed"] / theirs[0]["speed"] for run in ours]
    quality = [mean(run[key] for run in runs) for key in ("analogy", "wordsim") for runs in (ours, theirs)]
    speeds = mean(run["speed"] for run in ours), theirs[0]["speed"]
    return [name, *speeds, f"{mean(ratios):.1f} ({min(ratios):.1f}–{max(ratios):.1f})", *quality]


def measure(bench: Bench) -> None:
    rows = []
    for peer in PEERS:
        ours: dict[str, list[Any]] = {name: [] for name, (_, against) in VARIANTS.items() if against == peer}
        for seed in bench.seeds:
            for name, runs in ours.items():
                runs.append(bench.train(bench.wiki, f"{CLASSIC} --seed {seed} {VARIANTS[name][0]}"))
            timed_run = bench.gensim(peer, bench.seeds[0])
        rows += [beside(name, runs, [timed_run]) for name, runs in ours.items()]
    table(COLUMNS, rows)
