import numpy as np
import pandas as pd
import pytest

from core.ranking import RANKINGS, Evidence, RankSettings, StandardGenes, large_genes, ranking_table
from core.ranking.large_genes import LargeGenes, standard_genes


@pytest.fixture
def study(monkeypatch):
    """Small, with the limits lowered so that it counts as large."""
    monkeypatch.setattr(large_genes, "EXACT_SAMPLES", 50)
    monkeypatch.setattr(large_genes, "FEW_GENES", 50)
    rng = np.random.default_rng(0)
    codes = np.arange(90) % 3
    X = rng.normal(size=(90, 200)) + rng.normal(size=(3, 200))[codes]
    X = (X * rng.uniform(0.5, 3, 200) + 100).astype(np.float32)
    X[:, 7] = 3.3
    return X, np.where(np.arange(90) < 30, codes, None)


@pytest.mark.parametrize("method", RANKINGS)
def test_a_large_matrix_ranks_as_its_standardised_copy_does(study, method):
    X, labels = study
    large = standard_genes(X)
    ours, copied = (
        ranking_table(Evidence(genes, labels), method, RankSettings())
        for genes in (large, StandardGenes(X))
    )
    assert isinstance(large, LargeGenes)
    assert ("values" in vars(large)) == ("k" in RANKINGS[method].settings)
    assert ours["rank"][7] == 200
    best = copied["rank"] <= 40
    pd.testing.assert_frame_equal(ours[best], copied[best], rtol=1e-3)


@pytest.mark.parametrize("column", [np.r_[np.nan, np.arange(89)], 1e6 + np.arange(90) % 2])
def test_gaps_and_faint_genes_get_a_standardised_copy(study, column):
    X, _ = study
    X[:, 0] = column
    assert not isinstance(standard_genes(X), LargeGenes)
