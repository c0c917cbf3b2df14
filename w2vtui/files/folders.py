"""Where the app keeps its files. W2VTUI_HOME moves them all into one folder."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

_PRIVATE = 0o700


def _folder(name: str, usual: Path) -> Path:
    """They hold copies of people's text, so each is closed to other users before its path is given out."""
    home = os.environ.get("W2VTUI_HOME")
    # Resolved, since a copy is known by its path, and would pass for unneeded under another spelling.
    folder = Path(os.path.realpath(Path(home).expanduser() / name if home else usual))
    with suppress(OSError):  # whoever writes there reports it
        folder.mkdir(_PRIVATE, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(_PRIVATE)
    return folder


def config_folder() -> Path:
    return _folder("config", platformdirs.user_config_path("w2vtui"))


def cache_folder() -> Path:
    return _folder("cache", platformdirs.user_cache_path("w2vtui"))


def runs_folder() -> Path:
    return _folder("runs", platformdirs.user_data_path("w2vtui") / "runs")


def private_facts_folder() -> Path:
    return runs_folder() / "private"
