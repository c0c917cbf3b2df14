"""The list of every run. An entry is a small file that points at a model and holds its name and scores."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from w2vtui.display import duration, shell_line
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import longer_name
from w2vtui.files import cache_space
from w2vtui.files.atomic import atomic_write
from w2vtui.files.folders import runs_folder
from w2vtui.files.windows import portable, retry_while_locked
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.presets import resolve
from w2vtui.results.table import Table
from w2vtui.settings import OPTIONS, Settings, flag
from w2vtui.storage.model_file import read_record
from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import finished_path, partial_path, path_key, replica_files, replica_folder

ReadRecord = Callable[[Path], Record | None]
# Many folders are just called `corpus`, which tells no text from another.
_SAYS_LITTLE = {"corpus", "corpora", "data", "dataset", "docs", "documents", "files", "input", "raw", "text", "texts"}
_SAYS_LITTLE |= {"train", "txt"}


@dataclass(frozen=True)
class Entry:
    """A run in the list."""

    name: str
    output: Path  # where the finished model is, or will be
    path: Path  # the file that there is now
    record: Record
    scores: dict[str, float] = field(default_factory=dict)
    details: dict[str, dict[str, Any]] = field(default_factory=dict)  # for a score: low, high, baselines and text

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
        words = ["w2vtui", "train", *(self.record.origin.sources or ["CORPUS"]), "-o", f"{_slug(self.name)}.w2v"]
        if self.record.continued and not self.record.parent:
            raise W2VError(f"{self.name} went on from a model that it does not name, so no command trains it again.")
        words += self.record.parent
        for name, value in self.record.settings.as_dict().items():
            if OPTIONS[name].kind is bool:
                is_plain = value == getattr(Settings, name) and name != "positions"  # which presets turn on
                words += [] if is_plain else [flag(name if value else f"no_{name}")]
            elif value not in (None, ""):
                words.append(f"{flag(name)}={value}")
        return shell_line(words)


ORDERS: dict[str, Callable[[Entry], Any]] = {
    "date": lambda entry: entry.record.started,
    "name": lambda entry: entry.name.casefold(),
    "corpus": lambda entry: entry.record.origin.name.casefold(),
    "time": lambda entry: entry.record.progress.seconds,
    "dim": lambda entry: entry.record.settings.dim,
}


def _distinct_names(sources: Collection[str], fewest_parts: int = 1) -> dict[str, str]:
    """For each source, the shortest end of its path that no other has."""
    paths = {source: PurePath(source) for source in sources}
    uses = Counter(path.parts[start:] for path in paths.values() for start in range(len(path.parts)))
    names = {}
    for source, path in paths.items():
        parts = (path.parts[1:] if path.anchor else path.parts) or (source,)
        ends = (parts[-count:] for count in range(fewest_parts, len(parts)))
        names[source] = "/".join(next((end for end in ends if uses[end] == 1), parts))
    return names


def _telling_name(source: str, others: Collection[str]) -> str:
    """A text's name without the file's ending, and with its folder if the name alone says little."""
    stem = PurePath(source).name.lstrip(".").partition(".")[0]
    name = _distinct_names([source, *others], 2 if stem.casefold() in _SAYS_LITTLE else 1)[source]
    return "-".join([*name.split("/")[:-1][:1], stem])


def _slug(name: str) -> str:
    return portable(re.sub(r"\W+", "-", name)[:40].strip("-") or "run")


def new_run_path(source: str) -> Path:
    """A place for a run that was given none: its text's name, and the next number."""
    with explaining_os_errors(f"create {runs_folder()}", "Set W2VTUI_HOME to a folder that you can write."):
        (runs_folder() / "index").mkdir(parents=True, exist_ok=True)
        names = {path: str(_stored(path).get("name")) for path in (runs_folder() / "index").glob("*.json")}
        alone = _slug(_telling_name(source, ()))
        namesakes = filter(None, (_read(path) for path, name in names.items() if alone in name))
        stem = _slug(_telling_name(source, _sources(list(namesakes))))
        # A name may also end in six digits, which are no count.
        taken = [int(match[1]) for name in names.values() if (match := re.fullmatch(rf"{stem}-(\d{{1,5}})", name))]
        number = max(taken, default=0)
        while True:
            path = runs_folder() / f"{stem}-{(number := number + 1)}.w2v"
            if not (path.exists() or partial_path(path).exists()):
                with suppress(FileExistsError):  # another process has just taken it
                    _index_path(path).touch(exist_ok=False)
                    return path


def _sources(listed: list[Entry]) -> set[str]:
    return {source for entry in listed for source in entry.record.origin.sources}


def corpus_titles(listed: list[Entry]) -> list[str]:
    """The name of each run's text, with the folders that tell texts of the same name apart."""
    names = _distinct_names(_sources(listed))
    return [
        names[origin.sources[0]] if len(origin.sources) == 1 and not origin.synthetic else origin.title()
        for origin in (entry.record.origin for entry in listed)
    ]


def _index_path(output: Path) -> Path:
    return runs_folder() / "index" / f"{path_key(output)}.json"


