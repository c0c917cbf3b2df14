"""The Huffman tree of hierarchical softmax."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.spans import span_places

DEEPEST = 128  # counts of 64 bits cannot make a path so long


@dataclass(frozen=True)
class Tree:
    """Each word's path from the root. Nodes are numbered by falling weight, so the busiest rows come first."""

    starts: NDArray[np.int64]  # word w's path is at starts[w] : starts[w + 1]
    nodes: NDArray[np.int32]
    signs: NDArray[np.float32]  # the path goes on with probability sigmoid(sign * node . h)

    @cached_property
    def depths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @cached_property
    def turns(self) -> NDArray[np.int32]:
        """Twice each node, plus one where its sign is positive. Zeros follow, so a reader may run past any path."""
        return np.pad(2 * self.nodes + (self.signs > 0), (0, DEEPEST)).astype(np.int32)

    def nodes_above(self, words: NDArray[np.int64]) -> NDArray[np.int32]:
        """These words' paths, end to end."""
        return self.nodes[span_places(self.starts, words)]

    def path(self, word: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        span = slice(self.starts[word], self.starts[word + 1])
        return self.nodes[span], self.signs[span]

    def node_totals(self, per_word: NDArray[Any]) -> NDArray[np.float64]:
        """For each node, the sum of a quantity over the words beneath it."""
        words = np.flatnonzero(per_word != 0)
        amounts = np.repeat(per_word[words], self.depths[words])
        return np.asarray(np.bincount(self.nodes_above(words), amounts, len(per_word)), np.float64)


def build_tree(counts: NDArray[np.int64]) -> Tree:
    """Counts must be in falling order. Saved models rely on this exact tree, ties included."""
    size = len(counts)
    parent, sign = _merge(counts.tolist())
    levels = []
    words = items = np.arange(size)
    while len(words):
        levels.append((words, items))
        below_root = parent[items] != 0
        words, items = words[below_root], size + parent[items[below_root]]
    depth = np.zeros(size, np.int64)
    for words, _ in levels:
        depth[words] += 1
    starts = np.concatenate([[0], np.cumsum(depth)])
    nodes, signs = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for height, (words, items) in enumerate(levels):
        places = starts[words + 1] - 1 - height
        nodes[places], signs[places] = parent[items], sign[items]
    return Tree(starts, nodes, signs)


def _merge(counts: list[int]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The parent and branch of each item: the words, then the nodes. Both are queues, lightest last."""
    size = len(counts)
    weight = counts + [0] * (size - 1)
    parent, sign = [0] * len(weight), [0] * len(weight)
    next_word, next_node = size - 1, 2 * size - 2
    for node in range(size - 2, -1, -1):
        for branch in (1, -1):
            if next_word >= 0 and (next_node == size + node or weight[next_word] <= weight[next_node]):
                item, next_word = next_word, next_word - 1
            else:
                item, next_node = next_node, next_node - 1
            parent[item], sign[item] = node, branch
            weight[size + node] += weight[item]
    return np.array(parent), np.array(sign, np.float32)
