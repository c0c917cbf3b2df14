"""A list of a cache folder's files with their checksums, so that damage is found before it is used."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from zlib_ng.zlib_ng import crc32

MANIFEST = "manifest.json"


def file_checksum(path: Path) -> int:
    checksum = 0
    buffer = memoryview(bytearray(2**18))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(buffer):
            checksum = crc32(buffer[:size], checksum)
    return checksum


def _checksums(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): file_checksum(path) for path in files}


def seal(folder: Path, **facts: Any) -> None:
    (folder / MANIFEST).write_text(json.dumps({"checksums": _checksums(folder), **facts}))


def facts_of(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def is_whole(folder: Path) -> bool:
    """Asking also marks the folder as lately used."""
    with suppress(OSError):
        if (expected := facts_of(folder).get("checksums")) and expected.items() <= _checksums(folder).items():
            with suppress(OSError):  # the cache may be read-only
                (folder / MANIFEST).touch()
            return True
    return False
