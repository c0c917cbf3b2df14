"""Opens what a script names, as gensim does: a local path, packed or not, or a file that is already open."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from w2vtui.compat.refusals import unsupported
from w2vtui.files.streams import ExpansionLimit, decompressed

PathLike = str | os.PathLike[str]


def local_path(name: PathLike) -> Path:
    if "://" in os.fspath(name):
        raise unsupported(f"the address {name}", "Give the path of a local file.")
    return Path(name).expanduser()


@contextmanager
def reading(source: PathLike | IO[Any]) -> Iterator[IO[Any]]:
    """A missing file stays a FileNotFoundError, which scripts catch. An open file is left open."""
    if isinstance(source, str | os.PathLike):
        path = local_path(source)
        with path.open("rb") as raw, decompressed(raw, ExpansionLimit(str(path), path.stat().st_size or 2**50)) as file:
            yield file
    else:
        yield source
