"""The files that lie beside a model."""

from pathlib import Path

from w2vtui.errors import explaining_os_errors
from w2vtui.files.windows import patiently

PARTIAL = ".partial"


def partial_path(path: Path) -> Path:
    return path if path.suffix == PARTIAL else path.with_name(path.name + PARTIAL)


def discard_partial(path: Path) -> None:
    stale = partial_path(path)
    with explaining_os_errors(f"delete {stale}", "Delete it yourself, or the run will be listed as unfinished."):
        patiently(lambda: stale.unlink(missing_ok=True))


def finished_path(path: Path) -> Path:
    return path.with_suffix("") if path.suffix == PARTIAL else path


def replica_folder(path: Path) -> Path:
    return path.with_name(path.name + ".replicas")
