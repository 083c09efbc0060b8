"""The verdict on shape, and who is counted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from benchmarks import group_simulations as simulate
from core import Geometry, InputError, assess_group, load_example
from core.groups.gradient import null_eigenvalue_bound


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def along(rng, *coordinates):
    latent = np.column_stack(coordinates)
    return rng.standard_normal((len(latent), 300)) + latent @ rng.normal(
        size=(latent.shape[1], 300)
    )


def test_a_planted_group_is_distinct_from_either_side_and_a_random_one_is_not(rng):
    X, members = simulate.planted(rng, 60, 15)
    geometry = Geometry(X)
    verdict = assess_group(geometry, members)
    assert verdict.distinct and verdict.p_value < 0.01
    assert verdict.projection[members].min() > verdict.projection[~members].max()
    assert assess_group(geometry, ~members).p_value == pytest.approx(verdict.p_value)
    random = assess_group(geometry, rng.permutation(members))
    assert random.kind == "not_separated" and "may still differ" in random.headline


def test_the_picture_of_a_random_group_looks_like_noise(rng):
    members = np.arange(80) < 40
    places = assess_group(Geometry(simulate.noise(rng, 80)), members).projection
    assert abs(np.corrcoef(places, members)[0, 1]) < 0.35


def test_a_loose_lasso_is_forgiven_but_half_a_cluster_is_not(rng):
    X, members = simulate.planted(rng, 100, 10)
    geometry, inside = Geometry(X), np.flatnonzero(members)
    loose = assess_group(geometry, np.isin(np.arange(100), inside[:8]))
    assert loose.distinct
    assert any("2 unselected samples" in item.sentence for item in loose.evidence)
    assert assess_group(geometry, np.isin(np.arange(100), inside[:5])).kind == "not_separated"


@pytest.mark.parametrize("cluster", range(4))
def test_each_cluster_of_a_row_is_distinct_but_no_stretch_of_a_line(rng, cluster):
    place = np.linspace(0, 4, 80, endpoint=False)
    members = place // 1 == cluster
    assert assess_group(Geometry(along(rng, place // 1)), members).distinct
    line = assess_group(Geometry(along(rng, place)), members)
    assert line.kind == ("gradient" if cluster in (0, 3) else "not_separated")


def test_an_arc_has_two_ends_and_a_gap_only_when_broken(rng):
    angle = np.linspace(0, 1.5 * np.pi, 200)
    whole = Geometry(along(rng, 2 * np.cos(angle), 2 * np.sin(angle)))
    assert assess_group(whole, angle < 1.2).kind == "gradient"
    assert not assess_group(whole, angle < 0.75 * np.pi).distinct
    assert assess_group(whole, abs(angle - 0.75 * np.pi) < 0.7).kind == "not_separated"
    assert assess_group(
        whole.subset(abs(angle - 2) > 0.6), angle[abs(angle - 2) > 0.6] < 2
    ).distinct


def test_a_rolled_sheet_has_ends_but_no_groups():
    roll = load_example("swiss-roll")
    geometry, place = Geometry(roll.X), roll.obs["along the sheet"].to_numpy()
    assert assess_group(geometry, place > 0.75).kind == "gradient"
    assert assess_group(geometry, abs(place - 0.5) < 0.15).kind == "not_separated"


def test_the_shuffled_edge_is_just_above_real_shuffles(rng):
    X = simulate.factors(rng, 50) * rng.lognormal(0, 0.4, simulate.GENES)
    firsts = [Geometry(rng.permuted(X, axis=0)).principal(1)[1][0] for _ in range(20)]
    assert max(firsts) < null_eigenvalue_bound(Geometry(X)) < 1.25 * np.mean(firsts)


def test_none_all_and_one_get_a_plain_message(rng):
    geometry = Geometry(simulate.noise(rng, 20))
    none, everyone, one = (assess_group(geometry, np.arange(20) < k) for k in (0, 20, 1))
    assert (none.kind, everyone.kind, one.kind) == ("empty", "empty", "too_few")
    assert "No samples" in none.headline and "Every sample" in everyone.headline
    assert "has 1 sample," in one.headline and not one.distinct and one.p_value == 1
    assert "leaves 2 samples" in assess_group(geometry, np.arange(20) < 18).headline


def test_too_few_samples_get_outlier_evidence(rng):
    X, far = simulate.planted(rng, 40, 3, shift=4)
    geometry = Geometry(X)
    assert "3 are outliers" in assess_group(geometry, far).evidence[0].sentence
    ordinary = np.isin(np.arange(40), np.flatnonzero(~far)[:3])
    assert "none are outliers" in assess_group(geometry, ordinary).evidence[0].sentence


def test_samples_of_one_subject_count_once(rng):
    subjects = np.repeat(np.arange(6), 12)
    geometry = Geometry(simulate.noise(rng, 6)[subjects] + simulate.noise(rng, 72))
    members = subjects == 0
    assert assess_group(geometry, members).distinct
    verdict = assess_group(geometry, members, subjects=subjects)
    assert verdict.kind == "too_few" and "1 independent sample" in verdict.headline
    assert assess_group(geometry, members, pd.DataFrame({"patient": subjects})).kind == "too_few"


def test_near_duplicates_count_once_without_being_named(rng):
    copies = np.repeat(np.arange(30), 3)
    geometry = Geometry(simulate.noise(rng, 30)[copies] + 0.05 * simulate.noise(rng, 90))
    verdict = assess_group(geometry, copies < 3)
    assert verdict.kind == "too_few" and "30 of 90" in verdict.notes[0]


def test_a_paired_design_keeps_both_samples_of_each_subject(rng):
    subjects, treated = np.tile(np.arange(12), 2), np.arange(24) < 12
    X = 0.5 * simulate.noise(rng, 12)[subjects] + simulate.noise(rng, 24)
    X[treated, :100] += 3
    verdict = assess_group(Geometry(X), treated, subjects=subjects)
    assert verdict.distinct and not verdict.notes


@pytest.mark.parametrize("size", [30, 400])
def test_a_large_study_is_thinned_and_keeps_a_small_group(rng, size):
    members = rng.permutation(1500) < size
    geometry = Geometry(along(rng, 0.6 * members, rng.normal(0, 0.3, 1500)))
    verdict = assess_group(geometry, members)
    assert verdict.distinct and "1,000 of 1,500" in verdict.notes[0]
    assert np.mean((verdict.projection > 0.5) == members) > 0.99


def test_the_verdict_does_not_depend_on_order_units_or_storage(rng):
    X, members = simulate.planted(rng, 60, 20, shift=1.1, cloud=simulate.factors)
    subjects, order = np.minimum(np.arange(60), 54), rng.permutation(60)

    def figures(X, members, subjects):
        verdict = assess_group(Geometry(X), members, subjects=subjects, from_sheet=True)
        return np.array([verdict.p_value, verdict.auc, verdict.auc_p_value, *verdict.projection])

    first = figures(X, members, subjects)
    assert 0 < first[0] < 1
    assert np.array_equal(first, figures(X, members, subjects))
    assert np.allclose(first, figures(sparse.csr_array(X * 1e-6), members, subjects))
    moved = figures(X[order], members[order], subjects[order])
    assert np.allclose(moved, [*first[:3], *first[3:][order]])


@pytest.mark.parametrize("members", [[True] * 3, np.arange(12), [None] * 12])
def test_a_selection_that_is_no_mask_is_refused(rng, members):
    with pytest.raises(InputError, match="True or False"):
        assess_group(Geometry(simulate.noise(rng, 12)), members)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.data(), st.integers(2, 40), st.integers(1, 6), st.sampled_from(["euclidean", "correlation"])
)
def test_any_small_matrix_gets_a_finite_verdict(data, n, genes, metric):
    X = data.draw(arrays(float, (n, genes), elements=st.integers(-3, 3), fill=st.nothing()))
    members = X[:, 0] > data.draw(st.integers(-2, 2))
    sheet = pd.DataFrame({"batch": X[:, -1] > 0, "age": X.sum(axis=1) / 7})
    verdict = assess_group(Geometry(X, metric), members, sheet, from_sheet=True)
    assert 0 <= verdict.p_value <= 1 and verdict.distinct == (verdict.p_value <= 0.05)
    assert verdict.projection is None or np.isfinite(verdict.projection).all()
