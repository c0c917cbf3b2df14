"""Remembers the files that we wrote into a corpus's folder, so that they are not then read as its text.

Each is known by its name and content, so the folder may move, and a file that the user rewrites is theirs.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from w2vtui.files.folders import runs_folder
from w2vtui.files.manifest import file_checksum


def _folder() -> Path:
    return runs_folder() / "not-corpus"


def _mark(path: Path) -> str:
    return f"{path.stat().st_size}-{file_checksum(path):08x}-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}"


def remember_output(path: Path) -> None:
    _folder().mkdir(exist_ok=True)
    (_folder() / _mark(path)).touch()


class OwnOutputs:
    def __init__(self) -> None:
        self._marks: set[str] = set()
        with suppress(OSError):
            self._marks = {path.name for path in _folder().iterdir()}
        self._sizes = {mark.partition("-")[0] for mark in self._marks}  # which spare nearly every file a checksum

    def has(self, file: "os.DirEntry[str]") -> bool:
        return str(file.stat().st_size) in self._sizes and file.is_file() and _mark(Path(file)) in self._marks
