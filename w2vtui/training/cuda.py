"""Runs the GPU kernel, in launches short enough that a pause never waits long."""

import time
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.kernels.cuda_device import Device, resident_blocks
from w2vtui.kernels.cuda_plan import BEGIN, FINISH, FIRST_CENTRE, PLAN_COLUMNS
from w2vtui.kernels.cuda_train import CENTRES, LOSS, PREDICTIONS, Shape
from w2vtui.kernels.entries import plan_tickets
from w2vtui.model.progress import Progress
from w2vtui.model.tables import Floats, Tables
from w2vtui.settings import Settings
from w2vtui.training.cuda_layout import merge_damping, sentences_in_flight
from w2vtui.training.engine import WorkerPool
from w2vtui.training.training_input import TrainingInput

_LAUNCH_SECONDS = 0.2  # a pause waits for a launch, and a display's watchdog ends one of about two seconds
_MOST_GROWTH = 4


def next_launch_size(tickets: int, seconds: float) -> int:
    return max(1, round(tickets * min(_MOST_GROWTH, _LAUNCH_SECONDS / max(seconds, 1e-9))))


def shape_of(settings: Settings) -> Shape:
    cbow, exact = settings.architecture == "cbow", settings.cbow_update == "exact"
    shape = Shape(settings.dim, settings.window, settings.fixed_window, settings.negative + 1, cbow, exact)
    if not shape.fits:
        raise W2VError(
            f"A window of {settings.window} with dim {settings.dim} and {settings.negative} noise words is too large "
            "for the GPU's shared memory.",
            "Lower one of them, or use --device cpu.",
        )
    return shape


class CudaEngine:
    def __init__(self, training: TrainingInput, weights: Tables, start: Progress) -> None:
        self._training, self._progress = training, start
        shape = shape_of(training.settings)
        self._in_flight = in_flight = int(min(sentences_in_flight(training), resident_blocks(shape)))
        self._launch_size = 1  # tickets
        tables = (
            training.lookup_table,
            training.alias_table,
            weights["in"],
            weights["out"],
            *merge_damping(training, in_flight),
        )
        self._device = Device(shape, in_flight, training.ids, tables)
        self._still_weights: Tables | None = weights
        self._halted = False
        self._threads = WorkerPool(self.halt)
        self._starts = self._ended = self._last_ticket = 0

    def compile(self) -> None:
        plans, rates = self.plan(np.zeros((1, 2), np.int64))
        plans[:, FINISH] = plans[:, BEGIN]  # a launch with no tokens
        self._device.train(plans, rates)

    def plan(self, work: NDArray[np.int64]) -> tuple[NDArray[np.int64], Floats]:
        """For rows of (ticket, centres done)."""
        settings, schedule = self._training.settings, self._training.schedule
        plans = np.zeros((len(work), PLAN_COLUMNS), np.int64)
        plan_tickets(self._training.corpus.ids, schedule.blocks, settings.seed, work[:, 0].copy(), plans)
        plans[:, FIRST_CENTRE] = work[:, 1]
        rate_at = self._training.pace.rate_at
        ends = [[rate_at((ticket + end) / schedule.tickets) for end in (0, 1)] for ticket in work[:, 0].tolist()]
        return plans, np.diff(np.reshape(ends, (-1, 2)), prepend=0).astype(np.float32)  # each rate, and its slope

    def start(self, last_ticket: int) -> None:
        self._last_ticket = last_ticket
        self._halted, self._still_weights = False, None
        self._starts += 1
        self._threads.start(self._work, [self._starts])

    def _work(self, number: int) -> None:
        while not (self._halted or self._progress.has_reached(self._last_ticket)):
            self._progress = self._launch(self._progress)
        self._ended = number

    def _launch(self, before: Progress) -> Progress:
        schedule = before.schedule
        # Fewer tickets than blocks would end no sooner.
        end = min(before.next_ticket + max(self._launch_size, self._in_flight), self._last_ticket)
        work = np.array([*before.unfinished, *((ticket, 0) for ticket in range(before.next_ticket, end))], np.int64)
        plans, rates = self.plan(work)
        began = time.perf_counter()
        results = self._device.train(plans, rates)
        self._launch_size = next_launch_size(len(work), time.perf_counter() - began)
        loss_bins = before.loss_bins.copy()
        np.add.at(loss_bins, work[:, 0] * before.bins_per_epoch // schedule.blocks, results[:, [LOSS, PREDICTIONS]])
        tokens, centres = plans[:, FINISH] - plans[:, BEGIN], np.maximum(results[:, CENTRES].astype(np.int64), 1)
        done = before.tokens_done + int((tokens - tokens * work[:, 1] // centres).sum())
        return replace(before, loss_bins=loss_bins, next_ticket=end, unfinished=[], tokens_done=done)

    def halt(self) -> None:
        self._halted = True

    def wait(self, seconds: float | None) -> bool:
        return self._threads.wait(seconds)

    def progress(self) -> Progress:
        return self._progress

    def weights(self) -> Tables:
        """Fetched from the device, and only once while they stand still."""
        ended = self._ended
        weights = self._still_weights or dict(zip(("in", "out"), self._device.weights(), strict=True))
        if ended == self._starts:
            self._still_weights = weights
        return weights
