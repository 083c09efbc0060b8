"""The one AUC, the one standardiser and Fisher's test, against scikit-learn and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from core.stats.association import fisher_p_value
from core.stats.inference import auc, false_discovery_rate
from core.stats.scaling import standardised

X = np.random.default_rng(0).normal(size=(30, 6)).round(1)
MEMBERS = np.random.default_rng(1).random((30, 6)) < 0.4


def test_auc_with_ties_and_one_mask_or_a_mask_per_column():
    assert_allclose(auc(X, MEMBERS), list(map(roc_auc_score, MEMBERS.T, X.T)))
    assert_allclose(auc(X, MEMBERS[:, 0]), [roc_auc_score(MEMBERS[:, 0], x) for x in X.T])


@pytest.mark.parametrize("sign", [-1, 1])
def test_auc_ranks_infinite_scores(sign):
    far = sign * X > 0
    expected = auc(np.where(far, sign * 99.0, X), MEMBERS)
    assert_allclose(auc(np.where(far, sign * np.inf, X), MEMBERS), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_dense_and_sparse_matrices_are_scaled_alike(dtype):
    values = np.column_stack([X.clip(0), np.full(30, 0.1)]).astype(dtype)
    expected = StandardScaler().fit_transform(values.astype(float))
    full, stored = standardised(values), standardised(sparse.csr_matrix(values))
    assert full.dtype == stored.dtype == dtype and sparse.issparse(stored)
    assert_allclose(full, expected, atol=1e-5)
    assert_allclose(stored.toarray() - stored.toarray().mean(axis=0), expected, atol=1e-5)


def test_fishers_test_is_twice_the_smaller_tail():
    chosen, members = X[:, 0] > 0, X[:, 0] + X[:, 1] > 0
    table = stats.contingency.crosstab(chosen, members).count
    expected = 2 * stats.fisher_exact(table, alternative="greater").pvalue
    assert fisher_p_value(chosen, members) == pytest.approx(expected)
    assert fisher_p_value(~chosen, members) == pytest.approx(expected)


def test_untested_genes_do_not_count_towards_the_false_discovery_rate():
    assert_allclose(false_discovery_rate(np.array([0.01, np.nan, 0.04])), [0.02, np.nan, 0.04])
    assert np.isnan(false_discovery_rate(np.full(2, np.nan))).all()
