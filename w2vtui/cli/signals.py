"""Ctrl-C, Ctrl-Break, SIGTERM and SIGHUP all ask the work to stop and save."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from w2vtui.machine import STOP_SIGNALS


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    # Under nohup, SIGHUP is ignored and must stay so.
    wanted = [
        number for number in STOP_SIGNALS if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    usual = {number: signal.signal(number, lambda *_: stop()) for number in wanted}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
