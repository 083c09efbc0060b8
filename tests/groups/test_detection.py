import numpy as np
import pytest
from anndata import AnnData
from scipy import stats

import core
from core.differential.detection import compare_detection
from tests.groups.documented import markers_of
from tests.shared_data import shared_study


def proteins(n=40, loading=0.0, seed=0):
    """Intensities with a soft detection limit. The group has `loading` more, in log2."""
    rng, group = np.random.default_rng(seed), np.arange(n) < n // 2
    logs = rng.normal(22, 2, 800) + rng.normal(0, 0.5, (n, 800)) + loading * group[:, None]
    return np.where(logs > rng.normal(20, 0.5, logs.shape), 2**logs, np.nan), group


def test_one_gene_gets_fishers_exact_test():
    group = np.arange(30) < 8
    seen = np.isin(np.arange(30), [0, 1, 2, 3, 4, 5, 6, 20])
    found = compare_detection(seen[:, None], group, np.zeros(30, int))
    one_sided = stats.fisher_exact([[7, 1], [1, 21]], "greater").pvalue
    assert found.p_value[0] == pytest.approx(2 * one_sided)


def test_detection_that_follows_the_batch_is_not_the_groups():
    group = np.arange(80) < 40
    batch = np.where(group, np.arange(80) % 8 > 0, np.arange(80) % 8 == 0).astype(int)
    seen = np.c_[batch == 1, group]
    assert (compare_detection(seen, group, 0 * batch).p_value < 1e-6).all()
    within = compare_detection(seen, group, batch).p_value
    assert within[0] == 1
    assert within[1] == pytest.approx(2 * stats.hypergeom.pmf(5, 40, 5, 5) ** 2)


@pytest.mark.parametrize("n", [16, 40])
@pytest.mark.parametrize("other_gaps", [True, False])
def test_present_or_absent_proteins_are_found_without_a_fold_change(n, other_gaps):
    X, group = proteins(n)
    X = X if other_gaps else np.nan_to_num(X, nan=2.0**20)
    X[:, :10] = np.where(group[:, None], proteins(n, 9, seed=1)[0][:, :10], np.nan)
    table = markers_of(X, group)
    assert set(table.index[table["fdr"] < 0.05]) == set(range(10))
    found = table.loc[:9]
    assert (found["rank"] <= 10).all() and (found["effect"] > 0).all()
    assert found["log2_fold_change"].isna().all()
    assert (found[["detected_group", "size_group", "detected_other"]] == [n / 2, n / 2, 0]).all(
        None
    )


def test_more_loading_alone_makes_no_protein_present_or_absent():
    X, group = proteins(80, loading=0.7)
    seen = ~np.isnan(X)
    assert np.nansum(compare_detection(seen, group, np.zeros(80, int)).fdr < 0.05) == 0
    plain = 2 * stats.hypergeom.sf(seen[group].sum(axis=0) - 1, 80, seen.sum(axis=0), 40)
    assert (plain < 0.001).sum() > 30


def test_noise_with_gaps_has_no_markers():
    tables = [markers_of(*proteins(seed=seed)) for seed in range(10)]
    assert sum((table["fdr"] < 0.05).any() for table in tables) <= 2
    assert np.mean([(table["p_value"] < 0.05).mean() for table in tables]) < 0.055


def test_a_correction_moves_measured_values_by_measured_means():
    X, batch = proteins()
    study = AnnData(X)
    study.obs["plate"] = np.where(batch, "a", "b")
    prepared = core.prepare(study, core.Recipe(log=True, fill="zero", batch="plate"))
    np.testing.assert_array_equal(np.isnan(prepared.measured), np.isnan(X[:, prepared.genes]))
    common = prepared.measured[:, np.isnan(prepared.measured).mean(axis=0) < 0.4]
    np.testing.assert_allclose(np.nanmean(common[batch], 0), np.nanmean(common[~batch], 0))
    assert np.isfinite(prepared.values).all()


def test_no_alzheimer_marker_points_against_its_measured_values():
    study = shared_study("proteomics-alzheimer-csf")
    prepared, ill = core.prepare(study), (study.obs["class"] == "AD").to_numpy()
    table = markers_of(study, ill)
    rare = table.loc[study.var_names.get_loc("A0A075B6J1")]
    assert rare["detected_group"] + rare["detected_other"] == 19
    compared = table[["n_group", "n_other"]].min(axis=1) > 0
    hits = ((table["fdr"] < 0.05) & compared).to_numpy()
    values = prepared.uncorrected[:, hits]
    measured = np.nanmean(values[ill], axis=0) - np.nanmean(values[~ill], axis=0)
    assert hits.sum() > 50
    np.testing.assert_allclose(table["log2_fold_change"][hits], measured, atol=1e-4)
    assert (table["effect"][hits] * measured > 0).all()


def test_ct45_leads_the_platinum_sensitive_tumours():
    study = shared_study("proteomics-ovarian-coscia")
    table = markers_of(study, study.obs["class"] == "sensitive")
    ct45 = table.loc[study.var_names.get_loc("Q5HYN5")]
    assert ct45["rank"] <= 3 and ct45["log2_fold_change"] > 3
