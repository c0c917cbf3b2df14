"""Lists of varying length that lie end to end in one array."""

import numpy as np
from numpy.typing import NDArray


def span_places(starts: NDArray[np.int64], chosen: NDArray[np.int64]) -> NDArray[np.int64]:
    """The places starts[n] : starts[n + 1], for each chosen n in turn."""
    ends = starts[chosen + 1]
    sizes = ends - starts[chosen]
    return np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
