"""The times of events, as numbers that sort as they do. This loads pyarrow."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from w2vtui.corpus.amounts import Amounts
from w2vtui.errors import W2VError
from w2vtui.results.table import LazyList


class FoundTimes(NamedTuple):
    """A block of one column, and where its rows are."""

    texts: Any
    file: str
    unit: str
    places: NDArray[np.uint32]


def numbered(blocks: list[Any]) -> tuple[Any, NDArray[np.int32]]:
    """The distinct values of some arrays, in order of appearance, and each cell's number. It empties the list."""
    encoded = pa.chunked_array(blocks).dictionary_encode().chunks
    blocks.clear()
    return encoded[-1].dictionary, np.concatenate([np.asarray(chunk.indices) for chunk in encoded])


def sort_keys(name: str, blocks: list[FoundTimes], convention: str) -> NDArray[Any]:
    cells = pa.chunked_array([block.texts for block in blocks])
    if pc.all(pc.ascii_is_decimal(cells)).as_py():  # whatever they count, whole numbers sort as they are
        with suppress(pa.ArrowInvalid):
            return np.asarray(cells.cast(pa.int64()))
    distinct, codes = numbered(cells.chunks)
    texts = LazyList(len(distinct), lambda part: distinct[part].to_numpy(zero_copy_only=False).tolist())
    keys = Amounts(name, texts, convention).ranks()[codes]
    row = int(keys.argmin())
    for block in blocks if keys[row] < 0 else ():
        if row < len(block.places):
            time = f"{block.texts[row].as_py()[:40]!r} on {block.unit} {block.places[row]:,} of {block.file}"
            raise W2VError(
                f"The time {time} cannot be read, or is of another kind than the rest.",
                "Write all the times as numbers, or as 2024-01-31 09:30.",
            )
        row -= len(block.places)
    return keys
