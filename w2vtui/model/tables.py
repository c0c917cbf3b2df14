"""The tables of numbers that a model learns. Storage, `--from` and `--limit` know them only by these declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.huffman import build_tree
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings

Floats = NDArray[np.float32]
Tables = dict[str, Floats]


class Shape(NamedTuple):
    """What decides the rows of a model's tables."""

    vocabulary: Vocabulary
    settings: Settings | None  # None for imported vectors


class Rows(Protocol):
    """What the rows of a table stand for."""

    def count(self, shape: Shape) -> int: ...

    def shared(self, old: Shape, new: Shape) -> tuple[Any, Any] | None:
        """The rows of an old table and of a new one that mean the same, in step."""

    def limited(self, table: Floats, words: int) -> Floats | None:
        """What is left for the first so many words."""


class _Words:
    def count(self, shape: Shape) -> int:
        return len(shape.vocabulary)

    def shared(self, old: Shape, new: Shape) -> tuple[Any, Any]:
        return slice(None), new.vocabulary.rows(old.vocabulary.words)

    def limited(self, table: Floats, words: int) -> Floats:
        return table[:words]


class _TreeNodes:
    """Root first, then a spare row. A node means something only in its own tree."""

    def count(self, shape: Shape) -> int:
        return len(shape.vocabulary)

    def shared(self, old: Shape, new: Shape) -> tuple[Any, Any] | None:
        if old.vocabulary.words != new.vocabulary.words:
            return None
        was, now = (build_tree(shape.vocabulary.known_counts) for shape in (old, new))
        is_same = np.array_equal(was.nodes, now.nodes) and np.array_equal(was.signs, now.signs)
        return (slice(None), slice(None)) if is_same else None

    def limited(self, table: Floats, words: int) -> None:
        return None


WORDS, TREE_NODES = _Words(), _TreeNodes()


def _small_random(table: Floats, settings: Settings) -> None:
    generator = np.random.default_rng(settings.seed)
    for part in np.array_split(table, 1 + table.size // 2**22):
        part[:] = (generator.random(part.shape, np.float32) * 2 - 1) / settings.dim


@dataclass(frozen=True)
class Declaration:
    rows: Callable[[Settings], Rows | None]  # None where those settings have no such table
    start: Callable[[Floats, Settings], None] = lambda table, settings: None  # changes a table of zeros


DECLARATIONS = {
    "in": Declaration(lambda _: WORDS, _small_random),
    "out": Declaration(lambda settings: TREE_NODES if settings.objective == "hierarchical" else WORDS),
}


def declared(settings: Settings | None) -> dict[str, Rows]:
    """The tables of a model with these settings. Imported vectors have one."""
    if settings is None:
        return {"in": WORDS}
    return {name: rows for name, table in DECLARATIONS.items() if (rows := table.rows(settings))}
