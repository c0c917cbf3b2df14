"""The one way to write a file that a user keeps: claim its path before the work, then write through the claim."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any, NamedTuple

from numpy.typing import NDArray

from w2vtui.corpus.locations import place_of
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.files.atomic import check_writable
from w2vtui.files.folders import runs_folder
from w2vtui.files.manifest import file_checksum
from w2vtui.files.own_outputs import remember_output
from w2vtui.files.streams import compressing_write
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.results.finding import Finding
from w2vtui.settings import OPTIONS, flag
from w2vtui.storage.container import holds_model
from w2vtui.storage.model_file import read_record, save_model
from w2vtui.storage.paths import PARTIAL, discard, partial_path, path_key, replica_files


@dataclass(frozen=True)
class OutputKind:
    """A kind of file that we write. One whose content does not show it to be ours is known by its receipt."""

    name: str
    is_marked: Callable[[Path], bool] = lambda path: False


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**16)


def figure_holds(path: Path, mark: str) -> bool:
    """Whether a figure's metadata, which a PDF keeps near its end, has this text."""
    return path.is_file() and path.stat().st_size < 2**26 and mark.encode() in path.read_bytes()


def _is_ranking(path: Path) -> bool:
    headings = _head(path).partition(b"\n")[0].rstrip()
    return headings.endswith(b",time,state") or b",time,state,shared,verdict," in headings


FIGURE_MARK = "w2vtui figure of numbers "
MODEL = OutputKind("a model", holds_model)
PICTURE = OutputKind("a figure", lambda path: figure_holds(path, FIGURE_MARK))
RANKING = OutputKind("a sweep's table", _is_ranking)
EXPORT = OutputKind("an export")
MATRIX = OutputKind("a matrix")
TABLE = OutputKind("a table of results")


@dataclass(frozen=True)
class Output:
    path: Path
    kind: OutputKind
    run: Record | None = None  # of the model to be written, which may replace its own checkpoint
    is_resumed: bool = False  # so that the name was chosen earlier, when another model may have had it


@dataclass(frozen=True)
class Inputs:
    files: Sequence[tuple[Path, str]] = ()  # each with what it is, such as "the stop words"
    sources: Sequence[str] = ()  # of corpora
    documents: frozenset[str] = frozenset()  # the names of the files that a model is known to have read

    def with_file(self, path: str | Path | None, role: str) -> "Inputs":
        return replace(self, files=[*self.files, (Path(path), role)]) if path else self

    def with_finding(self, finding: Finding) -> "Inputs":
        """The files and the other models that a finding read."""
        files = [(path, "an input of this result") for path in finding.reads if path]
        inputs = replace(self, files=[*self.files, *files])
        for model, path in finding.models:
            inputs = inputs.with_model(model, path)
        return inputs

    def with_training(self, sources: Sequence[str], choices: dict[str, Any]) -> "Inputs":
        files = [
            (Path(choices[name]), f"the file of {flag(name)}")
            for name in OPTIONS
            if OPTIONS[name].path and choices.get(name)
        ]
        return replace(self, files=[*self.files, *files], sources=[*self.sources, *sources])

    def with_replicas(self, path: Path | None) -> "Inputs":
        replicas = replica_files(path, "*.w2v*") if path else ()
        return replace(self, files=[*self.files, *((file, "one of the model's replicas") for file in replicas)])

    def with_model(self, model: Model, path: Path | None) -> "Inputs":
        """The model's file, its replicas and all that it was made from."""
        inputs = self.with_file(path, "the model itself").with_replicas(path)
        if record := model.record:
            inputs = inputs.with_training(record.origin.sources, record.settings.as_dict())
            inputs = replace(inputs, documents=self.documents | set(record.origin.files or ()))
        return inputs

    def with_parent(self, model: Model, path: Path | None) -> "Inputs":
        """As `with_model`, except that a whole model of ours may be replaced by what is made of it."""
        is_whole = path is not None and holds_model(path) and not model.is_limited
        return self.with_model(model, None if is_whole else path).with_replicas(path)


class Holds(Enum):
    """What a file in the way holds."""

    OWN = auto()  # what we wrote, of the output's kind, or nothing
    FOREIGN = auto()
    PROTECTED = auto()
    RUN = auto()  # training that would be lost unawares


class Obstacle(NamedTuple):
    """A file that a write would replace."""

    holds: Holds
    cause: str
    remedy: str = "Move it, or choose another name."

    def refusal(self, override: str = "") -> UsageError:
        """`override` is how this caller's user says yes, such as "--force"."""
        return UsageError(self.cause, f"{self.remedy} With {override}, it is replaced." if override else self.remedy)


Policy = Callable[[Obstacle], None]  # what to do about a file in the way: it raises to keep the file


def replacing(*allowed: Holds, override: str = "") -> Policy:
    def policy(obstacle: Obstacle) -> None:
        if obstacle.holds not in allowed:
            raise obstacle.refusal(override)

    return policy


replace_own = replacing(Holds.OWN)
replace_any = replacing(*Holds)  # for a user who has said yes


