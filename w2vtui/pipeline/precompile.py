"""Compiles a run's kernel ahead of time, into the cache that all processes share.

It is done in another process, since Numba holds the GIL for long stretches and cannot be interrupted.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from w2vtui.corpus.corpus import Corpus
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import SENTENCE_START
from w2vtui.pipeline.plan import Plan
from w2vtui.settings import Settings
from w2vtui.training.training_input import TrainingInput, windows_in_a_step
from w2vtui.training.weights import fresh_weights

if TYPE_CHECKING:
    from w2vtui.training.cpu import CpuEngine


@dataclass(frozen=True)
class KernelShape:
    """All that decides which kernel a run needs: some of its settings, and the windows in a step."""

    architecture: str
    objective: str
    dim: int
    negative: int
    share_negatives: bool
    positions: bool
    subwords: bool
    windows: int

    @classmethod
    def of(cls, settings: Settings, windows: int | None = None) -> "KernelShape":
        """Until the text has been read, its sentences are taken to be long."""
        values = {name: value for name, value in settings.as_dict().items() if name in cls.__annotations__}
        return cls(**values, windows=windows or windows_in_a_step(settings, settings.window + 1))

    def engine(self) -> "CpuEngine":
        """For a text of two words."""
        from w2vtui.training.cpu import CpuEngine

        settings = Settings(**{name: value for name, value in asdict(self).items() if name != "windows"}, min_count=1)
        ids, origin = np.array([SENTENCE_START, 1], np.uint32), Origin("", [], "", 2, 1, "line")
        corpus = Corpus(ids, ["first", "second"], np.ones(2, np.int64), origin)
        training = TrainingInput(corpus, Plan(corpus).vocabulary(corpus, settings), settings)
        start = replace(training.schedule, windows=self.windows).start()
        return CpuEngine(training, fresh_weights(training.shape), start)


class Precompiler:
    """Has one process at most, for the shape last asked for. A run that needs that shape waits for it in the cache."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: tuple[KernelShape, subprocess.Popen[bytes]] | None = None
        self._finished: set[KernelShape] = set()
        self._is_closed = False

    def want(self, shape: KernelShape | None) -> None:
        with self._lock:
            if self._latest and self._latest[0] == shape:
                return
            if self._latest:
                earlier, process = self._latest
                if process.poll() is not None:
                    self._finished.add(earlier)
                process.kill()  # the cache trusts only entries that were sealed
                process.wait()
                self._latest = None
            if shape and shape not in self._finished and not self._is_closed:
                with suppress(OSError):  # the run will compile for itself
                    self._latest = shape, _start(shape)

    def close(self) -> None:
        self._is_closed = True
        self.want(None)


def _start(shape: KernelShape) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(os.getpid()), json.dumps(asdict(shape))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        process_group=0,  # away from Ctrl-C. In a session of its own, Linux would not heed its low priority.
    )


def _serve(parent_id: int, shape: KernelShape) -> None:
    import psutil

    def end_with_parent() -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threading.Thread(target=end_with_parent, daemon=True).start()
    shape.engine().compile()


if __name__ == "__main__":
    _serve(int(sys.argv[1]), KernelShape(**json.loads(sys.argv[2])))
