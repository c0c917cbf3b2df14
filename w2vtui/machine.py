"""What this process may use, which in a container or a batch job is less than the machine has."""

import math
import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from w2vtui import system
from w2vtui.display import byte_size
from w2vtui.errors import W2VError

# SIGBREAK is Windows' Ctrl-Break.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
TRAINING_THREAD = "train"  # the name of each thread that runs the kernel begins so
_EFFICIENCY_CORE = 1 / 3  # of the speed of a performance core; a guess, not measured
_ROOT = Path("/")


def _numbers(path: Path) -> list[int]:
    try:
        return [int(number) for number in path.read_text().split()]
    except (OSError, ValueError):  # no such control, or "max"
        return []


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it, under both versions. Any of them may set a limit."""
    with suppress(OSError):
        for line in (_ROOT / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top = _ROOT / "sys/fs/cgroup" / (controller if controllers else "")
                inner = Path(group.lstrip("/"))
                yield from (top / part for part in (inner, *inner.parents))


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        match [
            number for name in ("max", "cfs_quota_us", "cfs_period_us") for number in _numbers(group / f"cpu.{name}")
        ]:
            case [time, period] if time > 0:
                cores = min(cores, math.ceil(time / period))
    return cores


@cache
def _performance_cores() -> int | None:
    import subprocess

    with suppress(OSError, ValueError, subprocess.SubprocessError):
        asked = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.logicalcpu"]
        return int(subprocess.run(asked, capture_output=True, timeout=2, check=True).stdout)
    return None


def effective_cores(threads: int) -> float:
    """The fast cores that so many threads equal. On a Mac, threads beyond the performance cores land on slower ones."""
    cores = min(threads, usable_cores())
    fast = min(cores, (system.IS_MAC and _performance_cores()) or cores)
    return fast + (cores - fast) * _EFFICIENCY_CORE


def _file_cache(group: Path) -> int:
    """The bytes of a group's file cache, which count as in use but are given up when memory is wanted."""
    with suppress(OSError):
        counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        return sum(int(counts.get(f"total_{name}", counts.get(name, 0))) for name in ("active_file", "inactive_file"))
    return 0


def available_memory() -> int:
    import psutil

    memory = psutil.virtual_memory()
    # A Mac compresses and swaps to make room, but calls available only the pages that are idle now.
    free = [memory.total - getattr(memory, "wired", 0) if system.IS_MAC else memory.available]
    for group in _control_groups("memory"):
        for limit, usage in (("memory.max", "memory.current"), ("memory.limit_in_bytes", "memory.usage_in_bytes")):
            free += [most - sum(_numbers(group / usage)) + _file_cache(group) for most in _numbers(group / limit)]
    return max(min(free), 0)


def require_memory(size: int, purpose: str, remedy: str) -> None:
    if size > (available := available_memory()):
        raise W2VError(f"{purpose} would need {byte_size(size)} of memory, and {byte_size(available)} is free.", remedy)
