"""Where the sources of a corpus are. Once it is past `as_sources`, a sample's name always means the sample."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.samples import Sample, samples
from w2vtui.display import shell_line
from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.files.catalog import CATALOG, downloaded
from w2vtui.files.copies import keep_copy


def as_sources(typed: Iterable[str]) -> list[str]:
    """In what a user types, a file wins over a sample or a catalog entry of the same name."""
    return [str(_absolute(name)) if _is_known(name) and os.path.lexists(name) else name for name in typed]


def _is_known(name: str) -> bool:
    return name in samples() or name in CATALOG


def _absolute(name: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111 (these keep links, and never raise)


def is_path(source: str) -> bool:
    """Of what a model records. A sample's name is no path."""
    return "/" in source or "\\" in source


def written_path(path: str) -> PurePath:
    """An absolute path, by the rules of the system that wrote it."""
    return PureWindowsPath(path) if re.match(r"[A-Za-z]:|\\", path) else PurePosixPath(path)


def sample_named(sources: Sequence[str]) -> Sample | None:
    """The sample that is meant, if it is the only source."""
    return samples().get(sources[0]) if len(sources) == 1 else None


def place_of(source: str) -> Path | None:
    """Where a source lies, or would lie, without reading or making anything."""
    if sample := sample_named([source]):
        return sample.path() if sample.file else None
    return CATALOG[source].path if source in CATALOG else _absolute("/dev/stdin" if source == "-" else source)


def is_missing(source: str) -> bool:
    return not (_is_known(source) or os.path.exists(_absolute(source)))  # noqa: PTH110 (Path.exists raises for a long name)


def locate_source(source: str, progress: OnProgress) -> tuple[Path, str]:
    """A source's path, and the name by which it can be found again from any folder."""
    if sample := sample_named([source]):
        return sample.path(progress), source
    if source in CATALOG:
        return downloaded(CATALOG[source]), source
    path = _absolute(source)
    if source == "-":
        path = keep_copy(iter(partial(sys.stdin.buffer.read, 2**20), b""))
    elif not source or is_missing(source):
        remedy = f"The samples are {', '.join(samples())}."
        if "*" in path.name:  # Windows' shells pass a wildcard on as it is
            remedy = f"Name the folder, and choose its files with {shell_line(['--include', path.name[:200]])}."
        raise W2VError(f"There is no file, folder or sample called {source[:200]!r}.", remedy)
    elif path.is_fifo():
        with explaining_os_errors(f"read {source}"), path.open("rb") as pipe:
            path = keep_copy(iter(partial(pipe.read, 2**20), b""))
    return path, str(path)
