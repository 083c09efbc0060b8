"""The search for subtypes in bulk studies, on planted answers and on data that has none."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks import group_simulations as simulate
from core.subtypes import subtype_steps
from core.subtypes.candidates import principal_axes
from core.subtypes.signatures import Signatures
from tests.shared_data import shared_study


def planted(sizes, seed=0, shift=3):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).standard_normal((len(truth), 400))
    for subtype in range(len(sizes)):
        X[truth == subtype, 30 * subtype : 30 * subtype + 30] += shift
    return X, truth


def rand(found, truth):
    return adjusted_rand_score(truth, found.labels.astype(str))


@pytest.fixture(scope="module")
def three():
    X, truth = planted([30, 20, 10])
    return X, truth, core.find_subtypes(X)


def test_planted_subtypes_are_found_firm_and_sure(three):
    _, truth, found = three
    assert rand(found, truth) == 1 and found.confidence.min() > 0.9
    assert [split.firm for split in found.splits[:3]] == [True, True, False]
    assert found.splits[2].stability < 0.8 < found.splits[1].stability
    assert np.allclose(found.consensus, truth[:, None] == truth, atol=0.11)


def test_the_unit_of_the_values_changes_nothing(three):
    X, truth, _ = three
    assert rand(core.find_subtypes(X * 1e12), truth) == 1


def test_a_finer_cut_adds_one_label(three):
    *_, found = three
    assert set(found.cut(0)[0]) == {None}
    for count, split in enumerate(found.splits[1:], 1):
        before, after = found.cut(count)[0], found.cut(count + 1)[0]
        assert set(before[split.among]) == {split.names[1]} or count > found.n_splits
        assert set(after[before != after]) <= {split.names[0], None}


def test_order_sparseness_and_the_sheet_change_nothing(three):
    X, truth, found = three
    order = np.random.default_rng(1).permutation(len(X))
    sheet = pd.DataFrame({"class": np.arange(len(X)) % 2, "batch": truth[order] == 0})
    again = core.find_subtypes(sparse.csr_array(X[order]), sheet)
    assert [s.members.tolist() for s in again.splits] == [
        s.members[order].tolist() for s in found.splits
    ]


@pytest.mark.parametrize("kind", ["noise", "uniform gradient", "switching genes"])
def test_cluster_free_data_has_no_subtypes(kind):
    found = core.find_subtypes(simulate.CLUSTER_FREE[kind](np.random.default_rng(0), 50))
    assert found.n_splits == 0 and set(found.labels) == {None} and not found.confidence.any()
    assert not any(group.verdict.distinct for group in found.groups)


@pytest.mark.parametrize("shift, in_default", [(2.2, False), (5, True)])
def test_a_minor_split_waits_for_a_finer_cut(shift, in_default):
    X, _ = planted([240, 60], shift=4)
    X[:12, 100:120] += shift
    found = core.find_subtypes(X)
    assert found.splits[1].firm and found.splits[1].members[:12].mean() > 0.9
    assert found.n_splits == 1 + in_default


def test_a_sample_between_two_subtypes_is_least_sure():
    X, _ = planted([25, 25])
    X[0, :60] = 1.5
    found = core.find_subtypes(X)
    assert found.confidence[0] < 0.9 < found.confidence[1:].min()


@pytest.mark.slow
def test_confidence_is_not_overstated():
    confidence, right = [], []
    for seed in range(4):
        X, truth = planted([40, 40, 40], seed, shift=0.85)
        found = core.find_subtypes(X)
        leaf = np.zeros(len(X), int)
        for number, split in enumerate(found.splits[:2], 1):
            leaf[split.members] = number
        confidence += [*found.cut(2)[1]]
        right += [*pd.Series(truth).groupby(leaf).transform(lambda t: t == t.mode()[0])]
    sure, right = np.array(confidence) >= 0.9, np.array(right)
    assert sure.mean() > 0.5 and right[sure].mean() >= 0.98 > right[~sure].mean()


def test_a_sample_has_no_part_in_its_own_place():
    Z, members = np.random.default_rng(0).standard_normal((60, 80)), np.arange(60) < 30
    signatures = Signatures(Z, *principal_axes(Z @ Z.T))
    fitted = signatures.fit(members)
    naive = signatures.fit(members).weights @ Z[:, fitted.genes].T
    assert fitted.separation < 1 < (naive[members].mean() - naive[~members].mean()) / naive.std()


def test_a_batch_is_named_and_set_aside():
    X, truth = planted([24, 24])
    sheet = pd.DataFrame({"batch": np.tile(["a", "b"], 24)})
    X[::2, 200:] += np.tile([4, -4], 100)
    assert "batch" in [split.cause for split in core.find_subtypes(X, sheet).splits]
    found = core.find_subtypes(X, sheet, set_aside=["batch"])
    assert rand(found, truth) == 1 and found.splits[0].cause is None
    with pytest.raises(core.InputError, match="no such column"):
        core.find_subtypes(X, sheet, set_aside=["plate"])


def test_sex_is_named_from_the_genes_and_set_aside():
    X = np.random.default_rng(0).standard_normal((50, 200))
    names = ["XIST", "RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", *map(str, range(194))]
    X[::2, :6] += [-8, 8, 8, 8, 8, 8]
    table = pd.DataFrame(X, columns=names)
    first = core.find_subtypes(table).splits[0]
    assert first.cause == "sex" and "sex" in first.verdict.headline
    assert core.find_subtypes(table, set_aside=["sex"]).n_splits == 0


def test_a_broken_sample_is_unassigned():
    X, truth = planted([20, 20])
    X += np.random.default_rng(1).normal(8, 3, 400)
    X[0] = np.random.default_rng(2).permutation(X[0])
    found = core.find_subtypes(X)
    assert found.labels[0] is None and adjusted_rand_score(truth[1:], found.labels[1:]) == 1


def test_replicates_make_no_subtypes_and_follow_their_subject():
    X, truth = planted([14, 12])
    subjects = np.repeat(np.arange(26), 6)
    X = X[subjects] + 0.7 * np.random.default_rng(1).standard_normal((156, 400))
    assert rand(core.find_subtypes(X, subjects=subjects), truth[subjects]) == 1


def test_heavy_missingness():
    X, truth = planted([20, 20])
    X[np.random.default_rng(1).random(X.shape) < 0.3] = np.nan
    X[0, 20:] = np.nan
    found = core.find_subtypes(X)
    assert found.labels[0] is None and adjusted_rand_score(truth[1:], found.labels[1:]) == 1
    assert "1 sample with over half missing" in found.notes[0]
    with pytest.raises(core.InputError, match="missing"):
        core.find_subtypes(np.full((20, 20), np.nan))


@pytest.mark.parametrize("X", [np.eye(6), np.ones((30, 5)), np.repeat(np.eye(3), 10, axis=0)])
def test_too_few_different_samples_get_a_reason(X):
    found = core.find_subtypes(X)
    assert "too few samples" in found.headline and set(found.labels) == {None}


def test_first_results_come_early():
    steps = list(subtype_steps(planted([15, 15])[0]))
    shares = [share for share, _, _ in steps]
    assert shares == sorted(shares) and shares[-1] == 1
    assert shares[1] < 0.5 and steps[1][2].n_splits == 1


def is_crossing(classes):
    return classes.value_counts(normalize=True).max() < 0.5


def test_the_tumour_types_come_before_the_batches_that_cross_them():
    study = core.load_example("khan")
    found = core.find_subtypes(core.prepare(study).values)
    known = core.Analysis(study).labels
    assert found.n_splits == 3 and rand(found, known) > 0.75
    # The crossing groups are as distinct, and stay in the list.
    assert any(g.verdict.distinct and is_crossing(known[g.members]) for g in found.groups)


@pytest.mark.slow
def test_childhood_leukaemia_yields_its_known_subtypes():
    study = shared_study("all-yeoh")
    labels, known = core.find_subtypes(core.prepare(study).values).labels, study.obs["class"]
    for name in ("T-ALL", "E2A-PBX1", "TEL-AML"):
        truth = (known == name).to_numpy()
        sides = [labels == label for label in set(labels)]
        assert max((side & truth).sum() / (side | truth).sum() for side in sides) >= 0.7
