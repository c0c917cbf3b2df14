"""The IDs of groups and items."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from w2vtui.display import listed

_MISSING = {"NaN", "nan", "NULL", "null", "None", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N"}
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")


def numbered(blocks: list[Any]) -> tuple[Any, NDArray[np.int32]]:
    """The distinct values of some arrays, in order of appearance, and each cell's number. It empties the list."""
    encoded = pa.chunked_array(blocks).dictionary_encode().chunks
    blocks.clear()
    return encoded[-1].dictionary, np.concatenate([np.asarray(chunk.indices) for chunk in encoded])


def doubts(ids: list[str], column: str) -> Iterator[str]:
    """IDs are taken as they are, but an export may have spoilt some."""
    if missing := sorted(_MISSING.intersection(ids)):
        yield f"In the column {column}, {listed(missing)} counts as an ID. If it means none, leave such cells blank."
    floats = {whole[1]: name for name in ids if name.endswith("0") and (whole := _WHOLE_FLOAT.fullmatch(name))}
    if twins := [f"{name} and {floats[name]}" for name in ids if name in floats]:
        yield f"In the column {column}, these are different IDs: {listed(twins, 3)}. If they are one, write them alike."
