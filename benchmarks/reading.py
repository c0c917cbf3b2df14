"""Reading text, and compiling."""

import shutil
from pathlib import Path
from statistics import median

from gensim.models import Word2Vec

from benchmarks.bench import CLASSIC, Bench, table, timed


def measure(bench: Bench) -> None:
    def seconds(corpus: Path, cached: bool = False) -> dict[str, float]:
        if not cached:
            shutil.rmtree(bench.work / "home/cache/corpora", ignore_errors=True)
        flags = f"{CLASSIC} --epochs 1 --sample 1e-7 --sentences auto".split()
        return dict(bench.command("train", corpus, "-o", bench.model, *flags)["seconds"])

    seconds(bench.novels)
    rounds = [
        (
            timed(lambda: Word2Vec().scan_vocab(corpus_file=str(bench.wiki))),
            seconds(bench.wiki)["read"],
            seconds(bench.wiki, cached=True)["read"],
            seconds(bench.novels)["read"],
        )
        for _ in bench.seeds
    ]
    scan, wiki, cached, novels = map(median, zip(*rounds, strict=True))
    novel_bytes = sum(path.stat().st_size for path in bench.novels.rglob("*.txt"))
    per_byte = (novels / novel_bytes) / (wiki / bench.wiki.stat().st_size)
    table(
        ("Step", "Seconds", "Ratio"),
        [
            ["gensim's vocabulary scan of wiki17m", scan, ""],
            ["Read, count and encode wiki17m", wiki, f"{wiki / scan:.2f} of the scan"],
            ["The same for the novels", novels, f"{per_byte:.2f} × wiki17m's time per byte"],
            ["Open wiki17m from the cache", cached, ""],
        ],
    )
