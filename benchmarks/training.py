"""Each variant beside gensim."""

from statistics import mean
from typing import Any

from benchmarks.bench import CLASSIC, Bench, table

# Our flags, and the run of gensim that they are held against.
VARIANTS = {
    "skip-gram, negative": ("", "skip-gram"),
    "skip-gram, `--no-share-negatives`": ("--no-share-negatives", "skip-gram"),
    "CBOW, negative": ("--architecture cbow", "cbow"),
    "skip-gram, hierarchical": ("--objective hierarchical", "skip-gram tree"),
    "CBOW, hierarchical": ("--architecture cbow --objective hierarchical", "cbow tree"),
}
PEERS = {
    "skip-gram": {"sg": 1},
    "cbow": {"sg": 0},
    "skip-gram tree": {"sg": 1, "hs": 1, "negative": 0},
    "cbow tree": {"sg": 0, "hs": 1, "negative": 0},
}
COLUMNS = ("Variant", "M words/s", "Peer", "Ratio (range)", "Analogy %", "Peer", "WordSim-353", "Peer")


def beside(name: str, pairs: list[tuple[dict[str, Any], dict[str, Any]]]) -> list[Any]:
    ratios = [ours["speed"] / theirs["speed"] for ours, theirs in pairs]
    speed, *quality = (
        [mean(pair[side][key] for pair in pairs) for side in (0, 1)] for key in ("speed", "analogy", "wordsim")
    )
    return [name, *speed, f"{mean(ratios):.1f} ({min(ratios):.1f}–{max(ratios):.1f})", *quality[0], *quality[1]]


def measure(bench: Bench) -> None:
    def one_round(seed: int) -> dict[str, Any]:
        results = {}
        for peer, settings in PEERS.items():
            for name in (name for name, (_, against) in VARIANTS.items() if against == peer):
                results[name] = bench.train(bench.wiki, f"{CLASSIC} --seed {seed} {VARIANTS[name][0]}")
            results[peer] = bench.gensim(bench.wiki, seed=seed, **settings)
        return results

    rounds = bench.rounds("training", one_round)
    table(COLUMNS, [beside(name, [(run[name], run[peer]) for run in rounds]) for name, (_, peer) in VARIANTS.items()])
