"""The real app in a 160 × 48 pseudo-terminal: its start, and its keys while wiki17m trains on every core."""

import os
import re
import select
import shutil
import subprocess
import termios
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.bench import COMMAND, Bench, table
from w2vtui.experiments import run_cleanup, run_index
from w2vtui.files.folders import cache_folder

_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")
_PROGRESS = "words a second"
_PREVIEW = "(?i)anarchism"  # the corpus's first word
# The words to ask in each run. A run lasts only some 15 s, and must not end before the last key.
_RUNS = (("violin", "glacier", "senate"), ("oxygen", "harbour", "poetry"), ("algebra", "cavalry", "wheat"))
_LONGEST_MARK = 200  # bytes


class Step(NamedTuple):
    name: str  # empty if it is not timed
    keys: str
    marks: Sequence[str] = ()  # short patterns that must appear, in this order


def _page(name: str, *content: str) -> list[str]:
    """Its tab lit in the top bar, what must be on it, and the key bar, which is drawn last."""
    return [rf"[\[;]7;[0-9;]*m \d {name} ", *content, "Help"]


def _asking(word: str, turn: str) -> list[Step]:
    """From Train, and back to it."""
    return [
        Step(f"Switch to Explore, {turn}", "/", _page("Explore")),
        Step("A letter in the query box", "ж", ["ж"]),
        Step("", f"\x7f{word}"),
        Step(f"A live query, with its map and passages, {turn}", "\r", [f"like {word}", f"Passages: {word}"]),
        Step("Switch to Train", "2", _page("Train", "Loss")),
    ]


_OTHER_STEPS = [
    Step("Pause", " ", ["paused"]),
    Step("", " ", ["training"]),
    Step("Open the help", "\x1bOP", ["esc closes"]),
    Step("", "\x1b", _page("Train")),
    Step("Open the menu", "\x10", ["esc closes"]),
    Step("", "\x1b", _page("Train")),
    Step("Switch to Runs", "4", _page("Runs")),
    Step("Switch to Learn", "5", _page("Learn")),
    Step("Switch to Setup", "1", _page("Setup")),
    Step("", "\x1b"),
    Step("", "2", _page("Train", "Loss")),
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

    def type(self, keys: str, marks: Sequence[str], seconds: float = 10) -> float:
        """How long it takes until the last mark appears. Output is searched once, so the search costs no time."""
        waiting = [re.compile(mark.encode()) for mark in marks]
        output = bytearray()
        searched = 0
        began = time.perf_counter()
        os.write(self.master, keys.encode())
        while waiting:
            output += self._read()
            while waiting and (found := waiting[0].search(output, searched)):
                searched = found.end()
                del waiting[0]
            searched = max(searched, len(output) - _LONGEST_MARK)
            if waiting and (time.perf_counter() - began > seconds or self.process.poll() is not None):
                last = _ESCAPES.sub("", output.decode(errors="ignore"))[-4000:]
                raise SystemExit(f"After {keys!r}, {waiting[0].pattern!r} did not appear. The output ended:\n{last}")
        return time.perf_counter() - began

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
def training(bench: Bench, rest: float) -> Iterator[tuple[Terminal, float]]:
    """Takes Setup's defaults. Also gives the time from Enter to the first progress."""
    earlier = {entry.output for entry in run_index.entries()}
    with _app(bench.wiki) as terminal:
        terminal.type("", [_PREVIEW], 120)
        terminal.rest(rest)
        yield terminal, terminal.type("\r", [_PROGRESS], 120)
    for entry in run_index.entries():
        if entry.output not in earlier:
            run_cleanup.delete(entry)


def add_question_sets(bench: Bench) -> None:
    """The app scores a run on whichever sets are downloaded."""
    shutil.rmtree(downloads := cache_folder() / "downloads", ignore_errors=True)
    shutil.copytree(bench.data / "eval", downloads)


def print_times(times: dict[str, list[float]]) -> None:
    rows = [
        [name, len(seconds), *(round(1000 * value) for value in (median(seconds), max(seconds)))]
        for name, seconds in times.items()
        if name
    ]
    table(("Step", "Times", "Median ms", "Most ms"), rows)


def measure(bench: Bench) -> None:
    add_question_sets(bench)
    times = defaultdict(list)
    for _ in range(3):
        with _app() as terminal:
            times["The first screen"].append(terminal.type("", _page("Setup")))
    for first, *later in _RUNS:
        steps = [*_asking(first, "first"), *(step for word in later for step in _asking(word, "later")), *_OTHER_STEPS]
        with training(bench, 3) as (terminal, _):
            terminal.rest(1)
            for step in steps:
                terminal.rest(0.35 if step.name else 0.15)  # training takes back the interface's core after 0.3 s
                times[step.name].append(terminal.type(step.keys, step.marks))
            terminal.type(" ", ["paused"])  # so the run had not ended before the last key
    print_times(times)
