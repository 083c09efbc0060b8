"""Ranks within a sample, against SciPy's."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import rankdata

from core.prediction.transfer.matching import Columns
from core.prediction.transfer.ranks import GAP, STEPS, rank_blocks, rank_steps

VALUES = st.sampled_from([-0.0, 1.0, -2.0, np.nan, np.inf]) | st.floats(-1e6, 1e6, width=32)
SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=12)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(arrays(np.float64, SHAPES, elements=VALUES, fill=st.just(0.0)))
def test_ties_gaps_and_zeros_are_ranked_as_scipy_ranks_them(values):
    steps, known = rank_steps(values), np.isfinite(values)
    assert_array_equal(steps == GAP, ~known)
    for row, own, measured in zip(values, steps, known, strict=True):
        shares = (rankdata(row[measured]) - 0.5) / max(measured.sum(), 1)
        assert_allclose(own[measured] + 0.5, shares * STEPS, atol=0.51)


def test_a_row_is_ranked_alike_among_sparse_and_among_full_ones():
    rng = np.random.default_rng(0)
    thin = rng.integers(-2, 5, (20, 300)) * (rng.random((20, 300)) < 0.1)
    among_full = rank_steps(np.vstack([thin[:1], rng.normal(size=(20, 300))]))
    assert_array_equal(rank_steps(thin.astype(float))[0], among_full[0])


def test_a_gene_reads_its_brightest_probe_in_any_kind_of_matrix():
    X, columns = np.array([[1, 9, 5, 0], [7, 2, 5, 6]]), Columns.of([[0, 1], [2], [3]])
    expected = rank_steps(np.array([[9.0, 5, 0], [7, 5, 6]]))
    for matrix in (X, np.asfortranarray(X), X.astype(np.float16), sparse.csc_array(X)):
        assert_array_equal(np.vstack(list(rank_blocks(matrix, columns))), expected)
    assert_array_equal(next(rank_blocks(X, columns, np.array([1, 0]))), expected[::-1])
