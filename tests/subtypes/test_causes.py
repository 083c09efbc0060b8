"""Depth, bad samples and sex are named only when they make a split, and can be removed."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import core
from core.analysis.subtypes import searched_though_failed
from core.groups.depth import names_depth
from core.groups.technical_measures import DEPTH, DETECTED, MISSING
from tests.planted_study import planted_study

PLANTED = np.repeat([0, 1, 2], [18, 24, 30])
ODD, FEW = np.arange(72) % 2 == 1, np.arange(72) % 8 == 0


def counts(types, depths, genes=800, shift=1.5):
    """Each type raises forty genes."""
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 2, genes) + shift * (np.arange(genes) // 40 == types[:, None])
    rates = np.exp(logs) * rng.gamma(10, 0.1, logs.shape)
    totals = depths * rng.lognormal(0, 0.15, len(types))
    return rng.poisson(rates * (totals / rates.sum(axis=1))[:, None]).astype(float)


def logged(X, total):
    return np.log1p(X / X.sum(axis=1, keepdims=True) * total)


def cells(types, depths, column):
    X = counts(types, depths, shift=2.5)
    sheet = pd.DataFrame({column: X.sum(axis=1)} if column else {}, map(str, range(len(X))))
    return AnnData(sparse.csr_matrix(logged(X, 1e4)), sheet)


def planted(**columns):
    study = planted_study()
    study.obs = study.obs[[]].assign(**columns)
    return study


def rand(partition, truth, among=slice(None)):
    return adjusted_rand_score(truth[among], partition.labels.cat.codes.to_numpy()[among])


def named_and_removed(study, cause, **settings):
    analysis = core.Analysis(study, **settings)
    assert analysis.subtypes().causes[0] == cause
    again = analysis.subtypes(set_aside=[cause])
    assigned = again.labels.notna().to_numpy()
    assert not again.causes and assigned.mean() > 0.95 and rand(again, PLANTED, assigned) > 0.9
    return again


def test_depth_in_counts_that_were_not_normalised():
    X = counts(PLANTED, np.where(ODD, 4e4, 4e5))
    named_and_removed(AnnData(X), DEPTH, recipe=core.Recipe(log=True, offset=1))
    assert not core.Analysis(AnnData(X)).subtypes().causes


def test_depth_in_bulk_values_that_have_lost_their_totals():
    X = logged(counts(PLANTED, np.where(ODD, 2e4, 1e6), genes=2000), 1e6)
    named_and_removed(AnnData(X), DETECTED)


def test_genes_that_one_class_alone_expresses_are_not_depth():
    X = planted_study().X
    X[PLANTED != 0, 300:] = 0
    verdict = core.assess_group(X, PLANTED == 0)
    assert verdict.conclusion == "distinct" and "not the cause" in str(verdict.evidence)


@pytest.mark.parametrize("column", ["total_counts", None])
def test_depth_of_cells(column):
    types = np.arange(400) // 200
    study = cells(types, np.where(np.arange(400) % 2, 300, 3000), column)
    causes = core.Analysis(study).subtypes().causes
    assert (column or DETECTED) in causes and {*causes} <= {column, DETECTED}
    for cause in causes:
        assert rand(core.Analysis(study).subtypes(set_aside=[cause]), types) > 0.97


@pytest.mark.parametrize("column", ["total_counts", None])
def test_a_cell_type_with_more_rna_is_not_blamed_on_depth(column):
    types = np.arange(400) // 200
    found = core.Analysis(cells(types, np.where(types, 600, 1500), column)).subtypes()
    assert rand(found, types) == 1 and all(each.firm for each in found.subtypes)
    assert "not the cause" in str(found.subtypes[0].verdict.evidence)


def test_blood_cells_differ_in_rna_content_and_no_split_is_blamed_on_it():
    analysis = core.Analysis(core.load_example("pbmc"))
    found = analysis.subtypes()
    monocytes = (analysis.labels == "CD14+ Monocyte").to_numpy()
    assert not found.causes and max(found.subtypes, key=lambda s: s.members @ (1 * monocytes)).firm


def test_which_columns_are_depth():
    assert all(map(names_depth, ["nCount_RNA", "nFeature_RNA", "n_genes_by_counts", "Lib size"]))
    assert not any(map(names_depth, ["pct_counts_mt", "RIN", "library", "country"]))


@pytest.mark.parametrize("fault", ["shuffled", "mostly missing"])
def test_bad_samples(fault):
    study, order = planted(), np.random.default_rng(0).permutation(400)
    if fault == "shuffled":
        study.X[FEW] = study.X[FEW][:, order]
    else:
        study.X[FEW, 100:] = np.nan
    analysis = core.Analysis(study)
    found, again = analysis.subtypes(), analysis.subtypes(set_aside=["quality"])
    # The tab names them either way: as a branch of their own, or as unassigned failures.
    assert found.causes == ("quality",) or searched_though_failed(analysis, found) == FEW.sum()
    assert not again.causes and rand(again, PLANTED, ~FEW) == 1
    assert (again.labels.isna() == FEW).all()


@pytest.mark.parametrize("broken, searched", [(2, 0), (6, 6)])
def test_a_few_bad_samples_are_left_out_and_more_are_offered_for_removal(broken, searched):
    study = planted()
    study.X[: 12 * broken : 12] += np.random.default_rng(0).normal(0, 3, (broken, 400))
    analysis = core.Analysis(study)
    assert analysis.subtypes().labels[analysis.quality.failed].isna().sum() == broken
    assert searched_though_failed(analysis, analysis.subtypes()) == searched
    assert not searched_though_failed(analysis, analysis.subtypes(set_aside=["quality"]))


@pytest.mark.parametrize(
    "column",
    [
        {"Gender": 1 * ODD},
        {"sex": np.where(np.arange(72) % 7 == 0, None, np.where(ODD, "M", "F"))},
    ],
)
def test_a_sex_column(column):
    study = planted(**column)
    assert not core.Analysis(study.copy()).subtypes().causes
    study.X[ODD, 300:330] += 4
    named_and_removed(study, "sex")


def test_many_replicates_of_few_subjects_get_a_reason():
    subjects = np.repeat(np.arange(0, 72, 12), 10)
    X = planted().X[subjects] + np.random.default_rng(0).normal(0, 0.5, (60, 400))
    found = core.find_subtypes(X, subjects=subjects)
    assert "this study has 6" in found.headline and not found.splits


def test_missing_values_are_a_cause_and_many_are_mentioned():
    study = planted()
    study.X[np.ix_(ODD, study.X.mean(axis=0) < 7)] = np.nan
    assert not named_and_removed(study, MISSING).notes
    study.X[np.random.default_rng(0).random(study.shape) < 0.6] = np.nan
    assert "can hide subtypes" in str(core.Analysis(study).subtypes().notes)
