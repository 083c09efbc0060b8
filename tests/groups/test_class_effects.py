"""The shortcuts for many classes and for sparse values give what the long way gives."""

import numpy as np
import pytest
from scipy import sparse

from core.groups.class_effects import class_effects
from core.groups.markers import find_markers
from core.preparation.scale import Counts, Scale
from core.stats import sparse_sums

CODES = np.repeat([0, -1, 1, 2, 4, 0], [12, 5, 20, 1, 9, 3])


def logged_counts() -> tuple[np.ndarray, Scale]:
    rng = np.random.default_rng(0)
    rates, depths = rng.lognormal(0, 1, (6, 80)), rng.lognormal(0, 0.4, len(CODES))
    X = np.log2(1 + rng.poisson(rates[CODES] * depths[:, None]) / depths[:, None])
    X[:, 0], X[:, 1], X[:, 2] = 0, 3.3, 2.2 * (CODES == 1)
    return X, Scale("log2", Counts(1.0, depths))


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("unit", ["counts", "ln", "z"])
def test_all_classes_at_once_match_their_own_markers(stored, unit):
    X, scale = logged_counts()
    scale = scale if unit == "counts" else Scale(unit)
    found = dict(class_effects(stored(X), CODES, scale))
    assert list(found) == [0, 1, 4]
    for code, table in found.items():
        members = code == CODES
        expected = find_markers(X, members, (CODES >= 0) & ~members, scale=scale).table
        assert ("log2_fold_change" in table) == (unit != "z")
        np.testing.assert_allclose(table, expected[table.columns], rtol=1e-7, atol=1e-10)
        with_unlabelled = find_markers(X, members, scale=scale).table
        assert not np.allclose(table["effect"], with_unlabelled["effect"], equal_nan=True)


def test_sums_in_runs_match_dense_ones(monkeypatch):
    monkeypatch.setattr(sparse_sums, "RUN_VALUES", 1)
    X = logged_counts()[0]
    stored, members = sparse.csr_array(X), np.arange(6)[:, None] == CODES
    assert len(list(sparse_sums.row_runs(stored))) > 5
    np.testing.assert_allclose(sparse_sums.weighted_sums(members, stored), members @ X)
    sums = sparse_sums.class_sums(stored, CODES, 6, powers=2)
    np.testing.assert_allclose(sums, [members @ X, members @ X**2])
    np.testing.assert_array_equal(stored.toarray(), X)
