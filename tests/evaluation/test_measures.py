import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.manifold import trustworthiness
from sklearn.metrics import balanced_accuracy_score, silhouette_score
from sklearn.preprocessing import minmax_scale

import core
from core.evaluation.measures import balanced_accuracy, validity
from core.evaluation.neighbourhoods import Neighbourhoods
from core.stats.inference import holm, paired_t, signed_rank, wilson_lower


def test_the_five_measures_on_a_worked_example():
    # Scaled, class a lies at 0, 0.1 and 0.5 on the first axis, and class b at (1, 0) and (1, 1).
    coords = np.array([[0, 5], [1, 5], [5, 5], [10, 5], [10, 9.0]])
    found = validity(coords, np.array([0, 0, 0, 1, 1]), ("a", "b", "absent"), [1, 2])
    assert found["icd"] == pytest.approx([0.8, np.hypot(0.8, 0.5)])
    assert found["radius:a"] == pytest.approx([0.2, 0.2])
    assert found["spread:a"] == pytest.approx([np.std([0.2, 0.1, 0.3])] * 2)
    assert found["radius:b"] == pytest.approx([0, 0.5])
    assert found["spread:b"] == pytest.approx([0, 0])
    assert np.isnan(found["radius:absent"]).all()


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.integers(8, 60), st.integers(2, 4))
def test_measures_agree_with_scikit_learn(seed, n, classes):
    rng = np.random.default_rng(seed)
    codes = np.concatenate([np.arange(classes), rng.integers(classes - 1, size=n - classes)])
    X = rng.normal(size=(n, 6)) * rng.uniform(0.1, 10, size=6)
    found = validity(X, codes, tuple("abcd"[:classes]), [2, 4])
    assert found["silhouette"][1] == pytest.approx(silhouette_score(minmax_scale(X[:, :4]), codes))
    guess = rng.permutation(codes)
    assert balanced_accuracy(guess == codes, codes) == pytest.approx(
        balanced_accuracy_score(codes, guess)
    )
    reference = Neighbourhoods(core.Geometry(X))
    kept, k = reference.per_sample(X, [2]), reference.k
    assert kept["trustworthiness"].mean() == pytest.approx(
        trustworthiness(X, X[:, :2], n_neighbors=k)
    )
    assert kept["continuity"].mean() == pytest.approx(trustworthiness(X[:, :2], X, n_neighbors=k))


def test_a_collapsed_picture_keeps_no_neighbours_even_in_a_sorted_file():
    X = np.sort(np.random.default_rng(0).normal(size=(120, 1)), axis=0)
    kept = Neighbourhoods(core.Geometry(X)).per_sample(np.zeros((120, 2)), [2])
    assert max(scores.mean() for scores in kept.values()) < 0.6


def test_paired_tests_agree_with_scipy_and_the_correction_widens_them():
    gains = np.random.default_rng(0).normal(0.5, size=10)
    assert paired_t(gains) == pytest.approx(stats.ttest_1samp(gains, 0).pvalue)
    shrunk = stats.ttest_1samp(gains, 0).statistic / np.sqrt(1 + 10 * 2)
    assert paired_t(gains, overlap=2) == pytest.approx(2 * stats.t.sf(shrunk, 9))
    assert signed_rank(np.arange(1.0, 10)) == pytest.approx(2 / 2**9)
    assert paired_t(np.zeros(5)) == signed_rank(np.zeros(5)) == 1


@pytest.mark.parametrize("hits", [0, 13, 20])
def test_the_lower_limit_is_wilsons(hits):
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson").low
    assert wilson_lower(hits / 20, 20) == pytest.approx(expected, abs=1e-12)


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
