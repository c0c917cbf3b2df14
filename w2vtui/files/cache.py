"""Entries in the cache, which several processes may share."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from w2vtui.errors import explaining_os_errors
from w2vtui.files.folders import cache_folder

Loaded = TypeVar("Loaded")
KINDS = {
    "corpora": "encoded corpora",
    "kernels": "compiled code",
    "samples": "text gathered for the samples",
    "input": "copies of standard input, for resume and passages",
    "downloads": "files from the catalog",
}
REBUILT = ("corpora", "kernels", "samples")  # the kinds that are made again when needed
CACHE_REMEDY = "Free some space, or set W2VTUI_HOME to a folder that you can write."


def cached(
    kind: str,
    key: Any,
    build: Callable[[Path], None],
    load: Callable[[Path], Loaded],
    waiting: Callable[[], None] = lambda: None,
) -> Loaded:
    """Load the folder for a key, building it first if it is missing or damaged. Only one process builds it."""
    folder = cache_folder() / kind / hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:24]
    try:
        return load(folder)
    except (OSError, ValueError):
        pass
    with explaining_os_errors(f"write to the cache in {cache_folder()}", CACHE_REMEDY):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_suffix(".lock"))
        while True:
            try:
                with lock.acquire(timeout=0.1):
                    return _build(folder, build, load)
            except Timeout:
                waiting()


def _build(folder: Path, build: Callable[[Path], None], load: Callable[[Path], Loaded]) -> Loaded:
    try:
        return load(folder)
    except (OSError, ValueError):
        pass
    draft = folder.with_suffix(".draft")
    for leftover in (folder, draft):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        draft.mkdir()
        build(draft)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return load(folder)


def _size(path: Path) -> int:
    total = 0
    for file in path.rglob("*"):
        with suppress(OSError):  # another process may be at work here
            total += file.stat().st_size if file.is_file() else 0
    return total


def sizes() -> dict[str, int]:
    return {kind: _size(cache_folder() / kind) for kind in KINDS}


def clear(kinds: Sequence[str]) -> int:
    """Returns the bytes freed. What another process is building stays, and what one has mapped lasts until it ends."""
    before = sum(sizes().values())
    for path in (path for kind in kinds for path in (cache_folder() / kind).glob("*") if path.suffix != ".lock"):
        with explaining_os_errors(f"clear {path}"), suppress(Timeout, FileNotFoundError):
            if path.is_file():
                path.unlink()
                continue
            with FileLock(path.with_suffix(".lock"), timeout=0):
                shutil.rmtree(path)
    return max(before - sum(sizes().values()), 0)
