"""Slow work, off the interface's thread."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from textual.dom import DOMNode

from w2vtui.display import printable
from w2vtui.errors import explain

Result = TypeVar("Result")


class SupersededError(Exception):
    """Nobody wants this work any more."""


def notify(node: DOMNode, message: str, severity: Any = "information") -> None:
    timeout = 12 if severity == "error" else 5
    node.app.notify(printable(message), severity=severity, timeout=timeout, markup=False)


class Background:
    """Does one job at a time, and only the latest asked for. Its thread never delays quitting, unlike a worker's."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._lock = threading.Lock()
        self._latest = 0
        self.is_busy = False

    def cancel(self) -> None:
        self._latest += 1
        self.is_busy = False

    def start(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """`done` or `failed` runs on the interface's thread, unless another job has been started since."""
        self.cancel()
        self.is_busy, number = True, self._latest

        def deliver(callback: Callable[[Any], object], value: Any) -> None:
            if number == self._latest:
                self.is_busy = False
                callback(value)

        def run() -> None:
            with self._lock:
                self._running = number
                try:
                    self.check()
                    self._owner.call_later(deliver, done, work())
                except SupersededError:
                    pass
                except Exception as error:
                    self._owner.call_later(deliver, failed or self._complain, error)

        threading.Thread(target=run, daemon=True).start()

    def check(self) -> None:
        """Long work calls this now and then, to give way to the next."""
        if self._running != self._latest:
            raise SupersededError

    def _complain(self, error: Exception) -> None:
        notify(self._owner, explain(error), "error")
