from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import sparse, stats

from core.common.errors import InputError
from core.differential.gene_auc import gene_auc
from core.groups.markers import find_markers

FIXTURES = Path(__file__).parent / "fixtures"
INPUTS = pd.read_csv(FIXTURES / "limma_inputs.csv.gz")
LIMMA = pd.read_csv(FIXTURES / "limma_answers.csv.gz")
GROUP = INPUTS["group"].to_numpy() == 1
CASES = {
    "plain": ("values", {}),
    "batch": ("values", {"batch": INPUTS["batch"]}),
    "gaps": ("gaps", {}),
    "gaps_batch": ("gaps", {"batch": INPUTS["batch"]}),
    "even": ("even", {}),
    "paired": ("values", {"subjects": INPUTS["pair"]}),
    "subjects": ("values", {"subjects": INPUTS["subject"]}),
    "gaps_subjects": ("gaps", {"subjects": INPUTS["subject"]}),
    "two_groups": ("values", {"others": ~GROUP & (np.arange(24) < 16)}),
}


def matrix(name):
    return INPUTS.filter(regex=rf"^{name}\.").to_numpy()


def noise(n=40, genes=300, seed=0):
    return np.random.default_rng(seed).normal(size=(n, genes)), np.arange(n) < n // 2


@pytest.mark.parametrize("case", CASES)
def test_statistics_equal_limma(case):
    name, options = CASES[case]
    markers = find_markers(matrix(name), GROUP, drawn=False, **options)
    expected = LIMMA[LIMMA["case"] == case]
    ours = markers.table[["log2_fold_change", "t", "p_value", "fdr"]]
    answers = expected[["logFC", "t", "P.Value", "adj.P.Val"]].to_numpy()
    # limma has no answer for a gene measured on one side only; its detection is tested instead.
    answered = ~np.isnan(answers[:, 0])
    assert_allclose(ours[answered], answers[answered], rtol=1e-7, atol=1e-12)
    assert ours["log2_fold_change"][~answered].isna().all()
    assert markers.prior_df == pytest.approx(expected["prior_df"].iloc[0])


def test_an_ordinary_t_would_not_pass_for_limma():
    X = matrix("values")
    ordinary = stats.ttest_ind(X[GROUP], X[~GROUP]).statistic
    assert not np.allclose(ordinary, LIMMA.loc[LIMMA["case"] == "plain", "t"], rtol=0.01)


def test_constant_genes_rank_last_and_leave_the_others_alone():
    X = matrix("values")
    padded = np.hstack([X, np.zeros((24, 200)), np.full((24, 5), 0.1)])
    for options in ({}, {"subjects": INPUTS["subject"]}):
        markers = find_markers(padded, GROUP, drawn=False, **options)
        alone = find_markers(X, GROUP, drawn=False, **options)
        assert_allclose(markers.table[:80], alone.table)
        assert len(markers.ranked) == 80
        assert any("205" in note for note in markers.notes)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    values=arrays(float, (9, 4), elements=st.sampled_from([-2.5, -1, -0.0, 0, 0.1, 3, np.nan])),
    size=st.integers(1, 8),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_auc_counts_pairs(values, size, dtype):
    inside = np.arange(9) < size
    differences = values[inside][:, None] - values[~inside][None]
    wins = ((differences > 0) + (differences == 0) / 2).sum(axis=(0, 1))
    pairs = (~np.isnan(differences)).sum(axis=(0, 1))
    expected = wins / np.where(pairs > 0, pairs, np.nan)
    values = values.astype(dtype)
    zeros_stored = sparse.csr_array((values.ravel(), np.indices(values.shape).reshape(2, -1)))
    for X in (values, sparse.csr_array(values), zeros_stored):
        assert_allclose(gene_auc(X, inside, np.zeros(9, int)), expected)


def test_auc_of_sparse_counts_equals_mann_whitney():
    rng = np.random.default_rng(0)
    group = np.arange(600) < 150
    rates = np.geomspace(1e-4, 20, 1500) * np.where(group[:, None], rng.uniform(0, 2, 1500), 1)
    X = rng.poisson(rng.permutation(rates, axis=1)).astype(np.int32)
    expected = stats.mannwhitneyu(X[group], X[~group]).statistic / (150 * 450)
    assert_allclose(gene_auc(sparse.csr_array(X), group, np.zeros(600, int)), expected)


def test_auc_equals_mann_whitney():
    X, group = noise(genes=5000)
    expected = stats.mannwhitneyu(X[group], X[~group]).statistic / 400
    assert_allclose(find_markers(X, group).table["auc"], expected)


def test_the_auc_can_be_kept_to_the_highest_genes():
    X, members = np.random.default_rng(0).normal(size=(20, 50)), np.arange(20) < 8
    whole, few = (find_markers(X, members, auc_genes=most) for most in (None, 5))
    best = np.sort(whole.strongest(5, 1))
    pd.testing.assert_series_equal(few.table["auc"].dropna(), whole.table["auc"].iloc[best])


