"""The list of every run. Its card is a small file that points at a model and holds its name and scores."""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from w2vtui.display import shell_line
from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.evaluation.score import Score
from w2vtui.experiments.run_names import slug, telling_name
from w2vtui.files.atomic import atomic_write
from w2vtui.files.folders import runs_folder
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.presets import resolve
from w2vtui.settings import OPTIONS, Settings, flag
from w2vtui.storage.model_file import read_record
from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import finished_path, partial_path, path_key

ReadRecord = Callable[[Path], Record | None]


@dataclass(frozen=True)
class Entry:
    """A run in the list."""

    name: str
    output: Path  # where the finished model is, or will be
    path: Path  # the file that there is now
    record: Record
    scores: dict[str, float] = field(default_factory=dict)
    details: dict[str, dict[str, Any]] = field(default_factory=dict)  # of each score; see `details_of`
    sets: dict[str, str] = field(default_factory=dict)  # for a score: the file of its questions

    def choices(self) -> dict[str, Any]:
        """The settings that differ from the run's preset."""
        values = self.record.settings.as_dict()
        shape = {name: values[name] for name in ("preset", "architecture", "objective", "cbow_update", "whole_basket")}
        alone, shaped = (
            resolve(part, self.record.origin.tokens).as_dict() for part in ({"preset": values["preset"]}, shape)
        )
        return {
            name: value
            for name, value in values.items()
            if name == "preset" or not value == alone[name] == shaped[name]
        }

    def as_json(self) -> dict[str, Any]:
        record = self.record
        return {
            "name": self.name,
            "model": str(self.path),
            "corpus": record.origin.sources,
            "started": record.started,
            "seconds": record.progress.seconds,
            "complete": record.progress.complete,
            "settings": record.settings.as_dict(),
            "scores": self.scores,
            "details": self.details,
        }

    def command(self) -> str:
        """A command that trains it again. It spells out every setting, since presets may change between releases."""
        words = ["w2vtui", "train", *(self.record.origin.sources or ["CORPUS"]), "-o", f"{slug(self.name)}.w2v"]
        if self.record.continued and not self.record.parent:
            raise W2VError(f"{self.name} went on from a model that it does not name, so no command trains it again.")
        words += self.record.parent
        for name, value in self.record.settings.as_dict().items():
            if OPTIONS[name].kind is bool:
                may_be_on = name == "positions" or self.record.continued  # by a preset, or by the parent
                is_plain = value == getattr(Settings, name) and not may_be_on
                words += [] if is_plain else [flag(name if value else f"no_{name}")]
            elif value not in (None, ""):
                words.append(f"{flag(name)}={value}")
        return shell_line(words)


def new_run_path(source: str) -> Path:
    """A place for a run that was given none: its text's name, and the next number."""
    with explaining_os_errors(f"create {runs_folder()}", "Set W2VTUI_HOME to a folder that you can write."):
        (runs_folder() / "index").mkdir(parents=True, exist_ok=True)
        names = {path: str(read_card(path).get("name")) for path in cards()}
        alone = slug(telling_name(source, ()))
        namesakes = filter(None, (read_entry(path) for path, name in names.items() if alone in name))
        stem = slug(telling_name(source, sources_of(list(namesakes))))
        # A name may also end in six digits, which are no count.
        taken = [int(match[1]) for name in names.values() if (match := re.fullmatch(rf"{stem}-(\d{{1,5}})", name))]
        number = max(taken, default=0)
        while True:
            path = runs_folder() / f"{stem}-{(number := number + 1)}.w2v"
            if not (path.exists() or partial_path(path).exists()):
                with suppress(FileExistsError):  # another process has just taken it
                    card_path(path).touch(exist_ok=False)
                    return path


def sources_of(listed: list[Entry]) -> set[str]:
    return {source for entry in listed for source in entry.record.origin.sources}


def cards() -> list[Path]:
    return list((runs_folder() / "index").glob("*.json"))


def card_path(output: Path) -> Path:
    return runs_folder() / "index" / f"{path_key(output)}.json"


