"""The files that lie beside a model, and the names under which our own folders know a file."""

import hashlib
import os
from pathlib import Path

from w2vtui.errors import explaining_os_errors
from w2vtui.files.windows import retry_while_locked

PARTIAL = ".partial"


def partial_path(path: Path) -> Path:
    return path if path.suffix == PARTIAL else path.with_name(path.name + PARTIAL)


def discard(partial: Path) -> None:
    with explaining_os_errors(f"delete {partial}", "Delete it yourself, or the run will be listed as unfinished."):
        retry_while_locked(lambda: partial.unlink(missing_ok=True))


def finished_path(path: Path) -> Path:
    return path.with_suffix("") if path.suffix == PARTIAL else path


def replica_folder(path: Path) -> Path:
    return path.with_name(path.name + ".replicas")


def replica_files(path: Path, pattern: str) -> list[Path]:
    try:
        return sorted(replica_folder(path).glob(pattern))
    except OSError:  # a model's name may leave no room for the folder's ending
        return []


def path_key(path: Path) -> str:
    """A short name for a path, the same through any symbolic link."""
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]


def words_path(path: Path, format: str) -> Path:
    """Where the formats that hold only numbers put their words."""
    return path.with_suffix(".metadata.tsv" if format == "projector" else ".words.txt")
