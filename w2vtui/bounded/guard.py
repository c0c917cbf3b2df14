"""The process that watches a child. Its last line on standard error tells the parent why the child has ended."""

import json
import os
import pickle
import sys
import threading
from contextlib import suppress

import psutil

from w2vtui import limits
from w2vtui.bounded.child import Allowance
from w2vtui.display import byte_size

_INTERVAL = 0.02  # seconds, in which a process can take about 50 MB


class Guard:
    def __init__(self, parent: int, child: int) -> None:
        self._parent, self._child = psutil.Process(parent), psutil.Process(child)
        self._allowance: Allowance | None = None  # between jobs there is none
        self._memory = 0  # the job's largest allowance, since what a step frees may stay with the process
        self._memory_at_start = 0

    def _listen(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):  # the child has gone
            while True:
                allowance = pickle.load(sys.stdin.buffer)
                if allowance and not self._allowance:
                    with suppress(psutil.Error):
                        self._memory_at_start = self._child.memory_info().rss
                    self._memory = 0
                if allowance:
                    self._memory = max(self._memory, allowance.memory)
                self._allowance = allowance

    def _excess(self) -> str:
        seconds, memory = sum(self._child.cpu_times()[:2]), self._child.memory_info().rss
        if (allowance := self._allowance) is None:
            return ""
        if memory > self._memory_at_start + self._memory or memory > limits.PARSER_MOST_BYTES:
            return f"needs over {byte_size(min(self._memory, limits.PARSER_MOST_BYTES))} of memory, which is the limit"
        if seconds > allowance.began + allowance.seconds:
            return f"needs over {allowance.seconds:.0f} seconds of processor time for one step, which is the limit"
        return ""

    def watch(self) -> None:
        listener = threading.Thread(target=self._listen)
        listener.start()
        excess = ""
        with suppress(psutil.Error, OSError):
            os.write(1, b"!")  # the child waits for this
            while not excess and listener.is_alive() and self._parent.status() != psutil.STATUS_ZOMBIE:
                listener.join(_INTERVAL)
                excess = self._excess()
        if listener.is_alive():
            with suppress(psutil.Error):
                self._child.kill()
            listener.join()
        if self._allowance:
            with suppress(OSError):
                os.write(2, f"\n{json.dumps([self._allowance.subject, excess or 'crashes its parser'])}".encode())
