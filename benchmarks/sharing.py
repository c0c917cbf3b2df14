"""The share of one core that training gets beside a busy program, in the app and as a command. Half is fair."""

import os
import subprocess
import sys
import time
from collections.abc import Callable

import psutil

from benchmarks.app import training
from benchmarks.bench import COMMAND, Bench, table

_SECONDS = 8


def _thread_seconds(*processes: psutil.Process) -> dict[int, float]:
    return {thread.id: thread.user_time + thread.system_time for each in processes for thread in each.threads()}


def _shares(process_id: int, rest: Callable[[float], None]) -> list[float]:
    """The shares of the CPU time that go to the process's busiest thread, which trains, and to the busy program."""
    with psutil.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            before = _thread_seconds(psutil.Process(process_id), busy)
            rest(_SECONDS)
            after = _thread_seconds(psutil.Process(process_id), busy)
        finally:
            busy.kill()
    used = {thread: seconds - before.get(thread, 0) for thread, seconds in after.items()}
    total = sum(used.values())
    other = used.pop(busy.pid)
    return [max(used.values()) / total, other / total]


def _in_app(bench: Bench) -> list[float]:
    with training(bench, 3) as (terminal, _):
        terminal.rest(5)  # the first seconds also choose what to watch
        return _shares(terminal.process.pid, terminal.rest)


def _as_command(bench: Bench) -> list[float]:
    output = bench.work / "shared-core.w2v"
    with psutil.Popen([*COMMAND, "train", bench.wiki, "-o", output], stderr=subprocess.DEVNULL) as process:
        try:
            while process.cpu_times().user < 5:  # reading and compiling were cached by the app
                time.sleep(0.1)
            return _shares(process.pid, time.sleep)
        finally:
            process.kill()


def measure(bench: Bench) -> None:
    """Linux only. All the processes are in one session, where the scheduler heeds their priorities."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # and so every process that this starts
    try:
        rows = [["In the app", *_in_app(bench)], ["`w2vtui train`", *_as_command(bench)]]
    finally:
        os.sched_setaffinity(0, cores)
    table(("On one core, beside a busy loop", "Training's share", "The loop's share"), rows)
