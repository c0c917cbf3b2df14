"""What a run that adapts a model to new text keeps beside the weights that it trains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.tables import Tables

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Anchor:
    """What the parent knew, in the rows of the new model."""

    tables: Tables  # as the run began, but only those that the parent had trained
    elsewhere: NDArray[np.int64]  # by word: its uses in texts that this run does not read, or UNKNOWN


@dataclass(frozen=True, eq=False)
class Unsettled:
    """What `resume` needs of an adapting run, whose model's own tables are settled, and so are not those it trains."""

    anchor: Anchor
    trained: Tables
