"""One gensim script as it is, under the patch, and with compat's import. Each is a fresh process, timed whole."""

import os
import subprocess
import sys
import tempfile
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
# What the script imports, and Python's arguments.
WAYS = {
    "gensim": ("gensim.models", []),
    "patch": ("gensim.models", ["-m", "w2vtui.patch"]),
    "compat": ("w2vtui.compat", []),
}


def _processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def measure(bench: Bench, ways: Sequence[str] = tuple(WAYS)) -> None:
    """Each way's first seed starts with no compiled kernel. gensim runs only that seed."""
    rows, script, output = [], bench.work / "script.py", bench.work / "script.bin"
    for way in ways:
        package, flags = WAYS[way]
        script.write_text(SCRIPT.format(package=package))
        with tempfile.TemporaryDirectory() as kernels:
            for seed in bench.seeds[: 1 if way == "gensim" else None]:
                command = [sys.executable, *flags, str(script), str(bench.wiki), str(output), str(seed)]
                run = partial(subprocess.run, command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": kernels})
                before, seconds, after = _processor_seconds(), timed(run), _processor_seconds()
                quality = bench.quality(output)
                rows.append([way, seed, seconds, after - before, quality["analogy"], quality["wordsim"]])
    table(("Run with", "Seed", "Seconds", "CPU seconds", "Analogy %", "WordSim-353"), rows)
