"""Outliving the terminal for long enough to save."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


def is_gone() -> bool:
    """The app starts only on a terminal, and one that has hung up no longer counts as such."""
    return not os.isatty(0)


class _Forgiving:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def forgiving_output() -> Iterator[None]:
    """Textual draws on sys.__stderr__ from a thread. If a write killed it, the app would block on its queue."""
    stream = sys.__stderr__
    assert stream
    vars(sys)["__stderr__"] = _Forgiving(stream)
    try:
        yield
    finally:
        vars(sys)["__stderr__"] = stream
        if is_gone():  # or Python would fail as it flushes at exit
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
