"""Every axis against scikit-learn, wherever both define the same thing."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr, zscore
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import ClassicalMDS, Isomap, LocallyLinearEmbedding, SpectralEmbedding
from sklearn.neighbors import kneighbors_graph

from benchmarks.common import axis_agreement
from core import Geometry, embed
from core.embeddings import gene_loadings
from tests.embeddings.shapes import assert_same_picture, study
from tests.shared_data import shared_study

LABEL_FREE = ["pca", "mds", "isomap", "lle", "lem"]


def reference(X, method, dims, kappa=10, metric="euclidean"):
    # Correlation is Euclidean geometry on standardised samples for the methods that need one.
    points = zscore(X, axis=1) if metric == "correlation" else X
    if method == "pca":
        return PCA(dims, svd_solver="full").fit_transform(points)
    if method == "mds":
        return ClassicalMDS(dims, metric="precomputed").fit_transform(squareform(pdist(X, metric)))
    if method == "isomap":
        model = Isomap(n_neighbors=kappa, n_components=dims, metric=metric, eigen_solver="dense")
        return model.fit_transform(X)
    if method == "lle":
        model = LocallyLinearEmbedding(n_neighbors=kappa, n_components=dims, eigen_solver="dense")
        return model.fit_transform(points)
    graph = kneighbors_graph(X, kappa, metric=metric)
    model = SpectralEmbedding(dims, affinity="precomputed", random_state=0)
    return model.fit_transform(graph.maximum(graph.T).toarray())


@pytest.mark.parametrize("method", LABEL_FREE)
@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
@pytest.mark.parametrize("n", [50, 150, 400])
def test_every_axis_agrees(method, metric, n):
    X = study(n)[0]
    ours = embed(Geometry(X, metric), method, dims=6).coords
    theirs = reference(X, method, 6, metric=metric)
    assert axis_agreement(ours, theirs).min() > 0.99999
    assert axis_agreement(ours[:, 1:], theirs[:, :-1]).max() < 0.5


@pytest.mark.parametrize("method", LABEL_FREE)
@pytest.mark.parametrize("slug", ["leukemia-golub", "colon-alon"])
def test_every_axis_agrees_on_real_studies(method, slug):
    X = np.asarray(shared_study(slug).X, float)
    ours = embed(Geometry(X), method, dims=10).coords
    assert axis_agreement(ours, reference(X, method, 10)).min() > 0.99999


@pytest.mark.parametrize("method", ["isomap", "lle", "lem"])
def test_the_swiss_roll_is_unrolled_as_scikit_learn_unrolls_it(method):
    X, along = make_swiss_roll(1200, random_state=0)
    geometry = Geometry(X)
    ours = embed(geometry, method).coords
    assert axis_agreement(ours, reference(X, method, 3)).min() > 0.9999
    assert abs(spearmanr(ours[:, 0], along)[0]) > 0.98
    assert abs(spearmanr(embed(geometry, "pca").coords[:, 0], along)[0]) < 0.5


@pytest.mark.parametrize("method", LABEL_FREE)
@pytest.mark.parametrize("n", [60, 700])
def test_both_of_two_equal_axes_are_found(method, n):
    angle = np.arange(n) * 2 * np.pi / n
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    radii = np.linalg.norm(embed(Geometry(ring), method, dims=2).coords, axis=1)
    assert np.ptp(radii) < 1e-3 * radii.mean()


def test_pca_has_scikit_learns_scale_shares_and_loadings():
    X = study()[0]
    geometry, theirs = Geometry(X), PCA(4, svd_solver="full").fit(X)
    ours, loadings = embed(geometry, "pca", dims=4), gene_loadings(geometry, 4)
    assert_same_picture(np.abs(ours.coords), np.abs(theirs.transform(X)))
    np.testing.assert_allclose(ours.variance_shares, theirs.explained_variance_ratio_)
    assert_same_picture(np.abs(loadings), np.abs(theirs.components_.T))
    assert_same_picture((X - X.mean(axis=0)) @ loadings, ours.coords)


def test_mds_is_pca_under_euclidean_distance_only():
    X = study()[0]
    plain, correlated = Geometry(X), Geometry(X, "correlation")
    assert np.array_equal(embed(plain, "mds").coords, embed(plain, "pca").coords)
    assert "same picture as PCA" in embed(plain, "mds").notes[0]
    assert not np.allclose(embed(correlated, "mds").coords, embed(correlated, "pca").coords)
    assert not embed(correlated, "mds").notes


def test_lle_keeps_the_shape_of_groups_that_only_a_stray_connects():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 30))
    X[:, :4] = 40 * np.eye(4).repeat(20, axis=0)
    X = np.vstack([X, np.pad(20 * (np.eye(4)[:-1] + np.eye(4)[1:]), ((0, 0), (0, 26)))])
    geometry = Geometry(X)
    assert embed(geometry, "lem", kappa=6).pieces == 1

    def smallest_group(coords):
        return min(pdist(group).mean() for group in np.split(coords[:80], 4)) / np.ptp(coords)

    assert smallest_group(embed(geometry, "lle", kappa=6).coords) > 0.01
    assert smallest_group(reference(X, "lle", 3, kappa=6)) < 0.001
