"""The process that parses: how it starts, what passes through its pipes, and what a parser can call there."""

import io
import os
import pickle
import subprocess
import sys
import time
from contextlib import closing, suppress
from typing import IO, Any, NamedTuple

from w2vtui import limits
from w2vtui.errors import LimitError, W2VError

_INPUT_BYTES = 2**20


class Allowance(NamedTuple):
    subject: str
    began: float  # on the child's processor clock
    seconds: float
    memory: int


def start(module: str, call: str, stderr: int) -> "subprocess.Popen[bytes]":
    """A process that makes one call in a module of this package."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__package__} import {module}; {module}.{call}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "OPENBLAS_NUM_THREADS": "1",  # idle ones spin, and would use up the allowance
        },
        # Ctrl-C is for the parent to answer. On Windows it reaches whatever shares the console.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


class _Link:
    """A child's pipes to its parent and its guard."""

    def __init__(self, parent: int) -> None:
        self._guard = start("guard", f"Guard({parent}, {os.getpid()}).watch()", sys.stderr.fileno())
        self._replies = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):  # libraries print
            os.dup2(nowhere, descriptor)
        self.subject = ""  # of the job in hand, if there is one
        self.size = 0

    def serve(self) -> None:
        assert self._guard.stdout
        sys.meta_path.insert(0, self)
        with self._guard, suppress(EOFError):
            if not self._guard.stdout.read(1):
                return
            while True:
                _, (subject, job) = pickle.load(sys.stdin.buffer)
                self._work(subject, job)
                self.subject = ""
                send(self._guard.stdin, None)

    def find_spec(self, *_: object) -> None:
        """Python calls this before each new import. Loading a library, which may compile it, is no fault of a file."""
        self.renew()

    def _work(self, subject: str, job: bytes) -> None:
        try:
            function, arguments = pickle.loads(job)
            step(subject)
            with closing(function(*arguments)) as items:
                kind, sent = "next", None
                while kind == "next":
                    kind, sent = self.ask("yield", items.send(sent))
        except StopIteration:
            self.ask("return", None)
        except W2VError as error:
            self.ask("raise", error)
        except MemoryError:
            self.ask("raise", LimitError(self.subject or subject, "needs more memory than there is"))
        except Exception as error:
            failure = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
            self.ask("raise", LimitError(self.subject or subject, f"makes its parser fail ({failure})"))

    def ask(self, kind: str, value: object) -> tuple[str, Any]:
        send(self._replies, (kind, value))
        answer: tuple[str, Any] = pickle.load(sys.stdin.buffer)
        self.renew()
        return answer

    def renew(self) -> None:
        if not self.subject:
            return
        seconds = min(limits.PARSER_SECONDS + limits.PARSER_SECONDS_PER_BYTE * self.size, limits.PARSER_MOST_SECONDS)
        memory = limits.PARSER_BYTES + limits.PARSER_BYTES_PER_BYTE * self.size
        send(self._guard.stdin, Allowance(self.subject, time.process_time(), seconds, memory))


_link: _Link | None = None


def serve(parent: int) -> None:
    global _link
    _link = _Link(parent)
    _link.serve()


def step(subject: str, size: int = 0) -> None:
    """Begins a piece of a child's work, such as a page, with a new allowance. `size` is the input that it must hold."""
    assert _link
    _link.subject = subject
    _link.size = size
    _link.renew()


class _Input(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        assert _link
        _, data = _link.ask("read", len(buffer))
        buffer[: len(data)] = data
        return len(data)


def input_file() -> IO[bytes]:
    """In a child, the `file` that its parent gave to `stream`."""
    return io.BufferedReader(_Input(), _INPUT_BYTES)
