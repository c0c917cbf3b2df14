"""The work that the app has under way in threads: their owner, jobs and exports."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from w2vtui.errors import CancelledError, W2VError

_GRACE_SECONDS = 0.3


class Threads:
    """The owner of every thread. One that only reads is left behind rather than delay quitting."""

    def __init__(self, on_error: Callable[[Exception], object]) -> None:
        self.is_closing = False
        self._on_error = on_error
        self._must_finish: dict[threading.Thread, bool] = {}
        self._lock = threading.Lock()

    def start(self, name: str, work: Callable[[], object], must_finish: bool = False) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:
                self._on_error(error)
            finally:
                with self._lock:
                    del self._must_finish[thread]

        thread = threading.Thread(target=run, name=name, daemon=not must_finish)
        with self._lock:
            thread.start()
            self._must_finish[thread] = must_finish
        return thread

    def _running(self, must_finish: bool) -> list[threading.Thread]:
        with self._lock:
            return [thread for thread, must in self._must_finish.items() if must == must_finish]

    @property
    def is_writing(self) -> bool:
        return bool(self._running(must_finish=True))

    def wait_for_writes(self) -> None:
        while threads := self._running(must_finish=True):
            threads[0].join()

    def close(self) -> None:
        deadline = time.monotonic() + (0 if self.is_closing else _GRACE_SECONDS)
        self.is_closing = True
        self.wait_for_writes()
        for thread in self._running(must_finish=False):
            thread.join(max(deadline - time.monotonic(), 0))


class Job(Protocol):
    def execute(self) -> None: ...
    def stop(self) -> None: ...
    def status(self) -> str: ...


class JobRunner:
    """Sweeps and replicas, one at a time."""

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


@dataclass(eq=False)
class ExportTask:
    path: Path
    share: float | None = None  # None for the quick formats, which tell no progress and cannot be stopped
    is_stopped: bool = False

    def stop(self) -> None:
        self.is_stopped = True

    def advance(self, share: float) -> None:
        if self.is_stopped:
            raise CancelledError
        self.share = share


class Exports:
    """The exports that are being written."""

    def __init__(self) -> None:
        self._tasks: list[ExportTask] = []

    @contextmanager
    def following(self, path: Path) -> Iterator[Callable[[float], None]]:
        self._tasks.append(task := ExportTask(path))
        try:
            yield task.advance
        finally:
            self._tasks.remove(task)

    def under_way(self) -> list[ExportTask]:
        return [task for task in list(self._tasks) if task.share is not None]

    def status(self) -> list[str]:
        """Most important first."""
        shares = ", ".join(f"{task.share:.0%}" for task in self.under_way())
        return [f"exporting {shares}", "Export, in the menu, can stop it"] if shares else []
