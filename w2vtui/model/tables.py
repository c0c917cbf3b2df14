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


class RowKind(Protocol):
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
        places = new.vocabulary.rows(old.vocabulary.words)
        return (slice(None), places) if places.min() >= 0 else (places >= 0, places[places >= 0])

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


class _Offsets:
    def count(self, shape: Shape) -> int:
        assert shape.settings
        return 2 * shape.settings.window

    def shared(self, old: Shape, new: Shape) -> tuple[Any, Any]:
        window = min(self.count(old), self.count(new)) // 2
        was, now = (slice(self.count(shape) // 2 - window, self.count(shape) // 2 + window) for shape in (old, new))
        return was, now

    def limited(self, table: Floats, words: int) -> Floats:
        return table


class _OffsetMatrices:
    """A square matrix for each offset, one below the other. Training does not use them, so --from leaves them."""

    def count(self, shape: Shape) -> int:
        assert shape.settings
        return 2 * shape.settings.window * shape.settings.dim

    def shared(self, old: Shape, new: Shape) -> tuple[Any, Any] | None:
        return (slice(None), slice(None)) if old.vocabulary is new.vocabulary else None  # the same run, resumed

    def limited(self, table: Floats, words: int) -> Floats:
        return table


class _Buckets:
    def count(self, shape: Shape) -> int:
        assert shape.vocabulary.subwords
        return len(shape.vocabulary.subwords.used)

    def shared(self, old: Shape, new: Shape) -> tuple[Any, Any] | None:
        was, now = old.vocabulary.subwords, new.vocabulary.subwords
        return (slice(None), np.searchsorted(now.used, was.used)) if was and now and was.hashes_like(now) else None

    def limited(self, table: Floats, words: int) -> Floats:
        return table


WORDS, TREE_NODES, OFFSETS, BUCKETS = _Words(), _TreeNodes(), _Offsets(), _Buckets()
OFFSET_MATRICES = _OffsetMatrices()


def _small_random(table: Floats, settings: Settings) -> None:
    rng = np.random.default_rng(settings.seed)
    for part in np.array_split(table, 1 + table.size // 2**22):
        part[:] = (rng.random(part.shape, np.float32) * 2 - 1) / settings.dim


@dataclass(frozen=True)
class Declaration:
    rows: Callable[[Settings], RowKind | None]  # None where those settings have no such table
    start: Callable[[Floats, Settings], None] = lambda table, settings: None  # changes a table of zeros


DECLARATIONS = {
    "in": Declaration(lambda _: WORDS, _small_random),
    "out": Declaration(lambda settings: TREE_NODES if settings.objective == "hierarchical" else WORDS),
    "positions": Declaration(lambda settings: OFFSETS if settings.positions else None, lambda table, _: table.fill(1)),
    "mixing": Declaration(lambda settings: OFFSET_MATRICES if settings.positions and settings.merge > 1 else None),
    "subwords": Declaration(lambda settings: BUCKETS if settings.subwords else None),
}


def declared(shape: Shape) -> dict[str, RowKind]:
    """The tables of a model of this shape."""
    if shape.settings is None:  # imported
        return {"in": WORDS, "subwords": BUCKETS} if shape.vocabulary.subwords else {"in": WORDS}
    return {name: rows for name, table in DECLARATIONS.items() if (rows := table.rows(shape.settings))}
