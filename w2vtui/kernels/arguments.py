"""How Python's values reach a kernel: as one list of 64-bit words, in the order that `numba_types.py` reads them."""

import struct
from typing import Any, NamedTuple

import numpy as np

from w2vtui.kernels.variant import Variant


class Array(NamedTuple):
    element: np.dtype[Any]
    dimensions: int
    is_contiguous: bool
    is_writable: bool


class Group(NamedTuple):
    """A tuple. A kernel reaches its members by their names."""

    names: tuple[str, ...]
    members: tuple["Kind", ...]


Kind = Array | Group | Variant | type  # all that a kernel knows of a value when it is compiled


def pack(value: Any, words: list[int]) -> Kind:
    """Add a value to the words. An array is laid out as Numba's are, with no owner."""
    if isinstance(value, np.ndarray):
        words += 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return Array(value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable)
    if isinstance(value, tuple):
        return Group(getattr(value, "_fields", ()), tuple([pack(member, words) for member in value]))
    if isinstance(value, Variant):
        return value
    if isinstance(value, float | np.floating):
        words += struct.unpack("q", struct.pack("d", value))
        return float
    words.append(int(value))
    return bool if isinstance(value, bool | np.bool_) else int
