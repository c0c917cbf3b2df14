"""Writes that leave the old file or the new one, whole."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from w2vtui import system
from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.files import windows

_REMEDY = "Free some space or choose another place."


def short_name(name: str) -> str:
    """The start of a file's name, leaving room to add to it. File systems count a name in bytes, and allow 255."""
    return os.fsencode(name)[:100].decode(errors="ignore")


def _temporary(path: Path) -> Path:
    return path.with_name(f".{short_name(path.name)}.{os.getpid()}.{os.urandom(4).hex()}.tmp")


def _remove_abandoned(path: Path) -> None:
    """Delete what killed processes left while writing this path."""
    import psutil

    with suppress(OSError):
        for sibling in path.parent.glob(".*.tmp"):
            name, owner, *_ = [*sibling.name[1:].rsplit(".", 3), ""]
            if name == short_name(path.name) and owner.isdecimal() and not psutil.pid_exists(int(owner)):
                sibling.unlink()


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _sync_folder(folder: Path) -> None:
    """Makes a rename last. Windows cannot open a folder, and some file systems refuse to sync one."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _replace(temporary: Path, target: Path) -> None:
    try:
        windows.retry_while_locked(lambda: temporary.replace(target))
    except PermissionError as error:
        if not system.IS_WINDOWS:
            raise
        raise W2VError(
            f"Cannot replace {target}: it is open in a program, or read-only.", "Close it or choose another name."
        ) from error


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    with explaining_os_errors(f"write {path}", _REMEDY):
        if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        _remove_abandoned(target)
        temporary = _temporary(target)
        try:
            with temporary.open("xb") as file:
                if target.exists() and not system.IS_WINDOWS:  # where a read-only draft could not be deleted
                    temporary.chmod(target.stat().st_mode)
                yield file
                file.flush()
                _sync(file.fileno())
            _replace(temporary, target)
            _sync_folder(target.parent)
        finally:
            temporary.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuse an output path before the work that would fill it."""
    with explaining_os_errors(f"write {path}", "Choose another place."):
        if path.is_dir():
            raise W2VError(f"{path} is a folder.", "Give the name of a file.")
        if path.exists() and not path.is_file():
            return
        if system.IS_WINDOWS and windows.forbids(path.name):  # with a colon it would be a hidden part of another file
            raise W2VError(f"Windows allows no file called “{path.name}”.", 'Choose a name without <>:"|?*.')
        if not path.parent.is_dir():
            raise W2VError(f"Cannot write {path}: there is no folder {path.parent}.", "Create it or choose another.")
        probe = _temporary(Path(os.path.realpath(path)))
        probe.touch()
        windows.retry_while_locked(probe.unlink)
