import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vtui.vectors import top_k as module


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 30), st.integers(0, 35))
def test_tiles_give_what_a_stable_sort_of_all_scores_gives(seed, query_count, row_count, k):
    random = np.random.default_rng(seed)
    # Small whole numbers make the products exact, and ties common.
    queries, rows = (random.integers(-2, 3, (count, 3)).astype(np.float32) for count in (query_count, row_count))
    scale, bias = (random.choice(np.float32(values), row_count) for values in ([1, 2], [0, 0, 1, -np.inf]))
    own = random.integers(-1, row_count, query_count)
    expected = queries @ rows.T * scale + bias
    expected[own[:, None] == np.arange(row_count)] = -np.inf
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "QUERIES_AT_ONCE", 5)
        patch.setattr(module, "ROWS_AT_ONCE", 7)
        blocks = list(module.top_k(queries, rows, k, scale=scale, bias=bias, own=own))
    assert [start for start, _, _ in blocks] == list(range(0, query_count, 5))
    found, scores = (np.concatenate([block[part] for block in blocks]) for part in (1, 2))
    order = np.argsort(-expected, kind="stable")[:, :k]
    assert np.array_equal(scores, np.take_along_axis(expected, order, 1))
    assert np.array_equal(found[scores > -np.inf], order[scores > -np.inf])
