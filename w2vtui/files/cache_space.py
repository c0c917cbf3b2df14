"""How much the cache holds, keeping that in bounds, and removing what no model needs."""

import json
import math
import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from w2vtui import system
from w2vtui.errors import UsageError, explaining_os_errors
from w2vtui.files import needs
from w2vtui.files.folders import cache_folder, private_facts_folder
from w2vtui.files.manifest import MANIFEST, facts_of

if TYPE_CHECKING:
    from filelock import BaseFileLock

KINDS = {
    "corpora": "encoded corpora",
    "kernels": "compiled code",
    "samples": "text gathered for the samples",
    "input": "copies of standard input and of texts from Python, for resume and passages",
    "words": "the words that each model dropped, to explain why one is missing",
    "downloads": "files from the catalog",
}
REBUILT = ("corpora", "kernels", "samples")  # the kinds that are made again when needed
TRACKED = "copy-"  # begins the folder of a copy whose models have all left a note. Earlier releases left none.
LEASE = ".lease-"  # in that folder, before the number of a process that uses it
_CAPPED = ("corpora", "kernels")
_CAP_GB = 10


def _size(path: Path) -> int:
    total = 0
    for file in (path, *path.rglob("*")):
        with suppress(OSError):  # another process may be at work here
            total += file.stat().st_size if file.is_file() else 0
    return total


def sizes() -> dict[str, int]:
    return {kind: _size(cache_folder() / kind) for kind in KINDS}


def cap() -> int:
    """The most that corpora and kernels may take, in bytes."""
    typed = os.environ.get("W2VTUI_CACHE_GB") or str(_CAP_GB)
    with suppress(ValueError):
        if 0 <= float(typed) < math.inf:
            return round(float(typed) * 1e9)
    raise UsageError(f"W2VTUI_CACHE_GB must be a number of gigabytes, not {typed!r}.")


def lock_of(entry: Path) -> "BaseFileLock":
    from filelock import FileLock  # slow to load, and a query needs none

    return FileLock(entry.with_suffix(".lock"))


def _remove(path: Path) -> None:
    """What another process is building stays. What one has mapped lasts until it ends, or on Windows stays."""
    in_use = (TimeoutError, PermissionError) if system.IS_WINDOWS else (TimeoutError,)
    with suppress(FileNotFoundError, *in_use):
        if path.is_file() and path.suffix != ".lock":
            path.unlink()
            return
        with lock_of(path).acquire(timeout=0):
            if system.IS_WINDOWS and path.is_dir() and path != (draft := path.with_suffix(".draft")):
                shutil.rmtree(draft, ignore_errors=True)
                path = path.rename(draft)  # refused if any file is in use, so that an entry never loses only some
            if path.is_dir():
                shutil.rmtree(path)
            if not system.IS_WINDOWS:  # where releasing it does this
                path.with_suffix(".lock").unlink()


def _entries(kinds: Sequence[str]) -> list[Path]:
    """The entries of these kinds, with the lock of any that is gone."""
    found = [path for kind in kinds for path in (cache_folder() / kind).glob("*")]
    return [path for path in found if path.suffix != ".lock" or not path.with_suffix("").exists()]


def _is_leased(folder: Path) -> bool:
    import psutil

    owners = (mark.name.removeprefix(LEASE).partition("-")[0] for mark in folder.glob(f"{LEASE}*"))
    return any(psutil.pid_exists(int(owner)) for owner in owners)


def _needed() -> dict[Path, list[Path]]:
    """The models that need each file."""
    found: dict[Path, list[Path]] = {}
    for note, model in needs.located(needs.notes()):
        if model:
            for path in {*note.needs, *map(os.path.realpath, note.needs)}:  # older models name a copy through links
                found.setdefault(Path(path), []).append(model)
    return found


def models_that_need_input() -> list[Path]:
    """Those whose only text is a copy in the cache."""
    copies = cache_folder() / "input"
    needing = (models for path, models in _needed().items() if path.parent.parent == copies and path.exists())
    return sorted({model for models in needing for model in models})


def remove_unneeded(paths: Iterable[Path]) -> None:
    """Of some things that a model needed, remove those that are ours and that no other needs, with all made of them."""
    unneeded, cache = set(paths).difference(_needed()), cache_folder()
    for path in unneeded:
        with suppress(OSError):
            if path.parent in (cache / "words", private_facts_folder()):
                _remove(path)
            elif path.parent.parent == cache / "input" and not _is_leased(path.parent):
                _remove(path.parent)
    _remove_baseless(unneeded)


def release(models: Collection[Path]) -> None:
    """After these were deleted, remove what only they needed."""
    names = set(map(os.path.realpath, models))
    own = [note for note in needs.notes() if note.model in names]
    needs.forget([note for note, model in needs.located(own) if not model])
    remove_unneeded(Path(path) for note in own for path in note.needs)


def _orphans() -> list[Path]:
    """The copies and dropped words of models that cannot be found."""
    copies = [path for path in (cache_folder() / "input").glob(f"{TRACKED}*/[!.]*") if not _is_leased(path.parent)]
    needed = _needed()
    return [path for path in (*copies, *_entries(["words"])) if path not in needed]


def _forget_lost_models() -> None:
    """A lost model's private facts stay while its corpus does, since they find it if the model was only moved."""
    remove_unneeded(_orphans())
    needs.forget([note for note, model in needs.located(needs.notes()) if not model])
    useless = []
    for path in private_facts_folder().glob("[!.]*"):
        with suppress(OSError, ValueError, LookupError):
            if not any(map(os.path.exists, json.loads(path.read_bytes())["paths"])):
                useless.append(path)
    remove_unneeded(useless)


def clear(kinds: Sequence[str]) -> int:
    """Remove these kinds, and whatever no model needs. Returns the bytes freed."""
    before = sum(sizes().values())
    locks = [path for path in _entries(list(KINDS)) if path.suffix == ".lock"]
    for path in (*_entries(kinds), *locks):
        with explaining_os_errors(f"clear {path}"):
            if not _is_leased(path):
                _remove(path)
    _forget_lost_models()
    return max(before - sum(sizes().values()), 0)


def _last_used(entry: Path) -> int:
    try:
        return (entry / MANIFEST).stat().st_mtime_ns
    except OSError:
        return 0


def _remove_baseless(gone: Collection[Path] = (), in_use: Collection[Path] = ()) -> None:
    """Remove the entries that were made from something that has gone, and then those that were made from them."""
    for entry in sorted(_entries(["corpora"]), key=lambda entry: entry.stat().st_mtime_ns if entry.exists() else 0):
        made_from = list(map(Path, facts_of(entry).get("needs", ())))
        if entry not in in_use and any(path in gone or not os.path.exists(path) for path in made_from):  # noqa: PTH110
            with suppress(OSError):
                _remove(entry)


def trim(in_use: Collection[Path] = ()) -> None:
    """Drop entries that a newer one replaces or whose text has gone, and then the least lately used over the cap."""
    room, subjects = cap(), set()
    _remove_baseless(in_use=in_use)
    for entry in sorted(_entries(_CAPPED), key=lambda entry: (entry in in_use, _last_used(entry)), reverse=True):
        facts, size = facts_of(entry), _size(entry)
        subject = facts.get("subject") or entry
        if entry in in_use or (facts and subject not in subjects and size <= room):
            room -= size
        else:
            with suppress(OSError):
                _remove(entry)
        subjects.add(subject)
    if _size(cache_folder() / "input") + _size(cache_folder() / "words") > cap():
        remove_unneeded(_orphans())
    _remove_baseless(in_use=in_use)
