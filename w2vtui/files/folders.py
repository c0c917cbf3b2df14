"""Where the app keeps its files. W2VTUI_HOME moves them all into one folder."""

import os
from pathlib import Path

import platformdirs


def _folder(name: str, usual: Path) -> Path:
    home = os.environ.get("W2VTUI_HOME")
    return Path(home).expanduser().absolute() / name if home else usual


def config_folder() -> Path:
    return _folder("config", platformdirs.user_config_path("w2vtui"))


def cache_folder() -> Path:
    return _folder("cache", platformdirs.user_cache_path("w2vtui"))


def runs_folder() -> Path:
    return _folder("runs", platformdirs.user_data_path("w2vtui") / "runs")
