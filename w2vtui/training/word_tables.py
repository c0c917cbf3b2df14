"""What training derives from the words' counts alone. It holds for any text, so a caller may keep it between runs."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.huffman import Tree, build_tree
from w2vtui.model.vocabulary import keep_probabilities, noise_probabilities

CERTAIN = 2**31


@dataclass(frozen=True, eq=False)
class WordTables:
    counts: NDArray[np.int64]
    ns_exponent: float
    chances: NDArray[np.float64] | None = field(default=None, kw_only=True)  # of being kept, if not by the counts

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    def keep_chances(self, rows: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
        if sample and self.chances is not None:
            return self.chances[rows]
        return keep_probabilities(self.counts[rows], sample, self.total)

    @cached_property
    def tree(self) -> Tree:
        return build_tree(self.counts)

    @cached_property
    def noise(self) -> NDArray[np.float64]:
        return noise_probabilities(self.counts, self.ns_exponent)

    @cached_property
    def alias(self) -> NDArray[np.int64]:
        """Walker's method: pick a slot evenly, then its own word or its one other word."""
        weights = self.noise * len(self.counts)
        light, heavy = np.flatnonzero(weights < 1).tolist(), np.flatnonzero(weights >= 1).tolist()
        own, other = weights.tolist(), list(range(len(weights)))
        while light and heavy:
            slot, giver = light.pop(), heavy[-1]
            other[slot] = giver
            own[giver] -= 1 - own[slot]
            if own[giver] < 1:
                light.append(heavy.pop())
        thresholds: NDArray[np.int64] = np.rint(np.clip(own, 0, 1) * CERTAIN).astype(np.int64)
        return np.array(other, np.int64) << 32 | thresholds
