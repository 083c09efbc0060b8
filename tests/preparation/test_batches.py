from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from core.common.errors import InputError
from core.preparation import Recipe, cleaning, prepare
from core.preparation.batches import (
    axis_drivers,
    class_signal_lost,
    confounding,
    variance_explained,
)
from tests.preparation.simulated import cells, log_levels, study_of

CORRECT = Recipe(batch="batch")


@pytest.fixture
def limma():
    return pd.read_csv(Path(__file__).parent / "fixtures" / "limma.csv")


def test_correction_equals_limma(limma):
    raw, expected = limma.filter(like="raw").to_numpy(), limma.filter(like="corrected").to_numpy()
    prepared = prepare(study_of(raw, batch=limma["batch"].to_numpy()), CORRECT)
    np.testing.assert_allclose(prepared.values, expected, atol=1e-9)
    np.testing.assert_array_equal(prepared.uncorrected, raw)
    assert not np.allclose(raw, expected, atol=0.1)


def test_quantile_normalisation_equals_limma(limma):
    prepared = prepare(study_of(limma.filter(like="raw").to_numpy()), Recipe(normalise="quantile"))
    np.testing.assert_allclose(prepared.values, limma.filter(like="quantile"), atol=1e-9)


def test_labels_do_not_enter_the_correction():
    X, batch = log_levels(), np.arange(40) // 10
    results = [
        prepare(study_of(X, batch=batch, label=labels), CORRECT).values
        for labels in (np.arange(40) % 2, np.random.default_rng(0).integers(3, size=40))
    ]
    np.testing.assert_array_equal(*results)


def test_a_lone_batch_is_named_and_keeps_its_values():
    X = log_levels(n=22)
    X[:10] += 3
    batch = ["A"] * 10 + ["B"] * 10 + ["Friday", None]
    prepared = prepare(study_of(X, batch=batch), CORRECT)
    np.testing.assert_allclose(prepared.values[:10].mean(0), prepared.values[10:20].mean(0))
    np.testing.assert_array_equal(prepared.values[20:], X[20:])
    assert "Friday (S20)" in prepared.notes[0] and "1 sample with no batch" in prepared.notes[1]


@pytest.mark.parametrize(
    "batch",
    [
        np.arange(36) // 12,  # the same thing
        np.arange(36) // 6,  # each batch inside one class
        np.r_[np.zeros(12), 1 + np.arange(24) % 2],  # one class in a batch of its own
    ],
)
def test_correction_that_would_erase_a_class_is_refused(batch):
    study = study_of(log_levels(n=36), batch=batch, label=np.repeat(list("abc"), 12))
    with pytest.raises(InputError, match="batch and label cannot be told apart"):
        prepare(study, CORRECT)


def test_the_named_label_column_is_the_one_protected():
    study = study_of(log_levels(), batch=np.arange(40) // 20, label=np.arange(40) % 2)
    study.obs["origin"] = study.obs["batch"].map({0: "north", 1: "south"})
    prepare(study, CORRECT)
    for column, reason in (("origin", "told apart"), ("batch", "is the label column")):
        with pytest.raises(InputError, match=reason):
            prepare(study, Recipe(batch="batch", protected=column))


def test_a_few_labels_in_many_batches_are_not_confounding():
    labels = [None] * 40
    labels[0], labels[10], labels[20], labels[30] = "aabb"
    assert confounding(np.arange(40) // 10, labels, 40).erased == ()


@pytest.mark.parametrize(("swapped", "lost"), [(10, 0), (5, 1 - 0.75**2)])
def test_class_signal_lost_follows_the_overlap(swapped, lost):
    labels = np.arange(40) // 20
    batch = np.roll(labels, swapped)
    X = np.outer(labels, np.ones(20)) + 5
    prepared = prepare(study_of(X, batch=batch), CORRECT)
    assert class_signal_lost(X, prepared.values, labels) == pytest.approx(lost, abs=1e-9)
    table = confounding(batch, labels, 40).table
    np.testing.assert_array_equal(table, pd.crosstab(batch, labels))
    assert variance_explained(X, labels) == pytest.approx(1)
    assert variance_explained(prepared.values, batch) == pytest.approx(0, abs=1e-9)


def test_drivers_agree_with_scipy_and_skip_names():
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"batch": list("abc") * 10, "age": rng.normal(50, 9, 30)})
    sheet["name"] = [f"P{i}" for i in range(30)]
    axes = rng.normal(size=(30, 2)) + np.c_[2 * (sheet["batch"] == "a"), sheet["age"] / 9]
    table = axis_drivers(axes, sheet).set_index(["column", "axis"])
    anova = stats.f_oneway(*(axes[i::3, 0] for i in range(3)))
    line = stats.linregress(sheet["age"], axes[:, 1])
    assert len(table) == 4
    assert table.loc[("batch", 0), "p_value"] == pytest.approx(4 * anova.pvalue)
    assert table.loc[("age", 1), "p_value"] == pytest.approx(4 * line.pvalue)
    assert table.loc[("age", 1), "explained"] == pytest.approx(1 - (1 - line.rvalue**2) * 29 / 28)
    assert table.loc[("batch", 1), "p_value"] > 0.05


def test_a_large_sparse_study_is_corrected_in_its_pictures_only(monkeypatch):
    monkeypatch.setattr(cleaning, "MOST_DENSE_CELLS", 1000)
    batch = np.arange(300) % 2
    prepared = prepare(study_of(cells(), batch=batch), Recipe(batch="batch", variable_genes=100))
    assert sparse.issparse(prepared.values) and "pictures and verdicts only" in str(prepared.notes)
    assert variance_explained(prepared.embedding_input, batch) < 1e-6
