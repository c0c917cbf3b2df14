"""Sweeps and replicas, one at a time."""

import threading
from collections.abc import Callable
from typing import Protocol

from w2vtui.errors import CancelledError, W2VError
from w2vtui.tui.state.threads import Threads


class Job(Protocol):
    def execute(self) -> None: ...
    def stop(self) -> None: ...
    def status(self) -> str: ...


class JobRunner:
    def __init__(self, threads: Threads, tell: Callable[[str], object]) -> None:
        self.job: Job | None = None
        self.ended = 0  # how many have
        self._threads, self._tell = threads, tell
        self._thread: threading.Thread | None = None

    @property
    def is_working(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def status(self) -> str:
        return self.job.status() if self.job and self.is_working else ""

    def require_idle(self) -> None:
        if self.is_working:
            raise W2VError(f"Wait for the {self.status()}, or stop it with x on Runs.")

    def start(self, job: Job) -> None:
        def work() -> None:
            try:
                job.execute()
                self._tell(f"Finished {job.status()}.")
            except CancelledError:
                self._tell(f"Stopped {job.status()}. Starting it again goes on from here.")
            finally:
                self.ended += 1

        self.require_idle()
        self.job, self._thread = job, self._threads.start("job", work, must_finish=True)

    def stop(self) -> None:
        if self.job:
            self.job.stop()
