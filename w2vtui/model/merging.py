"""What an unfinished merge keeps beside the model's tables."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.progress import Progress
from w2vtui.model.tables import Tables


@dataclass(frozen=True, eq=False)
class Unmerged:
    """Runs count from 0. The model's tables are those of run 0 until it ends, and then the mean of the merged runs."""

    merged: int  # how many runs
    loss_bins: NDArray[np.float64]  # summed over those
    progress: dict[int, Progress] = field(default_factory=dict)  # of each run that has begun, and is not yet merged
    tables: dict[int, Tables] = field(default_factory=dict)  # of the same runs, except run 0
    start: Tables = field(default_factory=dict)  # what every run begins with, under --from

    def without_other_runs(self) -> "Unmerged":
        """For a copy of the model's tables alone. If it is resumed, those runs begin again, and end the same."""
        return replace(self, progress={0: self.progress[0]} if 0 in self.progress else {}, tables={})
