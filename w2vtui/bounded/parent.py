"""Runs a generator or a function in a child process."""

import atexit
import json
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, ClassVar, TypeVar

from w2vtui.bounded.child import send, start
from w2vtui.errors import LimitError, W2VError, explaining_os_errors

Item = TypeVar("Item")
Result = TypeVar("Result")
Pause = Callable[[], object]  # called while the child works; it cancels by raising

_IDLE_SECONDS = 10  # for which a child waits for another job
_PAUSE_SECONDS = 0.1


class _Child:
    """A child process. Between jobs it waits to be used again, since starting one costs as much as many small files."""

    _idle: ClassVar[list["_Child"]] = []

    def __init__(self) -> None:
        self._parent = os.getpid()
        self._process = start("child", f"serve({self._parent})", subprocess.PIPE)
        self._replies: SimpleQueue[tuple[str, Any] | None] = SimpleQueue()
        self._last_used = time.monotonic()
        self._is_closed = threading.Event()
        threading.Thread(target=self._retire_when_idle, daemon=True).start()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        try:
            with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(self._process.stdout))
        finally:
            self._replies.put(None)

    @classmethod
    def take(cls) -> "_Child":
        with suppress(IndexError):
            while child := cls._idle.pop():
                if child._parent != os.getpid():  # a fork has its parent's list
                    continue
                if child._process.poll() is None:
                    return child
                child._close()
        with explaining_os_errors("start a process to parse in"):
            return cls()

    def give_back(self) -> None:
        self._last_used = time.monotonic()
        self._idle.append(self)

    def _retire_when_idle(self) -> None:
        while not self._is_closed.wait(1):
            if time.monotonic() > self._last_used + _IDLE_SECONDS:
                self._retire()

    def _retire(self) -> None:
        with suppress(ValueError):  # it is at work
            self._idle.remove(self)
            self._close()

    @classmethod
    def retire_all(cls) -> None:
        for child in list(cls._idle):
            if child._parent == os.getpid():
                child._retire()

    def kill(self) -> None:
        self._process.kill()
        self._close()

    def _close(self) -> None:
        assert self._process.stdin
        self._is_closed.set()
        with suppress(OSError):
            self._process.stdin.close()
        with self._process:  # closes the other pipes, and waits
            pass

    def send(self, kind: str, value: object = None) -> None:
        with suppress(OSError):  # it has ended, and `receive` says why
            send(self._process.stdin, (kind, value))

    def receive(self, pause: Pause) -> tuple[str, Any]:
        while True:
            try:
                reply = self._replies.get(timeout=_PAUSE_SECONDS)
            except Empty:
                pause()
                continue
            if reply is None:
                raise self._cause_of_death()
            return reply

    def _cause_of_death(self) -> W2VError:
        assert self._process.stderr
        self._process.kill()
        last_line = self._process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        try:
            return LimitError(*json.loads(last_line))
        except (ValueError, TypeError):
            return W2VError(f"A process that was to parse has ended early ({last_line or 'killed'}).")


atexit.register(_Child.retire_all)


def stream(
    subject: str,
    function: Callable[..., Generator[Item, Any, None]],
    *arguments: object,
    file: IO[bytes] | None = None,
    pause: Pause = lambda: None,
) -> Generator[Item, Any, None]:
    """The generator `function(*arguments)`, run in a child. Each item has an allowance, and a failure is a W2VError.

    `subject` begins a message, as a file's name does. The function can read `file` through `child.input_file`.
    """
    child = _Child.take()
    is_at_rest = False
    try:
        child.send("job", (subject, pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)))
        while True:
            kind, value = child.receive(pause)
            if kind == "read":
                assert file
                child.send("data", file.read(value))
                pause()
                continue
            is_at_rest = True
            if kind == "return":
                return
            if kind == "raise":
                raise value
            sent = yield value
            is_at_rest = False
            child.send("next", sent)
    finally:
        if is_at_rest and not sys.is_finalizing():
            child.send("close")
            child.give_back()
        else:
            child.kill()


def _once(function: Callable[..., Result], *arguments: object) -> Generator[Result, None, None]:
    yield function(*arguments)


def run(subject: str, function: Callable[..., Result], *arguments: object, pause: Pause = lambda: None) -> Result:
    """`function(*arguments)`, run in a child."""
    with closing(stream(subject, _once, function, *arguments, pause=pause)) as results:
        result: Result = next(results)
    return result
