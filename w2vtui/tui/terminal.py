"""Drawing on the terminal, and outliving it for long enough to save."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


def screen() -> TextIO | None:
    """Either of the output streams may have been sent to a file."""
    return next((stream for stream in (sys.__stderr__, sys.__stdout__) if stream and stream.isatty()), None)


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
    """Textual draws from a thread. If a write killed it, the app would block on its queue."""
    streams = {name: getattr(sys, name) for name in ("__stdout__", "__stderr__")}  # it measures one, and draws on one
    stream = screen()
    assert stream
    vars(sys).update(dict.fromkeys(streams, _Forgiving(stream)))
    try:
        yield
    finally:
        vars(sys).update(streams)
        if is_gone():  # or Python would fail as it flushes at exit
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
