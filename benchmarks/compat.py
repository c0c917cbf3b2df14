"""One script with gensim's import and with ours, each in a fresh process and timed from start to end."""

import subprocess
import sys
from collections.abc import Sequence
from functools import partial

from benchmarks.bench import Bench, table, timed

SCRIPT = """
import sys
from {package} import Word2Vec

corpus, output, seed = sys.argv[1:]
with open(corpus, encoding="utf-8") as file:
    sentences = [line.split() for line in file]
model = Word2Vec(sentences, sg=1, workers=2, seed=int(seed))
model.wv.most_similar("king")
model.wv.save_word2vec_format(output, binary=True)
"""
OURS, GENSIM = "w2vtui.compat", "gensim.models"


def measure(bench: Bench, packages: Sequence[str] = (OURS, GENSIM)) -> None:
    """Our first run compiles a kernel, unless an earlier part has."""
    rows, output = [], bench.work / "script.bin"
    for seed in bench.seeds:
        for package in packages:
            command = [sys.executable, "-c", SCRIPT.format(package=package), str(bench.wiki), str(output), str(seed)]
            seconds = timed(partial(subprocess.run, command, check=True))
            quality = bench.quality(output)
            rows.append([f"`{package}`", seed, seconds, quality["analogy"], quality["wordsim"]])
    table(("Import", "Seed", "Seconds", "Analogy %", "WordSim-353"), rows)
