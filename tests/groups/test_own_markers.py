"""The second look at a group, on its own markers, and the evidence that a gradient needs."""

import numpy as np
import pytest

from benchmarks import group_simulations as simulate
from core import Geometry, assess_group
from core.groups import own_markers
from core.groups.own_markers import View, marker_places
from core.groups.separation import separation


def cohort(rng, level):
    """Eight ordinary factors, and 60 genes that follow `level`."""
    n = len(level)
    X = rng.standard_normal((n, 600)) + rng.standard_normal((n, 8)) @ rng.normal(0, 0.25, (8, 600))
    X[:, :60] += level[:, None]
    return Geometry(X)


def test_places_are_those_of_a_discriminant_fitted_without_the_sample():
    rng, members = np.random.default_rng(0), np.arange(40) < 10
    X = rng.standard_normal((40, 200)) + np.outer(members, np.arange(200) < 20)
    held = np.arange(40) % own_markers.FOLDS == 0
    ours, theirs = X[members & ~held], X[~members & ~held]
    within = np.vstack([ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)])
    variances = within.var(axis=0, ddof=2)
    spread = np.sqrt(variances + own_markers.VARIANCE_FLOOR * np.median(variances))
    effect = (ours.mean(axis=0) - theirs.mean(axis=0)) / spread
    genes = np.argsort(-abs(effect))[: own_markers.MARKERS]
    covariance = np.cov((within / spread)[:, genes].T, ddof=0)
    weights = np.linalg.solve(covariance + own_markers.SHRINKAGE * np.eye(50), effect[genes])
    scores = ((X[held] - theirs.mean(axis=0)) / spread)[:, genes] @ weights
    places = marker_places(Geometry(X), members, np.arange(40))
    np.testing.assert_allclose(places[held], scores / (effect[genes] @ weights))


def test_a_random_group_gains_nothing_from_choosing_its_markers():
    rng, members = np.random.default_rng(0), np.arange(60) < 20
    studies = (Geometry(simulate.noise(rng, 60)) for _ in range(10))
    distances = [View(marker_places(X, members, np.arange(60)), members).distance for X in studies]
    assert abs(np.mean(distances)) < 0.4


@pytest.mark.parametrize("cut", [0.1, 0.3, 0.5])
def test_an_even_line_has_one_distance_wherever_it_is_cut(cut):
    line = np.linspace(0, 1, 2000)
    assert View(line, line > 1 - cut).distance == pytest.approx(12**0.5, rel=0.01)


def test_a_small_loose_subtype_is_found_where_counting_misses_it_and_a_skewed_tail_is_not():
    rng, members, calls = np.random.default_rng(0), np.arange(120) < 8, []
    for _ in range(15):
        subtype = cohort(rng, np.r_[np.linspace(1.1, 3.4, 8), np.zeros(112)])
        tail = cohort(rng, -np.sort(-rng.exponential(0.6, 120)))
        verdicts = assess_group(subtype, members), assess_group(tail, members)
        calls.append([separation(subtype, members).distinct, *(v.distinct for v in verdicts)])
    by_counting, subtypes, tails = np.sum(calls, axis=0)
    assert by_counting <= 5 and subtypes >= 12 and tails <= 1


def test_a_clean_split_without_a_proven_gap_is_unsettled_and_a_filled_one_a_gradient():
    rng, members = np.random.default_rng(1), np.arange(60) < 12
    clean = [
        assess_group(cohort(rng, 1.4 * members + rng.normal(0, 0.25, 60)), members)
        for _ in range(15)
    ]
    unsettled = [verdict for verdict in clean if verdict.conclusion == "unsettled"]
    assert sum(verdict.kind == "gradient" for verdict in clean) <= 2 and len(unsettled) >= 5
    assert unsettled[0].kind == "not_separated" and "cannot settle" in unsettled[0].headline
    filled = [assess_group(cohort(rng, np.linspace(2.5, 0, 60)), members) for _ in range(15)]
    assert sum(verdict.kind == "gradient" for verdict in filled) >= 12


def test_a_search_gets_no_credit_for_a_gap_that_it_made():
    rng, place = np.random.default_rng(0), np.linspace(0, 3, 90, endpoint=False)
    first, ends, loadings = place < 1, place // 1 != 1, rng.standard_normal(300)
    line, row = (
        rng.standard_normal((90, 300)) + np.outer(at, loadings) for at in (place, place // 1)
    )
    assert assess_group(line, first, among=ends).distinct
    assert not assess_group(line, first, among=ends, tries=12).distinct
    assert assess_group(row, first, among=ends, tries=12).distinct
