"""How far a run has got: what a resume needs, and what screens show."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.vocabulary import BLOCK

_BINS = 1000  # points in the loss history, unless there are more epochs than that


@dataclass(frozen=True)
class Schedule:
    """Work comes in tickets, each one block of one epoch. The loss is kept in bins of consecutive tickets."""

    tokens: int
    epochs: int
    windows: int = 1  # that the CPU trains in one step
    runs: int = 1  # that are merged

    @property
    def blocks(self) -> int:
        return -(-self.tokens // BLOCK)

    @property
    def tickets(self) -> int:
        return self.blocks * self.epochs

    @property
    def work(self) -> int:
        """The tokens of every epoch of every run."""
        return self.tokens * self.epochs * self.runs

    def start(self) -> "Progress":
        bins_per_epoch = max(1, min(_BINS // self.epochs, self.blocks))
        return Progress(self, np.zeros((bins_per_epoch * self.epochs, 2)))


@dataclass(frozen=True)
class Progress:
    """Of merged runs, the tokens and the loss are those of all, and the tickets are those that they do on average."""

    schedule: Schedule
    loss_bins: NDArray[np.float64]  # by bin: the summed loss, then the number of predictions measured
    next_ticket: int = 0
    unfinished: list[tuple[int, int]] = field(default_factory=list)  # (ticket, centres done)
    tokens_done: int = 0
    seconds: float = 0.0
    held_out_loss: tuple[float, ...] = ()  # after each epoch, under --validate
    under_way: dict[int, int] = field(default_factory=dict)  # the tokens done by each run of a merge, by its number

    @property
    def bins_per_epoch(self) -> int:
        return len(self.loss_bins) // self.schedule.epochs

    @property
    def complete(self) -> bool:
        return self.has_reached(self.schedule.tickets)

    def has_reached(self, ticket: int) -> bool:
        return self.next_ticket >= ticket and not self.unfinished

    @property
    def share(self) -> float:
        return 1.0 if self.complete else min(self.tokens_done / self.schedule.work, 1.0)

    @property
    def epochs_done(self) -> float:
        """Of several runs under way, the first's."""
        return next(iter(self.under_way.values()), self.tokens_done / self.schedule.runs) / self.schedule.tokens

    def resumed_on(self, schedule: Schedule) -> "Progress":
        """Where the same corpus reads differently, a run goes on from the same share of its work."""
        if schedule.tokens == self.schedule.tokens:
            return replace(self, schedule=schedule)
        tickets, tokens = int(self.share * schedule.tickets), int(self.share * schedule.work)
        return replace(self, schedule=schedule, next_ticket=tickets, unfinished=[], tokens_done=tokens)

    @property
    def epoch(self) -> int:
        return min(int(self.epochs_done) + 1, self.schedule.epochs)

    def runs_under_way(self) -> str:
        """Such as "runs 3–4 of 8". Nothing for a single run."""
        if not self.under_way:
            return ""
        first, last = min(self.under_way) + 1, max(self.under_way) + 1
        return (f"runs {first}–{last}" if last > first else f"run {first}") + f" of {self.schedule.runs}"

    @property
    def words_per_second(self) -> float:
        return self.tokens_done / self.seconds if self.seconds else 0.0

    def loss_by_epoch(self) -> list[float | None]:
        """The mean loss of each epoch begun. None where subsampling left nothing to predict."""
        begun = max(-(-self.tokens_done // (self.schedule.tokens * self.schedule.runs)), 1)
        totals = self.loss_bins.reshape(self.schedule.epochs, -1, 2).sum(axis=1)[:begun]
        return [float(loss / count) if count else None for loss, count in totals]

    def loss_curve(self, points: int = _BINS) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """(epochs, mean loss), with neighbouring bins pooled so that a whole run has about so many points."""
        starts = np.arange(0, len(self.loss_bins), -(-len(self.loss_bins) // points))
        losses, counts = np.add.reduceat(self.loss_bins, starts).T
        middles = (starts + np.append(starts[1:], len(self.loss_bins))) / 2 / self.bins_per_epoch
        return middles[counts > 0], losses[counts > 0] / counts[counts > 0]


@dataclass(frozen=True)
class Snapshot:
    """A moment of a run."""

    progress: Progress
    loss: float | None = None
    words_per_second: float = 0.0
    rate: float = 0.0
    seconds_left: float | None = None
    speeds: tuple[tuple[float, float], ...] = ()  # (seconds, words per second)
