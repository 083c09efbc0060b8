"""What stays in an analysis's memory."""

import numpy as np

from core.analysis.cache import MemoryCache
from core.common.memory import footprint
from core.geometry import Geometry


def test_large_tables_push_out_one_another_and_no_finished_job():
    cache, made = MemoryCache(), []
    cache.get("search", lambda: made.append("search") or 1)
    for table in range(8):
        cache.results.get(table, lambda: np.broadcast_to(0.0, 2**23))
    assert 0 not in cache.results
    assert cache.get("search", lambda: made.append("again") or 2) == 1
    assert made == ["search"]


def test_a_subsample_of_a_large_geometry_is_charged_for_its_own_rows():
    X = np.random.default_rng(0).normal(size=(3000, 60))
    whole = Geometry(X, exact=False)
    part = whole.subset(np.arange(0, 3000, 30))
    assert footprint(part) < X.nbytes / 10 < footprint(whole)
    np.testing.assert_array_equal(part.subset([1, 2, 5]).X, X[[30, 60, 150]])
