"""Runs the GPU kernel, in launches short enough that a pause never waits long."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.kernels.cuda_device import Device
from w2vtui.kernels.cuda_train import CENTRES, LOSS, PREDICTIONS, Shape
from w2vtui.kernels.tickets import BEGIN, FINISH, FIRST_CENTRE, PLAN_COLUMNS, plan_tickets
from w2vtui.settings import Settings
from w2vtui.training.cuda_layout import sentences_in_flight, stiffness
from w2vtui.training.problem import Floats, Problem
from w2vtui.training.progress import Progress

_MOST_ROUNDS = 6  # tickets for each block in one launch: more even out their lengths, fewer answer a pause sooner
_LAUNCH_NUMBERS = 4000  # rounds × dim × outputs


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
    def __init__(self, problem: Problem, weights: tuple[Floats, Floats], start: Progress) -> None:
        self._problem, self._progress = problem, start
        shape, in_flight = shape_of(problem.settings), sentences_in_flight(problem)
        self._batch = in_flight * max(1, min(_MOST_ROUNDS, _LAUNCH_NUMBERS // (shape.dim * shape.outputs)))
        tables = (problem.lookup_table(), problem.alias_table(), *weights, *stiffness(problem, in_flight))
        self._device = Device(shape, in_flight, problem.corpus.ids, tables)
        self._still_weights: tuple[Floats, Floats] | None = weights
        self._halted = False
        self._running: Future[None] = Future()
        self._running.set_result(None)

    def compile(self) -> None:
        plans, rates = self.plan(np.zeros((1, 2), np.int64))
        plans[:, FINISH] = plans[:, BEGIN]  # a launch with no tokens
        self._device.train(plans, rates)

    def plan(self, work: NDArray[np.int64]) -> tuple[NDArray[np.int64], Floats]:
        """For rows of (ticket, centres done)."""
        settings, schedule = self._problem.settings, self._problem.schedule
        plans = np.zeros((len(work), PLAN_COLUMNS), np.int64)
        plan_tickets(self._problem.corpus.ids, schedule.blocks, settings.seed, work[:, 0].copy(), plans)
        plans[:, FIRST_CENTRE] = work[:, 1]
        slope = (settings.min_lr - settings.lr) / schedule.tickets
        return plans, np.column_stack([settings.lr + slope * work[:, 0], np.full(len(work), slope)]).astype(np.float32)

    def start(self) -> None:
        self._halted, self._still_weights = False, None
        pool = ThreadPoolExecutor(1, "train")
        self._running = pool.submit(self._work)
        pool.shutdown(wait=False)

    def _work(self) -> None:
        while not (self._halted or self._progress.complete):
            self._progress = self._launch(self._progress)

    def _launch(self, before: Progress) -> Progress:
        schedule = before.schedule
        end = min(before.next_ticket + self._batch, schedule.tickets)
        work = np.array([*before.unfinished, *((ticket, 0) for ticket in range(before.next_ticket, end))], np.int64)
        plans, rates = self.plan(work)
        results = self._device.train(plans, rates)
        ledger = before.ledger.copy()
        np.add.at(ledger, work[:, 0] * schedule.bins_per_epoch // schedule.blocks, results[:, [LOSS, PREDICTIONS]])
        tokens, centres = plans[:, FINISH] - plans[:, BEGIN], np.maximum(results[:, CENTRES].astype(np.int64), 1)
        done = before.tokens_done + int((tokens - tokens * work[:, 1] // centres).sum())
        return replace(before, ledger=ledger, next_ticket=end, unfinished=[], tokens_done=done)

    def halt(self) -> None:
        self._halted = True

    def wait(self, seconds: float | None) -> bool:
        if stopped := not wait([self._running], seconds).not_done:
            self._running.result()
        return stopped

    def progress(self) -> Progress:
        return self._progress

    def weights(self) -> tuple[Floats, Floats]:
        """Fetched from the device, and only once while they stand still."""
        running = self._running
        was_still, weights = running.done(), self._still_weights or self._device.weights()
        if was_still and running is self._running:
            self._still_weights = weights
        return weights
