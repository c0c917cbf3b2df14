"""How much the cache holds, and keeping that in bounds."""

import math
import os
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from w2vtui import system
from w2vtui.errors import UsageError, explaining_os_errors
from w2vtui.files.folders import cache_folder
from w2vtui.files.manifest import MANIFEST, facts_of

KINDS = {
    "corpora": "encoded corpora",
    "kernels": "compiled code",
    "samples": "text gathered for the samples",
    "input": "copies of standard input and of texts from Python, for resume and passages",
    "downloads": "files from the catalog",
}
REBUILT = ("corpora", "kernels", "samples")  # the kinds that are made again when needed
# Only these are dropped unasked. The other kinds may be the only copy of what a model was trained on.
_CAPPED = ("corpora", "kernels")
_CAP_GB = 10


def _size(path: Path) -> int:
    total = 0
    for file in path.rglob("*"):
        with suppress(OSError):  # another process may be at work here
            total += file.stat().st_size if file.is_file() else 0
    return total


def sizes() -> dict[str, int]:
    return {kind: _size(cache_folder() / kind) for kind in KINDS}


def cap() -> int:
    """In bytes."""
    typed = os.environ.get("W2VTUI_CACHE_GB") or str(_CAP_GB)
    with suppress(ValueError):
        if 0 <= float(typed) < math.inf:
            return round(float(typed) * 1e9)
    raise UsageError(f"W2VTUI_CACHE_GB must be a number of gigabytes, not {typed!r}.")


def _remove(path: Path) -> None:
    """What another process is building stays. What one has mapped lasts until it ends, or on Windows stays."""
    with suppress(Timeout, FileNotFoundError, *[PermissionError] * system.IS_WINDOWS):
        if path.is_file():
            path.unlink()
            return
        with FileLock(path.with_suffix(".lock"), timeout=0):
            if system.IS_WINDOWS and path != (draft := path.with_suffix(".draft")):
                shutil.rmtree(draft, ignore_errors=True)
                path = path.rename(draft)  # refused if any file is in use, so that an entry never loses only some
            shutil.rmtree(path)


def _entries(kinds: Sequence[str]) -> list[Path]:
    return [path for kind in kinds for path in (cache_folder() / kind).glob("*") if path.suffix != ".lock"]


def clear(kinds: Sequence[str]) -> int:
    """Returns the bytes freed."""
    before = sum(sizes().values())
    for path in _entries(kinds):
        with explaining_os_errors(f"clear {path}"):
            _remove(path)
    return max(before - sum(sizes().values()), 0)


def _last_used(entry: Path) -> int:
    try:
        return (entry / MANIFEST).stat().st_mtime_ns
    except OSError:
        return 0


def trim(in_use: Collection[Path] = ()) -> None:
    """Drop entries that a newer one replaces or whose text has gone, and then the least lately used over the cap."""
    room, subjects = cap(), set()
    entries = sorted(_entries(_CAPPED), key=lambda entry: (entry in in_use, _last_used(entry)), reverse=True)
    for entry in entries:
        facts = facts_of(entry)
        subject = facts.get("subject") or entry
        is_wanted = bool(facts) and subject not in subjects and all(map(os.path.exists, facts.get("needs", ())))
        subjects.add(subject)
        room -= _size(entry) if is_wanted else 0
        if entry not in in_use and not (is_wanted and room >= 0):
            with suppress(OSError):
                _remove(entry)
    for entry in entries:  # made from one that has only now gone
        if entry not in in_use and not all(map(os.path.exists, facts_of(entry).get("needs", ()))):
            with suppress(OSError):
                _remove(entry)
