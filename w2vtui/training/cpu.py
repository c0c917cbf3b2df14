"""Runs the tile kernel on threads."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace

from w2vtui.kernels.layout import CURSOR, HALT, NEXT_TICKET, NO_TICKET, TICKET, TOKENS, Workspace
from w2vtui.kernels.train import train_blocks
from w2vtui.training.cpu_layout import choose_variant, make_job, make_workspace
from w2vtui.training.problem import Floats, Problem
from w2vtui.training.progress import Progress


class CpuEngine:
    def __init__(self, problem: Problem, weights: tuple[Floats, Floats], start: Progress) -> None:
        # With more threads than blocks, they would all train on the same few sentences at once.
        threads = min(problem.settings.threads, problem.schedule.blocks)
        self.variant = choose_variant(problem)
        self.job = make_job(problem, self.variant, *weights, threads)
        self.job.control[NEXT_TICKET] = start.next_ticket
        self.workspaces = [make_workspace(problem, self.variant, self.job) for _ in range(threads)]
        self._start = start
        self._waiting = list(start.unfinished)
        self._running: list[Future[None]] = []

    def compile(self) -> None:
        train_blocks.compile_for(self.variant, self.job, self.workspaces[0], True)

    def start(self) -> None:
        self.job.control[HALT] = 0
        pool = ThreadPoolExecutor(len(self.workspaces), "train")
        self._running = [pool.submit(self._work, own) for own in self.workspaces]
        pool.shutdown(wait=False)

    def _work(self, own: Workspace) -> None:
        while True:
            if own.place[TICKET] == NO_TICKET:
                try:
                    own.place[[TICKET, CURSOR]] = self._waiting.pop()
                except IndexError:
                    break
            train_blocks(self.variant, self.job, own, False)
            if self.job.control[HALT]:
                return
        train_blocks(self.variant, self.job, own, True)

    def halt(self) -> None:
        self.job.control[HALT] = 1

    def wait(self, seconds: float | None) -> bool:
        done, busy = wait(self._running, seconds)
        for future in done:
            future.result()
        return not busy

    def progress(self) -> Progress:
        places = [own.place.tolist() for own in self.workspaces]
        return replace(
            self._start,
            ledger=sum((own.ledger for own in self.workspaces), self._start.ledger),
            next_ticket=min(int(self.job.control[NEXT_TICKET]), self.job.tickets),
            unfinished=self._waiting
            + [(place[TICKET], place[CURSOR]) for place in places if place[TICKET] != NO_TICKET],
            tokens_done=self._start.tokens_done + sum(place[TOKENS] for place in places),
        )

    def weights(self) -> tuple[Floats, Floats]:
        return self.job.w_in, self.job.w_out
