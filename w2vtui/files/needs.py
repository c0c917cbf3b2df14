"""Which models need which of our files, so that a copy of someone's text goes with the last of them.

Each save and each opening of a model leaves a note. A model is known by its first bytes, which hold the checksums of
the rest, so one that was renamed or moved into a folder beside it is still found.
"""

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
            new = Note(os.path.realpath(model), model.stat().st_size, _head(model), list(map(os.path.normpath, needs)))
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
        return next((path for path in by_size(model.parent)[note.size] if holds(path, note)), None)

    return [(note, place(note)) for note in listed]
