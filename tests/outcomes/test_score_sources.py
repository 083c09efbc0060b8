"""Scores from gene sets, pasted signatures and axes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

import core
from core.analysis.record import Record
from core.pathways.collections import shipped_collection
from core.stats.signature_scores import Standardised, score_samples
from tests.outcomes.studies import DOWN, UP, cohort

STUDY, ACTIVITY = cohort()
ANALYSIS = core.Analysis(STUDY)
NONE = np.empty(0, int)


def follows(values, other=ACTIVITY):
    return np.corrcoef(values, other)[0, 1]


def test_a_signature_finds_the_hidden_activity_and_other_genes_do_not():
    both = ANALYSIS.signature_score(UP, DOWN)
    assert follows(both.values) > follows(ANALYSIS.signature_score(UP).values) > 0.9
    assert follows(ANALYSIS.signature_score([], DOWN).values) > 0.9
    assert abs(follows(ANALYSIS.signature_score([f"G{i}" for i in range(99, 119)]).values)) < 0.3
    assert ANALYSIS.signature_score(**both.derivation.signature).values.equals(both.values)


def test_pasted_text_counts_each_gene_once_and_names_those_not_found():
    score = ANALYSIS.signature_score("up0, UP1\r\nUp2\tUP2;  UP3 NOPE1\n\n")
    assert (score.matched, score.listed) == (4, 5) and "NOPE1" in score.notes[0]
    assert "4 of the 5 genes" in score.derivation.description
    assert score.values.equals(ANALYSIS.signature_score(UP[:4]).values)


@pytest.mark.parametrize(
    "up, down, reason",
    [
        ("", " ", "Paste the names"),
        ("UP0", "", "at least 2"),
        ([*UP[:3], *(f"no{i}" for i in range(20))], "", "Only 3 of the 23 genes .* at least 8"),
        (UP, "no1 no2", "None of the 2 low genes"),
        (UP, ["up1", *DOWN], "Take UP1 out"),
    ],
)
def test_a_list_that_cannot_be_scored_is_refused(up, down, reason):
    with pytest.raises(core.InputError, match=reason):
        ANALYSIS.signature_score(up, down)


def test_shipped_and_uploaded_sets_score_as_their_genes_do():
    name, genes = next(iter(shipped_collection("Hallmark").items()))
    study = STUDY.copy()
    study.var_names = [*genes[:12], *STUDY.var_names[12:]]
    analysis = core.Analysis(replace(Record.of(study, "Study"), gene_sets={"Mine": DOWN}))
    shipped = analysis.gene_set_score(name)
    assert shipped.values.equals(ANALYSIS.signature_score(UP).values)
    assert (shipped.matched, shipped.listed) == (12, len(genes))
    assert follows(analysis.gene_set_score("Mine").values) < -0.9
    with pytest.raises(core.InputError, match="None of the"):
        ANALYSIS.gene_set_score(name)
    with pytest.raises(core.InputError, match="no gene set “Nope”"):
        ANALYSIS.gene_set_score("Nope")


def test_an_axis_is_the_plotted_one():
    score = ANALYSIS.axis_score("isomap", 2, kappa=8, flipped=True)
    assert_allclose(score.values, -ANALYSIS.embedding("isomap", 8).coords[:, 1])
    with pytest.raises(core.InputError, match="axes 1 to 6"):
        ANALYSIS.axis_score("pca", 7)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_panel_gets_mean_z_scores_of_what_was_measured(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(20, 2, (30, 40))
    X[rng.random(X.shape) < 0.1], X[0, :9] = np.nan, np.nan
    z = stats.zscore(X, ddof=1, nan_policy="omit")
    found, controlled = score_samples(Standardised(X), np.arange(10), np.arange(10, 20))
    assert np.isnan(found[0]) and not controlled
    assert_allclose(found[1:], np.nanmean(z[1:, :10], 1) - np.nanmean(z[1:, 10:20], 1))


def test_random_genes_do_not_follow_depth_in_dense_or_sparse_cells():
    rng = np.random.default_rng(0)
    depth, genes = rng.lognormal(0, 0.7, 300), np.arange(100)
    X = np.log1p(20 * rng.poisson(np.outer(depth, rng.lognormal(-1, 1, 1500))) / depth[:, None])
    found, _ = score_samples(Standardised(sparse.csr_array(X)), genes, NONE)
    assert_allclose(found, score_samples(Standardised(X), genes, NONE)[0], atol=1e-10)
    uncontrolled = stats.zscore(X[:, genes]).mean(axis=1)
    assert abs(follows(found, depth)) < 0.2 and follows(uncontrolled, depth) > 0.6
