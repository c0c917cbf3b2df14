"""The permutation test of whether one group of units says a word more than the other."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import HALF_WEIGHT_AT
from w2vtui.analysis.effects import log_ratio_of_rates
from w2vtui.analysis.group_test import Splits, Tested, in_parts, p_values
from w2vtui.model.tables import Floats
from w2vtui.stats import false_discovery_rates


def _departures(counts: Floats, lengths: Floats, splits: Splits, signs: Floats) -> tuple[Floats, Floats]:
    """For each word and split: how far side A's uses lie from its due, over the spread that these units would give.

    Then the same for the real split, with each column of `signs` given to the units' residuals. A word of one unit,
    such as a name, scores about 1 however often it is used.
    """

    def in_stratum(values: Floats) -> Floats:
        return np.asarray((values @ splits.is_member.T)[..., splits.stratum_of])

    expected = in_stratum(counts) * (lengths / in_stratum(lengths))
    # The scale is linear for a few uses, so that short units are not marked down, and logarithmic for many.
    scales = 1 / (expected + HALF_WEIGHT_AT)
    seen, due = np.log1p(counts * scales), np.log1p(expected * scales)
    shares = due / np.maximum(in_stratum(due), 1e-20)
    residuals = seen - shares * in_stratum(seen)
    # Units that all lack a word agree, but that is no surer than Poisson's law allows.
    variances = residuals**2 + expected * (scales / (1 + expected * scales)) ** 2
    usual = shares.sum(axis=0) + 1e-9  # these words are about as common as each other
    sides = splits.in_a - in_stratum(splits.in_a.T * (usual / in_stratum(usual))).T
    spreads = np.sqrt(np.maximum(variances @ sides**2, 1e-12))
    return np.abs(residuals @ sides) / spreads, np.abs(residuals * sides[:, 0] / spreads[:, :1] @ signs)


def run_rate_test(
    counts: NDArray[np.int64],
    lengths: NDArray[np.int64],
    is_a: NDArray[np.bool_],
    strata: NDArray[np.intp],
    progress: Callable[[float], None],
) -> Tested:
    """`counts` is by word and unit, the commonest word first, and `lengths` gives each unit's tokens."""
    splits = Splits(is_a, strata)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), splits.in_a.shape)
    signs[:, 0] = 1
    z, flipped = np.empty((2, len(counts), signs.shape[1]), np.float32)
    for part in in_parts(len(counts), progress):
        z[part], flipped[part] = _departures(counts[part].astype(np.float32), lengths.astype(np.float32), splits, signs)
    # Shuffles pass too many words when one side's units are much the longer. Flipped signs keep each on its side.
    p = np.maximum(p_values(z), p_values(flipped))
    effects = log_ratio_of_rates(counts, lengths, splits.cells)
    return Tested(z[:, 0].astype(float), p, false_discovery_rates(p), effects)
