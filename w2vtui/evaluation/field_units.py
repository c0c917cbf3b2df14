"""Which documents must be held out together, since one would give away the field of another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.fields import Fields
from w2vtui.evaluation import tf_idf
from w2vtui.evaluation.intervals import Numbers

Codes = NDArray[np.intp]
FEWEST_UNITS = 6
_NESTED = 0.25  # at most: how much the field varies within a unit, as a share of how much it varies overall
_RUN = 4  # words
_SKETCH = 48  # runs that stand for a document
_NEAR_COPY = 0.4  # the cosine of two sketches
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _variation(groups: Codes, values: Numbers, is_number: bool) -> float:
    """The mean difference between two documents of one group: its square, or 1 for another category."""
    sizes = np.bincount(groups).astype(float)
    if is_number:
        differences = sizes * np.bincount(groups, values**2) - np.bincount(groups, values) ** 2
    else:
        cells, counts = np.unique(groups + len(sizes) * values.astype(np.intp), return_counts=True)
        differences = sizes**2 - np.bincount(cells % len(sizes), counts**2.0, len(sizes))
    has_pairs = sizes > 1
    return float(np.sum(differences[has_pairs] / (sizes[has_pairs] - 1)) / sizes[has_pairs].sum())


def units_in_each(units: Codes, categories: Numbers) -> Codes:
    """For each document, how many units its category has."""
    codes, size = categories.astype(np.intp), int(units.max()) + 1
    return np.bincount(np.unique(codes * size + units) // size)[codes]


def _parts_categories(units: Codes, categories: Numbers) -> bool:
    """A field that only renames them would leave nothing of a category to learn it from."""
    parted = categories[units_in_each(units, categories) > 1]
    return 2 * len(parted) > len(categories) and bool(np.ptp(parted))


def nesting_field(others: Fields, values: Numbers, is_number: bool) -> tuple[str, Codes]:
    """The coarsest field that all but settles the values, as a president does a party, and each document's unit by it.

    With none, each document is a unit, as one with a blank always is.
    """
    alone = np.arange(len(values))
    overall = _variation(np.zeros(len(values), np.intp), values, is_number)
    found = [("", alone)]
    for name, column in others.columns.items():
        units = np.unique(np.where(column.codes, column.codes, -1 - alone), return_inverse=True)[1]
        is_grouping = FEWEST_UNITS <= units.max() + 1 < len(values)
        is_nested = is_grouping and _variation(units, values, is_number) <= _NESTED * overall
        if is_nested and (is_number or _parts_categories(units, values)):
            found.append((name, units))
    return min(found, key=lambda named: named[1].max())


def _sketch(ids: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """The least hashes of a text's runs of words. Two texts share as many of these as they do of their runs."""
    hashes = np.zeros(max(len(ids) - _RUN + 1, 1), np.uint64)
    for offset in range(min(_RUN, len(ids))):
        hashes = (hashes + ids[offset : offset + len(hashes)] + np.uint64(1)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return np.unique(np.sort(hashes)[: 8 * _SKETCH])[:_SKETCH]


def with_copies(units: Codes, texts: Sequence[NDArray[np.uint32]]) -> Codes:
    """The units, joined wherever two hold the same text or nearly."""
    is_copy = tf_idf.cosines(list(map(_sketch, texts))) >= _NEAR_COPY
    units = units.copy()
    for document in np.flatnonzero(is_copy.sum(axis=1) > 1):
        units[np.isin(units, units[is_copy[document]])] = units[document]
    return np.unique(units, return_inverse=True)[1]
