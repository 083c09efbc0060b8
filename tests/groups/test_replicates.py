"""Replicates that no column names. Naming each sample its own subject is the control."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks import group_simulations as simulate
from benchmarks.calibration import has_distinct_subtype
from benchmarks.common import load_study
from benchmarks.replicates import replicated
from core.geometry import Geometry
from tests.shared_data import shared_path

N = 60
EACH_ITS_OWN = np.arange(N)


def study(seed, copies, share=1, noise=1):
    rng = np.random.default_rng(seed)
    return replicated(rng, simulate.factors(rng, N), copies, share, noise)


def mentions_replicates(result):
    return any("look like replicates" in note for note in result.notes)


@pytest.mark.parametrize("copies", [2, 3, 4])
def test_replicates_too_noisy_to_be_near_duplicates_are_found(copies):
    X, subjects = study(0, copies)
    geometry = Geometry(X)
    assert adjusted_rand_score(subjects, geometry.apparent_replicates()) == 1
    assert len(set(geometry.near_duplicates())) == N


@pytest.mark.parametrize("kind", simulate.CLUSTER_FREE)
def test_unreplicated_studies_are_not_said_to_have_replicates(kind):
    X = simulate.CLUSTER_FREE[kind](np.random.default_rng(0), N)
    assert not mentions_replicates(core.assess_group(X, EACH_ITS_OWN < 15, tries=1))


def test_a_small_subtype_is_not_taken_for_replicates():
    X, members = simulate.planted(np.random.default_rng(0), N, 6, shift=3)
    verdict = core.assess_group(X, members)
    assert verdict.distinct and not mentions_replicates(verdict)


@pytest.mark.slow
@pytest.mark.parametrize(("copies", "share"), [(2, 1), (3, 0.2)])
def test_sets_of_replicates_are_not_called_subtypes(copies, share):
    studies = [study(seed, copies, share)[0] for seed in range(4)]
    assert not any(has_distinct_subtype(X) for X in studies)
    assert any(has_distinct_subtype(X, EACH_ITS_OWN) for X in studies)


def test_a_real_subtype_is_still_found_among_replicates():
    rng = np.random.default_rng(0)
    X, members = simulate.planted(rng, 40, 15, shift=3)
    X, members = np.repeat(X, 3, axis=0), np.repeat(members, 3)
    found = core.find_subtypes(X + rng.standard_normal(X.shape))
    assert adjusted_rand_score(members, found.labels) == 1
    assert found.splits[0].verdict.distinct and mentions_replicates(found)


def test_two_patients_in_triplicate_are_no_group_unless_their_subjects_say_so():
    X, subjects = study(0, 3, share=0.1)
    X[subjects < 2, :50] += 4
    verdict = core.assess_group(X, subjects < 2)
    assert not verdict.distinct and mentions_replicates(verdict)
    named = core.assess_group(X, subjects < 2, subjects=EACH_ITS_OWN)
    assert named.distinct and not mentions_replicates(named)


def test_the_conditions_of_an_experiment_are_not_merged_within_a_sheet_class():
    X, condition = study(0, 3)
    treated = condition < 3
    X[treated, :50] += 4
    sheet = pd.DataFrame({"treated": treated})
    assert core.assess_group(X, treated, sheet, from_sheet="treated").distinct
    assert not core.assess_group(X, treated).distinct


def test_tumours_stored_in_two_ways_are_paired_within_their_tissue():
    """Chowdary et al. measured each of 52 tumours twice: frozen, and in a preservative."""
    tumours = load_study(shared_path("cohorts", "breast-colon-chowdary"))
    prepared = core.prepare(tumours)
    sets = Geometry(prepared.embedding_input).apparent_replicates()
    classes = tumours.obs["class"].iloc[prepared.samples].groupby(sets)
    assert classes.size().max() == 2 and (classes.size() == 2).sum() >= 25
    assert classes.nunique().max() == 1


def test_sets_in_a_real_cohort_are_mostly_neighbours_in_its_file():
    """The search never sees the order. By chance, 1% of pairs of its rows are adjacent."""
    prepared = core.prepare(load_study(shared_path("data", "lung-gordon")))
    sets = Geometry(prepared.embedding_input).apparent_replicates()
    rows = pd.Series(range(len(sets))).groupby(sets).agg(["size", "min", "max"]).query("size > 1")
    assert len(rows) >= 25 and (rows["max"] - rows["min"] < rows["size"]).mean() > 0.8
