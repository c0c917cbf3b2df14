"""Quality for the time spent, beside five epochs of gensim's CBOW."""

from benchmarks.bench import Bench, table


def measure(bench: Bench) -> None:
    peer = bench.gensim("cbow")
    rows = [["wiki17m", "gensim CBOW", peer["seconds"], 1.0, peer["analogy"], peer["wordsim"], peer["simlex"]]]
    for name, corpus in (("wiki17m", bench.wiki), ("novels", bench.novels)):
        for preset in ("classic", "quick", "balanced", "best")[corpus == bench.wiki :]:
            run = bench.train(corpus, f"--preset {preset} --threads 2")
            seconds = run["seconds"]["train"]
            share = seconds / peer["seconds"] if corpus == bench.wiki else ""
            rows.append([name, f"`{preset}`", seconds, share, run["analogy"], run["wordsim"], run["simlex"]])
    table(("Corpus", "Settings", "Seconds", "Of gensim's time", "Analogy %", "WordSim-353", "SimLex-999"), rows)
