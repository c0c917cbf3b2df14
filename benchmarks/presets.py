"""Quality for the time spent, beside five epochs of gensim's CBOW."""

from benchmarks.bench import Bench, table
from benchmarks.release import checkout

_FLAGS = ["--preset quick", "--preset balanced", "--preset balanced --no-positions", "--preset best"]
_PAIRS = ("WordSim-353", "Its similarity half", "MTurk-287", "SemEval-17", "SimVerb-3500", "SimLex-999")


def measure(bench: Bench) -> None:
    peer, scores = bench.gensim("cbow"), ("analogy", "unrestricted", "semantic", *bench.pair_sets)
    rows = [["wiki17m", "gensim CBOW", peer["seconds"], 1.0, *map(peer.get, scores)]]
    source = {
        "PYTHONPATH": str(checkout(bench)),
        "PYTHONSAFEPATH": "1",
        "W2VTUI_HOME": str(bench.work / "home-earlier"),
    }
    run = bench.train(bench.wiki, "--preset best --threads 2", **source)
    seconds = run["seconds"]["train"]
    rows.append(["wiki17m", f"`best` of {bench.earlier}", seconds, seconds / peer["seconds"], *map(run.get, scores)])
    for name, corpus, cases in (
        ("wiki17m", bench.wiki, [*_FLAGS, "--preset best --subwords"]),
        ("novels", bench.novels, ["--preset classic", *_FLAGS, "--preset balanced --subwords"]),
    ):
        for flags in cases:
            run = bench.train(corpus, f"{flags} --threads 2")
            seconds = run["seconds"]["train"]
            share = seconds / peer["seconds"] if corpus == bench.wiki else ""
            rows.append([name, f"`{flags.removeprefix('--preset ')}`", seconds, share, *map(run.get, scores)])
    table(
        ("Corpus", "Settings", "Seconds", "Of gensim's time", "Analogy %", "Unrestricted", "Semantic half", *_PAIRS),
        rows,
    )
