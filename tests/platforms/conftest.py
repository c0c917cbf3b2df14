import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from w2vtui import system
from w2vtui.files import windows


def _held():
    """The files that this process has open or mapped."""
    held = [line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            held.append(str(descriptor.readlink()))
    return [path for path in held if not path.endswith(".lock")]  # filelock has its own ways on Windows


@pytest.fixture
def as_windows(monkeypatch):
    """Refuses, as Windows does and Wine may not, to move or delete a file in use or a folder that has one."""
    if sys.platform != "linux":
        pytest.skip("plays Windows by reading Linux's /proc")

    def strict(change):
        def changed(*paths, **options):
            folder = "." if options.get("dir_fd") is None else f"/proc/self/fd/{options['dir_fd']}"
            for path in (os.path.realpath(Path(folder, path)) for path in paths):
                if any(f"{held}/".startswith(f"{path}/") for held in _held()):
                    raise PermissionError(13, "Access is denied", path)
            return change(*paths, **options)

        return changed

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, strict(getattr(os, name)))
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    monkeypatch.setattr(windows, "_WAITS", (0, 0))
