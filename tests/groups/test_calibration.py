"""A short run of benchmarks/calibration.py."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import skew

from benchmarks import calibration
from benchmarks.group_simulations import CLUSTER_FREE, LEVELS, LIKE_REAL, planted
from core.geometry import Geometry
from core.groups import cloud
from core.groups.results import LEVEL

COUNTS = (30, 60, 100)


@pytest.mark.slow
def test_few_lassoed_groups_are_called_distinct_though_a_naive_test_calls_most():
    calls = pd.concat([calibration.false_calls(kind, COUNTS, seed=0) for kind in CLUSTER_FREE])
    assert calls["distinct"].mean() <= LEVEL
    assert calls["naive"].mean() > 0.8


def test_a_curved_gradient_would_be_called_distinct_without_the_bend_check(monkeypatch):
    def rate():
        return calibration.false_calls("waves of genes", (100,) * 6, seed=0)["distinct"].mean()

    assert rate() <= LEVEL
    monkeypatch.setattr("core.groups.curvature.bend_p_value", lambda *_: 0.0)
    assert rate() > 0.25


def test_few_cluster_free_studies_get_a_distinct_suggestion():
    shares = [calibration.false_suggestions(kind, (30, 40, 80), seed=0) for kind in CLUSTER_FREE]
    assert np.mean(shares) <= LEVEL


def test_a_cluster_with_a_slice_of_the_rest_and_a_slice_of_a_cluster_are_rarely_distinct():
    assert max(calibration.miscut_calls(COUNTS * 10, seed=0)) <= LEVEL


def test_planted_groups_are_found_and_unshifted_ones_are_not():
    cases = [(n, n // 4) for n in COUNTS] * 7 + [(100, size) for size in calibration.SIZES]
    assert calibration.power(cases, seed=0) >= 0.9
    assert calibration.power(cases, seed=0, shift=0) == 0


def test_ends_of_gradients_are_named_and_ends_of_noise_are_not():
    assert calibration.gradient_calls("uniform gradient", COUNTS * 7, seed=0) >= 0.9
    assert calibration.gradient_calls("noise", COUNTS * 7, seed=0) <= LEVEL


def test_the_cloud_table_holds_between_its_rows():
    """Fresh searches, at a size that was not tabulated, reach the 10% level about as often.

    Interpolating errs by a few points; the calibration measures the effect on whole verdicts.
    """
    n = 70
    rng, ranks = np.random.default_rng(1), cloud.usable_ranks(n)
    points = rng.standard_normal((300, n, ranks[-1]))
    frames = np.linalg.qr(points - points.mean(axis=1, keepdims=True))[0]
    sizes = cloud.size_grid(n)
    groups = np.array([cloud.best_groups(frames[..., :r], k)[0] for r in ranks for k in sizes])
    least = [
        min(cloud.cloud_p_value(frame, group, ranks) for group in groups[:, draw])
        for draw, frame in enumerate(frames)
    ]
    assert 0.05 < np.mean(np.array(least) < 0.1) < 0.2


@pytest.mark.parametrize("levels", LEVELS)
def test_a_sheet_class_cut_from_a_gene_module_is_rarely_distinct(levels):
    assert calibration.cut_calls(levels, COUNTS * 7, seed=0) <= LEVEL


def test_clouds_keep_a_studys_covariance_and_skew_but_not_its_groups():
    rng = np.random.default_rng(0)
    study = rng.lognormal(0, 0.4, (1500, 6)) * [1, 1, 1, -1, -1, -1] + 0.3 * rng.random((1500, 1))
    plain, skewed = (like(rng, study) for like in LIKE_REAL.values())
    np.testing.assert_allclose(np.cov(plain.T), np.cov(study.T), atol=0.03)
    np.testing.assert_allclose(skew(skewed), skew(study), atol=0.5)
    assert abs(skew(plain)).max() < 0.25
    grouped, members = planted(rng, 60, 15)
    assert calibration.is_distinct(Geometry(grouped), members)
    clouds = (Geometry(like(rng, grouped)) for like in [*LIKE_REAL.values()] * 3)
    assert calibration.lasso_calls(clouds, rng)["distinct"].mean() <= LEVEL
