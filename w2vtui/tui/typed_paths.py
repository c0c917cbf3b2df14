"""Paths as people type, paste and drag them, and how they could go on."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

_MOST_ENTRIES = 5000  # of a folder, so that a huge one does not hold up a key
_MOST_SIZED = 1000
_IS_WINDOWS = sys.platform == "win32"
_DRIVES = "/mnt"  # where Linux under Windows has them


class Entry(NamedTuple):
    name: str
    is_folder: bool


def _unquoted(text: str) -> str:
    text = re.sub(r"^& (?=['\"])", "", text)  # PowerShell's way to drop a file
    if text[:1] not in ("'", '"'):
        return text
    inner = text[1:].removesuffix(text[0])
    return re.sub(r"'\\''|''", "'", inner) if text[0] == "'" else inner


def _from_address(text: str) -> str:
    host, _, path = text[len("file://") :].partition("/")
    path = unquote(path, errors="surrogateescape")
    if re.match(r"[A-Za-z]:", path):
        return path
    return f"//{host}/{path}" if _IS_WINDOWS and host not in ("", "localhost") else f"/{path}"


def cleaned(typed: str) -> str:
    """Without what a terminal or a file manager has added. A name that exists as typed is left alone."""
    if os.path.lexists(os.path.expanduser(typed)):  # noqa: PTH111 (Path.expanduser raises for an unknown user)
        return typed
    bare = typed.strip()
    text = _unquoted(bare)
    if text.lower().startswith("file://"):
        text = _from_address(text)
    if _IS_WINDOWS:
        return text
    if drive := re.match(r"([A-Za-z]):[\\/](.*)", text):
        return f"{_DRIVES}/{drive[1].lower()}/" + drive[2].replace("\\", "/")
    return re.sub(r"\\(\W)", r"\1", text) if text == bare and not os.path.lexists(text) else text


def path_of(typed: str) -> Path:
    return Path(os.path.expanduser(cleaned(typed)))  # noqa: PTH111


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a long name)


def existing_paths(typed: str) -> list[Path]:
    """One, or several that were dragged in together. None, unless all exist."""
    readings = [[typed]]
    with suppress(ValueError):  # a quote is still open
        readings.append(shlex.split(typed, posix=not _IS_WINDOWS))
    for number, parts in enumerate(readings):
        paths = [path_of(part) for part in parts if cleaned(part)]
        is_dragged = all(path.is_absolute() for path in paths)  # or `my notes` could pass for `my` and `notes`
        if paths and all(map(os.path.exists, paths)) and (is_dragged or not number):
            return [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (this keeps links)
    return []


def size_if_few(names: Sequence[str]) -> int | None:
    """The bytes in some files and folders. None for very many files, or for a place that holds all of one's own."""
    waiting, size = [Path(name) for name in names], 0
    if any(path_of("~").is_relative_to(path) or not (is_folder(path) or path.is_file()) for path in waiting):
        return None
    for _ in range(_MOST_SIZED):
        if not waiting:
            return size
        if is_folder(path := waiting.pop()):
            waiting += [path / entry.name for entry in starting_with("", entries(path))]
        else:
            with suppress(OSError):
                size += path.stat().st_size
    return None


def here() -> Path:
    with suppress(OSError):  # the folder has been deleted
        return Path.cwd()
    return Path()


def shortened(path: Path) -> str:
    with suppress(ValueError, RuntimeError):
        return str("~" / path.relative_to(Path.home()))
    return str(path)


def split(typed: str) -> tuple[str, str]:
    """The folder as it was typed, with its last slash, and the start of a name in it."""
    text = cleaned(typed)
    text += os.sep * (text == "~")
    name = os.path.basename(text)  # noqa: PTH119 (a last slash matters)
    return text[: len(text) - len(name)], name


def entries(folder: Path) -> list[Entry]:
    """Folders first. None, if it cannot be read."""
    found = []
    with suppress(OSError, ValueError), os.scandir(folder) as listing:
        for entry in islice(listing, _MOST_ENTRIES):
            with suppress(OSError):  # a link that leads to itself
                found.append(Entry(entry.name, entry.is_dir()))
    return sorted(found, key=lambda entry: (not entry.is_folder, entry.name.casefold()))


def starting_with(start: str, listed: list[Entry]) -> list[Entry]:
    """In either case. Hidden entries wait until their dot is typed."""
    return [
        entry
        for entry in listed
        if entry.name.casefold().startswith(start.casefold()) and (start or not entry.name.startswith("."))
    ]
