"""What NumPy 1 does otherwise. On Windows its whole numbers have 32 bits, which these tests give by hand."""

import numpy as np
import pytest

from w2vtui.analysis.periods import pairs_of
from w2vtui.stats import dots


@pytest.mark.parametrize("shapes", [((7,), (7,)), ((5, 7), (7,)), ((3, 5, 7), (3, 1, 7)), ((0, 7), (0, 7))])
def test_dots_run_along_the_last_axis_and_keep_the_type(shapes):
    a, b = (np.random.default_rng(seed).random(shape, np.float32) for seed, shape in enumerate(shapes))
    assert dots(a, b).dtype == np.float32
    np.testing.assert_allclose(dots(a, b), (a * b).sum(axis=-1), rtol=1e-5)


def test_pairs_of_large_numbers_do_not_wrap_round():
    periods, units = np.array([[0, 2**16], [2**16 - 1, 2**16 - 1]], np.int32)
    numbers, period_of_pair = pairs_of(periods, units)
    assert (numbers.tolist(), period_of_pair.tolist()) == ([0, 1], [0, 2**16])