def _stored(index_path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(index_path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _update(output: Path, **changes: Any) -> None:
    with explaining_os_errors(f"create {runs_folder()}"):
        _index_path(output).parent.mkdir(parents=True, exist_ok=True)
    stored = {"name": output.stem, "scores": {}, **_stored(_index_path(output)), "path": os.path.realpath(output)}
    with atomic_write(_index_path(output)) as file:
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
    stored = _stored(_index_path(path))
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


def _read(index_path: Path, read: ReadRecord = read_record) -> Entry | None:
    with suppress(OSError, ValueError, LookupError, TypeError, W2VError):
        stored = _stored(index_path)
        output = Path(stored["path"])
        path = partial_path(output) if partial_path(output).exists() else output
        if record := read(path):
            scores = dict(stored["scores"]) if path == output and _is_about(stored, record) else {}
            details = {name: dict(found) for name, found in dict(stored.get("details", {})).items() if name in scores}
            return Entry(stored["name"], output, path, record, scores, details)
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
    found = filter(None, (_read(card, read) for card in (runs_folder() / "index").glob("*.json")))
    return sorted(found, key=lambda entry: (entry.record.started, entry.name), reverse=True)


def entry_for(path: Path) -> Entry | None:
    return _read(_index_path(finished_path(path)))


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


def add_scores(path: Path, model: Model, scores: Sequence[Score]) -> None:
    """Keep a listed model's scores. A set from another file does not take the place of one with the same name."""
    stored = _stored(_index_path(path))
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
            name = (
                longer_name(score.path) if earlier not in (None, str(score.path)) and Path(earlier).exists() else name
            )
            sets[name] = str(score.path)
        values[name] = score.score
        low, high = score.interval or (None, None)
        details[name] = {"low": low, "high": high, "baselines": score.baselines, "text": score.summary()}
    register(path, model=_identity(in_file), scores=values, sets=sets, details=details)


def delete(entry: Entry) -> None:
    """Delete the entry's file, its replicas, and the copies of text that only they needed.

    A finished model that an unfinished run was to replace stays.
    """
    own = [entry.output, partial_path(entry.output), *replica_files(entry.output, "*.w2v*")]
    entries()  # opening each model notes what it needs, which an earlier release did not
    with explaining_os_errors(f"delete {entry.path}"):
        retry_while_locked(lambda: entry.path.unlink(missing_ok=True))
        if not entry.output.exists():
            _index_path(entry.output).unlink(missing_ok=True)
            shutil.rmtree(replica_folder(entry.output), ignore_errors=True)
    cache_space.release(own)


def models_that_need(kinds: Sequence[str]) -> list[Path]:
    """The models that would lose their only text if these kinds of the cache were cleared."""
    entries()
    return cache_space.models_that_need_input() if "input" in kinds else []


def clear_cache(kinds: Sequence[str]) -> int:
    """Clear the cache, and forget the unnamed, unscored runs whose models are gone. Returns the bytes freed."""
    for card in (runs_folder() / "index").glob("*.json"):
        stored = _stored(card)
        if not (_read(card) or stored.get("scores")) and stored.get("name") == Path(stored.get("path", "")).stem:
            with suppress(OSError):
                card.unlink()
    return cache_space.clear(kinds)


def with_runs(inputs: Inputs, listed: Sequence[Entry]) -> Inputs:
    """The files of some runs, their replicas and all that they were made from."""
    for entry in listed:
        for path in (entry.path, entry.output):
            inputs = inputs.with_file(path, "one of the runs")
        inputs = inputs.with_replicas(entry.output)
        inputs = inputs.with_training(entry.record.origin.sources, entry.record.settings.as_dict())
    return inputs


def score_names(listed: list[Entry]) -> list[str]:
    return sorted({name for entry in listed for name in entry.scores})


def ordered(listed: list[Entry], by: str) -> list[Entry]:
    """The runs sorted by one of ORDERS, or by a score with the best first."""
    if by in ORDERS:
        return sorted(listed, key=ORDERS[by], reverse=by == "date")
    if by not in score_names(listed):
        raise UsageError(f"Cannot sort by {by!r}.", f"Choose from: {', '.join([*ORDERS, *score_names(listed)])}.")
    return sorted(listed, key=lambda entry: -entry.scores.get(by, -2))


def overview(listed: list[Entry]) -> Table:
    names = score_names(listed)
    rows = []
    for entry, corpus in zip(listed, corpus_titles(listed), strict=True):
        settings = entry.record.settings
        progress = entry.record.progress
        time_taken = duration(progress.seconds) if progress.complete else f"at {progress.share:.0%}"
        date = datetime.fromisoformat(entry.record.started).astimezone().strftime("%Y-%m-%d %H:%M")
        scores = [entry.scores.get(name) for name in names]
        model = (settings.label(), settings.dim, settings.epochs)
        rows.append((entry.name, corpus, *scores, *model, time_taken, date))
    return Table(("name", "corpus", *names, "model", "dim", "epochs", "time", "date"), rows)


def detailed_overview(listed: list[Entry], with_intervals: bool) -> Table:
    """The overview, with more columns at the end for what stands beside each score."""

    def beside(entry: Entry) -> Iterator[tuple[str, float | None]]:
        for name, found in entry.details.items():
            ends = {end: found.get(end) for end in ("low", "high") if with_intervals}
            yield from ((f"{name} {part}", value) for part, value in {**ends, **found.get("baselines", {})}.items())

    table = overview(listed)
    extras = [dict(beside(entry)) for entry in listed]
    for name in dict.fromkeys(name for extra in extras for name in extra):
        table = table.with_column(name, [extra.get(name) for extra in extras])
    return table


def differences(chosen: list[Entry]) -> Table:
    """The settings on which some runs disagree."""
    titled = zip(chosen, corpus_titles(chosen), strict=True)
    values = [{"corpus": corpus, **entry.record.settings.as_dict()} for entry, corpus in titled]
    rows = [(name, *(str(run[name]) for run in values)) for name in values[0]]
    return Table(("setting", *(entry.name for entry in chosen)), [row for row in rows if len(set(row[1:])) > 1])


def loss_kind(entry: Entry) -> str:
    """What a run's loss adds up. Losses can be compared only within one kind."""
    settings = entry.record.settings
    noise = f" {settings.negative} at exponent {settings.ns_exponent:g}"
    return settings.label() + (noise if settings.objective == "negative" else "")
