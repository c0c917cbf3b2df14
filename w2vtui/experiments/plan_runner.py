"""Trains a list of plans, here or on a cluster. Sweeps and replicas are both such lists."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from w2vtui.errors import CancelledError, W2VError
from w2vtui.pipeline.plan import OnEnded, Plan, resuming
from w2vtui.pipeline.run import Run
from w2vtui.storage.model_file import read_model
from w2vtui.storage.paths import partial_path


class PlanRunner:
    """`train` blocks; `stop` and `share` may be called from any thread."""

    def __init__(self, scheduler: str | None = None) -> None:
        self.scheduler = scheduler
        self.is_stopping = False
        self.hold_up = ""  # ends a line of status
        self._current: tuple[Plan, Run] | None = None

    def stop(self) -> None:
        self.is_stopping = True
        if current := self._current:
            current[1].stop()

    def share(self, plan: Plan) -> float | None:
        """How far a plan has got, if it is training on this machine."""
        current = self._current
        if current and current[0] is plan:
            return snapshot.progress.share if (snapshot := current[1].snapshot) else 0.0
        return None

    def check(self, _: float = 0.0) -> None:
        if self.is_stopping:
            raise CancelledError

    def train(self, plans: Sequence[Plan], ended: OnEnded) -> None:
        """Calls `ended` once for each plan that finishes or fails. One that failed does not stop the rest."""
        if self.scheduler and plans:
            try:
                from w2vtui.experiments.distributed_runs import train_on_cluster
            except ImportError as error:
                raise W2VError(
                    "--scheduler needs dask.distributed.", "Install w2vtui with its [cluster] extra."
                ) from error
            train_on_cluster(self.scheduler, plans, ended, self.check, self._count_workers)
            return
        for plan in plans:
            self.check()
            try:
                self._train_here(plan)
            except W2VError as error:
                ended(plan, error)
            else:
                ended(plan, None)

    def _count_workers(self, count: int) -> None:
        self.hold_up = "" if count else " · the cluster has no workers yet"

    def _train_here(self, plan: Plan) -> None:
        assert plan.output
        run = Run(_resumed(plan, plan.output))
        self._current = (plan, run)
        try:
            self.check()
            if not run.execute().complete:
                raise CancelledError
        finally:
            self._current = None


def _resumed(plan: Plan, output: Path) -> Plan:
    with suppress(W2VError):
        stopped = read_model(partial_path(output))
        return resuming(stopped, output, {})
    return plan
