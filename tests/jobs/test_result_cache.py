"""What stays in an analysis's memory."""

import numpy as np

from core.analysis.cache import MemoryCache


def test_large_tables_push_out_one_another_and_no_finished_job():
    cache, made = MemoryCache(), []
    cache.get("search", lambda: made.append("search") or 1)
    for table in range(8):
        cache.results.get(table, lambda: np.broadcast_to(0.0, 2**23))
    assert 0 not in cache.results
    assert cache.get("search", lambda: made.append("again") or 2) == 1
    assert made == ["search"]