def test_drawn_groups_get_no_p_values():
    X, group = noise()
    X[group, 7] -= 3
    drawn, from_sheet = find_markers(X, group), find_markers(X, group, drawn=False)
    assert not {"p_value", "fdr"} & set(drawn.table)
    assert drawn.ranked.index[0] == drawn.strongest(1, -1)[0] == 7
    assert list(np.flatnonzero(from_sheet.table["fdr"] < 0.01)) == [7]


@pytest.mark.parametrize(
    ("scale", "transform"), [("linear", np.asarray), ("log2", np.log2), ("ln", np.log)]
)
def test_a_doubling_is_a_fold_change_of_one_on_every_scale(scale, transform):
    X, group = noise()
    X = np.exp(X / 30) * 5000
    X[:, 0] *= np.where(group, 200, 100) / 5000
    table = find_markers(transform(X), group, scale=scale).table
    assert table["log2_fold_change"][0] == pytest.approx(1, abs=0.05)
    assert table["log2_fold_change"][1:].abs().max() < 0.1


def test_z_scores_get_no_fold_change():
    markers = find_markers(*noise(), scale="z")
    assert "log2_fold_change" not in markers.table
    assert "z-scores" in markers.notes[0]


@pytest.mark.parametrize("scale", ["linear", "log2"])
@pytest.mark.parametrize("seen_in", [2, 20])
def test_a_barely_seen_gene_is_a_modest_marker(scale, seen_in):
    X, group = noise()
    counts = np.round(100 * np.exp(X / 3))
    counts[group, 1] *= 4
    counts[:, 0] = 0
    counts[-seen_in:, 0] = 0.2
    table = find_markers(
        np.log2(1 + counts) if scale == "log2" else counts, group, scale=scale
    ).table
    assert -0.5 < table["log2_fold_change"][0] < 0
    assert table["rank"][1] == 1
    assert abs(table["effect"][0]) < table["effect"][1] / 3


def test_a_batch_covariate_removes_false_markers_and_keeps_true_ones():
    X, group = noise(n=80)
    batch = np.where(group, np.arange(80) % 5 > 0, np.arange(80) % 5 == 0)
    X[:, :50] += 5 * batch[:, None]
    X[group, 99] += 3
    naive = find_markers(X, group, drawn=False).table
    adjusted = find_markers(X, group, batch=batch, drawn=False).table
    assert (naive["fdr"][:50] < 0.05).all()
    assert list(np.flatnonzero(adjusted["fdr"] < 0.01)) == [99]
    assert naive["auc"][:50].mean() > 0.75
    assert adjusted["auc"][:50].mean() == pytest.approx(0.5, abs=0.04)


def test_a_batch_equal_to_the_group_is_named_and_not_removed():
    X, group = noise()
    markers = find_markers(X, group, batch=group)
    assert "cannot be told apart" in markers.notes[0]
    assert_allclose(markers.table, find_markers(X, group).table)


def test_aliquots_of_one_subject_are_not_independent_evidence():
    X, group = noise(n=30, genes=2000)
    X, group = np.repeat(X, 3, axis=0) + noise(90, 2000, seed=1)[0] / 10, np.repeat(group, 3)
    counted = find_markers(X, group, subjects=np.arange(90) // 3, drawn=False)
    assert (counted.n_group, counted.n_other) == (15, 15)
    assert (counted.table["fdr"] < 0.05).sum() == 0
    assert (find_markers(X, group, drawn=False).table["fdr"] < 0.05).sum() > 100


def test_a_few_subjects_on_both_sides_count_once():
    X, _ = noise()
    subjects = np.arange(40)
    subjects[39] = 0
    markers = find_markers(X, np.arange(40) < 10, subjects=subjects)
    assert_allclose(markers.table, find_markers(X[:39], np.arange(39) < 10).table)


@pytest.mark.parametrize("scale", ["ln", "linear"])
@pytest.mark.parametrize("subjects", [None, np.arange(40) // 2, np.arange(40) % 10])
def test_sparse_input_gives_the_dense_answer(scale, subjects):
    X, group = noise()
    X = np.maximum(X - 0.5, 0).astype(np.float32)
    X[:, 0] = 0
    options = {"scale": scale, "subjects": subjects, "batch": np.arange(40) % 2, "drawn": False}
    ours = find_markers(sparse.csc_matrix(X), group, **options).table.drop(columns="rank")
    dense = find_markers(X, group, **options).table.drop(columns="rank")
    assert_allclose(ours, dense, rtol=1e-4, atol=1e-6)


def test_a_group_inside_the_other_is_compared_with_the_rest_of_it():
    X, half = noise()
    group = np.arange(40) < 6
    markers = find_markers(X, group, half)
    assert_allclose(markers.table, find_markers(X[half], group[half]).table)
    assert "in both groups" in markers.notes[0]


@pytest.mark.parametrize("size", [0, 1, 39, 40])
def test_too_few_on_a_side_gets_a_reason(size):
    with pytest.raises(InputError, match="at least two samples on each side"):
        find_markers(noise()[0], np.arange(40) < size)
