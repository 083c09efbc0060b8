"""Suggested subclusters and cohesion."""

import numpy as np
import pytest

import core
from benchmarks import group_simulations as simulate
from core import Geometry
from core.groups.cohesion import group_cohesion
from core.groups.separation import overlap
from core.groups.suggestions import suggest_groups


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def distinct(suggestions):
    return [found for found in suggestions if found.verdict.distinct]


def test_a_subtype_is_found_inside_its_class(rng):
    X, labels, subtype = simulate.noise(rng, 90), np.repeat(["A", "B"], 45), np.arange(90) < 14
    X[labels == "A", :200] += 3
    X[subtype, 200:250] += 2
    found = distinct(suggest_groups(Geometry(X), labels))
    assert any(np.array_equal(s.members, subtype) and s.recurrence > 0.7 for s in found)
    assert not any(s.within == "B" for s in found)


def test_replicates_are_no_subclusters_and_follow_their_subject(rng):
    X, members = simulate.planted(rng, 40, 12)
    subjects = np.repeat(np.arange(40), 5)
    geometry = Geometry(X[subjects] + 0.7 * simulate.noise(rng, 200))
    (found,) = distinct(suggest_groups(geometry, subjects=subjects))
    assert np.array_equal(found.members, members[subjects])


def test_suggestions_do_not_depend_on_sample_order(rng):
    X, order = simulate.planted(rng, 60, 15, cloud=simulate.factors)[0], rng.permutation(60)
    first, second = suggest_groups(Geometry(X)), suggest_groups(Geometry(X[order]))
    assert first and [s.members[order].tolist() for s in first] == [
        s.members.tolist() for s in second
    ]


@pytest.mark.parametrize("X", [np.eye(4), np.ones((30, 5)), np.repeat(np.eye(2), 15, axis=0)])
def test_a_study_with_too_few_different_samples_gets_no_suggestion(X):
    assert suggest_groups(Geometry(X)) == ()


def test_the_leukaemia_example_has_two_lineages_and_a_subtype_within_one():
    study = core.load_example("chiaretti")
    geometry, sheet = Geometry(core.prepare(study).embedding_input), study.obs
    found = distinct(suggest_groups(geometry, sheet["lineage"], sheet))
    for truth in (sheet["lineage"] == "T-cell", sheet["molecular subtype"] == "ALL1/AF4"):
        assert max(overlap(truth.to_numpy(), s.members) for s in found) >= 0.9
    crossing = [s for s in found if sheet["lineage"][s.members].nunique() > 1]
    assert {s.verdict.explained_by[0] for s in crossing} <= {"sex"}


def test_a_real_group_holds_together_and_a_cut_of_noise_does_not(rng):
    X, members = simulate.planted(rng, 60, 15)
    real = group_cohesion(Geometry(X), members)
    assert (real.pictures["cohesion"] > 0.7).mean() >= 0.8 and real.genes.min() > 0.7
    assert set(real.pictures["method"]) == {"pca", "isomap", "lle", "lem"}
    geometry = Geometry(simulate.noise(rng, 60))
    axis = geometry.principal(1)[0][:, 0]
    cut = group_cohesion(geometry, axis > np.quantile(axis, 0.75))
    assert cut.genes.max() < 0.7 and "0 of 10 random halves" in cut.evidence.sentence


@pytest.mark.parametrize("size", [0, 3, 20])
def test_cohesion_needs_samples_on_both_sides(rng, size):
    assert group_cohesion(Geometry(simulate.noise(rng, 20)), np.arange(20) < size) is None
