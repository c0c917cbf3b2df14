"""The owner of every thread that the app starts."""

import threading
import time
from collections.abc import Callable

_GRACE_SECONDS = 0.3


class Threads:
    """Hears their errors and joins them. A thread that only reads is left behind rather than delay quitting."""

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