def read_card(card: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(card.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _update(output: Path, **changes: Any) -> None:
    with explaining_os_errors(f"create {runs_folder()}"):
        card_path(output).parent.mkdir(parents=True, exist_ok=True)
    stored = {"name": output.stem, "scores": {}, **read_card(card_path(output)), "path": os.path.realpath(output)}
    with atomic_write(card_path(output)) as file:
        file.write(json.dumps(stored | changes).encode())


def register(output: Path, **changes: Any) -> None:
    """The list is a convenience, so a folder that cannot be written does not fail a run."""
    with suppress(W2VError):
        _update(output, **changes)


def _identity(record: Record) -> str:
    """What tells a model from another at the same path, and stays the same when it is saved again."""
    return f"{record.started} {record.progress.seconds!r}"


def _is_about(stored: dict[str, Any], record: Record) -> bool:
    """Whether a card's scores are this model's. One that names no model is taken at its word."""
    return bool(stored.get("model", _identity(record)) == _identity(record))


def pin_scores(path: Path) -> None:
    """Before a model is replaced: make its card name it, so that its scores cannot pass to the next."""
    stored = read_card(card_path(path))
    if stored and "model" not in stored:
        model = ""
        with suppress(W2VError):
            if record := read_record(path):
                model = _identity(record)
        register(path, model=model)


def note_saved(output: Path, model: Model) -> None:
    """List a run that has saved its model. A model's scores stay until a finished one replaces it."""
    if model.record and model.complete:
        register(output, model=_identity(model.record), scores={}, sets={}, details={})
    else:
        register(output)


def read_entry(card: Path, read: ReadRecord = read_record) -> Entry | None:
    with suppress(OSError, ValueError, LookupError, TypeError, W2VError):
        stored = read_card(card)
        output = Path(stored["path"])
        path = partial_path(output) if partial_path(output).exists() else output
        if record := read(path):
            scores = dict(stored["scores"]) if path == output and _is_about(stored, record) else {}
            details = {name: dict(found) for name, found in dict(stored.get("details", {})).items() if name in scores}
            return Entry(stored["name"], output, path, record, scores, details, dict(stored.get("sets", {})))
    return None


def record_cache() -> ReadRecord:
    """A `read_record` that reads a model again only when its file has changed, for whoever lists the runs often."""

    @lru_cache(maxsize=2**12)
    def read_version(path: Path, *version: int) -> Record | None:
        return read_record(path)

    def read(path: Path) -> Record | None:
        status = path.stat()
        return read_version(path, status.st_ino, status.st_size, status.st_mtime_ns)

    return read


def entries(read: ReadRecord = read_record) -> list[Entry]:
    """The runs, newest first. Models that have moved or gone are left out."""
    found = filter(None, (read_entry(card, read) for card in cards()))
    return sorted(found, key=lambda entry: (entry.record.started, entry.name), reverse=True)


def entry_for(path: Path) -> Entry | None:
    return read_entry(card_path(finished_path(path)))


def find(name: str) -> Entry:
    """The run with this name or path."""
    found = [entry for entry in entries() if entry.name == name] or list(filter(None, [entry_for(Path(name))]))
    if len(found) != 1:
        cause = f"{len(found)} runs are called {name!r}." if found else f"There is no run called {name!r}."
        raise W2VError(cause, "Give a name or a path that `w2vtui runs` lists.")
    return found[0]


def rename(entry: Entry, name: str) -> Entry:
    if not name.strip():
        raise W2VError("A run needs a name.")
    _update(entry.output, name=name.strip())
    return replace(entry, name=name.strip())


def details_of(score: Score) -> dict[str, Any]:
    low, high = score.interval or (None, None)
    return {"low": low, "high": high, "baselines": score.baselines, "answered": score.answered, "text": score.summary()}


def add_scores(path: Path, model: Model, scores: Sequence[Score]) -> None:
    """Keep a listed model's scores. A set from another file does not take the place of one with the same name."""
    stored = read_card(card_path(path))
    if not isinstance(stored.get("scores"), dict) or model.record is None or model.is_limited:
        return
    try:
        in_file = read_record(path)
    except W2VError:
        return
    if in_file is None or _identity(in_file) != _identity(model.record):  # replaced since it was opened
        return
    if not _is_about(stored, in_file):
        stored = {}
    values, sets, details = (dict(stored.get(part, {})) for part in ("scores", "sets", "details"))
    for score in (score for score in scores if score.score is not None):
        name, earlier = score.name, sets.get(score.name)
        if score.path:
            if earlier not in (None, str(score.path)) and Path(earlier).exists():
                from w2vtui.evaluation.tasks import longer_name  # loads every kind of question set

                name = longer_name(score.path) + "".join(name.partition(":")[1:])  # with its columns
            sets[name] = str(score.path)
        values[name] = score.score
        details[name] = details_of(score)
    register(path, model=_identity(in_file), scores=values, sets=sets, details=details)


def with_runs(inputs: Inputs, listed: Sequence[Entry]) -> Inputs:
    """The files of some runs, their replicas and all that they were made from."""
    for entry in listed:
        for path in (entry.path, entry.output):
            inputs = inputs.with_file(path, "one of the runs")
        inputs = inputs.with_replicas(entry.output)
        inputs = inputs.with_training(entry.record.origin.sources, entry.record.settings.as_dict())
    return inputs
