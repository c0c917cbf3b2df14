"""A MediaWiki dump, against gensim's WikiCorpus on as many cores."""

import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
from gensim.corpora import WikiCorpus

from benchmarks.bench import COMMAND, Bench, table, timed
from w2vtui.machine import usable_cores

REPEATS = 160  # 40 MB of XML


def _read(bench: Bench, dump: Path) -> tuple[float, int]:
    """The whole command's seconds, and the most megabytes that all its processes held."""
    shutil.rmtree(bench.work / "home/cache/corpora", ignore_errors=True)
    began, peak = time.perf_counter(), 0
    command = psutil.Popen([*COMMAND, "vocab", str(dump)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            held = [process.memory_info() for process in (command, *command.children())]
            peak = max(peak, sum(memory.rss - memory.shared for memory in held))
        time.sleep(0.1)
    if command.returncode:
        raise SystemExit(f"w2vtui vocab {dump} failed")
    return time.perf_counter() - began, peak // 10**6


def measure(bench: Bench) -> None:
    _read(bench, bench.dump(1))  # compiles the kernels
    small, large = bench.dump(REPEATS // 4), bench.dump(REPEATS)
    peer = WikiCorpus(str(large), processes=usable_cores(), dictionary={})
    theirs = timed(lambda: sum(map(len, peer.get_texts())))
    ours, quarter = _read(bench, large), _read(bench, small)
    table(
        ("Reading a dump", "Seconds", "Peak MB", "Of gensim's time"),
        [
            [f"gensim's WikiCorpus, {5 * REPEATS} pages", theirs, "", ""],
            ["w2vtui vocab, the same", *ours, ours[0] / theirs],
            ["w2vtui vocab, a quarter of them", *quarter, ""],
        ],
    )
