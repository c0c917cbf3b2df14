"""More runs of one model's settings, to tell what is stable from what is chance."""

from contextlib import suppress
from pathlib import Path

from w2vtui.corpus.sources import reopen_corpus
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.experiments.plan import Plan
from w2vtui.experiments.trials import Trials
from w2vtui.settings import OPTIONS, RUN
from w2vtui.storage.model import Model, Record, partial_path, read_model, read_record, replica_folder
from w2vtui.vectors.embedding import Embedding

KINDS = ("seed", "documents")
MOST_REPLICAS = 100


def _is_replica(path: Path, of: Record) -> bool:
    """Replicas of a model that has since been trained anew, from other text or settings, do not count."""
    with suppress(W2VError):
        if (record := read_record(path)) and record.origin.digest == of.origin.digest:
            ours, theirs = of.settings.as_dict(), record.settings.as_dict()
            return all(ours[name] == theirs[name] for name in ours if OPTIONS[name].group != RUN)
    return False


def load_replicas(path: Path | None, model: Model) -> list[Embedding]:
    """Resampled replicas where there are any, since they show more of the uncertainty; the kinds are never mixed."""
    if path and model.record and model.complete:
        for kind in reversed(KINDS):
            files = sorted(replica_folder(path).glob(f"{kind}-*.w2v"))
            if replicas := [read_model(file).embedding for file in files if _is_replica(file, model.record)]:
                return replicas
    return []


class Replication:
    """Brings a model's replicas up to a number. Those that exist are kept, so it can be stopped and run again."""

    def __init__(self, path: Path, count: int, kind: str = "seed", scheduler: str | None = None) -> None:
        if not 2 <= count <= MOST_REPLICAS or kind not in KINDS:
            raise UsageError(f"Ask for 2 to {MOST_REPLICAS} replicas, by {' or '.join(KINDS)}.")
        self.path, self.runner, self._kind = path, Trials(scheduler), kind
        self.outputs = [replica_folder(path) / f"{kind}-{number}.w2v" for number in range(1, count + 1)]
        self._done = 0

    def stop(self) -> None:
        self.runner.stop()

    def status(self) -> str:
        return f"replicas: {self._done} of {len(self.outputs)}"

    def execute(self) -> None:
        """Raises CancelledError if it is stopped."""
        record = read_record(self.path)
        if record is None or not record.progress.complete or record.continued:
            raise W2VError("Only a finished model, trained here from the start, can be replicated.")
        reopen_corpus(record.origin, record.settings, self.runner.check)
        with explaining_os_errors(f"create {replica_folder(self.path)}"):
            replica_folder(self.path).mkdir(exist_ok=True)
        choices = {name: value for name, value in record.settings.as_dict().items() if name != "threads"}
        choices["resample"] = self._kind == "documents"
        if record.origin.rule_was_guessed:  # the cache knows the corpus by what was asked for
            choices["sentences"] = "auto"
        plans = []
        for number, output in enumerate(self.outputs, 1):
            if not _is_replica(partial_path(output), record):
                partial_path(output).unlink(missing_ok=True)
            if not _is_replica(output, record):
                seed = (record.settings.seed + number) % 2**63
                plans.append(Plan(record.origin.sources, {**choices, "seed": seed}, output, listed=False))
        self._done = len(self.outputs) - len(plans)
        self.runner.train(plans, self._end)

    def _end(self, _: Plan, error: W2VError | None) -> None:
        if error:
            raise error
        self._done += 1
