"""More runs of one model's settings, to tell what is stable from what is chance."""

from contextlib import suppress
from pathlib import Path

from w2vtui.corpus.locations import written_path
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.stop_words import stop_words
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.experiments.plan_runner import PlanRunner
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run_files import sole_use
from w2vtui.settings import OPTIONS, Settings
from w2vtui.storage.model_file import read_model, read_record
from w2vtui.storage.outputs import MODEL, Claim, Holds, Inputs, Output, replace_own, replacing
from w2vtui.storage.paths import partial_path, replica_files, replica_folder
from w2vtui.vectors.embedding import Embedding

KINDS = ("seed", "documents")
MOST_REPLICAS = 100


def _shared(record: Record) -> dict[str, object]:
    """What a model and its replicas have in common. Files go by their names, since a study may have moved."""
    return {"text": record.origin.digest} | {
        name: written_path(value).name if OPTIONS[name].path else value
        for name, value in record.settings.as_dict().items()
        if not OPTIONS[name].per_run
    }


def _replica_in(path: Path, of: Model) -> Model | None:
    """Replicas of a model that has since been trained anew, from other text, settings or stop words, do not count."""
    assert of.record
    with suppress(W2VError):
        if (record := read_record(path)) and _shared(record) == _shared(of.record):
            replica = read_model(path)
            lists = {replica.vocabulary.stop_words, of.vocabulary.stop_words}
            return replica if len(lists) == 1 or of.vocabulary.stop_words is None else None
    return None


def _can_have_replicas(model: Model) -> bool:
    return model.record is not None and model.complete and not (model.record.continued or model.is_limited)


def load_replicas(path: Path | None, model: Model) -> list[Embedding]:
    """Resampled replicas where there are any, since they show more of the uncertainty; the kinds are never mixed."""
    if path and _can_have_replicas(model):
        for kind in reversed(KINDS):
            files = replica_files(path, f"{kind}-*.w2v")
            if replicas := [Embedding(replica) for file in files if (replica := _replica_in(file, model))]:
                return replicas
    return []


def _stop_words_of(model: Model, settings: Settings, terms: set[str]) -> frozenset[str]:
    if model.vocabulary.stop_words is not None:
        return model.vocabulary.stop_words
    listed = stop_words(settings)
    if not model.vocabulary.was_made_with(listed, settings.min_count, settings.max_vocab, terms):
        raise W2VError(f"{settings.stop_words} has changed since training.", "Put the old list back, or train again.")
    return listed


class Replication:
    """Brings a model's replicas up to a number. Those that exist are kept, so it can be stopped and run again."""

    def __init__(self, path: Path, count: int, kind: str = "seed", scheduler: str | None = None) -> None:
        if not 2 <= count <= MOST_REPLICAS or kind not in KINDS:
            raise UsageError(f"Ask for 2 to {MOST_REPLICAS} replicas, by {' or '.join(KINDS)}.")
        self.path = path
        self.runner = PlanRunner(scheduler, replace_own)
        self._kind = kind
        self.outputs = [replica_folder(path) / f"{kind}-{number}.w2v" for number in range(1, count + 1)]
        self._done = 0

    def stop(self) -> None:
        self.runner.stop()

    def status(self) -> str:
        return f"replicas: {self._done} of {len(self.outputs)}{self.runner.hold_up}"

    def execute(self) -> None:
        """Train those that are missing. Raises CancelledError if it is stopped."""
        with sole_use(replica_folder(self.path) / self._kind):
            self.runner.train(self._plans(), self._end)

    def _plans(self) -> list[Plan]:
        model = read_model(self.path)
        record = model.record
        if record is None or not _can_have_replicas(model):
            raise W2VError("Only a finished model, trained here from the start, can be replicated.")
        corpus = reopen_corpus(model, self.runner.check)
        left_out = _stop_words_of(model, record.settings, record.origin.term_words())
        with explaining_os_errors(f"create {replica_folder(self.path)}"):
            replica_folder(self.path).mkdir(exist_ok=True)
        choices = {name: value for name, value in record.settings.as_dict().items() if name != "threads"}
        choices["resample"] = self._kind == "documents"
        plans = []
        for number, output in enumerate(self.outputs, 1):
            if not _replica_in(partial_path(output), model):
                outdated = Claim([Output(partial_path(output), MODEL)], Inputs(), replacing(Holds.OWN, Holds.RUN))
                outdated.discard(outdated.path)
            if not _replica_in(output, model):
                seed = (record.settings.seed + number) % 2**63
                plans.append(Plan(corpus, {**choices, "seed": seed}, output, stop_words=left_out))
        self._done = len(self.outputs) - len(plans)
        return plans

    def _end(self, _: Plan, error: W2VError | None) -> None:
        if error:
            raise error
        self._done += 1
