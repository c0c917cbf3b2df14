"""The exports that are being written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from w2vtui.errors import CancelledError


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
        return [f"exporting {shares}", "E can stop it"] if shares else []
