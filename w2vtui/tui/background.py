"""Slow work, off the interface's thread."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode

from w2vtui.display import printable
from w2vtui.errors import W2VError, explain
from w2vtui.tui.failures import log_if_unexpected, reported
from w2vtui.tui.state.app_state import state_of

if TYPE_CHECKING:
    from w2vtui.model.model import Model

Result = TypeVar("Result")
Owner = TypeVar("Owner", bound=DOMNode)
Arguments = ParamSpec("Arguments")


class SupersededError(Exception):
    """Nobody wants this work any more."""


class DismissedError(Exception):
    """The user closed a dialog without replying."""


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
        self._started = 0.0
        self.is_busy = False

    @property
    def seconds_busy(self) -> float:
        return time.monotonic() - self._started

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
        self.is_busy = True
        self._started = time.monotonic()
        number = self._latest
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


async def in_background(node: DOMNode, work: Callable[[], Result], must_finish: bool = False) -> Result:
    """What `work` returns or raises, in a thread. Await it in an `exchange`."""
    outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()

    def settle(how: Callable[[Any], None], value: Any) -> None:
        if not outcome.cancelled():
            how(value)

    done, failed = partial(settle, outcome.set_result), partial(settle, outcome.set_exception)
    Background(node.app).start(work, done, failed, must_finish)
    state = state_of(node)
    state.awaited += 1
    try:
        return await outcome
    finally:
        state.awaited -= 1


def exchange(
    steps: Callable[Concatenate[Owner, Arguments], Coroutine[Any, Any, object]],
) -> Callable[Concatenate[Owner, Arguments], None]:
    """Makes an action of a coroutine that awaits dialogs and background work. Its first argument is a widget or page.

        @exchange
        async def action_rename(self) -> None:
            name = await ask("Rename", "Name", self.name)
            if await confirm("Rename", f"Call it {name}?", "Rename"):
                await in_background(self, lambda: rename(name))

    Calling it returns at once. Esc in any dialog ends it there, as does the closing of its owner. An error ends it with
    a notice.
    """

    @wraps(steps)
    def start(owner: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        async def run() -> None:
            try:
                await steps(owner, *arguments, **keywords)
            except (DismissedError, SupersededError):
                pass
            except Exception as error:
                notify(owner, reported(error), "error")

        owner.run_worker(run, group="exchange")  # type: ignore[arg-type]

    return start
