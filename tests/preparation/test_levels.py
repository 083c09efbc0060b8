"""Samples that differ in loading alone must look alike under the default recipe."""

import numpy as np
import pytest
from scipy import stats

import core
from core.preparation import Recipe, default_recipe, prepare
from tests.preparation.simulated import correlation, first_axis, log_levels, proteins, study_of
from tests.shared_data import shared_study

LOADED = np.arange(40) < 16
LOADING = np.where(LOADED, 1.6, 1)[:, None]


def intensities():
    return 2 ** (log_levels(genes=1500, noise=0.25) + 3)


def background():
    return np.random.default_rng(3).normal(0, 300, (40, 1500))


FILES = {
    "intensities": lambda loading: intensities() * loading,
    "logged": lambda loading: np.log2(intensities() * loading),
    "with gaps": lambda loading: proteins() * loading,
    "zeros for gaps": lambda loading: np.nan_to_num(proteins()) * loading,
    "with background": lambda loading: (intensities() + background()) * loading,
    "clipped": lambda loading: np.maximum(intensities() * loading, 500),
    "logged and clipped": lambda loading: np.log2(np.maximum(intensities() * loading, 500)),
    "ratios": lambda loading: 2 ** (log_levels() - log_levels().mean(axis=0)) * loading,
}


def share_significant(values):
    varying = values[:, values.std(axis=0) > 0.05]
    p_values = stats.ttest_ind(varying[LOADED], varying[~LOADED]).pvalue
    return np.mean(stats.false_discovery_control(p_values) < 0.05)


@pytest.mark.filterwarnings("ignore:Precision loss")
@pytest.mark.parametrize("name", FILES)
def test_more_loading_makes_no_markers_and_no_group(name):
    study = study_of(FILES[name](LOADING))
    prepared = prepare(study)
    assert share_significant(prepared.values) < 0.005
    assert not core.assess_group(prepared.embedding_input, LOADED).distinct
    even = default_recipe(study_of(FILES[name](1)))
    assert even.normalise == "none"
    assert share_significant(prepare(study, even).values) > 0.4


def test_a_third_of_the_genes_rising_does_not_push_the_rest_down():
    X = intensities() * LOADING
    X[LOADED, :500] *= 4

    def changes(recipe):
        values = prepare(study_of(X), recipe).values
        change = values[LOADED].mean(axis=0) - values[~LOADED].mean(axis=0)
        return change[:500].mean(), change[500:].mean()

    assert changes(None) == pytest.approx((2, 0), abs=0.03)
    assert changes(Recipe(log=True, normalise="median"))[1] < -0.1


def test_a_small_panel_keeps_its_common_rise():
    assert default_recipe(study_of(intensities()[:, :30] * LOADING)).normalise == "none"


@pytest.mark.parametrize(("slug", "most"), [("all-yeoh", 0.5), ("colon-alon", 0.05)])
def test_the_first_axis_of_real_arrays_is_no_longer_their_total(slug, most):
    study = shared_study(slug)
    after, before = prepare(study), prepare(study, Recipe(log=True, variable_genes=2000))
    total = np.log(before.depth)
    assert correlation(first_axis(before.embedding_input), total) ** 2 > 0.8
    assert correlation(first_axis(after.embedding_input), total) ** 2 < most
