"""How alike texts are by the terms that they share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.tables import Floats

_COMMON = 40  # texts. A term in so many is cheaper as a column of a dense product than as its pairs.


def cosines(texts: Sequence[NDArray[Any]]) -> Floats:
    """Between every two texts, each an array of terms, which count by log frequency times inverse text frequency."""
    size = len(texts)
    terms = np.unique(np.concatenate(texts), return_inverse=True)[1]
    keys, counts = np.unique(terms * size + np.repeat(np.arange(size), list(map(len, texts))), return_counts=True)
    terms, owners = np.divmod(keys, size)
    spans = np.bincount(terms)
    weights = (1 + np.log(counts)) * (1 + np.log((size + 1) / (spans[terms] + 1)))
    weights = (weights / np.sqrt(np.bincount(owners, weights**2))[owners]).astype(np.float32)

    is_common = spans >= _COMMON
    dense = np.zeros((size, int(is_common.sum())), np.float32)
    kept = is_common[terms]
    dense[owners[kept], np.cumsum(is_common)[terms[kept]] - 1] = weights[kept]
    products = dense @ dense.T
    for span in range(2, _COMMON):
        kept = spans[terms] == span
        rows, values = owners[kept].reshape(-1, span, 1), weights[kept].reshape(-1, span, 1)
        np.add.at(products.ravel(), (rows * size + rows.mT).ravel(), (values * values.mT).ravel())
    np.fill_diagonal(products, 1)
    return products
