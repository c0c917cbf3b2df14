"""Keeps the keys quick while training uses every core."""

import asyncio
import os
import sys
import threading
from contextlib import suppress

from w2vtui.machine import TRAINING_THREAD

_SECONDS = 0.3  # after a key, by when its answer has been drawn


class SpareCore:
    """The interface's core, which training leaves for a moment after each key or click. Only Linux allows that.

    A low priority would also keep the keys quick, but any other busy program would then starve the training, and a
    thread may not raise its priority again.
    """

    def __init__(self) -> None:
        self._release: asyncio.TimerHandle | None = None

    def claim(self) -> None:
        if sys.platform == "linux" and _training_threads():
            import psutil

            if self._release:
                self._release.cancel()
            cores = os.sched_getaffinity(0)
            _confine_training(cores - {psutil.Process().cpu_num()} or cores)
            self._release = asyncio.get_running_loop().call_later(_SECONDS, _confine_training, cores)


def _training_threads() -> list[int]:
    return [
        each.native_id for each in threading.enumerate() if each.name.startswith(TRAINING_THREAD) and each.native_id
    ]


def _confine_training(cores: set[int]) -> None:
    for thread in _training_threads():
        with suppress(OSError):  # it has just ended
            os.sched_setaffinity(thread, cores)
