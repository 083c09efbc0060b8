import numpy as np
import pytest
from scipy import sparse

from core.geometry import Geometry
from core.preparation import prepare
from core.quality import assess_quality, likeness
from tests.preparation.simulated import cells, counts, log_levels, per_total, proteins, study_of

BROKEN = [3, 4, 17, 30]


def failures(X, **extras):
    return np.flatnonzero(assess_quality(Geometry(X), **extras).failed).tolist()


def assessed(X):
    p = prepare(study_of(X))
    geometry = Geometry(p.embedding_input)
    return assess_quality(geometry, values=p.values, depth=p.depth, missing=p.missing)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("form", [lambda x: x, np.exp2, lambda x: x - 7])
def test_samples_with_shuffled_genes_fail(together, form):
    X, rng = log_levels(n=50), np.random.default_rng(1)
    assert failures(form(X)) == []
    order = rng.permutation(1000)
    for i in BROKEN:
        X[i] = X[i, order if together else rng.permutation(1000)]
    assert failures(form(X)) == BROKEN


def test_rows_that_slipped_by_one_gene_fail():
    X = log_levels()
    X[BROKEN] = np.roll(X[BROKEN], 1, axis=1)
    assert failures(X) == BROKEN


@pytest.mark.parametrize("baseline", [0, 1])
def test_very_noisy_samples_fail(baseline):
    rng = np.random.default_rng(1)
    X = baseline * log_levels(noise=0) + rng.normal(0, 0.5, (40, 1000))
    X[BROKEN] += rng.normal(0, 2.5, (4, 1000))
    assert failures(X) == BROKEN


def test_a_sample_in_other_units_fails():
    X = log_levels()
    X[5] += 10
    assert failures(X) == [5]


def test_shallow_samples_fail_but_ordinary_unevenness_does_not():
    depths = np.random.default_rng(0).permutation(np.geomspace(4e5, 2.8e6, 40))
    assert not assessed(counts(depths)).failed.any()
    depths[BROKEN] = 5e4
    quality = assessed(counts(depths))
    assert np.flatnonzero(quality.failed).tolist() == failures(counts(depths)) == BROKEN
    assert "total signal" in quality.reasons[3] and quality.reasons[0] == ""


def test_nearly_empty_libraries_fail_from_logged_values_alone():
    depths = np.full(40, 2e6)
    depths[BROKEN] = 2000
    assert failures(np.log2(1 + per_total(counts(depths), 1e6))) == BROKEN


def test_mostly_missing_samples_fail():
    X = proteins()
    assert not assessed(X).failed.any()
    X[BROKEN, 300:] = np.nan
    quality = assessed(X)
    assert np.flatnonzero(quality.failed).tolist() == BROKEN
    assert "of its values are missing" in quality.reasons[3]


@pytest.mark.parametrize("size", [2, 5, 15])
@pytest.mark.parametrize("baseline", [0, 1])
def test_a_distant_class_is_not_a_fault(size, baseline):
    rng = np.random.default_rng(2)
    X = baseline * log_levels(noise=0) + rng.normal(0, 0.5, (40, 1000))
    X[:size, :300] += rng.normal(0, 4, 300)
    assert failures(X) == []


def test_an_unrelated_tissue_passes_because_it_varies_like_the_rest():
    rng = np.random.default_rng(3)
    X = log_levels()
    X[:6] = log_levels(n=6, seed=9)
    assert failures(X) == list(range(6))
    assert failures(X + rng.normal(0, 0.2, (40, 3)) @ rng.normal(size=(3, 1000))) == []


def test_a_minority_without_the_majoritys_pattern_passes():
    X = np.random.default_rng(0).normal(8, 1, (40, 1000))
    X[8:, :400] += 5
    assert failures(X) == []


def test_copies_are_reported_and_do_not_fail():
    X = log_levels()
    assert not assess_quality(Geometry(X)).duplicates.size
    X[20] = X[2] + np.random.default_rng(1).normal(0, 0.01, 1000)
    X[30:36] = X[30]
    for metric in ("euclidean", "correlation"):
        quality = assess_quality(Geometry(X, metric))
        assert quality.duplicates.tolist() == [[2, 20]] + [[30, i] for i in range(31, 36)]
        assert not quality.failed.any()


def test_a_study_too_large_to_compare_in_full_still_finds_its_faults(monkeypatch):
    monkeypatch.setattr(likeness, "ORDINARY_SAMPLES", 40)
    monkeypatch.setattr(likeness, "SUSPICIOUS_SAMPLES", 10)
    X = log_levels(n=400)
    X[BROKEN] = X[BROKEN, ::-1]
    assert failures(X) == failures(sparse.csr_matrix(X)) == BROKEN


@pytest.mark.parametrize(
    "X",
    [cells(), np.ones((8, 60)), np.zeros((8, 60)), log_levels(n=2), log_levels(genes=3)],
)
def test_awkward_studies_pass_quietly(X):
    assert failures(X) == []
