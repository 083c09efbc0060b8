"""Subtypes among single cells."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import core
from benchmarks.cell_types import CLUSTER_FREE, RARE, scores, simulated
from core.geometry.search import rough_neighbours
from core.subtypes import subtype_steps
from core.subtypes.cells.components import components
from core.subtypes.cells.gaps import gap_score


def cells(kind, n=400, seed=0):
    study, types = simulated(kind, n, seed, genes=800)
    return core.prepare(study).values, types


def test_blood_cells_are_typed_as_well_as_by_leiden_with_results_on_the_way():
    study = core.load_example("pbmc")
    steps = [found for *_, found in subtype_steps(core.prepare(study).values) if found]
    found = steps[-1]
    _, rand, rare = scores(found.labels, study.obs["cell type"].to_numpy(str), "CD34+")
    assert rand >= 0.515 and rare == 1
    assert 0 < steps[0].n_splits < found.n_splits < len(found.splits)
    assert next(split for split in found.splits if split.members.sum() == 13).verdict.distinct
    assert ((found.consensus > 0) & (found.consensus < 1)).any()


def test_a_rare_type_is_found_whatever_the_order_copies_and_donors():
    X, types = cells("types")
    found = core.find_subtypes(X)
    # So few cells and genes leave no gap between the two close relatives, 0 and 1.
    _, rand, rare = scores(found.labels, np.where(types == 1, 0, types), RARE)
    assert rand > 0.8 and rare > 0.9
    rows = np.random.default_rng(0).permutation(np.r_[0:400, [200] * 30])
    again = core.find_subtypes(X[rows], pd.DataFrame({"patient": rows % 3}))
    assert scores(again.labels, found.labels[rows].astype(str), None)[1] > 0.95
    assert any(split.firm for split in again.splits)


@pytest.mark.parametrize("kind", CLUSTER_FREE)
def test_cluster_free_counts_have_no_subtypes(kind):
    found = core.find_subtypes(cells(kind, 300)[0])
    assert found.splits and not found.n_splits and set(found.labels) == {None}


def test_a_batch_of_cells_is_named_and_can_be_set_aside():
    X, _ = cells("one state")
    X, second = X.toarray(), np.arange(400) % 2 == 1
    X[np.ix_(second, np.argsort(X.mean(axis=0))[-60:])] *= 0.3
    X, sheet = sparse.csr_array(X), pd.DataFrame({"batch": np.where(second, "b", "a")})
    found = core.find_subtypes(X, sheet)
    assert found.n_splits == 1 and found.splits[0].cause == "batch"
    assert not core.find_subtypes(X, sheet, set_aside=["batch"]).n_splits


def test_the_shortcuts_for_many_cells_find_the_same_types(monkeypatch):
    X, types = cells("types", 700)
    monkeypatch.setattr("core.subtypes.cells.leiden.LISTED", 300)
    monkeypatch.setattr("core.subtypes.cells.components.MOST_FITTED", 500)
    assert scores(core.find_subtypes(X).labels, types, RARE)[1] > 0.85


def test_rare_cells_find_one_another_despite_short_lists(monkeypatch):
    points, rare = np.random.default_rng(0).normal(size=(6000, 50)), np.arange(6000) % 400 == 0
    points[rare, 0] += 9
    kin = rare[cdist(points[rare], points).argsort(axis=1)[:, :10]].sum()
    assert rare[rough_neighbours(points, 10, 300)[rare]].sum() >= 0.9 * kin
    monkeypatch.setattr("core.geometry.search.LONELY", 0)
    assert rare[rough_neighbours(points, 10, 300)[rare]].sum() < 0.8 * kin


def test_a_cut_through_one_cloud_is_no_gap():
    points = np.random.default_rng(0).normal(size=(600, 50))
    upper = points[:, 0] > 0
    assert gap_score(points[upper], points[~upper]) < 0
    assert gap_score(points[:300] + 5 * np.eye(50)[0], points[300:]) > 2.5


def test_a_wide_matrix_is_not_made_dense():
    X = sparse.random_array((2000, 50_000), density=0.002, format="csr", dtype="f4", rng=0)
    tracemalloc.start()
    components(X, np.arange(2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.shape[0] * X.shape[1] / 2
