"""Entries in the cache, which several processes may share."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from w2vtui.errors import explaining_os_errors
from w2vtui.files.cache_space import lock_of, trim
from w2vtui.files.folders import cache_folder
from w2vtui.files.manifest import is_whole, seal
from w2vtui.files.windows import retry_while_locked

Loaded = TypeVar("Loaded")
CACHE_REMEDY = "Free some space, or set W2VTUI_HOME to a folder that you can write."


def _hashed(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class CacheEntry(Generic[Loaded]):
    kind: str
    key: Any
    load: Callable[[Path], Loaded]
    subject: Any = None  # an entry replaces older ones of the same subject
    needs: Sequence[Path] = ()  # what it was made from; it is dropped when that has gone

    @cached_property
    def folder(self) -> Path:
        return cache_folder() / self.kind / _hashed(self.key)

    def existing(self) -> Loaded | None:
        with suppress(OSError):  # another process may clear it at any time
            if is_whole(self.folder):
                return self.load(self.folder)
        return None

    def get(self, build: Callable[[Path], None], waiting: Callable[[], None] = lambda: None) -> Loaded:
        """Builds it first if it is missing or damaged. Only one process does."""
        if (loaded := self.existing()) is not None:
            return loaded
        with explaining_os_errors(f"write to the cache in {cache_folder()}", CACHE_REMEDY):
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            lock = lock_of(self.folder)
            while True:
                try:
                    with lock.acquire(timeout=0.1):
                        return self.load(self.folder) if is_whole(self.folder) else self._built(build)
                except TimeoutError:
                    waiting()

    def _built(self, build: Callable[[Path], None]) -> Loaded:
        folder, draft = self.folder, self.folder.with_suffix(".draft")
        for leftover in (folder, draft):
            shutil.rmtree(leftover, ignore_errors=True)
        try:
            draft.mkdir()
            build(draft)
            seal(draft, subject=self.subject and _hashed(self.subject), needs=[str(path) for path in self.needs])
            retry_while_locked(lambda: draft.rename(folder))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        trim(in_use=[folder, *self.needs])
        return self.load(folder)
