"""Spreads slow Python over all cores.

multiprocessing would either fork, which is unsafe once there are threads, or run the user's script again in each
process. These are fresh interpreters that import only the function, and end when their input closes.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from w2vtui.errors import W2VError
from w2vtui.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Ctrl-C is for the parent to answer. On Windows it reaches whatever shares the console.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def call(self, function: Callable[[Any], Any], item: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((function, item), self._process.stdin)
            self._process.stdin.flush()
            result = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise W2VError("A process that was reading the corpus has died.", "Is memory short?") from None
        if isinstance(result, Exception):
            raise result
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass


def serve() -> None:
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, item = pickle.load(sys.stdin.buffer)
        try:
            result = function(item)
        except Exception as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def mapped(function: Callable[[Item], Result], items: Iterable[Item], here: int) -> Generator[Result, None, None]:
    """In order, with few items in hand. The first `here` are done in this process, so a small job starts no other."""
    rest, cores = iter(items), usable_cores()
    for done, item in enumerate(rest, 1):
        yield function(item)
        if done >= here and cores > 1:
            break
    workers: list[_Worker] = []
    idle: SimpleQueue[_Worker] = SimpleQueue()
    pending: deque[Future[Result]] = deque()

    def call(item: Item) -> Any:
        worker = idle.get()
        try:
            return worker.call(function, item)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(cores)
    try:
        for item in rest:
            if len(workers) < cores:
                workers.append(_Worker())
                idle.put(workers[-1])
            pending.append(threads.submit(call, item))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()
