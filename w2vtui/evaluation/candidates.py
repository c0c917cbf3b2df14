"""The words that a score may use, as questions and as answers."""

from collections import defaultdict
from collections.abc import Sequence, Set
from functools import cached_property

import numpy as np

from w2vtui.vectors.vectors import Vectors


class Candidates:
    """The first rows, found without regard to case. The commonest variant stands for a word."""

    def __init__(self, vectors: Vectors, restrict: int, among: Set[str] | None = None) -> None:
        """`among` narrows them to a vocabulary that several models share."""
        self.vectors = vectors
        self.words = vectors.words[:restrict]
        self.folded = "\0".join(self.words).upper().split("\0")
        self.usable = vectors.norms[: len(self.words)] > 0
        if among is not None:
            self.usable &= np.fromiter((word in among for word in self.folded), bool, len(self.folded))
        self.is_narrowed = among is not None or restrict < len(vectors)
        self._rows = dict(zip(reversed(self.folded), reversed(range(len(self.folded))), strict=True))
        self._found: dict[str, int | None] = {}

    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for word, row in self._rows.items() if self.usable[row])

    def row(self, word: str) -> int | None:
        if word not in self._found:
            respelled = self.vectors.lexicon.tokenizer.normalise(word).replace(" ", "_")
            row = self._rows.get(word.upper(), self._rows.get(respelled.upper()))
            self._found[word] = row if row is not None and self.usable[row] else None
        return self._found[word]

    def known(self, words: Sequence[str]) -> list[int]:
        return [row for word in words if (row := self.row(word)) is not None]

    @cached_property
    def variants(self) -> dict[int, list[int]]:
        """For a word's row, the rows of its other spellings."""
        others = defaultdict(list)
        if len(self._rows) < len(self.folded):
            for row, word in enumerate(self.folded):
                if self._rows[word] != row:
                    others[self._rows[word]].append(row)
        return dict(others)
