import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from core import Geometry, InputError, embed
from core.geometry import METRICS
from core.geometry.graphs import undirected_graph
from core.geometry.paths import shortest_paths
from tests.embeddings.shapes import study

small_whole_numbers = arrays(
    np.int8,
    array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=14),
    elements=st.integers(-3, 3),
)


@pytest.mark.parametrize("metric", METRICS)
def test_distances_neighbours_and_graph_are_scikit_learns(metric):
    X = study()[0]
    geometry = Geometry(X, metric)
    np.testing.assert_allclose(geometry.distances, pairwise_distances(X, metric=metric), atol=1e-9)
    for k in (3, 40):
        distances, indices = NearestNeighbors(n_neighbors=k, metric=metric).fit(X).kneighbors()
        assert np.array_equal(geometry.neighbours(k)[0], indices)
        np.testing.assert_allclose(geometry.neighbours(k)[1], distances)
        listed = kneighbors_graph(X, k, metric=metric)
        assert np.array_equal(geometry.graph(k).toarray(), listed.maximum(listed.T).toarray())


@pytest.mark.parametrize("offset", [0, 10, 1e3, 1e7])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_gram_keeps_its_precision(offset, scale):
    X = np.round(study(genes=5000)[0])
    centred = X - X.mean(axis=0)
    gram = Geometry((X + offset) * scale).gram / scale**2
    np.testing.assert_allclose(gram, centred @ centred.T, atol=1e-9 * gram.max())


