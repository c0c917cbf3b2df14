"""Copies of text that can be read only once: standard input, a pipe, a program's own texts.

A process holds a lease on each copy that it made. When that ends, the copy goes unless a model was saved from it.
"""

import hashlib
import os
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from w2vtui.errors import explaining_os_errors
from w2vtui.files import cache_space, needs
from w2vtui.files.cache import CACHE_REMEDY
from w2vtui.files.folders import cache_folder
from w2vtui.files.windows import retry_while_locked


class Lease:
    """It ends when nothing refers to it, or with the process."""

    def __init__(self, copy: Path) -> None:
        self.copy = copy
        mark = copy.with_name(f"{cache_space.LEASE}{os.getpid()}-{os.urandom(4).hex()}")
        mark.touch()
        weakref.finalize(self, _end, copy, mark, os.getpid())


def _end(copy: Path, mark: Path, owner: int) -> None:
    with suppress(OSError):
        if owner == os.getpid():  # and not a fork of it
            mark.unlink()
            if not any(str(copy) in note.needs for note in needs.notes()):
                cache_space.remove_unneeded([copy])


_leases: list[Lease] = []


def take_leases(sources: Iterable[str]) -> list[Lease]:
    """This process's lease on each of these sources, for an owner that may end sooner than the process."""
    taken = []
    for source in sources:
        if lease := next((lease for lease in _leases if str(lease.copy) == source), None):
            _leases.remove(lease)
            taken.append(lease)
    return taken


def prolong_leases(sources: Iterable[str]) -> None:
    """Keep those of these sources that are copies for as long as this process lives."""
    for copy in map(Path, sources):
        is_copy = copy.parent.parent == cache_folder() / "input" and copy.parent.name.startswith(cache_space.TRACKED)
        if is_copy and all(lease.copy != copy for lease in _leases):
            with suppress(OSError):  # it has gone, which a question about the text will say
                _leases.append(Lease(copy))


def keep_copy(parts: Iterable[bytes], name: str = "stdin") -> Path:
    """So that it can be resumed and searched like any file."""
    root = cache_folder() / "input"
    with explaining_os_errors(f"keep the input in {root}", CACHE_REMEDY):
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".draft", dir=root) as draft:
            digest = hashlib.sha256()
            with Path(draft, name).open("wb") as copy:
                for data in parts:
                    digest.update(data)
                    copy.write(data)
            kept = root / f"{cache_space.TRACKED}{digest.hexdigest()[:24]}" / name
            kept.parent.mkdir(exist_ok=True)
            _leases.append(Lease(kept))
            if not kept.exists():
                retry_while_locked(lambda: Path(draft, name).replace(kept))
    return kept
