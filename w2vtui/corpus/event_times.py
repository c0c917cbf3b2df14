"""The times of events, as numbers that sort as they do. This loads pyarrow."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from w2vtui.corpus.amounts import Amounts, is_known, likeliest
from w2vtui.errors import W2VError
from w2vtui.results.table import LazyList


class FoundTimes(NamedTuple):
    """A block of one column, and where its rows are."""

    texts: Any
    file: str
    unit: str
    places: NDArray[np.uint32]


def sort_keys(name: str, blocks: list[FoundTimes], convention: str) -> NDArray[Any]:
    cells = pa.chunked_array([block.texts for block in blocks])
    if pc.all(pc.ascii_is_decimal(cells)).as_py():  # whatever they count, whole numbers sort as they are
        with suppress(pa.ArrowInvalid):
            return np.asarray(cells.cast(pa.int64()))
    texts = LazyList(len(cells), lambda part: cells[part].to_numpy().tolist())
    amounts = Amounts(name, texts, convention)
    if (is_read := is_known(likeliest(amounts.readings))).all():
        return amounts.sort_keys()
    row = int(is_read.argmin())
    for block in blocks:
        if row < len(block.places):
            break
        row -= len(block.places)
    time = f"{block.texts[row].as_py()[:40]!r} on {block.unit} {block.places[row]:,} of {block.file}"
    raise W2VError(
        f"The time {time} cannot be read, or is of another kind than the rest.",
        "Write all the times as numbers, or as 2024-01-31 09:30.",
    )
