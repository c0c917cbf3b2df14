"""Which models need which of our files, so that a copy of someone's text goes with the last of them.

Each save and each opening of a model leaves a note. A model is known by its first bytes, which hold the checksums of
the rest, so it is still found after it or its folder was renamed, or it was moved into a folder beside it.
"""

import glob
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from w2vtui.files.folders import runs_folder


class Note(NamedTuple):
    model: str
    device: int
    size: int
    head: str
    needs: list[str]  # its private facts, its dropped words and its sources


def _folder() -> Path:
    return runs_folder() / "needs"


def _head(model: str | Path) -> str:
    with open(model, "rb") as file:  # noqa: PTH123
        return hashlib.sha256(file.read(2**12)).hexdigest()[:24]


def _place(note: Note) -> Path:
    """A run's checkpoints share one. A model that another replaces keeps its own, for it may have been moved away."""
    return _folder() / hashlib.sha256(json.dumps([note.model, note.needs]).encode()).hexdigest()[:24]


def note(model: Path, needs: Sequence[str | Path]) -> None:
    with suppress(OSError):  # the folder may be read-only
        if model.is_file():
            status, needed = model.stat(), list(map(os.path.normpath, needs))
            new = Note(os.path.realpath(model), status.st_dev, status.st_size, _head(model), needed)
            place, content = _place(new), json.dumps(new)
            if not (place.exists() and place.read_text() == content):
                place.parent.mkdir(exist_ok=True)
                place.write_text(content)


def notes() -> list[Note]:
    found = []
    for path in _folder().glob("*"):
        with suppress(OSError, ValueError, TypeError):
            found.append(Note(*json.loads(path.read_bytes())))
    return found


def forget(gone: Sequence[Note]) -> None:
    for note in gone:
        with suppress(OSError):
            _place(note).unlink()


def located(listed: Sequence[Note]) -> list[tuple[Note, Path | None]]:
    """Each with where its model is now, if it can be found."""

    @cache
    def by_size(folder: Path) -> dict[int, list[Path]]:
        found = defaultdict(list)
        with suppress(OSError):
            for path in (*folder.glob("*"), *folder.glob("*/*")):
                with suppress(OSError):
                    found[path.stat().st_size].append(path)
        return found

    def holds(path: Path, note: Note) -> bool:
        with suppress(OSError):
            return path.is_file() and _head(path) == note.head
        return False

    def place(note: Note) -> Path | None:
        if holds(model := Path(note.model), note):
            return model
        left = next((folder for folder in model.parents if os.path.isdir(folder)), None)  # noqa: PTH112 (never raises)
        if left == model.parent:
            candidates = by_size(left)[note.size]
        elif left is None or left.stat().st_dev != note.device:  # its drive is not mounted
            return model
        else:  # a folder above it may have been renamed
            candidates = list(left.glob(os.path.join("*", *map(glob.escape, model.relative_to(left).parts[1:]))))  # noqa: PTH118
        return next((path for path in candidates if holds(path, note)), None)

    return [(note, place(note)) for note in listed]
