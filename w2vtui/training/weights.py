"""A model's tables as kernels want them: rows padded to whole cache lines by zeros, which training leaves at zero."""

from collections.abc import Collection

import numpy as np

from w2vtui.machine import require_memory
from w2vtui.model.tables import DECLARATIONS, Floats, Shape, Tables, declared

_LINE = 16  # floats


def padded_width(dim: int) -> int:
    return -(-dim // _LINE) * _LINE


def table_bytes(shape: Shape, names: Collection[str] = DECLARATIONS) -> int:
    assert shape.settings
    count = sum(rows.count(shape) for name, rows in declared(shape).items() if name in names)
    return 4 * padded_width(shape.settings.dim) * count


def require_room(shape: Shape) -> None:
    assert shape.settings
    purpose = f"{len(shape.vocabulary):,} words of {shape.settings.dim:,} dimensions"
    require_memory(table_bytes(shape), purpose, "Lower --dim, raise --min-count or set --max-vocab.")


def aligned_zeros(rows: int, width: int) -> Floats:
    """A matrix that starts on a cache line."""
    buffer = np.zeros(rows * width + 2 * _LINE, np.float32)
    skip = -buffer.ctypes.data % (4 * _LINE) // 4
    return buffer[skip : skip + rows * width].reshape(rows, width)


def fresh_weights(shape: Shape) -> Tables:
    require_room(shape)
    settings, tables = shape.settings, {}
    assert settings
    for name, rows in declared(shape).items():
        tables[name] = aligned_zeros(rows.count(shape), padded_width(settings.dim))
        DECLARATIONS[name].start(tables[name][:, : settings.dim], settings)
    return tables
