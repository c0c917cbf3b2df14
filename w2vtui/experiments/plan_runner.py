"""Trains a list of plans, here or on a cluster. Sweeps and replicas are both such lists."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from w2vtui.errors import CancelledError, W2VError
from w2vtui.experiments.run_index import note_saved
from w2vtui.model.model import Model
from w2vtui.pipeline.plan import OnEnded, Plan, resuming
from w2vtui.pipeline.run import Run
from w2vtui.pipeline.run_files import RunFiles, SaveError
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import Inputs, Policy
from w2vtui.storage.paths import partial_path


class PlanRunner:
    """Trains plans one after another. `train` blocks; `stop` and `share` may be called from any thread."""

    def __init__(self, scheduler: str | None, policy: Policy) -> None:
        self.scheduler = scheduler
        self._policy = policy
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
        """Calls `ended` once for each plan that finishes or fails. One that failed does not stop the rest, unless
        its model could not be saved: that raises SaveError.
        """
        if self.scheduler and plans:
            self._train_on_cluster(self.scheduler, plans, ended)
            return
        for plan in plans:
            self.check()
            try:
                self._train_here(plan)
            except SaveError:
                raise
            except W2VError as error:
                ended(plan, error)
            else:
                ended(plan, None)

    def _train_on_cluster(self, scheduler: str, plans: Sequence[Plan], ended: OnEnded) -> None:
        try:
            from w2vtui.experiments.distributed_runs import train_on_cluster
        except ImportError as error:
            raise W2VError("--scheduler needs dask.distributed.", "Install w2vtui with its [cluster] extra.") from error
        files = {}
        unsaved: list[SaveError] = []  # raised at the end, since the other models are on their way
        for plan in plans:
            try:
                files[plan.output] = RunFiles(_resumed(plan), Inputs(), self._policy, partial(_list_if_rescued, plan))
            except W2VError as error:
                ended(plan, error)

        def received(plan: Plan, result: Model | W2VError) -> None:
            if isinstance(result, W2VError):
                ended(plan, result)
                return
            try:
                files[plan.output].save(result)
            except SaveError as error:
                unsaved.append(error)
            else:
                ended(plan, None)

        try:
            claimed = [plan for plan in plans if plan.output in files]
            train_on_cluster(scheduler, claimed, received, self.check, self._count_workers)
        finally:
            if unsaved:
                raise SaveError(unsaved[0].cause, " ".join(dict.fromkeys(failure.remedy for failure in unsaved)))

    def _count_workers(self, count: int) -> None:
        self.hold_up = "" if count else " · the cluster has no workers yet"

    def _train_here(self, plan: Plan) -> None:
        run = Run(_resumed(plan), partial(_list_if_rescued, plan), policy=self._policy)
        self._current = (plan, run)
        try:
            self.check()
            if not run.execute().complete:
                raise CancelledError
        finally:
            self._current = None


def _list_if_rescued(plan: Plan, output: Path, model: Model) -> None:
    """Trials and replicas are found in their own folder. One that went elsewhere is found in the list of runs."""
    if output != plan.output:
        note_saved(output, model)


def _resumed(plan: Plan) -> Plan:
    assert plan.output
    with suppress(W2VError):
        return resuming(read_model(partial_path(plan.output)), plan.output, {})
    return plan
