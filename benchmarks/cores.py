"""Reading on one core and on two: folders of PDFs and of web pages, and a dump. It needs Linux, for taskset."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.bench import COMMAND, Bench, table
from w2vtui.corpus import corpus as layout

COPIES = {"pdf": 80, "htm": 320}
DUMP_REPEATS = 1440  # 360 MB of XML


def _copies(bench: Bench, ending: str) -> Path:
    (folder := bench.work / f"alice-{ending}-{COPIES[ending]}").mkdir(exist_ok=True)
    for number in range(COPIES[ending]):
        shutil.copyfile(bench.data / f"real/alice.{ending}", folder / f"{number}.{ending}")
    return folder


def _read(bench: Bench, source: Path, cores: int) -> tuple[float, list[bytes]]:
    """The whole command's seconds, and the ids, words and text that it stored."""
    shutil.rmtree(cache := bench.work / "home/cache/corpora", ignore_errors=True)
    pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]
    began = time.perf_counter()
    subprocess.run([*pinned, *COMMAND, "vocab", str(source)], capture_output=True, check=True)
    seconds = time.perf_counter() - began
    return seconds, [next(cache.rglob(name)).read_bytes() for name in (layout.IDS, layout.WORDS, layout.TEXT)]


def measure(bench: Bench) -> None:
    _read(bench, bench.data / "real/alice.pdf", 2)  # compiles the kernels
    sources = {
        f"{COPIES['pdf']} PDFs of 92 pages": _copies(bench, "pdf"),
        f"{COPIES['htm']} web pages of 220 kB": _copies(bench, "htm"),
        f"A dump of {5 * DUMP_REPEATS:,} pages": bench.dump(DUMP_REPEATS),
    }
    rows = []
    for name, source in sources.items():
        (one, first), (two, second) = (_read(bench, source, cores) for cores in (1, 2))
        rows.append([name, one, two, one / two, "yes" if first == second else "NO"])
    table(("Input", "One core, s", "Two, s", "Ratio", "The same"), rows)
