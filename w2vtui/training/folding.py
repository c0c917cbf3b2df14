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
    """The words' input, output and mean vectors, in parts. All have length 1, so each word has the same say."""
    members, words = training.vocabulary.ngram_members, np.arange(len(training.vocabulary))
    for part in _parts(tables["in"]):
        sides = [tables["in"][part] + (members.means(tables["subwords"], words[part]) if members else 0)]
        if training.settings.objective != "hierarchical":
            sides += [tables["out"][part], tables["out"][part] + sides[0]]
        for vectors in sides:
            yield vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


def _turn_positions(run: Tables, first: Floats, turn: Floats) -> None:
    """Weights by axis, once turned, are a full matrix. It is kept as the first run's weights, and a remainder."""
    remainders = np.split(run["mixing"], len(first))
    for remainder, ours, theirs in zip(remainders, run["positions"], first, strict=True):
        remainder[:] = turn.T * ours @ turn - np.diag(theirs)
    run["positions"][:] = first


def fold(run: Tables, mean: Tables, merged: int, training: TrainingInput) -> None:
    """Write over a run's tables the mean of it and of so many merged runs. The old mean may be read meanwhile."""
    # How BLAS rounds can depend on its threads.
    with _LIMITING, _libraries().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        try:
            pairs = zip(_directions(run, training), _directions(mean, training), strict=True)
            turn = rotation(pairs).astype(np.float32)
        except np.linalg.LinAlgError:  # the run diverged, which the trainer will see in the mean
            turn = np.eye(training.settings.dim, dtype=np.float32)
        if "positions" in run:
            _turn_positions(run, mean["positions"], turn)
        for name, table in run.items():
            for part in _parts(table):
                turned = table[part] if name in ("positions", "mixing") else table[part] @ turn
                table[part] = mean[name][part] + (turned - mean[name][part]) / (merged + 1)
