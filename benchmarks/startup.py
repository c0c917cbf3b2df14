"""What a small job costs, in CPU seconds of the whole process, beside an earlier commit and gensim."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.bench import PEERS, Bench, table
from benchmarks.release import ROOT, checkout

_FIT = """
from {package} import Word2Vec
Word2Vec([line.split() for line in open("text.txt")], workers=1, **{arguments})
"""
_SMALL_TRAIN = """
import random, statistics, time
from {package} import {name} as Model
model = Model(min_count=1, workers=1, **{arguments})
words = [f"w{{rank}}" for rank in range({words})]
model.build_vocab_from_freq({{word: 1 + 10**6 // (1 + rank) for rank, word in enumerate(words)}})
random.seed(1)
seconds = []
for _ in range(3):
    sentences = [random.choices(words, k=20) for _ in range(50)]
    began = time.process_time()
    model.train(sentences, total_examples=50, epochs=5)
    seconds.append(time.process_time() - began)
print(statistics.median(seconds))
"""
_SMALL_TRAINS = (
    ("Word2Vec", "cbow", 20_000),
    ("Word2Vec", "cbow", 200_000),
    ("Word2Vec", "skipgram-tree", 200_000),
    ("FastText", "cbow", 200_000),
)


def _run(source: Path, folder: Path, *arguments: str) -> tuple[float, str]:
    """Python's CPU seconds, and what it printed."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONPATH": str(source), "W2VTUI_HOME": str(folder / "home"), "OPENBLAS_NUM_THREADS": "1"}
    before = os.times()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return sum(os.times()[2:4]) - sum(before[2:4]), done.stdout


def _first_and_later(source: Path, folder: Path, arguments: list[str]) -> tuple[float, float]:
    """With an empty cache, and then with only the compiled code."""
    shutil.rmtree(folder / "home", ignore_errors=True)
    seconds = []
    for _ in range(2):
        shutil.rmtree(folder / "home/cache/corpora", ignore_errors=True)
        (folder / "model.w2v").unlink(missing_ok=True)
        seconds.append(_run(source, folder, *arguments)[0])
    return seconds[0], seconds[1]


def measure(bench: Bench) -> None:
    (folder := bench.work / "startup").mkdir(exist_ok=True)
    shutil.copy(bench.wiki_head(20), folder / "text.txt")
    sources = ROOT, checkout(bench)
    jobs = {
        f"`compat`, {name}": ["-c", _FIT.format(package="w2vtui.compat", arguments=arguments)]
        for name, arguments in PEERS.items()
    }
    jobs["`w2vtui.train`"] = ["-c", "import w2vtui; w2vtui.train('text.txt')"]
    jobs["`w2vtui train`"] = ["-m", "w2vtui", "train", "text.txt", "-o", "model.w2v"]
    for source in sources:  # so that Python's own bytecode is there
        _first_and_later(source, folder, jobs["`w2vtui train`"])
    rows = []
    for name, arguments in jobs.items():
        rounds = [[_first_and_later(source, folder, arguments) for source in sources] for _ in bench.seeds]
        figures = [median(one[side][phase] for one in rounds) for phase in (0, 1) for side in (0, 1)]
        peer = [argument.replace("w2vtui.compat", "gensim.models") for argument in arguments]
        rows.append([name, *figures, median(_run(ROOT, folder, *peer)[0] for _ in rounds) if peer != arguments else ""])
    table(("20,000 tokens", "First", bench.earlier, "Later", bench.earlier, "gensim"), rows)

    programs = [*((source, "w2vtui.compat") for source in sources), (ROOT, "gensim.models")]
    rows = []
    for name, peer, words in _SMALL_TRAINS:
        rows.append([f"`{name}`, {peer}, {words:,} words"])
        for source, package in programs:
            script = _SMALL_TRAIN.format(package=package, name=name, arguments=PEERS[peer], words=words)
            rows[-1].append(float(_run(source, folder, "-c", script)[1]))
    table(("`train` on 50 sentences of 20", "Seconds", bench.earlier, "gensim"), rows)
