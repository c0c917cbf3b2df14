"""This code beside an earlier commit and gensim, and two threads against one.

Two timings of one program can differ by 40%, so the programs take many short turns, and each figure is the median of
the rounds' ratios. One thread is timed by CPU time. "Itself" is a second process of this code, and should read 1.
"""

import io
import json
import os
import random
import subprocess
import sys
import tarfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import PEERS, Bench, table

ROOT = Path(__file__).parent.parent
ROUNDS = 30
PEER_LINES = 150  # of a thousand tokens, in each of gensim's turns
PEER_EPOCHS = 5
CLOCK, CPU = 0, 1  # places in a turn's answer

_CBOW, _TREE = {"architecture": "cbow"}, {"objective": "hierarchical"}
# Our choices, and the run of gensim that they are held against.
CASES: dict[str, tuple[dict[str, Any], str]] = {
    "skip-gram, negative": ({"preset": "classic"}, "skipgram"),
    "CBOW, negative": ({"preset": "classic", **_CBOW}, "cbow"),
    "skip-gram, hierarchical": ({"preset": "classic", **_TREE}, "skipgram-tree"),
    "CBOW, hierarchical": ({"preset": "classic", **_CBOW, **_TREE}, "cbow-tree"),
    "`balanced`": ({"preset": "balanced"}, "cbow"),
    "`balanced --subwords`": ({"preset": "balanced", "subwords": True}, "cbow"),
}

Process = subprocess.Popen[str]


def checkout(bench: Bench) -> Path:
    def git(*words: str) -> bytes:
        return subprocess.run(["git", *words], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout

    commit = git("rev-parse", "--short", bench.earlier).decode().strip()
    if not (folder := bench.work / f"commit-{commit}").exists():
        with tarfile.open(fileobj=io.BytesIO(git("archive", commit))) as archive:
            archive.extractall(folder, filter="data")
    return folder


def _turn(processes: list[Process], threads: int = 1) -> list[float]:
    """All at once. The slowest one's seconds."""
    for process in processes:
        print(threads, file=process.stdin, flush=True)
    answers = [process.stdout.readline() for process in processes if process.stdout]
    if not all(answers):
        raise SystemExit("A run failed.")
    return max([float(word) for word in answer.split()] for answer in answers)


@contextmanager
def _run(bench: Bench, source: Path, choices: dict[str, Any]) -> Iterator[Process]:
    words = [sys.executable, "-P", str(ROOT / "benchmarks/turns.py"), str(bench.wiki), json.dumps(choices)]
    environment = {**os.environ, "PYTHONPATH": str(source), "W2VTUI_HOME": str(bench.work / f"home-{source.name}")}
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as process:
        for threads in (1, 2):  # the first turns touch new memory
            _turn([process], threads)
        yield process


def _peer(bench: Bench, name: str, counts: Counter[str]) -> Callable[[], float]:
    """A turn of gensim: the start of the text, with the vocabulary of all of it."""
    from gensim.models import Word2Vec

    model = Word2Vec(workers=1, alpha=0.025 if PEERS[name]["sg"] else 0.05, **PEERS[name])
    model.build_vocab_from_freq(counts)

    def seconds(lines: int) -> float:
        head, began = str(bench.wiki_head(lines)), time.process_time()
        model.train(corpus_file=head, total_words=1000 * lines, epochs=1)
        return time.process_time() - began

    # Each call first copies the vocabulary, which a long run would hardly notice.
    return lambda: (seconds(1 + PEER_LINES) - seconds(1)) * PEER_EPOCHS * counts.total() / (1000 * PEER_LINES)


def _compare(bench: Bench, choices: dict[str, Any], peer: Callable[[], float]) -> list[float]:
    with (
        _run(bench, ROOT, choices) as ours,
        _run(bench, ROOT, choices) as twin,
        _run(bench, checkout(bench), choices) as earlier,
    ):
        turns: dict[str, Callable[[], list[float]]] = {
            "ours": lambda: _turn([ours]),
            "twin": lambda: _turn([twin]),
            "earlier": lambda: _turn([earlier]),
            "gensim": lambda: [peer()] * 2,
            "two": lambda: _turn([ours], 2),
            "earlier two": lambda: _turn([earlier], 2),
            "apart": lambda: [seconds / 2 for seconds in _turn([ours, twin])],
        }
        rounds = [{name: turns[name]() for name in random.sample(list(turns), len(turns))} for _ in range(ROUNDS)]

    def ratio(slow: str, fast: str, timer: int) -> float:
        return median(seconds[slow][timer] / seconds[fast][timer] for seconds in rounds)

    return [
        median(seconds["ours"][CPU] for seconds in rounds),
        *(ratio(other, "ours", CPU) for other in ("twin", "earlier", "gensim")),
        median(seconds["two"][CLOCK] for seconds in rounds),
        *(ratio(one, two, CLOCK) for one, two in (("earlier two", "two"), ("ours", "two"), ("ours", "apart"))),
    ]


def measure(bench: Bench) -> None:
    counts = Counter(bench.wiki.read_text().split())
    rows = [[name, *_compare(bench, choices, _peer(bench, peer, counts))] for name, (choices, peer) in CASES.items()]
    table(("One thread, times as fast as", "Seconds", "Itself", bench.earlier, "gensim"), [row[:5] for row in rows])
    columns = ("Two threads, times as fast as", "Seconds", bench.earlier, "One thread", "Two processes against one")
    table(columns, [[row[0], *row[5:]] for row in rows])