@pytest.mark.parametrize("far", [slice(1), slice(20)], ids=["one sample", "a group"])
def test_samples_far_away_cost_the_near_ones_no_precision(far):
    X = study()[0]
    X[far] += 1e9
    np.testing.assert_allclose(Geometry(X).distances, squareform(pdist(X)), rtol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(small_whole_numbers, st.integers(1, 15), st.booleans())
def test_neighbours_are_the_nearest_others_whatever_the_ties(X, k, exact):
    indices, distances = Geometry(X, exact=exact).neighbours(k)
    true = squareform(pdist(X)) + np.diag(np.full(len(X), np.inf))
    nearest = np.sort(true, axis=1)[:, : min(k, len(X) - 1)]
    np.testing.assert_allclose(distances, nearest, atol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(true, indices, axis=1), nearest)
    # Reversing the rows picks neighbours with the same values.
    reversed_indices = Geometry(X[::-1], exact=exact).neighbours(k)[0]
    assert np.array_equal(X[::-1][reversed_indices][::-1], X[indices])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(small_whole_numbers, st.integers(1, 6), st.sampled_from(METRICS), st.booleans())
def test_any_small_matrix_gets_finite_pictures(X, kappa, metric, exact):
    geometry = Geometry(X, metric, exact=exact)
    for method in ("pca", "lda", "mds", "isomap", "lle", "lem", "mmp"):
        coords = embed(geometry, method, 3, kappa, np.arange(len(X)) % 2).coords
        assert coords.shape == (len(X), 3)
        assert np.isfinite(coords).all()


@pytest.mark.parametrize("metric", METRICS)
def test_a_subset_is_the_geometry_of_those_rows(metric):
    X = study()[0]
    mask = np.arange(len(X)) % 4 > 0
    part, direct = Geometry(X, metric).subset(mask).subset([9, 2, 5, 20]), X[mask][[9, 2, 5, 20]]
    assert np.array_equal(part.X, direct)
    np.testing.assert_allclose(part.gram, Geometry(direct, metric).gram)
    np.testing.assert_allclose(part.principal(3)[0], Geometry(direct, metric).principal(3)[0])


def test_span_and_principal_axes_rebuild_the_gram_matrix():
    geometry = Geometry(study(20, genes=6)[0])
    vectors, values = geometry.principal(10)
    assert geometry.span.shape == (20, 6)
    assert np.count_nonzero(values) == 6
    np.testing.assert_allclose(geometry.span @ geometry.span.T, geometry.gram, atol=1e-9)
    np.testing.assert_allclose(vectors * values @ vectors.T, geometry.gram, atol=1e-9)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_a_flat_sample_is_unrelated_to_all_others(convert):
    X = study()[0]
    X[3] = 0.1
    geometry = Geometry(convert(X), "correlation")
    np.testing.assert_allclose(np.delete(geometry.distances[3], 3), 1)
    assert "no correlation" in geometry.notes[0]
    assert not Geometry(X).notes


@pytest.mark.parametrize(("n", "genes", "k"), [(120, 300, 3), (400, 300, 10), (300, 2, 8)])
def test_shortest_paths_are_floyd_and_warshalls(n, genes, k):
    X = np.random.default_rng(0).normal(size=(n, genes))
    X[1] = X[0]
    graph = undirected_graph(*Geometry(X).neighbours(k))
    theirs = floyd_warshall(graph)
    np.testing.assert_allclose(shortest_paths(graph), theirs, atol=1e-7 * theirs.max())


@pytest.mark.parametrize("convert", [pd.DataFrame, np.ndarray.tolist, np.asfortranarray])
def test_other_containers_are_read_alike(convert):
    X = study()[0]
    np.testing.assert_allclose(Geometry(convert(X)).distances, Geometry(X).distances)


def test_shared_results_are_read_only_and_a_geometry_can_be_sent_to_a_worker():
    geometry = Geometry(study()[0])
    with pytest.raises(ValueError, match="read-only"):
        geometry.gram[0, 0] = 0
    assert np.array_equal(pickle.loads(pickle.dumps(geometry)).gram, geometry.gram)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda: Geometry([[1, np.nan], [2, 3], [np.inf, 0]]), "2 of the 3 samples have missing"),
        (lambda: Geometry(sparse.csr_array([[1, np.nan], [2, 3]])), "missing"),
        (lambda: Geometry([["a", "b"], ["c", "d"]]), "only numbers"),
        (lambda: Geometry([[1, 2, 3]]), "at least 2 samples"),
        (lambda: Geometry(np.empty((5, 0))), "1 gene"),
        (lambda: Geometry(np.eye(3), "cosine"), "euclidean or correlation"),
        (lambda: Geometry(np.eye(3) * 1e200).gram, "too large"),
        (lambda: Geometry(np.eye(3)).subset([1]), "At least 2"),
        (lambda: Geometry(np.eye(3)).neighbours(0), "at least 1"),
        (lambda: embed(Geometry(np.eye(3)), "ica"), "Choose from pca"),
        (lambda: embed(Geometry(np.eye(3)), "lle", kappa=0), "κ must be a whole number"),
        (lambda: embed(Geometry(np.eye(3)), "pca", dims=2.5), "dimensions must be a whole number"),
    ],
)
def test_unusable_input_gets_a_plain_reason(use, reason):
    with pytest.raises(InputError, match=reason):
        use()


@pytest.mark.parametrize("fault", [None, "copy", "outlier", "few factors", "huge", "tiny"])
def test_a_long_product_keeps_single_precision_only_where_it_is_enough(monkeypatch, fault):
    monkeypatch.setattr("core.geometry.exact.LONG_PRODUCT", 0)
    rng = np.random.default_rng(0)
    X = rng.normal(1e4, 1, (60, 5000)) * {"huge": 1e30, "tiny": 1e-30}.get(fault, 1)
    if fault == "copy":
        X[1] = X[0] + rng.normal(0, 1e-3, 5000)
    elif fault == "outlier":
        X[0] += 300
    elif fault == "few factors":
        X = rng.normal(size=(60, 5)) @ X[:5]
    error = np.abs(squareform(Geometry(X).distances, checks=False) / pdist(X) - 1).max()
    assert error < 1e-8 if fault else 1e-10 < error < 1e-6