class Claim:
    """Leave to write some files, of which the first is `path`. Making it changes nothing on disk.

    It refuses an output that cannot be written, or that is an input under any path, and puts every other file in the
    way to `policy`. The leave covers a file as it was then: one that appears or changes during the work is kept.
    """

    def __init__(self, outputs: Sequence[Output], inputs: Inputs, policy: Policy) -> None:
        self.path = outputs[0].path
        self.replaced: list[Path] = []  # so far
        self._kinds = {output.path: output.kind for output in outputs}
        self._obstacles: dict[Path, Obstacle] = {}
        places = list(filter(None, map(place_of, inputs.sources)))
        for output in outputs:
            check_writable(output.path)
        self._states = {output.path: _state(output.path) for output in outputs}
        for output in outputs:
            if output.path.is_file():
                is_own_kind = _is_own_kind(output)
                if role := next(_roles(output.path, inputs, places, is_own_kind), None):
                    raise UsageError(f"{output.path} is {role}, which this would overwrite.", "Choose another name.")
                if obstacle := _obstacle(output, is_own_kind):
                    self._obstacles[output.path] = obstacle
        for obstacle in self._obstacles.values():
            policy(obstacle)
        self._in_corpus = {output.path for output in outputs for place in places if _is_inside(output.path, place)}

    @contextmanager
    def writing(self, path: Path) -> Iterator[IO[bytes]]:
        """Write one of the files atomically, and compressed if its ending says so."""
        with compressing_write(path) as file:
            yield file
            self._require_unchanged(path)
        self._note_written(path)
        with suppress(OSError):  # with no receipt, the next write asks
            if path.is_file() and not self._kinds[path].is_marked(path):
                _receipt_path(path).parent.mkdir(parents=True, exist_ok=True)
                _receipt_path(path).write_text(_receipt(path, self._kinds[path]))
            if path in self._in_corpus:
                remember_output(path)

    def write(self, path: Path, content: bytes) -> None:
        with self.writing(path) as file:
            file.write(content)

    def save_model(self, model: Model, path: Path, extras: dict[str, NDArray[Any]] | None = None) -> None:
        self._require_unchanged(path)
        save_model(model, path, extras)
        self._note_written(path)

    def discard(self, path: Path) -> None:
        self._require_unchanged(path)
        discard(path)
        self._note_written(path)

    def _require_unchanged(self, path: Path) -> None:
        if _state(path) not in (None, self._states[path]):
            raise W2VError(f"Something else changed {path} meanwhile, so it was left alone.", "Choose another name.")

    def _note_written(self, path: Path) -> None:
        self._states[path] = _state(path)
        if self._obstacles.pop(path, None):
            self.replaced.append(path)


def _is_protected(path: Path) -> bool:
    """The mode is read too, since root has access to everything."""
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def _state(path: Path) -> tuple[int, bytes, bool] | None:
    """Enough to see that a file has changed, since a model's head has its checksums. Synced folders alter times."""
    with explaining_os_errors(f"read {path}"):
        if not path.is_file():
            return None
        return path.stat().st_size, _head(path) if os.access(path, os.R_OK) else b"", _is_protected(path)


def _receipt_path(path: Path) -> Path:
    """Where the kind, size and checksum of what we last wrote to a path are kept."""
    return runs_folder() / "written" / path_key(path)


def _receipt(path: Path, kind: OutputKind) -> str:
    return f"{kind.name}\n{path.stat().st_size}\n{file_checksum(path):08x}"


def _is_own_kind(output: Output) -> bool:
    path = output.path
    with suppress(OSError, ValueError, W2VError):
        if path.stat().st_size == 0 or output.kind.is_marked(path):
            return True
        return _receipt_path(path).read_text() == _receipt(path, output.kind)
    return False


def _obstacle(output: Output, is_own_kind: bool) -> Obstacle | None:
    """None for a run's own earlier state."""
    path = output.path
    if _is_protected(path):
        return Obstacle(Holds.PROTECTED, f"{path} is write-protected.", "Make it writable, or choose another name.")
    is_model = is_own_kind and output.kind is MODEL and path.stat().st_size > 0
    found = None
    if is_model or path.suffix == PARTIAL:
        with suppress(W2VError):  # no model, or one that is damaged or of a newer format
            found = read_record(path)
    if found and output.run and not found.progress.complete and _is_same_run(found, output.run):
        return None
    if path.suffix == PARTIAL and (is_model or found):
        cause = f"{path} holds a stopped run"
        if found:
            cause += f" on {found.origin.title()}, {found.progress.share:.0%} done"
        return Obstacle(Holds.RUN, f"{cause}.", "Finish it with `w2vtui resume`, or choose another name.")
    if not is_own_kind:
        return Obstacle(Holds.FOREIGN, f"{path} exists, and is not known to be {output.kind.name} that w2vtui wrote.")
    if is_model and output.run and output.is_resumed and _came_later(path, found, output.run):
        return Obstacle(Holds.RUN, f"{path} is another model, newer than this unfinished run.", "Move it first.")
    return Obstacle(Holds.OWN, f"{path} exists.")


def _is_same_run(first: Record, second: Record) -> bool:
    facts = [(record.started, record.settings.seed, record.origin.name) for record in (first, second)]
    return facts[0] == facts[1]


def _came_later(path: Path, found: Record | None, stopped: Record) -> bool:
    """Whether a model took the name after the stopped run did, so that nobody meant the run to replace it."""
    if found and found.started > stopped.started:
        return True
    with suppress(OSError):
        return path.stat().st_mtime_ns > partial_path(path).stat().st_mtime_ns
    return False


def _is_inside(path: Path, folder: Path) -> bool:
    return folder.is_dir() and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


def _files_within(folder: Path) -> Iterator[Path]:
    seen = set()
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            subfolders.clear()
        else:
            seen.add(real)
            yield from (Path(parent, name) for name in names)


def _roles(path: Path, inputs: Inputs, places: Sequence[Path], is_own_kind: bool) -> Iterator[str]:
    yield from (role for file, role in inputs.files if _is_same(path, file))
    for place in places:
        if _is_same(path, place):
            yield "the corpus"
        for file in (file for file in _files_within(place) if _is_same(path, file)):
            # An earlier output may lie in a corpus's folder without having been trained on.
            names = {file.relative_to(top).as_posix() for top in (place, place.parent)}
            if not is_own_kind or names & inputs.documents:
                yield "a file of the corpus"
