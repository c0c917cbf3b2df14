"""Ctrl-C, Ctrl-Break, SIGTERM and SIGHUP all ask the work to stop and save."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from w2vtui.machine import STOP_SIGNALS
from w2vtui.pipeline.run import Run


@contextmanager
def _handling(numbers: Iterable[int], handle: Callable[[int], None]) -> Iterator[None]:
    usual = {number: signal.signal(number, lambda received, _: handle(received)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def stopping_on_signals(stop: Callable[[], None]) -> AbstractContextManager[None]:
    """For a command, whose process is its own."""
    # Under nohup, SIGHUP is ignored and must stay so.
    wanted = [
        number for number in STOP_SIGNALS if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    return _handling(wanted, lambda _: stop())


@contextmanager
def saving_before_signals(run: Run) -> Iterator[None]:
    """For a run in someone's program: a signal that would end it does so once the run is saved.

    The program's own handlers stay, and Python lets only the main thread set any.
    """
    received: list[int] = []
    fatal = []
    if run.files and threading.current_thread() is threading.main_thread():
        fatal = [
            each for each in STOP_SIGNALS if signal.getsignal(each) in (signal.SIG_DFL, signal.default_int_handler)
        ]

    def handle(number: int) -> None:
        if number == signal.SIGINT and run.phase != "saving":  # at once, since a callback may take long
            raise KeyboardInterrupt
        received.append(number)
        run.interrupt()

    try:
        with _handling(fatal, handle):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])
