"""Twelve variations of classic skip-gram, beside one run of gensim."""

import shutil
import time

from benchmarks.bench import CLASSIC, Bench, table

_GRID = "--vary window=3,5 --vary sample=1e-3,1e-4 --vary lr=0.0125,0.025,0.05 --restrict 30000"


def measure(bench: Bench) -> None:
    shutil.rmtree(folder := bench.work / "sweep", ignore_errors=True)
    began = time.perf_counter()
    trials = bench.command("sweep", bench.wiki, *f"{CLASSIC} {_GRID}".split(), "--eval", bench.analogies, "-o", folder)
    seconds, peer = time.perf_counter() - began, bench.gensim("skipgram", bench.seeds[0])
    rows = [
        [
            *map(trial["settings"].get, ("window", "sample", "lr")),
            100 * trial["scores"]["questions-words"],
            trial["seconds"],
        ]
        for trial in trials
    ]
    table(("window", "sample", "lr", "Analogy %", "Seconds"), rows)
    table(("Whole sweep, s", "One run of gensim, s", "Ratio"), [[seconds, peer["seconds"], seconds / peer["seconds"]]])
