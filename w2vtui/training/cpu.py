"""Runs the tile kernel on threads."""

from dataclasses import replace

from w2vtui.kernels.layout import CURSOR, HALT, LAST_TICKET, NEXT_TICKET, NO_TICKET, TICKET, TOKENS, Workspace
from w2vtui.kernels.train import train_blocks
from w2vtui.model.progress import Progress
from w2vtui.model.tables import Tables
from w2vtui.training.cpu_layout import choose_variant, make_shared_arrays, make_workspace
from w2vtui.training.engine import WorkerPool
from w2vtui.training.training_input import TrainingInput


class CpuEngine:
    def __init__(self, training: TrainingInput, weights: Tables, start: Progress) -> None:
        # With more threads than blocks, they would all train on the same few sentences at once.
        threads = min(training.settings.threads, training.schedule.blocks)
        self.variant = choose_variant(training, start.schedule.windows)
        self.shared = make_shared_arrays(training, self.variant, weights, start, threads)
        self.shared.control[[NEXT_TICKET, LAST_TICKET]] = start.next_ticket
        self._weights = weights
        self.workspaces = [make_workspace(training, self.variant, self.shared) for _ in range(threads)]
        self._start = start
        self._waiting = list(start.unfinished)
        self._threads = WorkerPool(self.halt)

    def compile(self) -> None:
        train_blocks.compile_for(self.variant, self.shared, self.workspaces[0], True)

    def set_rates(self, first: float, last: float) -> None:
        """Of the whole run, from the next `start` on."""
        self.shared = self.shared._replace(first_rate=float(first), last_rate=float(last))

    def total_loss(self) -> float:
        """Summed over every prediction so far. A long run measures only some, which stand for the rest."""
        return float(self.progress().loss_bins[:, 0].sum()) * (self.shared.loss_mask + 1)

    def start(self, last_ticket: int) -> None:
        self.shared.control[[NEXT_TICKET, LAST_TICKET, HALT]] = self._next_ticket(), last_ticket, 0
        self._threads.start(self._work, self.workspaces)

    def _work(self, workspace: Workspace) -> None:
        while True:
            if workspace.place[TICKET] == NO_TICKET:
                try:
                    workspace.place[[TICKET, CURSOR]] = self._waiting.pop()
                except IndexError:
                    break
            train_blocks(self.variant, self.shared, workspace, False)
            if self.shared.control[HALT]:
                return
        train_blocks(self.variant, self.shared, workspace, True)

    def halt(self) -> None:
        self.shared.control[HALT] = 1

    def wait(self, seconds: float | None) -> bool:
        return self._threads.wait(seconds)

    def _next_ticket(self) -> int:
        """Each thread takes one past the last before it knows that the work is done."""
        return int(self.shared.control[[NEXT_TICKET, LAST_TICKET]].min())

    def progress(self) -> Progress:
        places = [workspace.place.tolist() for workspace in self.workspaces]
        return replace(
            self._start,
            loss_bins=sum((workspace.loss_bins for workspace in self.workspaces), self._start.loss_bins),
            next_ticket=self._next_ticket(),
            unfinished=self._waiting
            + [(place[TICKET], place[CURSOR]) for place in places if place[TICKET] != NO_TICKET],
            tokens_done=self._start.tokens_done + sum(place[TOKENS] for place in places),
        )

    def weights(self) -> Tables:
        return self._weights
