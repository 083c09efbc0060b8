from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

import core
from core.groups.markers import find_markers
from tests.groups.documented import markers_of
from tests.shared_data import shared_study

EDGER = pd.read_csv(Path(__file__).parent / "fixtures" / "edger.csv.gz")


def planted(n, faint, typical):
    """Counts of uneven depth, in which the first 40 genes are four times as high in the group."""
    rng, group = np.random.default_rng(0), np.arange(n) < n // 2
    levels = np.r_[rng.uniform(*faint, 40), rng.lognormal(np.log(typical), 1.5, 1460)]
    means = levels * rng.uniform(0.5, 1.5, (n, 1)) * rng.gamma(10, 0.1, (n, 1500))
    means[group, :40] *= 4
    return rng.poisson(means).astype(float), group


def per(total, X):
    return total * X / X.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("case", "subjects"), [("plain", None), ("paired", np.arange(16) % 8)])
def test_fold_changes_agree_with_edger(case, subjects):
    table = markers_of(EDGER.filter(like="X").to_numpy().T, np.arange(16) >= 8, subjects=subjects)
    error = table["log2_fold_change"] - EDGER[case]
    assert abs(error.median()) < 0.05
    assert (error - error.median()).abs().max() < 0.2
    assert (table["difference"] - EDGER[case]).abs().max() > 0.8


@pytest.mark.parametrize("n", [6, 40])
@pytest.mark.parametrize("form", [np.asarray, lambda X: per(1e6, X)], ids=["counts", "TPM"])
def test_a_fourfold_change_at_few_reads_is_two(form, n):
    X, group = planted(n, (4, 20), 100)
    changes = markers_of(form(X), group)["log2_fold_change"]
    assert changes[:40].mean() == pytest.approx(2, abs=0.15)
    assert changes[40:].median() == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(
    "form",
    [np.asarray, lambda X: per(1e4, X), lambda X: np.log1p(per(1e4, X))],
    ids=["counts", "normalised", "logged"],
)
def test_a_fourfold_change_in_sparse_cells_is_two(form):
    X, group = planted(600, (0.05, 0.3), 0.15)
    table = markers_of(sparse.csr_matrix(form(X)), group)
    assert table["log2_fold_change"][:40].mean() == pytest.approx(2, abs=0.15)
    assert table["difference"][:40].mean() < 1.2
    dense = markers_of(form(X), group)
    np.testing.assert_allclose(table["log2_fold_change"], dense["log2_fold_change"], atol=1e-6)


def test_a_gene_barely_seen_is_modest_and_one_switched_off_is_not():
    X, group = planted(40, (4, 20), 100)
    X[:, 100:102] = 0
    X[-3:, 100], X[~group, 101] = [1, 2, 1], 50
    table = markers_of(X, group)
    assert -1 < table["log2_fold_change"][100] < 0
    assert table["rank"][100] > 40
    assert table["log2_fold_change"][101] < -7


def test_part_of_the_prepared_rows_still_gives_the_counts_answer():
    X, group = planted(40, (4, 20), 100)
    prepared = core.prepare(AnnData(X))
    table = find_markers(prepared.uncorrected[5:], group[5:], scale=prepared.scale).table
    assert table["log2_fold_change"][:40].mean() == pytest.approx(2, abs=0.15)


def test_a_y_gene_in_hapmap_has_the_fold_change_of_its_counts():
    study = shared_study("rnaseq-hapmap")
    eif1ay = markers_of(study, study.obs["sex"] == "male").loc[
        study.var_names.get_loc("ENSG00000198692")
    ]
    # edgeR's glmFit gives 5.93.
    assert eif1ay["log2_fold_change"] == pytest.approx(5.93, abs=0.4)
    assert eif1ay["difference"] < 2
