"""The large strategy against the exact one, and against scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.stats import spearmanr
from sklearn.neighbors import NearestNeighbors

from benchmarks.common import axis_agreement
from benchmarks.synthetic import factor_study, swiss_roll
from core import Geometry, InputError, embed
from core.common import threads
from core.embeddings import eigensolvers, gene_loadings, layouts, lobpcg
from core.geometry import EXACT_SAMPLES, METRICS, reduced, search
from core.geometry.graphs import undirected_graph
from core.geometry.paths import paths_from
from core.stats import sparse_sums
from tests.embeddings.shapes import assert_same_picture


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("genes", "floor"), [(200, 9), (3500, 11.5)], ids=["scatter", "krylov"])
@pytest.mark.parametrize("convert", [np.array, np.float32, sparse.csr_array])
def test_components_shares_and_loadings_are_the_exact_ones(metric, genes, floor, convert):
    X = np.maximum(factor_study(300, genes) - floor, 0)
    exact, large = Geometry(X, metric), Geometry(convert(X), metric, exact=False)
    ours, theirs = embed(large, "pca"), embed(exact, "pca")
    assert_same_picture(ours.coords, theirs.coords, 1e-4)
    np.testing.assert_allclose(ours.variance_shares, theirs.variance_shares, rtol=1e-4)
    assert_same_picture(gene_loadings(large), gene_loadings(exact), 1e-4)
    assert "first 50 principal components" in ours.notes[0]
    assert not theirs.notes


def test_landmark_mds_follows_exact_mds():
    X = factor_study(1200, 300)
    ours = embed(Geometry(X, "correlation", exact=False), "mds")
    assert axis_agreement(ours.coords, embed(Geometry(X, "correlation"), "mds").coords).min() > 0.99
    assert "landmarks" in ours.notes[-1]


@pytest.mark.parametrize("copies", [0, 1500])
def test_the_short_list_finds_nearly_all_neighbours(monkeypatch, copies):
    monkeypatch.setattr(search, "COMPLETE_SEARCH", 0)
    monkeypatch.setattr(search, "CANDIDATES", 1000)
    monkeypatch.setattr(search, "CELL_SIZE", 50)
    X = factor_study(4000, 40)
    X[:copies] = X.mean(axis=0)
    ours = Geometry(X, exact=False).neighbours(10)[1][copies:]
    theirs = NearestNeighbors(n_neighbors=10).fit(X).kneighbors()[0][copies:]
    assert 0.9 < (ours <= theirs[:, -1:] * (1 + 1e-9)).mean() < 1


@pytest.mark.parametrize("noise", [0.05, 3])
def test_only_a_sheet_goes_to_the_tree_and_either_search_is_complete(noise):
    geometry = Geometry(swiss_roll(3000, 40, noise)[0], exact=False)
    theirs = NearestNeighbors(n_neighbors=10).fit(geometry.X).kneighbors(return_distance=False)
    assert search._suits_a_tree(geometry.span, 11) == (noise < 1)
    assert np.array_equal(geometry.neighbours(10)[0], theirs)


@pytest.fixture(scope="module")
def roll():
    X, along = swiss_roll(9000, 60)
    return Geometry(X), along


@pytest.mark.parametrize("method", ["isomap", "lle", "lem"])
def test_a_large_roll_is_unrolled_without_a_table_of_all_pairs(roll, method):
    geometry, along = roll
    tracemalloc.start()
    coords = embed(geometry, method).coords
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert abs(spearmanr(coords[:, 0], along)[0]) > 0.98
    assert peak < 2 * geometry.n**2  # a quarter of one such table


def test_tables_of_all_pairs_need_a_subset_which_is_exact(roll):
    geometry = roll[0]
    assert not geometry.exact
    with pytest.raises(InputError, match="Take a subset"):
        _ = geometry.gram
    part = geometry.subset(np.arange(0, 9000, 30))
    assert part.exact
    np.testing.assert_allclose(part.gram, Geometry(geometry.X[::30]).gram)
    assert not geometry.subset(np.arange(EXACT_SAMPLES + 1)).exact


def test_lle_by_products_alone_finds_the_same_axes_or_says_that_it_stopped(monkeypatch):
    geometry = Geometry(factor_study(800, 100))
    factorised = embed(geometry, "lle").coords
    monkeypatch.setattr(eigensolvers, "EXACT_SAMPLES", 0)
    monkeypatch.setattr(eigensolvers, "WIDEST_CUT", 0)
    finished = embed(geometry, "lle")
    assert axis_agreement(finished.coords, factorised).min() > 0.999
    assert not finished.notes
    monkeypatch.setattr(lobpcg, "MOST_WORK", 0)
    monkeypatch.setattr(lobpcg, "FEWEST_STEPS", 2)
    stopped = embed(geometry, "lle")
    assert axis_agreement(stopped.coords, factorised).min() < 0.999
    assert "LLE is approximate" in stopped.notes[0]


@pytest.mark.parametrize("method", ["lda", "mmp", "tsne"])
def test_large_classes_are_drawn_apart(method, monkeypatch):
    monkeypatch.setattr(layouts, "LANDMARKS", 300)
    rng = np.random.default_rng(0)
    classes = rng.integers(4, size=EXACT_SAMPLES + 200)
    X = sparse.csr_array(rng.poisson(rng.gamma(0.4, 1, (4, 150))[classes]))
    labels = np.where(rng.random(len(classes)) < 0.2, classes, np.nan)
    coords = embed(Geometry(X), method, labels=labels).coords
    nearest = NearestNeighbors(n_neighbors=1).fit(coords).kneighbors(return_distance=False)[:, 0]
    assert (classes[nearest] == classes).mean() > 0.98


def test_a_piece_has_the_neighbours_that_a_new_search_finds():
    X = factor_study(1500, 30)
    X[:900, 0] += 9
    geometry = Geometry(X, exact=False)
    members = np.flatnonzero(X[:, 0] > np.median(X[:900, 0]) - 6)
    assert not np.isin(geometry.neighbours(32)[0][members], members).all()
    piece, alone = geometry.piece(members), geometry.subset(members, refine=False)
    assert piece._inherited_neighbours(32) is not None
    np.testing.assert_array_equal(piece.neighbours(32)[0], alone.neighbours(32)[0])
    np.testing.assert_allclose(piece.neighbours(32)[1], alone.neighbours(32)[1])


@pytest.mark.parametrize(
    "X", [factor_study(900, 30), swiss_roll(3000, 5)[0]], ids=["cloud", "roll"]
)
def test_paths_from_landmarks_are_the_shortest(X):
    graph, sources = undirected_graph(*Geometry(X).neighbours(8)), np.arange(0, 900, 9)
    shortest = dijkstra(graph, indices=sources)
    np.testing.assert_allclose(paths_from(graph, sources), shortest, atol=1e-3 * shortest.max())


@pytest.mark.parametrize(("kappa", "filtered"), [(10, True), (300, False)])
def test_lem_through_a_filter_finds_the_same_axes(monkeypatch, kappa, filtered):
    geometry, found, by_filter = Geometry(factor_study(700, 100)), [], eigensolvers._by_filter
    plain = embed(geometry, "lem", kappa=kappa).coords
    monkeypatch.setattr(eigensolvers, "FEWEST_FILTERED", 0)
    monkeypatch.setattr(
        eigensolvers, "_by_filter", lambda *given: found.append(by_filter(*given)) or found[0]
    )
    assert_same_picture(embed(geometry, "lem", kappa=kappa).coords, plain, 1e-5)
    assert (found[0] is not None) == filtered


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_threads_change_no_digit(monkeypatch, convert):
    monkeypatch.setattr(search, "COMPLETE_SEARCH", 0)
    monkeypatch.setattr(search, "CANDIDATES", 1000)
    monkeypatch.setattr(sparse_sums, "RUN_VALUES", 20_000)
    X, results = convert(np.maximum(factor_study(EXACT_SAMPLES + 500, 120) - 9, 0)), []
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        with threads.one_blas_thread():
            results.append(embed(Geometry(X), "isomap").coords)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_axes_begun_on_a_few_samples_are_those_of_all(monkeypatch, metric, convert):
    X = np.maximum(factor_study(1500, 300) - 8, 0)
    exact = Geometry(X, metric).principal_coordinates(6)
    monkeypatch.setattr(reduced, "LONG_SCATTER", 0)
    monkeypatch.setattr(reduced, "FITTED", 150)
    ours = Geometry(convert(X), metric, exact=False).principal_coordinates(6)
    assert 0.999 < axis_agreement(ours, exact).min() < 1 - 1e-9
    backwards = Geometry(convert(X[::-1]), metric, exact=False).principal_coordinates(6)
    assert_same_picture(backwards[::-1], ours, 1e-6)
