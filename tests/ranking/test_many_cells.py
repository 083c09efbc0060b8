"""`auto` on a large sparse matrix, against the same values ranked the exact way."""

import numpy as np
import pytest
from anndata import AnnData

import core
from benchmarks.synthetic import cell_counts
from core.ranking import auto, genes, large_genes, sparse_products
from core.ranking.label_spreading import unit_columns


@pytest.fixture(scope="module")
def cells():
    counts, types = cell_counts(900, 3200)
    return core.prepare(AnnData(counts)).values, types


@pytest.mark.parametrize("labelled", [0, 90, 900])
def test_axes_from_a_share_of_the_cells_give_the_same_genes(cells, monkeypatch, labelled):
    X, types = cells
    labels = np.where(np.arange(len(types)) < labelled, types, np.nan)
    exact = core.rank_genes(X.toarray(), "auto", labels)
    monkeypatch.setattr(genes, "LARGE_CELLS", 0)
    monkeypatch.setattr(large_genes, "EXACT_SAMPLES", 0)
    monkeypatch.setattr(sparse_products, "MOST_FITTED", 600)
    assert isinstance(large_genes.standard_genes(X), large_genes.SparseGenes)
    ours = core.rank_genes(X, "auto", labels)
    assert np.corrcoef(ours["relevance"], exact["relevance"])[0, 1] > 0.99
    assert ((ours["rank"] <= 50) & (exact["rank"] <= 50)).sum() >= 40
    order = np.random.default_rng(0).permutation(len(types))
    shuffled = core.rank_genes(X[order], "auto", labels[order])
    np.testing.assert_allclose(shuffled["relevance"], ours["relevance"], atol=1e-4)


def test_contrasts_are_the_correlations_with_known_classes(cells):
    X, types = cells
    evidence = core.ranking.Evidence(genes.StandardGenes(X), types)
    members = unit_columns(np.eye(types.max() + 1)[evidence.classes.codes])
    expected = np.corrcoef(members.T, X[:, :20].toarray().T)[: members.shape[1], -20:]
    np.testing.assert_allclose(auto._contrasts(evidence)[:, :20], expected, atol=1e-6)
