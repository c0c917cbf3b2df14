"""The real app in a 160 × 48 pseudo-terminal: its start, its keys, and what it and checkpoints cost a run."""

import os
import re
import select
import shutil
import subprocess
import termios
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.bench import COMMAND, Bench, table
from w2vtui.experiments import run_index
from w2vtui.files.folders import cache_folder

SECONDS_ON_SETUP = 8
_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")
_PROGRESS, _PREVIEW = r"words a second", r"(?i)anarchism"  # the corpus's first word


def _page(name: str, content: str = "") -> str:
    """Its tab lit in the top bar, what must be on it, and the key bar, which is drawn last."""
    return rf"\x1b\[(\d+;)?7;[0-9;]*m \d {name} .*{content}.*Help"


# A name, the keys, and what must appear. The run is under way, and Train is showing.
_ROUND = [
    ("Pause", " ", "paused"),
    ("", " ", "training"),
    ("Open the help", "\x1bOP", "esc closes"),
    ("Close it", "q", _page("Train")),
    ("Open the commands", "\x10", "esc closes"),
    ("", "\x1b", _page("Train")),
    ("Switch to Runs", "4", _page("Runs", "Loss")),
    ("Switch to Learn", "5", _page("Learn")),
    ("Switch to Explore", "/", _page("Explore")),
    ("A letter in the query box", "ж", "ж"),
    ("", "\x7f", ""),
    ("", "WORD", ""),
    ("Ask a query", "\r", r"╭[^╮]*WORD.*0\.\d\d"),
    ("", "\x1b", ""),
    ("Switch to Setup", "1", _page("Setup")),
    ("", "\x1b", ""),
    ("Switch to Train", "2", _page("Train", "Loss")),
]


class Terminal:
    def __init__(self, *arguments: Path) -> None:
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (48, 160))
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        environment.pop("NO_COLOR", None)
        self.process = subprocess.Popen(
            [*COMMAND, *arguments], env=environment, stdin=slave, stdout=slave, stderr=slave
        )

    def _read(self) -> bytes:
        output = b""
        while select.select([self.master], [], [], 0 if output else 0.01)[0]:
            output += os.read(self.master, 2**16)
        return output

    def type(self, keys: str, expected: str, seconds: float = 10) -> float:
        """How long it takes until the output matches a pattern."""
        began, output, pattern = time.perf_counter(), b"", re.compile(expected, re.DOTALL)
        os.write(self.master, keys.encode())
        while (waited := time.perf_counter() - began) < seconds and self.process.poll() is None:
            if more := self._read():
                output, waited = output[-100_000:] + more, time.perf_counter() - began
            if (more or not expected) and pattern.search(output.decode(errors="ignore")):
                return waited
        last = _ESCAPES.sub("", output.decode(errors="ignore"))[-4000:]
        raise SystemExit(f"After {keys!r}, {expected!r} did not appear in {waited:.0f} s. The output ended:\n{last}")

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self._read()


@contextmanager
def _app(*arguments: Path) -> Iterator[Terminal]:
    terminal = Terminal(*arguments)
    try:
        yield terminal
    finally:
        terminal.process.terminate()  # it saves and quits
        while terminal.process.poll() is None:
            terminal.rest(0.05)


@contextmanager
def _training(bench: Bench, rest: float) -> Iterator[tuple[Terminal, float]]:
    """Takes Setup's defaults. Also gives the time from Enter to the first progress."""
    earlier = {entry.output for entry in run_index.entries()}
    with _app(bench.wiki) as terminal:
        terminal.type("", _PREVIEW, 120)
        terminal.rest(rest)
        yield terminal, terminal.type("\r", _PROGRESS, 120)
    for entry in run_index.entries():
        if entry.output not in earlier:
            run_index.delete(entry)


def _step_times(bench: Bench) -> dict[str, list[float]]:
    times = defaultdict(list)
    for _ in range(5):
        with _app() as terminal:
            times["The first screen"].append(terminal.type("", _page("Setup")))
    for _ in bench.seeds:
        shutil.rmtree(cache_folder() / "kernels", ignore_errors=True)
        with _training(bench, SECONDS_ON_SETUP) as (terminal, waited):
            times[f"Enter to progress: no compiled code, {SECONDS_ON_SETUP} s on Setup"].append(waited)
            for turn, word in {"first": "violin", "later": "glacier"}.items():
                for name, *step in _ROUND:
                    keys, expected = (part.replace("WORD", word) for part in step)
                    terminal.rest(0.2)
                    times[name and f"{name}, {turn}"].append(terminal.type(keys, expected))
            terminal.type(" ", "paused")  # so the run had not ended before the last key
    return {name: values for name, values in times.items() if name}


def _speed_in_app(bench: Bench) -> float:
    with _training(bench, 3) as (terminal, _):
        terminal.type("", "Score on", 60)
        terminal.type("", "Saved as", 300)
        in_app, headless = run_index.entries()[0].record, run_index.find(str(bench.model)).record
        if in_app.settings != headless.settings:
            raise SystemExit("Setup's defaults are not those of `train`, so the speeds cannot be compared.")
    return in_app.progress.words_per_second


def measure(bench: Bench) -> None:
    def headless(*flags: str) -> float:
        return float(bench.command("train", bench.wiki, "-o", bench.model, *flags)["words_per_second"])

    shutil.rmtree(downloads := cache_folder() / "downloads", ignore_errors=True)
    shutil.copytree(bench.data / "eval", downloads)  # the app scores a run on whichever sets are there
    headless("--epochs=1")
    table(
        ("Step", "Median ms", "Most ms"),
        [[name, round(1000 * median(times)), round(1000 * max(times))] for name, times in _step_times(bench).items()],
    )
    rounds = [(headless("--checkpoint-every=1"), headless(), _speed_in_app(bench)) for _ in bench.seeds]
    shares = {
        "In the app, with live scores": [in_app / alone for _, alone, in_app in rounds],
        "`--checkpoint-every 1`": [saving / alone for saving, alone, _ in rounds],
    }
    table(
        ("Run", "Of the headless speed", "Least", "Most"),
        [[name, median(values), min(values), max(values)] for name, values in shares.items()],
    )
