"""The tails and rates that spare us importing `scipy.stats`, against it."""

import numpy as np
import pytest
from scipy import stats

from core.stats.association import fisher_p_value, levels_p_value
from core.stats.inference import false_discovery_rate


@pytest.mark.parametrize("n", [4, 9, 60, 3000])
def test_fishers_test_is_twice_scipys_smaller_tail(n):
    rng = np.random.default_rng(n)
    for _ in range(30):
        members = rng.random(n) < rng.random()
        chosen = np.where(rng.random(n) < rng.random() / 2, members, rng.random(n) < rng.random())
        law, both = (n, chosen.sum(), members.sum()), (chosen & members).sum()
        tail = min(stats.hypergeom.sf(both - 1, *law), stats.hypergeom.cdf(both, *law))
        expected = pytest.approx(min(1, 2 * tail), rel=1e-8, abs=1e-300)
        assert fisher_p_value(chosen, members) == expected
        assert levels_p_value(chosen.astype(int), members) == expected


@pytest.mark.parametrize("n", [0, 1, 7, 500])
def test_false_discovery_rates_are_scipys_with_ties_and_gaps(n):
    rng = np.random.default_rng(n)
    p_values = np.append((rng.random(n) ** 3).round(3), [np.nan] * 2)
    rng.shuffle(p_values)
    tested, rates = ~np.isnan(p_values), false_discovery_rate(p_values)
    assert rates[tested] == pytest.approx(stats.false_discovery_control(p_values[tested]))
    assert np.isnan(rates[~tested]).all()
