"""Columns that tell of a whole basket, such as a customer's country."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from w2vtui.corpus.events.ids import numbered
from w2vtui.corpus.fields import LONGEST_VALUE, Column
from w2vtui.tables.blocks import stripped

_STEADY = 0.9  # the share of baskets with one value, since a few customers do move
_HOPELESS, _ENOUGH = 0.5, 30  # such a share of so many baskets in one block, and the column is kept no longer


class _Baskets:
    def __init__(self, groups: NDArray[np.int32]) -> None:
        self._groups, self._sizes = groups, np.bincount(groups)
        self.telling = int(np.count_nonzero(self._sizes > 1))

    def values(self, codes: NDArray[np.int32]) -> tuple[NDArray[np.int32], float]:
        """Each basket's one value or -1, and the share that have one, among those of several rows."""
        values = np.zeros(len(self._sizes), np.int32)
        values[self._groups] = codes
        values[self._groups[values[self._groups] != codes]] = -1
        return values, 1 - int(np.count_nonzero(values < 0)) / max(self.telling, 1)


class BasketFields:
    def __init__(self) -> None:
        self._sizes: list[int] = []  # of the blocks
        self._kept: dict[str, dict[int, Any]] = {}  # by name, then by block
        self._dropped: set[str] = set()

    def add(self, groups: Any, others: dict[str, Any], is_event: Any) -> None:
        names = [name for name in others if name not in self._dropped]
        baskets = _Baskets(np.asarray(groups.dictionary_encode().indices)) if names else None
        for name in names:
            cells = stripped(others[name].filter(is_event)).dictionary_encode()
            if baskets and baskets.telling >= _ENOUGH and baskets.values(np.asarray(cells.indices))[1] < _HOPELESS:
                self._dropped.add(name)
                self._kept.pop(name, None)
            else:
                self._kept.setdefault(name, {})[len(self._sizes)] = cells
        self._sizes.append(len(groups))

    def finish(self, groups: NDArray[np.int32]) -> dict[str, Column]:
        columns, baskets = {}, _Baskets(groups)
        for name in list(self._kept):
            kept = self._kept.pop(name)
            blocks = [
                kept.pop(at).dictionary_decode() if at in kept else pa.repeat("", size)
                for at, size in enumerate(self._sizes)
            ]
            texts, codes = numbered(blocks)
            values, share = baskets.values(codes)
            if share >= _STEADY:
                used, places = np.unique(values, return_inverse=True)
                numbers = {"": 0}
                renumbered = [
                    numbers.setdefault(text if text and len(text) <= LONGEST_VALUE else "", len(numbers))
                    for text in texts.take(pa.array(used, mask=used < 0)).to_pylist()
                ]
                if len(numbers) > 1:
                    columns[name] = Column(list(numbers), np.array(renumbered, np.uint32)[places])
        return columns
