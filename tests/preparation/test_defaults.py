import numpy as np
import pytest
from scipy import sparse, stats

from core.preparation import AS_IN_FILE, Recipe, diagnose, prepare
from tests.preparation.simulated import (
    cells,
    correlation,
    counts,
    first_axis,
    log_levels,
    per_total,
    proteins,
    study_of,
)

DEPTHS = np.geomspace(3e5, 3e6, 40)


def noise(scale, shape=(40, 1000)):
    return np.random.default_rng(5).normal(0, scale, shape)


# Name: (values, kind, scale after preparation).
KINDS = {
    "counts": (lambda: counts(DEPTHS), "counts", "log2"),
    "integer dtype": (lambda: counts(DEPTHS).astype(np.int32), "counts", "log2"),
    "counts without zeros": (lambda: counts(DEPTHS) + 10, "counts", "log2"),
    "estimated counts": (lambda: counts(DEPTHS) * np.exp(noise(0.1, (40, 3000))), "counts", "log2"),
    "cell counts": (cells, "counts", "log2"),
    "tpm": (lambda: per_total(counts(DEPTHS), 1e6), "normalised", "log2"),
    "cells per million": (lambda: per_total(cells().toarray(), 1e6), "normalised", "log2"),
    "shares": (lambda: per_total(counts(DEPTHS), 1), "normalised", "log2"),
    "intensities": (lambda: 2 ** log_levels(), "intensities", "log2"),
    "with negatives": (lambda: 2 ** log_levels() + noise(60), "intensities", "log2"),
    "whole and clipped": (lambda: np.rint(2 ** log_levels()).clip(50), "intensities", "log2"),
    "ratios": (lambda: 2 ** noise(0.8), "ratios", "log2"),
    "ratios near one": (lambda: 2 ** noise(0.2), "ratios", "log2"),
    "logged": (log_levels, "logged", "log2"),
    "log ratios": (lambda: noise(0.5), "logged", "log2"),
    "log tpm": (lambda: np.log2(1 + per_total(counts(DEPTHS), 1e6)), "logged", "log2"),
    "low log tpm": (lambda: np.log2(1 + 2 ** (log_levels() - 7)), "logged", "log2"),
    "log cells": (
        lambda: sparse.csr_matrix(np.log1p(per_total(cells().toarray(), 1e4))),
        "logged",
        "ln",
    ),
    "log cells per million": (
        lambda: np.log2(1 + per_total(cells().toarray(), 1e6)),
        "logged",
        "log2",
    ),
    "methylation": (lambda: 1 / (1 + 2 ** (7 - log_levels())), "logged", "log2"),
    "z-scores": (lambda: stats.zscore(log_levels()), "z", "z"),
    "z-scores by sample": (lambda: stats.zscore(log_levels(), axis=1), "z", "z"),
    "large and signed": (lambda: noise(300), "coordinates", "z"),
    "three coordinates": (lambda: noise(9, (100, 3)), "coordinates", "z"),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_value_is_recognised(name):
    make, kind, scale = KINDS[name]
    study = study_of(make())
    found, prepared = diagnose(study), prepare(study)
    assert (found.kind, prepared.scale) == (kind, scale)
    assert not found.recipe.zero_is_missing
    untouched = abs(prepared.values - study.X[:, prepared.genes]).max() == 0
    assert untouched == (kind in ("logged", "z", "coordinates"))


@pytest.mark.parametrize("lowest", [3e4, 3e5, 3e6])
@pytest.mark.parametrize("estimated", [False, True])
def test_first_axis_of_counts_is_biology_and_not_depth(lowest, estimated):
    depths = np.geomspace(lowest, 20 * lowest, 40)
    X = counts(depths, shift=1)
    study = study_of(X * np.exp(noise(0.05, X.shape)) if estimated else X)
    axis = first_axis(prepare(study).embedding_input)
    assert correlation(axis, np.log(depths)) < 0.3
    assert correlation(axis, np.arange(40) % 2) > 0.9
    unnormalised = prepare(study, Recipe(log=True, offset=1)).embedding_input
    assert correlation(first_axis(unnormalised), np.log(depths)) > 0.9


def test_shallow_cells_need_more_than_counts_per_million():
    depths = np.geomspace(200, 4000, 300)
    study = study_of(sparse.csr_matrix(counts(depths, shift=1.5)))
    per_million = Recipe(normalise="total", log=True, offset=1)
    ours, usual = (first_axis(prepare(study, r).embedding_input) for r in (None, per_million))
    assert correlation(ours, np.log(depths)) < 0.3 < 0.9 < correlation(usual, np.log(depths))


def test_one_dominant_gene_does_not_shift_the_others():
    X = counts(np.full(20, 1e6))
    X[:10, 0] = 2e6

    def shift(recipe):
        values = prepare(study_of(X), recipe).values[:, 1:]
        strong = values.mean(axis=0) > 5
        return np.median(values[:10, strong].mean(axis=0) - values[10:, strong].mean(axis=0))

    assert abs(shift(None)) < 0.05
    assert shift(Recipe(normalise="total", log=True, offset=1)) < -1


@pytest.mark.parametrize(
    "background",
    [
        lambda: counts(np.full(40, 3e7)),
        lambda: np.random.default_rng(0).poisson(100, (40, 30)).astype(float),
        lambda: 2 ** (log_levels() + 6),
        lambda: 2 ** log_levels() + noise(60),
    ],
)
@pytest.mark.parametrize("logged", [False, True])
def test_a_doubled_gene_has_a_log_fold_change_near_one(background, logged):
    X = background()
    X[:20, 0], X[20:, 0] = 200, 100
    prepared = prepare(study_of(np.log2(np.maximum(X, 1)) if logged else X))
    assert prepared.scale == "log2"
    assert prepared.values[:20, 0].mean() - prepared.values[20:, 0].mean() == pytest.approx(1, 0.1)


@pytest.mark.parametrize("written", [lambda x: x, np.rint, np.log2])
@pytest.mark.parametrize("gap", [np.nan, 0])
def test_undetected_proteins_get_low_values(written, gap):
    X = written(proteins())
    gaps = np.isnan(X)
    study = study_of(np.where(gaps, gap, X))
    recipe, prepared = diagnose(study).recipe, prepare(study)
    assert (recipe.fill, recipe.zero_is_missing, recipe.normalise) == ("low", gap == 0, "none")
    gaps = gaps[:, prepared.genes]
    lowest_measured = np.where(gaps, np.inf, prepared.values).min(axis=0)
    assert (prepared.values < lowest_measured)[gaps].all()
    assert prepared.values.min() > 12
    np.testing.assert_allclose(prepared.missing, gaps.mean(axis=1))


def test_gaps_at_random_get_the_genes_median():
    X = log_levels()
    X[np.random.default_rng(1).random(X.shape) < 0.4] = np.nan
    expected = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    np.testing.assert_allclose(prepare(study_of(X)).values, expected)


@pytest.mark.parametrize("name", ["counts", "intensities", "ratios"])
@pytest.mark.parametrize("stray", [0, -1])
def test_one_stray_value_anywhere_does_not_break_the_default(name, stray):
    X = np.tile(KINDS[name][0](), (10, 1))
    X[1, 1] = stray
    assert diagnose(study_of(X)).recipe.log
    assert np.isfinite(prepare(study_of(X)).values).all()


def test_a_gene_absent_from_one_group_does_not_make_counts_into_proteins():
    X = np.random.default_rng(0).poisson(300, (20, 200)).astype(float)
    X[:10, :5] = 0
    found = diagnose(study_of(X))
    assert (found.kind, found.recipe.zero_is_missing) == ("counts", False)


@pytest.mark.parametrize("name", ["counts", "log cells", "z-scores", "ratios"])
def test_as_in_the_file_changes_nothing_and_knows_the_scale(name):
    study = study_of(KINDS[name][0]())
    prepared = prepare(study, AS_IN_FILE)
    assert abs(prepared.embedding_input - study.X[:, prepared.genes]).max() == 0
    assert prepared.scale == {"log cells": "ln", "z-scores": "z"}.get(name, "linear")
