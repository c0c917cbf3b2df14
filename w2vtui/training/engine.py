"""What the trainer needs of a device."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import Any, Protocol

from w2vtui.machine import TRAINING_THREAD
from w2vtui.model.progress import Progress
from w2vtui.model.tables import Tables


class WorkerPool:
    """An engine's threads. Waiting for them joins them, and raises what any of them raised."""

    def __init__(self, halt: Callable[[], None]) -> None:
        """`halt` stops the others when one fails."""
        self._halt = halt
        self._pool: ThreadPoolExecutor | None = None
        self._running: list[Future[None]] = []

    def start(self, work: Callable[[Any], None], arguments: Sequence[Any]) -> None:
        self._pool = ThreadPoolExecutor(len(arguments), TRAINING_THREAD)
        self._running = [self._pool.submit(work, argument) for argument in arguments]

    def wait(self, seconds: float | None) -> bool:
        done, busy = wait(self._running, seconds, FIRST_EXCEPTION)
        if any(future.exception() for future in done):
            self._halt()
        elif busy:
            return False
        if self._pool:
            self._pool.shutdown()
        for future in self._running:
            future.result()
        return True


class Engine(Protocol):
    def compile(self) -> None: ...

    def start(self, last_ticket: int) -> None:
        """Train in the background until the tickets before this one are done, or `halt` is called."""

    def halt(self) -> None:
        """Ask the work to stop. Returns at once, and may be called from any thread."""

    def wait(self, seconds: float | None) -> bool:
        """Whether the work stopped within the time."""

    def progress(self) -> Progress:
        """Exact once the work has stopped; good enough to show before that."""

    def weights(self) -> Tables:
        """The padded tables. They may change while the work goes on."""
