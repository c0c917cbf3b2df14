"""Supervises an engine: snapshots, pause and stop, checkpoints, and divergence."""

import math
import queue
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.progress import Progress, Snapshot
from w2vtui.model.tables import Tables
from w2vtui.training.engine import Engine
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.validation import Validation
from w2vtui.training.weights import unpadded

_POLL_SECONDS = 0.05
_RECENT_POLLS = 10
_DIVERGED = 3  # times the loss of an untrained model
_SAFE_RATE = 0.025  # with up to so many neighbours and noise words:
_MANY_NEIGHBOURS = 32
_MUCH_NOISE = 100
_CHECKPOINT_SHARE = 0.03  # of the run's time, at most: slow checkpoints come less often than asked
_MOST_SPEEDS = 600


class DivergedError(W2VError):
    """The weights blew up."""


class Trainer:
    """Drives one engine. `run` blocks; the other methods may be called from any thread, and from a signal handler."""

    def __init__(self, training: TrainingInput, engine: Engine, changing: Callable[[], Tables] | None = None) -> None:
        """`changing` gives the rows that the run can change, where they are few. Only those are then checked."""
        self._changing = changing or engine.weights
        self.training = training
        self.engine = engine
        self.snapshot = Snapshot(engine.progress(), rate=training.settings.lr)
        self.is_paused = False
        self._pause_wanted = self._stop_wanted = False
        self._pending_calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._seconds = self.snapshot.progress.seconds
        self._recent: deque[Progress] = deque([self.snapshot.progress], _RECENT_POLLS)
        self._speeds: list[tuple[float, float]] = []
        # Merged runs are at different epochs, so their engine takes the held-out loss itself.
        self._validation = Validation(training) if training.settings.validate and training.settings.merge == 1 else None
        self._held_out_loss = self.snapshot.progress.held_out_loss
        start = self.snapshot.progress
        reached = min(start.next_ticket // start.schedule.blocks, start.schedule.epochs - 1)
        self._epochs_ended = len(self._held_out_loss) if self._validation else reached
        self.first_loss = training.first_loss()

    def pause(self) -> None:
        self._pause_wanted = True
        self.engine.halt()

    def resume(self) -> None:
        self._pause_wanted = False

    def stop(self) -> None:
        self._stop_wanted = True
        self.engine.halt()

    def call_when_halted(self, call: Callable[[], None]) -> None:
        """Have `run` halt the engine, call this while the weights stand still, and go on."""
        self._pending_calls.put(call)

    def weights(self) -> Tables:
        return unpadded(self.engine.weights(), self.training.settings.dim)

    def run(self, checkpoint: Callable[[], None] | None = None, after_epoch: Callable[[], None] | None = None) -> None:
        """Train to the end, or until stopped. Both functions are called while the weights stand still."""
        every = (self.training.settings.checkpoint_every if checkpoint else 0) or math.inf
        due = self._seconds + every
        while not (self.snapshot.progress.complete or self._stop_wanted):
            self.is_paused = self._pause_wanted
            if self.is_paused:
                time.sleep(_POLL_SECONDS / 5)
            else:
                self._train_until(due, after_epoch)
            if checkpoint and self._seconds >= due and not (self.snapshot.progress.complete or self._stop_wanted):
                began = time.perf_counter()
                checkpoint()
                cost = time.perf_counter() - began
                self._seconds += cost
                due = self._seconds + max(every, cost / _CHECKPOINT_SHARE)
            self.run_pending_calls()
        self.is_paused = False

    def run_to(self, last_ticket: int) -> None:
        """Train the tickets before this one. It is for a caller that has no use for pauses, epochs or checkpoints."""
        self._train_until(math.inf, None, last_ticket)

    def run_pending_calls(self) -> None:
        while not self._pending_calls.empty():
            self._pending_calls.get()()

    def _train_until(self, due: float, after_epoch: Callable[[], None] | None, last_ticket: int = 0) -> None:
        began = time.perf_counter() - self._seconds
        schedule = self.snapshot.progress.schedule
        by_epoch = self._validation or after_epoch
        last_ticket = last_ticket or ((self._epochs_ended + 1) * schedule.blocks if by_epoch else schedule.tickets)
        try:
            self.engine.start(last_ticket)
            while not self.engine.wait(_POLL_SECONDS):
                self._seconds = time.perf_counter() - began
                self._observe()
                if self._pause_wanted or self._stop_wanted or self._seconds >= due or not self._pending_calls.empty():
                    break
        finally:
            self.engine.halt()
            self.engine.wait(None)
            self.snapshot = replace(self.snapshot, progress=self.progress())  # Ctrl-C must leave it exact
        has_ended = self.snapshot.progress.has_reached(last_ticket)
        if has_ended:
            self._epochs_ended += 1
        if self._validation and has_ended:
            with np.errstate(all="ignore"):
                self._held_out_loss += (self._validation.loss(self.weights()),)
        self._seconds = time.perf_counter() - began
        self._observe()
        # A sum is finite only if every term is, and needs no copy of the matrix.
        with np.errstate(all="ignore"):
            if not all(np.isfinite(table.sum()) for table in self._changing().values()):
                raise self._diverged()
        if after_epoch and has_ended:
            after_epoch()

    def progress(self) -> Progress:
        """The progress now. That of the snapshot on a small corpus may be whole epochs behind."""
        now = replace(self.engine.progress(), seconds=self._seconds)
        return replace(now, held_out_loss=self._held_out_loss) if self._validation else now

    def _observe(self) -> None:
        settings = self.training.settings
        now = self.progress()
        then = self._recent[0]
        self._recent.append(now)
        speed = (now.tokens_done - then.tokens_done) / max(now.seconds - then.seconds, 1e-9)
        self._record_speed(now.seconds, speed)
        with np.errstate(all="ignore"):
            total, count = (now.loss_bins - then.loss_bins).sum(axis=0).tolist()
        loss = total / count if count else self.snapshot.loss
        self.snapshot = Snapshot(
            now,
            loss,
            speed,
            self.training.pace.rate_at(min(now.epochs_done / settings.epochs, 1)),
            now.seconds * (1 - now.share) / now.share if now.share else None,
            tuple(self._speeds),
        )
        if not math.isfinite(total) or (count >= 20 and total / count > _DIVERGED * self.first_loss):
            raise self._diverged()

    def _record_speed(self, seconds: float, speed: float) -> None:
        if not self._speeds or seconds - self._speeds[-1][0] >= seconds / _MOST_SPEEDS * 2:
            self._speeds.append((seconds, speed))
        if len(self._speeds) > _MOST_SPEEDS:
            del self._speeds[1::2]

    def _diverged(self) -> DivergedError:
        """The error, with a safe rate: lower for many neighbours or noise words, whose changes a step adds up."""
        settings = self.training.settings
        cause = "Training diverged: the loss grew instead of falling."
        safe_rate = _SAFE_RATE
        is_limited = self.training.pace.longest_move > 0
        excesses = {} if is_limited else {"window": self.training.mean_neighbours / _MANY_NEIGHBOURS}
        if settings.objective == "negative":
            excesses["negative"] = settings.negative / _MUCH_NOISE
        for name, excess in excesses.items():
            if excess > 1:
                cause += f" --{name} {getattr(settings, name)} makes each step large."
                safe_rate /= excess
        rate = min(settings.lr / 2, safe_rate)
        return DivergedError(cause, f"Lower the learning rate: --lr is {settings.lr:g}; try {rate:.3g}.")
