"""Five libraries that import gensim, unedited, with and without the patch. `make libraries-check` installs them.

It fails if our kernels were to train and did not, or if a mean score is below gensim's by more than `_SLACK`.
gensim's results are kept in the work folder.
"""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from importlib.metadata import version
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, table

_SLACK = 0.03  # for the noise of a few seeds
_OURS = "Training on w2vtui's kernels."
LIBRARIES = {  # the score, and how the patch's log must start
    "node2vec": ("Cora, accuracy", _OURS),
    "fastnode2vec": ("Cora, accuracy", "Left to gensim: Node2Vec has its own _do_train_job"),
    "wefe": ("WordSim-353 after `HardDebias`", _OURS),
    "textaugment": ("Replacements of the word's own kind", _OURS),
    "compress-fasttext": ("WordSim-353 after `prune_ft_freq`", _OURS),
}


@dataclass
class Result:
    score: float
    seconds: float  # of CPU, for the whole script
    log: list[str]


def run(bench: Bench, library: str, seed: int, *launcher: str, **environment: str) -> Result:
    script = ["-m", "benchmarks.library_scripts", library, str(bench.data), str(bench.wiki_head(1000)), str(seed)]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0", **environment}
    before = sum(os.times()[2:4])
    done = subprocess.run([sys.executable, *launcher, *script], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    lines = (line.partition("w2vtui.patch: ")[2] for line in done.stderr.splitlines())
    return Result(float(done.stdout.split()[-1]), sum(os.times()[2:4]) - before, [*filter(None, lines)])


def plain(bench: Bench, library: str, seed: int) -> Result:
    name = f"{library}-{version(library)}-gensim-{version('gensim')}-{seed}.json"
    return Result(**json.loads(bench.derived(name, lambda: json.dumps(asdict(run(bench, library, seed)))).read_text()))


def measure(bench: Bench) -> None:
    rows, failed = [], []
    for library, (scored_by, expected) in LIBRARIES.items():
        theirs = [plain(bench, library, seed) for seed in bench.seeds]
        with TemporaryDirectory() as home:  # so that the first run compiles
            ours = [run(bench, library, seed, "-m", "w2vtui.patch", W2VTUI_HOME=home) for seed in bench.seeds]
        scores = [mean(result.score for result in results) for results in (theirs, ours)]
        seconds = [mean(result.seconds for result in some) if some else "" for some in (theirs, ours[:1], ours[1:])]
        log = " ".join(dict.fromkeys(line for result in ours for line in result.log))
        rows.append([f"{library} {version(library)}", scored_by, *scores, *seconds, log])
        if not (scores[1] >= scores[0] - _SLACK and all("".join(result.log).startswith(expected) for result in ours)):
            failed.append(library)
    table(("Library", "Score", "gensim", "Patched", "Seconds, gensim", "Patched, first run", "Later", "Log"), rows)
    if failed:
        raise SystemExit(f"Worse than gensim, or not trained as expected: {', '.join(failed)}")
