"""Saves and reads our own models, in the earliest format that holds each. docs/model-file.md describes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.files.atomic import atomic_write
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.tables import declared
from w2vtui.storage import format1, format2, provenance
from w2vtui.storage.container import damaged, holds_model, read_container, write_container
from w2vtui.storage.format1 import Arrays
from w2vtui.storage.paths import PARTIAL


def write_model(file: BinaryIO, model: Model, extras: Arrays | None = None) -> None:
    """`extras` are tensors that a reader of the model can do without."""
    additions = format2.encode(model)
    arrays = format1.encode(model) | additions | provenance.encode(model) | (extras or {})
    write_container(file, arrays, 2 if additions else 1)


def save_model(model: Model, path: Path, extras: Arrays | None = None) -> None:
    """Write a model atomically, for `Claim.save_model`. An unfinished run never replaces a finished model."""
    if not model.complete and _may_be_finished(path):
        raise W2VError(f"{path} is a finished model, and this run is not.", "Save it under another name.")
    with atomic_write(path) as file:
        write_model(file, model, extras)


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
    except format2.UnknownAdditionError as error:
        raise W2VError(f"{path} uses what this w2vtui lacks: {error}.", "Upgrade w2vtui.") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise damaged(path, damage) from None


def _record(path: Path, arrays: Arrays) -> Record | None:
    with _explaining(path, "its record of the run cannot be read"):
        return provenance.added_to_record(arrays, format2.decode_record(arrays))


def read_record(path: Path) -> Record | None:
    """How a model was trained, without reading its tables."""
    return _record(path, read_container(path, only=("record", "loss", "additions", "provenance")))


def read_model(path: Path) -> Model:
    arrays = read_container(path)
    record = _record(path, arrays)
    with _explaining(path, "its parts do not fit together"):
        model = provenance.added_to_model(arrays, format2.decode(arrays, record))
        if not _fits_together(model):
            raise ValueError
    return model


def _fits_together(model: Model) -> bool:
    if model.settings and model.settings.subwords != bool(model.vocabulary.subwords):
        return False
    vocabulary, rows = model.vocabulary, declared(model.shape)
    dim = model.settings.dim if model.settings else model.dim
    counts = vocabulary.counts
    return (
        (model.tables.keys() == rows.keys() or model.is_limited)
        and all(table.shape == (rows[name].count(model.shape), dim) for name, table in model.tables.items())
        and all(table.dtype == np.float32 for table in model.tables.values())
        and len(vocabulary.labels or vocabulary.words) == len(vocabulary)
        and (counts is None or (counts.shape == (len(vocabulary),) and counts.dtype == np.int64))
    )
