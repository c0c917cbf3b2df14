"""A MediaWiki dump, against gensim's WikiCorpus on as many cores."""

import bz2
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


def _dump(bench: Bench, repeats: int) -> Path:
    """In many bz2 streams, as Wikipedia's multistream dumps are."""
    sample = bz2.decompress((bench.data / "real/enwiki.xml.bz2").read_bytes())
    start, end = sample.index(b"<page>"), sample.rindex(b"</page>") + len(b"</page>")
    head, pages, tail = map(bz2.compress, (sample[:start], sample[start:end], b"</mediawiki>\n"))
    (path := bench.work / f"dump-{repeats}.xml.bz2").write_bytes(head + pages * repeats + tail)
    return path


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
    _read(bench, _dump(bench, 1))  # compiles the kernels
    small, large = _dump(bench, REPEATS // 4), _dump(bench, REPEATS)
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
