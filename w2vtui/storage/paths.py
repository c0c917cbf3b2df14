"""The files that lie beside a model."""

from pathlib import Path

PARTIAL = ".partial"


def partial_path(path: Path) -> Path:
    return path if path.suffix == PARTIAL else path.with_name(path.name + PARTIAL)


def finished_path(path: Path) -> Path:
    return path.with_suffix("") if path.suffix == PARTIAL else path


def replica_folder(path: Path) -> Path:
    return path.with_name(path.name + ".replicas")
