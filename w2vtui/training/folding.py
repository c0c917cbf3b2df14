"""Adds a finished run to the mean of those before it. docs/algorithm.md explains it."""

import threading
from collections.abc import Iterator
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from w2vtui.model.rotation import rotation
from w2vtui.model.tables import Floats, Tables
from w2vtui.training.training_input import TrainingInput

_ROWS_AT_ONCE = 2048
_LIMITING = threading.Lock()  # BLAS has one number of threads for the whole process
_libraries = cache(ThreadpoolController)


def _parts(table: Floats) -> Iterator[slice]:
    return (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(table), _ROWS_AT_ONCE))


def _directions(tables: Tables, training: TrainingInput) -> Iterator[Floats]:
    """The words' unit vectors, in parts, so that each word has the same say in the turn."""
    members, words = training.vocabulary.ngram_members, np.arange(len(training.vocabulary))
    for part in _parts(tables["in"]):
        sides = [tables["in"][part] + (members.means(tables["subwords"], words[part]) if members else 0)]
        if training.settings.objective != "hierarchical":
            sides.append(tables["out"][part])
        for vectors in sides:
            yield vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


def fold(run: Tables, mean: Tables, merged: int, training: TrainingInput) -> None:
    """Write over a run's tables the mean of it and of so many merged runs. The old mean may be read meanwhile."""
    # How BLAS rounds can depend on its threads.
    with _LIMITING, _libraries().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        try:
            turn = rotation(zip(_directions(run, training), _directions(mean, training), strict=True))
        except np.linalg.LinAlgError:  # the run diverged, which the trainer will see in the mean
            turn = np.eye(training.settings.dim)
        turn = turn.astype(np.float32)
        for name, table in run.items():
            if name == "positions":  # they weigh the first run's axes, and no turn of another's can give those
                table[:] = mean[name]
                continue
            for part in _parts(table):
                table[part] = mean[name][part] + (table[part] @ turn - mean[name][part]) / (merged + 1)
