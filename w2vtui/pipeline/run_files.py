"""The files of a run: OUTPUT.partial while it trains, OUTPUT at the end, and another place if those fail."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.atomic import check_writable, short_name
from w2vtui.files.folders import runs_folder
from w2vtui.model.model import Model
from w2vtui.pipeline.plan import Plan
from w2vtui.storage.outputs import MODEL, Claim, Inputs, Output, Policy, replace_own
from w2vtui.storage.paths import PARTIAL, partial_path, path_key

OnSaved = Callable[[Path, Model], None]  # gets the finished model's path, after each checkpoint and at the end


class SaveError(W2VError):
    """A trained model could not be saved where it was meant to go. The remedy says where it went, if anywhere."""


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    """Keep other runs off a path. The system holds the lock, so it ends with the process."""
    lock = runs_folder() / "locks" / f"{path_key(path)}.lock"
    with ExitStack() as stack:
        try:
            lock.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock, timeout=0))
        except Timeout:
            raise W2VError(f"Another run is training to {path}.", "Wait for it, or choose another name.") from None
        except OSError:  # training needs no runs folder, and a claim still spares what another run saves
            pass
        yield


def check_name(output: Path) -> None:
    check_writable(output)
    if output.suffix == PARTIAL:
        raise UsageError(f"{PARTIAL} is the ending of unfinished runs.", "Give the model another name.")


def _with_plan(inputs: Inputs, plan: Plan) -> Inputs:
    inputs = inputs.with_training([] if isinstance(plan.sources, Corpus) else plan.sources, dict(plan.choices))
    if plan.stopped:
        inputs = inputs.with_model(plan.stopped, None)
    return inputs.with_parent(plan.parent, plan.parent_path) if plan.parent else inputs


class RunFiles:
    """Where a run is saved. Making it claims the plan's output. `inputs` are any that the plan does not name."""

    def __init__(self, plan: Plan, inputs: Inputs, policy: Policy, on_saved: OnSaved | None = None) -> None:
        assert plan.output
        check_name(plan.output)
        self.output = plan.output
        self.saved_to: Path | None = None
        self._partial = partial_path(plan.output)
        self._on_saved = on_saved
        resumed = plan.stopped.record if plan.stopped else None
        if plan.parent and plan.has_parent_in(self._partial):  # the stopped run lives on in this one
            checkpoint = Output(self._partial, MODEL, plan.parent.record)
        else:
            checkpoint = Output(self._partial, MODEL, resumed)
        finished = Output(self.output, MODEL, resumed, is_resumed=resumed is not None)
        with sole_use(self.output):  # or a live run's checkpoint would pass for a stopped run
            self.claim = Claim([finished, checkpoint], _with_plan(inputs, plan), policy)

    def checkpoint(self, model: Model) -> None:
        self.claim.save_model(model, self._partial)
        self._tell(self.output, model)

    def save(self, model: Model) -> list[str]:
        """Save the finished or stopped run, and return notes. If that fails, try other disks and raise SaveError."""
        try:
            self._save(model, self.claim)
        except W2VError as error:
            if self._rescue(model):
                raise SaveError(error.cause, f"The model was saved to {self.saved_to} instead.") from None
            raise SaveError(error.cause, "Nor could it be saved in the runs folder or the temporary one.") from None
        if model.complete:
            try:
                self.claim.discard(self._partial)
            except W2VError as error:
                return [str(error)]
        return []

    def _save(self, model: Model, claim: Claim) -> None:
        path = claim.path if model.complete else partial_path(claim.path)
        claim.save_model(model, path)
        self.saved_to = path
        self._tell(claim.path, model)

    def _tell(self, output: Path, model: Model) -> None:
        if self._on_saved:
            self._on_saved(output, model)

    def _rescue(self, model: Model) -> bool:
        name = f"rescued-{os.urandom(3).hex()}-{short_name(self.output.stem)}.w2v"
        for find_folder in (runs_folder, lambda: Path(tempfile.mkdtemp(prefix="w2vtui-"))):
            with suppress(W2VError, OSError):
                path = find_folder() / name
                path.parent.mkdir(parents=True, exist_ok=True)
                outputs = [Output(path, MODEL), Output(partial_path(path), MODEL)]
                self._save(model, Claim(outputs, Inputs(), replace_own))
                return True
        return False
