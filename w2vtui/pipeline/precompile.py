"""Compiles a run's kernel ahead of time, into the cache that all processes share.

The app does it in another process, since Numba holds the GIL for long stretches and cannot be interrupted.
"""

import json
import math
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.encoder import load_kernels
from w2vtui.errors import UsageError
from w2vtui.kernels.variant import Variant
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import SENTENCE_START, select
from w2vtui.presets import SIZES, resolve
from w2vtui.settings import Settings
from w2vtui.training.cpu import CpuEngine, choose_variant
from w2vtui.training.training_input import TrainingInput, neighbours_in, windows_in_a_step
from w2vtui.training.weights import fresh_weights

if TYPE_CHECKING:
    from w2vtui.pipeline.plan import Plan


def variant_for(settings: Settings, windows: int | None = None) -> Variant:
    """The kernel that a run will need. Until `windows` is known from the text, its sentences are taken to be long."""
    return choose_variant(settings, windows or windows_in_a_step(settings, settings.window + 1))


def _stand_in(variant: Variant) -> CpuEngine:
    """An engine that can only compile. The arrays of a text of two words have the same types as any others."""
    corpus = Corpus(
        np.array([SENTENCE_START, 1], np.uint32), ["a", "b"], np.ones(2, np.int64), Origin("", [], "", 2, 1, "line")
    )
    training = TrainingInput(corpus, select(corpus.words, corpus.counts, 1), Settings())
    engine = CpuEngine(training, fresh_weights(training.shape), training.schedule.start())
    engine.variant = variant
    return engine


def variants_of(plan: "Plan") -> list[Variant]:
    """The kernel of this run. With no text, those of a text of any size, with short sentences or long."""
    if plan.choices.get("device") == "cuda":
        raise UsageError("Only the CPU's kernels can be compiled ahead.", "Leave out --device cuda.")
    if plan.sources:
        training = plan.training_input()
        return [variant_for(training.settings, training.schedule.windows)]
    possible = [
        variant_for(settings, windows_in_a_step(settings, neighbours_in(sentence, settings)))
        for settings in (resolve(plan.choices, tokens) for tokens in SIZES)
        for sentence in (1, math.inf)
    ]
    return list(dict.fromkeys(possible))


def warm(plan: "Plan", progress: OnProgress) -> None:
    """Compile, in this process, all that the run would."""
    variants = variants_of(plan)
    load_kernels()
    for done, variant in enumerate(variants):
        progress(done / len(variants))
        _stand_in(variant).compile()


class Precompiler:
    """One process at most, which compiles the variant last asked for. A run that needs it waits for the cache."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: tuple[Variant, subprocess.Popen[bytes]] | None = None
        self._finished: set[Variant] = set()
        self._is_closed = False

    def want(self, variant: Variant | None) -> None:
        with self._lock:
            if self._latest and self._latest[0] == variant:
                return
            if self._latest:
                earlier, process = self._latest
                if process.poll() is not None:
                    self._finished.add(earlier)
                process.kill()  # the cache trusts only entries that were sealed
                process.wait()
                self._latest = None
            if variant and variant not in self._finished and not self._is_closed:
                with suppress(OSError):  # the run will compile for itself
                    self._latest = variant, _start(variant)

    def close(self) -> None:
        self._is_closed = True
        self.want(None)


def _start(variant: Variant) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(os.getpid()), json.dumps(asdict(variant))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        process_group=0,  # away from Ctrl-C
    )


def _serve(parent_id: int, variant: Variant) -> None:
    import psutil

    def end_with_parent() -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _stand_in(variant).compile()


if __name__ == "__main__":
    _serve(int(sys.argv[1]), Variant(**json.loads(sys.argv[2])))
