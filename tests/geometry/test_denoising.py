"""Sparse counts give alike pictures on both sides of the line between the two strategies."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from anndata import AnnData
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

import core
from benchmarks.synthetic import cell_counts


def geometry_of(counts, **steps):
    study = AnnData(counts)
    recipe = replace(core.default_recipe(study), **steps)
    return core.Geometry(core.prepare(study, recipe).embedding_input)


def test_3900_and_4100_cells_give_alike_pictures():
    counts, _ = cell_counts(4100, 6000)

    def likeness(**steps):
        pair = [geometry_of(counts[:n], variable_genes=1000, **steps) for n in (3900, 4100)]
        fewer, more = (each.neighbours(10)[0][:3900] for each in pair)
        shared = (fewer[:, :, None] == more[:, None, :]).any(axis=2).mean()
        pictures = (core.embed(each, "isomap", kappa=30).coords[:3900:8] for each in pair)
        return shared, np.corrcoef(*map(pdist, pictures))[0, 1]

    new, old = likeness(), likeness(denoise=False)
    assert new[0] > 0.7 and new[1] > 0.7
    assert old[0] < 0.4 and old[1] < 0.5


@pytest.mark.parametrize("layout", ["sparse", "dense"])
def test_distances_are_those_of_fifty_components_and_tests_get_the_genes(layout):
    counts = cell_counts(150, 8000)[0][:, :600].astype(float)
    study = AnnData(counts if layout == "sparse" else counts.toarray())
    X = core.prepare(study).embedding_input
    genes = X.toarray() if layout == "sparse" else np.array(X)
    expected = squareform(pdist(PCA(50, svd_solver="full").fit_transform(genes)))
    sent = pickle.loads(pickle.dumps(X))
    for geometry in (core.Geometry(X), core.Geometry(X, exact=True), core.Geometry(sent)):
        np.testing.assert_allclose(geometry.distances, expected, atol=1e-5)
        whole = geometry.subset(np.arange(150))
        np.testing.assert_allclose(whole.distances, squareform(pdist(genes)), atol=1e-5)
    assert "counting noise" in core.Geometry(X).notes[0]
    assert isinstance(X.sum(), float)


def test_only_the_default_for_sparse_values_denoises():
    cells, tumours = core.load_example("pbmc"), core.load_example("khan")
    assert core.default_recipe(cells).denoise and not core.default_recipe(tumours).denoise
    stored = core.Recipe(unit="ln", variable_genes=2000)
    assert core.Geometry(core.prepare(cells, stored).embedding_input).exact
