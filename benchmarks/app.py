"""The real app in a 160 × 48 pseudo-terminal: its start, its keys, and what it and checkpoints cost a run."""

import os
import select
import shutil
import subprocess
import termios
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.bench import CLASSIC, COMMAND, Bench, table
from w2vtui.experiments import run_index


class Terminal:
    def __init__(self, *arguments: Path) -> None:
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (48, 160))
        environment = {**os.environ, "TERM": "xterm-256color"}
        self.process = subprocess.Popen(
            [*COMMAND, *arguments], env=environment, stdin=slave, stdout=slave, stderr=slave
        )

    def type(self, keys: bytes, expected: bytes, seconds: float = 300) -> float:
        """How long it takes until the screen shows something."""
        began, output = time.perf_counter(), b""
        os.write(self.master, keys)
        while expected not in output and time.perf_counter() - began < seconds:
            if select.select([self.master], [], [], 0.05)[0]:
                output = output[-100:] + os.read(self.master, 2**16)
        return time.perf_counter() - began

    def rest(self, seconds: float) -> None:
        self.type(b"", b"\0", seconds)

    def quit(self) -> None:
        self.type(b"\x11", b"\x1b[?1049l")
        self.process.wait()


def _training(bench: Bench) -> Terminal:
    """Chooses the classic preset on Setup, and starts."""
    terminal = Terminal(bench.wiki)
    terminal.type(b"", b"anarchism")
    terminal.type(b"\t\x1b[C\x1b[C", b"skipgram \xe2\x80\xba")
    terminal.rest(1.5)
    terminal.type(b"\r", b"left")
    return terminal


def _speed_in_app(bench: Bench, live_scores: bool) -> float:
    shutil.rmtree(downloads := bench.work / "home/cache/downloads", ignore_errors=True)
    if live_scores:
        shutil.copytree(bench.data / "eval", downloads)
    terminal = _training(bench)
    terminal.type(b"", b"to ask it something")
    terminal.quit()
    entry = run_index.entries()[0]
    run_index.delete(entry)
    return entry.record.progress.words_per_second


def _key_times(bench: Bench) -> dict[str, list[float]]:
    terminal, times = _training(bench), defaultdict(list)
    steps = [
        ("Switch to Explore", b"3", b"matrix:"),
        ("A letter in the query box", "ж".encode(), "ж".encode()),
        ("Leave the box", b"\x7f\t", b"Words"),
        ("Switch to Train", b"2", b"Watching"),
        ("Pause", b" ", b"paused"),
        ("", b" ", b"training"),
        ("", b"/", b"matrix:"),
        ("", b"\t", b"Words"),
    ]
    for name, keys, expected in steps + (steps[-2:-1] + steps[1:]) * 2:
        terminal.rest(0.4)
        times[name].append(terminal.type(keys, expected, 5))
    terminal.quit()
    run_index.delete(run_index.entries()[0])
    return {name: values for name, values in times.items() if name}


def measure(bench: Bench) -> None:
    def headless(flags: str) -> float:
        return float(
            bench.command("train", bench.wiki, "-o", bench.model, *f"{CLASSIC} {flags}".split())["words_per_second"]
        )

    headless("--epochs 1")
    starts = []
    for _ in range(5):
        terminal = Terminal()
        starts.append(terminal.type(b"", b"Samples"))
        terminal.quit()
    rows = [
        [name, round(1000 * median(values)), round(1000 * max(values))]
        for name, values in {"First screen": starts, **_key_times(bench)}.items()
    ]
    table(("Step", "Median ms", "Most ms"), rows)

    cases = {
        "In the app, charts drawing": lambda: _speed_in_app(bench, False),
        "In the app, with live scores too": lambda: _speed_in_app(bench, True),
        "`--checkpoint-every 1`": lambda: headless("--checkpoint-every 1"),
    }
    rounds = [[headless(""), *(case() for case in cases.values())] for _ in bench.seeds]
    shares = [[speeds[at] / speeds[0] for speeds in rounds] for at in range(1, len(cases) + 1)]
    table(
        ("Run", "Of the headless speed", "Least", "Most"),
        [[name, median(values), min(values), max(values)] for name, values in zip(cases, shares, strict=True)],
    )
