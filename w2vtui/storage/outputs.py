"""The one check of where a command or the app is about to write."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from w2vtui.corpus.locations import place_of
from w2vtui.errors import UsageError, W2VError
from w2vtui.figures.finding import Finding
from w2vtui.files.atomic import check_writable
from w2vtui.lists.saved_lists import find_list
from w2vtui.model.model import Model
from w2vtui.settings import OPTIONS, flag
from w2vtui.storage.container import holds_model
from w2vtui.storage.paths import replica_folder


@dataclass(frozen=True)
class Kind:
    name: str
    is_in: Callable[[Path], bool]  # whether an existing file is of this kind
    is_text: bool = True  # so that a corpus would take it in


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**12)


def figure_holds(path: Path, mark: str) -> bool:
    """Whether a figure's metadata, which a PDF keeps near its end, has this text."""
    return path.is_file() and path.stat().st_size < 2**26 and mark.encode() in path.read_bytes()


def _is_picture(path: Path) -> bool:
    """Release 0.1.0 left no mark in its SVG."""
    return _head(path).startswith(b"<svg ") or figure_holds(path, FIGURE_MARK)


def _is_ranking(path: Path) -> bool:
    headings = _head(path).partition(b"\n")[0].rstrip()
    return headings.endswith(b",time,state") or b",time,state,shared,verdict," in headings


FIGURE_MARK = "w2vtui figure of numbers "
MODEL = Kind("a model", holds_model, is_text=False)
PICTURE = Kind("a figure of w2vtui's", _is_picture)
TABLE = Kind("a table of results", lambda path: False)  # nothing tells one from a user's own
RANKING = Kind("a sweep's table", _is_ranking)


@dataclass(frozen=True)
class Output:
    path: Path
    kind: Kind


@dataclass(frozen=True)
class Inputs:
    files: Sequence[tuple[Path, str]] = ()  # each with what it is, such as "the stop words"
    sources: Sequence[str] = ()  # of corpora
    documents: frozenset[str] = frozenset()  # the names of the files that a model is known to have read

    def with_file(self, path: str | Path | None, role: str) -> "Inputs":
        return replace(self, files=[*self.files, (Path(path), role)]) if path else self

    def with_finding(self, finding: Finding) -> "Inputs":
        """Its command names the lists and the table of fields that it read."""
        words = finding.arguments
        lists = [
            find_list(name)
            for word in words
            for name in [word, *re.findall(r'@[^\s,;:()"+~*=]+', word)]
            if name[:1] == "@"
        ]
        tables = [Path(value) for name, value in pairwise(words) if name == "--metadata"]
        files = [(path, "an input of this result") for path in (*finding.reads, *lists, *tables) if path]
        return replace(self, files=[*self.files, *files])

    def with_training(self, sources: Sequence[str], choices: dict[str, Any]) -> "Inputs":
        files = [
            (Path(choices[name]), f"the file of {flag(name)}")
            for name in OPTIONS
            if OPTIONS[name].path and choices.get(name)
        ]
        return replace(self, files=[*self.files, *files], sources=[*self.sources, *sources])

    def with_model(self, model: Model, path: Path | None) -> "Inputs":
        """The model's file, its replicas and all that it was made from."""
        inputs = self.with_file(path, "the model itself")
        for replica in replica_folder(path).glob("*.w2v") if path else ():
            inputs = inputs.with_file(replica, "one of the model's replicas")
        if record := model.record:
            inputs = inputs.with_training(record.origin.sources, record.settings.as_dict())
            inputs = replace(inputs, documents=self.documents | set(record.origin.files or ()))
        return inputs

    def with_parent(self, model: Model, path: Path | None) -> "Inputs":
        """As `with_model`, except that a whole model of ours may be replaced by what is made of it."""
        is_whole = path is not None and holds_model(path) and not model.is_limited
        return self.with_model(model, None if is_whole else path)


@dataclass
class Verdict:
    replaced: list[Output] = field(default_factory=list)  # files of the output's own kind
    foreign: list[Output] = field(default_factory=list)  # of another kind, to be replaced only if the user says so
    warnings: list[str] = field(default_factory=list)


def check_outputs(outputs: Sequence[Output], inputs: Inputs) -> Verdict:
    """Refuses an output that cannot be written, or that is an input under any path."""
    verdict, places = Verdict(), list(filter(None, map(place_of, inputs.sources)))
    for output in outputs:
        check_writable(output.path)
        if output.path.is_file():
            is_own_kind = _is_own_kind(output)
            for role in _roles(output.path, inputs, places, is_own_kind):
                raise UsageError(f"{output.path} is {role}, which this would overwrite.", "Choose another name.")
            (verdict.replaced if is_own_kind else verdict.foreign).append(output)
        real = Path(os.path.realpath(output.path))
        for place in places if output.kind.is_text else ():
            if place.is_dir() and real.is_relative_to(os.path.realpath(place)):
                verdict.warnings.append(
                    f"{output.path} is inside the corpus {place.name}, and will be read as part of it. "
                    "Move it out, or passages and resuming will find the corpus changed."
                )
    return verdict


def _is_own_kind(output: Output) -> bool:
    with suppress(OSError, W2VError):
        return output.path.stat().st_size == 0 or output.kind.is_in(output.path)
    return False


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
