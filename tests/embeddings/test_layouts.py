"""t-SNE and UMAP, and keeping pictures steady."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

from core import Geometry, InputError, embed
from core.embeddings import METHODS, align_axes, table, tsne
from tests.embeddings.shapes import study


def divergence(joint, coords):
    kernel = squareform(1 / (1 + pdist(coords, "sqeuclidean")))
    used = joint > 0
    return (joint[used] * np.log(joint[used] * kernel.sum() / kernel[used])).sum()


def test_the_tsne_gradient_is_the_slope_of_the_divergence():
    joint = tsne.affinities(Geometry(study(20)[0]).distances, 5).astype(float)
    coords, nudge = np.random.default_rng(0).normal(size=(2, 20, 3))
    slope = (divergence(joint, coords + 1e-6 * nudge) - divergence(joint, coords)) / 1e-6
    assert 4 * np.vdot(tsne.gradient(joint, coords), nudge) == pytest.approx(slope, rel=1e-3)


def test_tsne_has_scikit_learns_objective_and_does_as_well_on_it():
    X = load_digits().data[:200]
    geometry, theirs = Geometry(X), TSNE(2, perplexity=20, random_state=0).fit(X)
    joint = tsne.affinities(geometry.distances, 20)
    assert divergence(joint, theirs.embedding_) == pytest.approx(theirs.kl_divergence_, rel=0.06)
    assert divergence(joint, embed(geometry, "tsne", 2, 20).coords) < 1.1 * theirs.kl_divergence_


@pytest.mark.parametrize("method", ["tsne", pytest.param("umap", marks=pytest.mark.slow)])
def test_neighbours_are_kept_better_than_by_pca(method):
    if not METHODS[method].available:
        pytest.skip(METHODS[method].unavailable_reason)
    X = load_digits().data[:300]
    geometry = Geometry(X)
    assert trustworthiness(X, embed(geometry, method, 2).coords) > 0.98
    assert trustworthiness(X, embed(geometry, "pca", 2).coords) < 0.9


def test_umap_without_its_package_is_listed_with_a_reason(monkeypatch):
    monkeypatch.setattr(table, "find_spec", lambda name: None)
    assert [name for name, method in METHODS.items() if not method.available] == ["umap"]
    with pytest.raises(InputError, match="pip install"):
        embed(Geometry(study()[0]), "umap")


def test_aligned_axes_never_flip_between_neighbouring_kappas():
    geometry = Geometry(study(90)[0])
    plain = [embed(geometry, "lle", kappa=kappa) for kappa in range(4, 30)]
    steady = plain[:1]
    for picture in plain[1:]:
        steady.append(align_axes(picture, steady[-1]))

    def flips(pictures):
        return sum(((a.coords * b.coords).sum(axis=0) < 0).sum() for a, b in pairwise(pictures))

    assert flips(plain) > 0
    assert flips(steady) == 0
    assert np.array_equal(np.abs(steady[-1].coords), np.abs(plain[-1].coords))
    assert align_axes(plain[0], -plain[0].coords[:, :2]).coords[0].tolist() == list(
        plain[0].coords[0] * [-1, -1, 1]
    )


def test_copies_that_differ_by_rounding_alone_get_a_finite_layout():
    copies = np.tile(np.random.default_rng(0).normal(size=2), (7, 1))
    assert not embed(Geometry(copies, "correlation", exact=False), "tsne").coords.any()
