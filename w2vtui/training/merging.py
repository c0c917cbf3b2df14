"""The engine of `--merge`: several runs of one thread each, side by side, folded into one mean in order of number."""

import hashlib
import threading
from dataclasses import dataclass, replace

import numpy as np

from w2vtui.model.merging import Unmerged
from w2vtui.model.progress import Progress
from w2vtui.model.tables import Shape, Tables
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.engine import WorkerPool
from w2vtui.training.folding import fold
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.validation import Validation
from w2vtui.training.weights import most_runs_held, starting_tables, unpadded

_WAIT_SECONDS = 0.05  # `halt` may be called from a signal handler, and so wakes nobody


def seed_of_run(seed: int, number: int) -> int:
    """Hashed, so that neighbouring seeds, as replicas have, share no run."""
    return int.from_bytes(hashlib.sha256(f"{seed} {number}".encode()).digest()[:8]) >> 1 if number else seed


def _epochs_done(progress: Progress) -> int:
    return min([progress.next_ticket, *(ticket for ticket, _ in progress.unfinished)]) // progress.schedule.blocks


@dataclass
class _Run:
    engine: CpuEngine
    rested: Progress  # when a thread last left it


class MergingEngine:
    """Threads take one epoch of one run at a time, so five runs keep four threads busy to the end.

    To the trainer it is one run. Each of its epochs is as many of the runs' epochs as there are runs.
    """

    def __init__(self, training: TrainingInput, weights: Tables, start: Progress, unmerged: Unmerged) -> None:
        settings = training.settings
        self._training = replace(training, settings=replace(settings, merge=1, threads=1))  # all runs share its tables
        self._count, self._threads = settings.merge, min(settings.threads, settings.merge)
        self._most_held = most_runs_held(settings)
        self._start, self._first_tables = start, unmerged.start
        self._mean, self._merged, self._merged_loss = weights, unmerged.merged, unmerged.loss_bins
        self._held_out_loss = start.held_out_loss
        self._validation = Validation(self._training) if settings.validate and not self._merged else None
        self._runs = {
            number: self._open(number, unmerged.progress.get(number), unmerged.tables.get(number))
            for number in sorted({self._merged, *unmerged.progress})
        }
        self._busy: set[int] = set()
        self._changed = threading.Condition()  # guards the mean, the runs and which are busy
        self._folding = threading.Lock()
        self._is_halted = False
        self._pool = WorkerPool(self.halt)

    def _open(self, number: int, progress: Progress | None = None, tables: Tables | None = None) -> _Run:
        settings, schedule = self._training.settings, self._training.schedule
        seed = seed_of_run(settings.seed, number)
        weights = self._mean
        if number:
            weights = starting_tables(Shape(self._training.vocabulary, replace(settings, seed=seed, merge=self._count)))
            for name, table in (tables or self._first_tables).items():
                weights[name][:, : settings.dim] = table
        start = progress.resumed_on(schedule) if progress else Progress(schedule, np.zeros_like(self._merged_loss))
        return _Run(CpuEngine(self._training, weights, start, seed), start)

    def compile(self) -> None:
        self._runs[self._merged].engine.compile()

    def start(self, last_ticket: int) -> None:
        self._is_halted = False
        self._pool.start(self._work, [last_ticket // self._start.schedule.blocks * self._count] * self._threads)

    def halt(self) -> None:
        self._is_halted = True
        for run in self._runs.copy().values():
            run.engine.halt()

    def wait(self, seconds: float | None) -> bool:
        return self._pool.wait(seconds)

    def _work(self, epochs: int) -> None:
        """Until the runs have done so many epochs between them."""
        while (number := self._take(epochs)) is not None:
            self._train_an_epoch(number)
            if self._has_ended(number):
                self._fold_finished()

    def _epochs_done(self) -> int:
        return self._merged * self._start.schedule.epochs + sum(_epochs_done(run.rested) for run in self._runs.values())

    def _has_ended(self, number: int) -> bool:
        return (run := self._runs.get(number)) is not None and run.rested.complete

    def _take(self, epochs: int) -> int | None:
        with self._changed:
            while not self._is_halted and self._epochs_done() + len(self._busy) < epochs:
                within_reach = {*self._runs, *range(self._merged, min(self._merged + self._most_held, self._count))}
                if free := [number for number in within_reach - self._busy if not self._has_ended(number)]:
                    self._busy.add(number := min(free, key=self._place_in_queue))
                    return number
                self._changed.wait(_WAIT_SECONDS)
        return None

    def _place_in_queue(self, number: int) -> tuple[bool, int, int, int]:
        """An epoch that was cut short goes first. Then runs go in waves, and the first wave takes those left over."""
        wave = max(number - self._count % self._threads, 0) // self._threads
        tokens = self._runs[number].rested.tokens_done if number in self._runs else 0
        return tokens % self._start.schedule.tokens == 0, wave, tokens, number

    def _train_an_epoch(self, number: int) -> None:
        run = self._runs.get(number) or self._open(number)
        with self._changed:
            self._runs[number] = run
        last_ticket = (_epochs_done(run.rested) + 1) * self._start.schedule.blocks
        run.engine.start(last_ticket)
        if self._is_halted:  # too early for this engine to hear it
            run.engine.halt()
        run.engine.wait(None)
        progress = run.engine.progress()
        if self._validation and number == 0 and progress.has_reached(last_ticket):
            with np.errstate(all="ignore"):
                self._held_out_loss += (self._validation.loss(self._unpadded(run.engine.weights())),)
        with self._changed:
            run.rested = progress
            self._busy.remove(number)
            self._changed.notify_all()

    def _fold_finished(self) -> None:
        with self._folding:
            while self._has_ended(self._merged):
                run = self._runs[self._merged]
                tables = run.engine.weights()
                if self._merged:
                    fold(self._unpadded(tables), self._unpadded(self._mean), self._merged, self._training)
                with self._changed:
                    del self._runs[self._merged]
                    self._mean, self._merged_loss = tables, self._merged_loss + run.rested.loss_bins
                    self._merged += 1
                    self._changed.notify_all()

    def _unpadded(self, tables: Tables) -> Tables:
        return unpadded(tables, self._training.settings.dim)

    def progress(self) -> Progress:
        schedule = self._start.schedule
        with self._changed:
            runs = {number: self._runs[number].engine.progress() for number in sorted(self._runs)}
            epochs = min(self._epochs_done() // self._count, schedule.epochs - (self._merged < self._count))
            merged_tokens = self._merged * schedule.tokens * schedule.epochs
            return replace(
                self._start,
                loss_bins=sum((run.loss_bins for run in runs.values()), self._merged_loss),
                next_ticket=epochs * schedule.blocks,
                tokens_done=merged_tokens + sum(run.tokens_done for run in runs.values()),
                held_out_loss=self._held_out_loss,
                under_way={number: run.tokens_done for number, run in runs.items() if not run.complete},
            )

    def weights(self) -> Tables:
        """Those of the first run until it ends, and then the mean so far."""
        return self._mean

    def unmerged(self) -> Unmerged:
        with self._changed:
            progress = {number: run.engine.progress() for number, run in self._runs.items()}
            tables = {number: self._unpadded(run.engine.weights()) for number, run in self._runs.items() if number}
            return Unmerged(self._merged, self._merged_loss, progress, tables, self._first_tables)
