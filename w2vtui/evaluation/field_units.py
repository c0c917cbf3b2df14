"""Documents that would give away the field of another: those of one unit, and near-copies."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.fields import Fields
from w2vtui.evaluation import tf_idf
from w2vtui.evaluation.intervals import Numbers

Codes = NDArray[np.intp]
FEWEST_UNITS = 6
_FEWEST_EFFECTIVE = 4
_NESTED = 0.25  # at most: how much the field varies within a unit, as a share of how much it varies overall
_LOOSELY_NESTED = 0.5  # will do for many units, such as authors for a year; a few such would be topics
_MANY_UNITS = 20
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


def _effective_count(units: Codes) -> float:
    """As many equal units as these amount to: two large ones and a few strays are still about two."""
    return float(len(units) ** 2 / np.sum(np.bincount(units) ** 2.0))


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
        count = _effective_count(units)
        most = overall * (_NESTED if count < _MANY_UNITS else _LOOSELY_NESTED)
        is_grouping = FEWEST_UNITS <= units.max() + 1 < len(values) and count >= _FEWEST_EFFECTIVE
        is_nested = is_grouping and _variation(units, values, is_number) <= most
        if is_nested and (is_number or _parts_categories(units, values)):
            found.append((name, units))
    return min(found, key=lambda named: _effective_count(named[1]))


def _sketch(ids: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """The least hashes of a text's runs of words. Two texts share as many of these as they do of their runs."""
    hashes = np.zeros(max(len(ids) - _RUN + 1, 1), np.uint64)
    for offset in range(min(_RUN, len(ids))):
        hashes = (hashes + ids[offset : offset + len(hashes)] + np.uint64(1)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return np.unique(np.sort(hashes)[: 8 * _SKETCH])[:_SKETCH]


def renumbered(texts: Sequence[NDArray[np.uint32]]) -> list[NDArray[np.uint32]]:
    """With each word numbered by its first use among them, so that no other text has a say in hashes or rounding."""
    ids = np.concatenate(texts)
    first_use = np.full(int(ids.max(initial=0)) + 1, len(ids), np.uint32)
    np.minimum.at(first_use, ids, np.arange(len(ids), dtype=np.uint32))
    return [first_use[text] for text in texts]


def originals(texts: Sequence[NDArray[np.uint32]]) -> Codes:
    """The places of the texts that are left when one stands for all its near-copies.

    To hold copies out together instead would chain units into one, wherever stock phrases are common.
    """
    is_copy = tf_idf.cosines(list(map(_sketch, renumbered(texts)))) >= _NEAR_COPY
    is_kept = np.zeros(len(texts), bool)
    for text in np.random.default_rng(0).permutation(len(texts)):
        is_kept[text] = not (is_copy[text] & is_kept).any()
    return np.flatnonzero(is_kept)
