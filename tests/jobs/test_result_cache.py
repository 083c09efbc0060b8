"""What stays in an analysis's memory."""

import numpy as np

import core
from core.analysis.cache import MemoryCache
from core.common.memory import Memory, footprint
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


def test_a_matrix_with_three_names_is_charged_once():
    X = np.zeros((100, 100))
    assert footprint({"values": X, "measured": X, "uncorrected": X}) == X.nbytes
    assert footprint({"values": X, "measured": X.copy()}) == 2 * X.nbytes


def test_pathways_leave_the_prepared_values_of_a_study_that_fills_the_memory():
    cache = MemoryCache()
    cache.working = Memory(max_bytes=0, max_entries=64)
    analysis = core.Analysis(core.load_example("chiaretti"), cache=cache)
    prepared, geometry = analysis.prepared, analysis.geometry
    analysis.pathway_line(analysis.classes.names[0])
    assert analysis.prepared is prepared
    assert analysis.geometry is geometry
    for number in range(4):
        analysis.from_values(f"large {number}", lambda: np.zeros(9))
    assert analysis.prepared is not prepared
