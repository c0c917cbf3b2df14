"""Keeps a child at work on each core."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from w2vtui.bounded.parent import Pause, run
from w2vtui.errors import CancelledError
from w2vtui.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_CHILDREN = 32  # one process cannot keep more supplied
_JOBS_IN_HAND = 4  # for each child, so that it has work while a slower one is waited for


class Pool:
    """Threads that each wait for a child. Closing it ends the children that are at work."""

    def __init__(self) -> None:
        self.size = min(usable_cores(), _MOST_CHILDREN)
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[..., Any]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._worth = 0.0
        self._is_closed = False

    def submit(self, work: Callable[..., Result], worth: float = 1) -> Future[Result]:
        """Has `work(pause=…)` called. `worth` is the share of another child's start that so much work repays."""
        self._worth += min(worth, 1)
        if len(self._threads) < min(self._worth, self.size):
            self._threads.append(threading.Thread(target=self._serve, name="parse", daemon=True))
            self._threads[-1].start()
        self._jobs.put((future := Future[Result](), work))
        return future

    def _stop_if_closed(self) -> None:
        if self._is_closed:
            raise CancelledError

    def _serve(self) -> None:
        for future, work in iter(self._jobs.get, None):
            try:
                self._stop_if_closed()
                future.set_result(work(pause=self._stop_if_closed))
            except Exception as error:
                future.set_exception(error)

    def close(self) -> None:
        self._is_closed = True
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()


def awaited(future: Future[Result], pause: Pause) -> Result:
    while not future.done():
        try:
            future.exception(timeout=0.1)
        except TimeoutError:
            pause()
    return future.result()


def mapped(subject: str, function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """`function` of each item, run in a child for each core. In order, and with few items in hand."""
    pending: deque[Future[Result]] = deque()
    with closing(Pool()) as pool:
        for item in items:
            pending.append(pool.submit(partial(run, subject, function, item)))
            if len(pending) > _JOBS_IN_HAND * pool.size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
