"""What this process may use, which in a container or a batch job is less than the machine has."""

import math
import os
import signal
import sys
from pathlib import Path

from w2vtui.display import byte_size
from w2vtui.errors import W2VError

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_CONTROL_GROUP = Path("/sys/fs/cgroup")


def _quota(name: str) -> list[int]:
    try:
        return [int(number) for number in (_CONTROL_GROUP / name).read_text().split()]
    except (OSError, ValueError):  # no control group, or "max"
        return []


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _quota("cpu.max"):
        case [time, period]:
            return min(cores, math.ceil(time / period))
    return cores


def give_way() -> None:
    """Let other threads go first, before this one and those that it starts. Only Linux can do that by thread."""
    if sys.platform == "linux":
        os.nice(10)


def available_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().available, *_quota("memory.max")])


def require_memory(size: int, purpose: str, remedy: str) -> None:
    if size > (available := available_memory()):
        raise W2VError(f"{purpose} would need {byte_size(size)} of memory, and {byte_size(available)} is free.", remedy)
