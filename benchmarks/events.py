"""Grouping five million events, beside Python's csv module only going through the file."""

import csv
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from benchmarks.bench import Bench, table, timed

ROWS = 5_000_000
_FORMS = {"numbers": "", "ISO dates": "%Y-%m-%d %H:%M:%S", "written dates": "%d/%m/%Y %H:%M:%S"}


def write_events(path: Path, form: str, rows: int) -> None:
    """In no order, 25 to a user, at seconds drawn from ten years."""
    chance = np.random.default_rng(0)
    times = pa.array(1_400_000_000 + chance.integers(315_000_000, size=rows))
    columns = {
        "user": chance.integers(rows // 25, size=rows),
        "item": chance.zipf(1.2, rows) % 50_000,
        "time": pc.strftime(times.cast(pa.timestamp("s")), form) if form else times,
    }
    arrow_csv.write_csv(pa.table(columns), path, arrow_csv.WriteOptions(quoting_style="none"))


def _count_rows(path: Path) -> int:
    with path.open(newline="") as file:
        return sum(1 for _ in csv.reader(file))


def measure(bench: Bench) -> None:
    results = []
    bench.command("vocab", "tiny")  # compiles the reader
    for name, form in _FORMS.items():
        if not (path := bench.work / f"events-{name.split()[0].lower()}.csv").exists():
            write_events(path, form, ROWS)
        peer = timed(lambda path=path: _count_rows(path))
        bench.command("cache", "--clear", "corpora")
        seconds, memory = bench.peak_memory("vocab", path, "--preset=items", "--group-by=user", "--order-by=time")
        results.append([f"{ROWS:,}", name, seconds, seconds / peer, round(memory / 1e6)])
    table(("Events", "Times", "Seconds", "Times csv.reader", "MB"), results)
