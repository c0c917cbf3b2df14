"""Entries in the cache, which several processes may share."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from w2vtui.errors import explaining_os_errors
from w2vtui.files.folders import cache_folder

Loaded = TypeVar("Loaded")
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
