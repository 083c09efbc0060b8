import numpy as np
import pytest
from scipy import sparse, stats

from core.stats.contrasts import class_moments, order_by_t, round_robin, t_statistics


def study():
    rng = np.random.default_rng(0)
    X = rng.poisson(1.5, (40, 30)).astype(float)
    return X, np.tile([0, 1, 2, -1], 10)


@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array, sparse.csc_matrix])
def test_t_is_welchs_with_divisor_n(form):
    X, codes = study()
    found = t_statistics(class_moments(form(X), codes))
    for code in range(3):
        a, b = X[codes == code], X[(codes != code) & (codes >= 0)]
        expected = stats.ttest_ind_from_stats(
            a.mean(0), a.std(0), len(a), b.mean(0), b.std(0), len(b), equal_var=False
        )
        np.testing.assert_allclose(found[code], expected.statistic, atol=1e-9)


def test_rest_describes_the_other_classes():
    X, codes = study()
    rest = class_moments(X + 1e8, codes).rest()
    np.testing.assert_allclose(rest.means[0] - 1e8, X[codes > 0].mean(0), atol=1e-6)
    np.testing.assert_allclose(rest.variances[0], X[codes > 0].var(0), atol=1e-6)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_constant_gene_scores_zero_and_a_perfect_one_comes_first(form):
    X, codes = study()
    X[:, 0], X[:, 5] = 0.1, codes == 0
    t = t_statistics(class_moments(form(X), codes))
    assert np.isfinite(t).all() and not t[:, 0].any()
    assert order_by_t(form(X), codes)[0] == 5


def test_rows_take_turns_and_a_repeat_is_skipped():
    scores = np.array([[9, 8, 7, 0, 0], [9, 0, 0, 8, 1]])
    assert round_robin(scores).tolist() == [0, 1, 3, 2, 4]


def test_one_row_is_a_stable_sort_of_any_signs():
    scores = np.random.default_rng(1).normal(size=(1, 5000)).round(1)
    scores[0, :2] = -np.inf, np.inf
    assert (round_robin(scores) == np.argsort(-scores[0], kind="stable")).all()
