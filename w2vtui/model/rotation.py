"""The turn that best lays one set of vectors on another."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rotation(pairs: Iterable[tuple[NDArray[Any], NDArray[Any]]]) -> NDArray[np.float64]:
    """The R for which `source @ R` lies nearest to `target`, row by row (orthogonal Procrustes).

    `pairs` gives (source, target) whole or in blocks of rows. R keeps lengths and angles, unless the target has fewer
    columns than the source: then it also projects.
    """
    left, _, right = np.linalg.svd(sum(ours.T.astype(float) @ theirs for ours, theirs in pairs), full_matrices=False)
    return np.asarray(left @ right)
