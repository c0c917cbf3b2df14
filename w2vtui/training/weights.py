"""A model's tables as kernels want them: rows padded to whole cache lines by zeros, which training leaves at zero."""

import mmap
from collections.abc import Collection

import numpy as np

from w2vtui.machine import require_memory
from w2vtui.model.tables import DECLARATIONS, Floats, Shape, Tables, declared
from w2vtui.settings import Settings

_LINE = 16  # floats


def padded_width(dim: int) -> int:
    return -(-dim // _LINE) * _LINE


def table_bytes(shape: Shape, names: Collection[str] = DECLARATIONS) -> int:
    assert shape.settings
    count = sum(rows.count(shape) for name, rows in declared(shape).items() if name in names)
    return 4 * padded_width(shape.settings.dim) * count


def unpadded(tables: Tables, dim: int) -> Tables:
    return {name: table[:, :dim] for name, table in tables.items()}


def most_runs_held(settings: Settings) -> int:
    """Under way, or waiting for an earlier one to be merged first."""
    return min(settings.merge, 2 * settings.threads - 1)


def training_bytes(shape: Shape) -> int:
    """The most that the runs' tables and their mean take."""
    assert shape.settings
    return table_bytes(shape) * min(most_runs_held(shape.settings) + 1, shape.settings.merge)


def require_room(shape: Shape) -> None:
    assert shape.settings
    purpose = f"{len(shape.vocabulary):,} words of {shape.settings.dim:,} dimensions"
    remedy = "Lower --dim, raise --min-count or set --max-vocab."
    if shape.settings.merge > 1:
        purpose, remedy = f"Merging runs of {purpose}", f"Use --merge 1, or fewer --threads. {remedy}"
    require_memory(training_bytes(shape), purpose, remedy)


def aligned_zeros(rows: int, width: int) -> Floats:
    """A matrix that starts on a cache line."""
    buffer = np.zeros(rows * width + 2 * _LINE, np.float32)
    skip = -buffer.ctypes.data % (4 * _LINE) // 4
    return buffer[skip : skip + rows * width].reshape(rows, width)


def sparse_zeros(rows: int, width: int) -> Floats:
    """A matrix that costs only the pages that are used. NumPy would ask for huge ones, and soon have cleared all."""
    return np.ndarray((rows, width), np.float32, mmap.mmap(-1, max(4 * rows * width, 1)))


def fresh_weights(shape: Shape) -> Tables:
    require_room(shape)
    return starting_tables(shape)


def starting_tables(shape: Shape) -> Tables:
    """For one of the runs that there was found to be room for."""
    settings, tables = shape.settings, {}
    assert settings
    for name, rows in declared(shape).items():
        tables[name] = aligned_zeros(rows.count(shape), padded_width(settings.dim))
        DECLARATIONS[name].start(tables[name][:, : settings.dim], settings)
    return tables
