"""What every kind of question set does."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.intervals import Numbers
from w2vtui.evaluation.score import Score

Item = TypeVar("Item")
CATEGORY = "category|categories|class|group|cluster|label"


@dataclass(frozen=True)
class QuestionSet(ABC):
    name: str
    path: Path | None = field(default=None, kw_only=True)
    notes: Sequence[str] = field(default=(), kw_only=True)
    columns: tuple[str, ...] = field(default=(), kw_only=True)  # those that the user chose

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
