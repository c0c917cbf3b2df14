"""Slow work, off the interface's thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from textual.dom import DOMNode

from w2vtui.display import printable
from w2vtui.errors import W2VError, explain
from w2vtui.tui.failures import log_if_unexpected
from w2vtui.tui.state.app_state import state_of

if TYPE_CHECKING:
    from w2vtui.model.model import Model

Result = TypeVar("Result")


class SupersededError(Exception):
    """Nobody wants this work any more."""


def notify(node: DOMNode, message: str, severity: Any = "information") -> None:
    timeout = 5 if severity == "information" else 12
    node.app.notify(printable(message), severity=severity, timeout=timeout, markup=False)


@contextmanager
def notifying_refusals(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except W2VError as error:
        notify(node, str(error), "error")


def notify_notes(node: DOMNode, model: "Model", prefix: str = "") -> None:
    for note in dict.fromkeys([*model.notes, *(model.record.warnings if model.record else ())]):
        notify(node, prefix + note, "warning")


class Background:
    """Does one job at a time, and only the latest asked for. Quitting waits only for a job that `must_finish`."""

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
        must_finish: bool = False,
    ) -> None:
        """`done` or `failed` runs on the interface's thread, unless another job has been started since."""
        self.cancel()
        self.is_busy, number = True, self._latest
        self._threads = state_of(self._owner).threads

        def deliver(callback: Callable[[Any], object], value: Any) -> None:
            if number == self._latest:
                self.is_busy = False
                callback(value)

        def post(callback: Callable[[Any], object], value: Any) -> None:
            with suppress(RuntimeError):  # the owner, or the whole app, has just closed
                self._owner.call_later(deliver, callback, value)

        def run() -> None:
            with self._lock:
                self._running = number
                try:
                    if not must_finish:
                        self.check()
                    post(done, work())
                except SupersededError:
                    pass
                except Exception as error:
                    log_if_unexpected(error)
                    post(failed or self._complain, error)

        self._threads.start("background", run, must_finish)

    def check(self) -> None:
        """Long work calls this now and then, to give way to the next or to quitting."""
        if self._running != self._latest or self._threads.is_closing:
            raise SupersededError

    def _complain(self, error: Exception) -> None:
        notify(self._owner, explain(error), "error")
