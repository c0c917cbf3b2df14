"""What all sets of questions share, and the words that they may use."""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from w2vtui.evaluation.intervals import Numbers
from w2vtui.evaluation.score import Score
from w2vtui.vectors.vectors import Vectors

Item = TypeVar("Item")
CATEGORY = "category|categories|class|group|cluster|label"
RESTRICT = 300_000


class Candidates:
    """The words that a score may use: the first rows, in any case. The commonest variant stands for a word."""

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


@dataclass(frozen=True)
class QuestionSet(ABC):
    """Questions with known answers. A kind of set is a subclass, and a function that reads one or declines."""

    name: str
    path: Path | None = field(default=None, kw_only=True)
    notes: Sequence[str] = field(default=(), kw_only=True)
    columns: tuple[str, ...] = field(default=(), kw_only=True)  # those that the user chose

    def __str__(self) -> str:
        """As a command names it."""
        return f"{self.path}:{','.join(self.columns)}" if self.columns else str(self.path)

    @abstractmethod
    def score(self, candidates: Candidates) -> Score: ...

    def thinned(self, most: int) -> Self:
        """The same sample every time, which costs about what so many analogies do."""
        return self


def sample(items: list[Item], most: int) -> list[Item]:
    return items if len(items) <= most else random.Random(0).sample(items, most)


def tally(outcomes: Numbers) -> tuple[float | None, int, int]:
    """The share that was right, how many were answered, and how many there are."""
    answered = int(np.count_nonzero(~np.isnan(outcomes)))
    return float(np.nansum(outcomes)) / answered if answered else None, answered, len(outcomes)


def evaluate(
    vectors: Vectors, questions: QuestionSet, restrict: int = RESTRICT, among: Set[str] | None = None
) -> Score:
    """The score on a set. `among` is a vocabulary that several models share, as `Candidates` spell it."""
    score = questions.score(Candidates(vectors, restrict, among))
    return replace(score, path=questions.path)
