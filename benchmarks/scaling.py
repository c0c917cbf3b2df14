"""Two threads against one where `release` does not look, many threads on a small corpus, and unusual settings."""

from pathlib import Path
from statistics import median

from benchmarks.bench import CLASSIC, Bench, table
from benchmarks.softmax import small_vocabulary
from benchmarks.training import VARIANTS

_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2"}


def _short_lines(text: str) -> str:
    words = text.split()
    return "".join(" ".join(words[at : at + 4]) + "\n" for at in range(0, len(words), 4))


def measure(bench: Bench) -> None:
    def speed(corpus: Path, flags: str, **environment: str) -> float:
        arguments = f"{CLASSIC} --epochs 1 {flags}".split()
        return float(
            bench.command("train", corpus, "-o", bench.model, *arguments, **environment)["words_per_second"] / 1e6
        )

    cases = {"skip-gram, `--no-share-negatives`": (bench.wiki, "--no-share-negatives")}
    cases["skip-gram, full softmax"] = (small_vocabulary(bench), "--objective softmax --min-count 1 --sample 1e-4")
    cases["skip-gram, 4-token lines"] = (bench.derived("lines.txt", lambda: _short_lines(bench.wiki.read_text())), "")
    rows = []
    for name, (corpus, flags) in cases.items():
        pairs = [(speed(corpus, f"{flags} --threads 1"), speed(corpus, flags)) for _ in bench.seeds]
        rows.append([name, *map(median, zip(*pairs, strict=True)), median(two / one for one, two in pairs)])
    table(("One epoch, M words/s", "1 thread", "2 threads", "Ratio"), rows)

    rows = []
    for name, (flags, _) in VARIANTS.items():
        runs = [bench.train(bench.wiki_head(1000), f"{CLASSIC} --epochs 5 {flags} --threads {n}") for n in (1, 16)]
        rows.append(
            [name, *(run[key] for key in ("analogy", "wordsim") for run in runs), *(run["loss"][-1] for run in runs)]
        )
    table(("1M tokens", "Analogy %, 1 thread", "16", "WordSim-353, 1", "16", "Last loss, 1", "16"), rows)

    unusual = {
        "usual": ("", {}),
        "dim 300": ("--dim 300", {}),
        "15 negatives": ("--negative 15", {}),
        "AVX2 only": ("", _AVX2),
    }
    rows = [
        [name, *(speed(bench.wiki, f"{flags} --architecture {kind}", **environment) for kind in ("skipgram", "cbow"))]
        for name, (flags, environment) in unusual.items()
    ]
    table(("One epoch, M words/s", "Skip-gram", "CBOW"), rows)
