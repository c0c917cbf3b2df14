"""Saves and reads our own models. docs/model-file.md describes them."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2vtui.corpus.study_file import holds_study
from w2vtui.errors import W2VError
from w2vtui.files import needs
from w2vtui.files.atomic import atomic_write
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.storage import model_format, privacy, upgrades
from w2vtui.storage.container import (
    Arrays,
    damaged,
    holds_model,
    pack_json,
    read_container,
    unpack_json,
    version_of,
    write_container,
)
from w2vtui.storage.paths import PARTIAL, partial_path
from w2vtui.storage.study_model import read_study
from w2vtui.storage.whereabouts import folder_of, found


def write_model(file: BinaryIO, model: Model, extras: Arrays | None = None, folder: Path | None = None) -> list[Path]:
    """`extras` are tensors that a reader of the model can do without. Returns where its private facts were put."""
    arrays, stored, private = privacy.parted(*model_format.encode(model), model.vocabulary.words, folder)
    write_container(file, arrays | {"record": pack_json(stored)} | (extras or {}))
    return private


def save_model(model: Model, path: Path, extras: Arrays | None = None) -> None:
    """Write a model atomically, for `Claim.save_model`. An unfinished run never replaces a finished model."""
    if not model.complete and _may_be_finished(path):
        raise W2VError(f"{path} is a finished model, and this run is not.", "Save it under another name.")
    with atomic_write(path) as file:
        private = write_model(file, model, extras, folder_of(path))
    if model.record:
        needs.note(path, [*private, *model.record.origin.sources])


def save_added_fields(path: Path, record: Record, content: bytes) -> None:
    """Change only the tensor `fields`, atomically. The file keeps its format, and all by which the model is known."""
    if path.is_file() and not holds_model(path):
        raise W2VError(f"{path} is a study, which never changes.", "Export it again, with the fields that it needs.")
    there = read_record(path) if path.is_file() else None
    if there is None or (there.started, there.origin.digest) != (record.started, record.origin.digest):
        raise W2VError(f"{path} is not this model's own file, so it cannot keep fields.", "Save the model first.")
    status = path.stat()
    if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise W2VError(f"{path} is read-only, so its fields cannot change.", "Make it writable, or use a copy.")
    arrays, version = read_container(path), version_of(path)
    arrays.pop("fields", None)
    with atomic_write(path) as file:
        write_container(file, arrays | {"fields": np.frombuffer(content, np.uint8)} if content else arrays, version)
    if partial_path(path).exists():  # a stopped run that is older than the model counts as outdated
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _may_be_finished(path: Path) -> bool:
    if not holds_model(path):
        return False
    try:
        record = read_record(path)
    except W2VError:  # of a newer format, or damaged in a way that may yet be mended
        return path.suffix != PARTIAL
    return record is None or record.progress.complete


@contextmanager
def _explaining(path: Path, damage: str) -> Iterator[None]:
    try:
        yield
    except model_format.LaterReleaseError as error:
        raise W2VError(f"{path} uses what this w2vtui lacks: {error}.", "Upgrade w2vtui.") from None
    except model_format.UNFIT:
        raise damaged(path, damage) from None


def _read(path: Path, only: tuple[str, ...]) -> tuple[Arrays, model_format.Stored, Record | None]:
    arrays = read_container(path, only)
    with _explaining(path, "its record of the run cannot be read"):
        stored, private, beside = unpack_json(arrays["record"]), list[Path](), dict[str, str]()
        if stored and "version" in stored:
            dropped, stored, private, beside = privacy.joined(stored, folder_of(path), with_dropped=not only)
            arrays |= dropped
        else:
            stored = upgrades.upgrade(arrays)
        record = model_format.decode_record(arrays, stored)
        record = record and found(record, folder_of(path), beside)
    if record:  # so that a model that was moved, copied or made by an earlier release keeps what it needs
        needs.note(path, [*private, *record.origin.sources])
    return arrays, stored, record


def read_record(path: Path) -> Record | None:
    """How a model was trained, without reading its tables."""
    return _read(path, ("record", "loss", *upgrades.TENSORS))[2]


def _with_ancestors(record: Record, descendants: set[Path]) -> Record:
    """An earlier release recorded only the parent's path. The file there will do, if it is the older."""
    if record.ancestors is not None or not record.parent:
        return record
    path = Path(record.parent[0].removeprefix("--from="))
    with suppress(OSError, W2VError):
        if path.is_file() and path not in descendants:
            parent = read_record(path) if holds_model(path) else None
            if parent is None:  # imported vectors
                return replace(record, ancestors=[])
            if parent.started <= record.started:
                return replace(record, ancestors=_with_ancestors(parent, descendants | {path}).lineage())
    return record


def read_model(path: Path) -> Model:
    if holds_study(path):
        return read_study(path)
    arrays, stored, record = _read(path, ())
    with _explaining(path, "its parts do not fit together"):
        return model_format.decode(arrays, stored, record and _with_ancestors(record, set()))
