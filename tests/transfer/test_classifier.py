"""A frozen classifier on other platforms, scales, gene names and mixes of classes."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

import core
from core.annotation.tables import genes_of
from core.pathways.collections import CELL_TYPES, shipped_collection
from tests.transfer.cohorts import GENES, LEVELS, accuracy, cohort, model

NEW = cohort(2)


def test_classes_carry_over_to_another_platform():
    table = model().predict(NEW)
    assert accuracy(table, NEW) == 1
    assert table["familiar"].mean() > 0.9 and table["confidence"].median() > 0.9
    assert set(model().genes[:20]) <= set(GENES[:60])


def test_shuffled_labels_earn_no_confidence():
    rng, first = np.random.default_rng(0), cohort(1)
    models = [core.train_classifier(first, rng.permutation(first.obs["class"])) for _ in range(5)]
    assert np.mean([each.accuracy for each in models]) < 0.6
    assert np.mean([each.predict(NEW)["confidence"].mean() for each in models]) < 0.6


def test_confidence_is_honest_where_classes_overlap():
    new = [cohort(seed, 100, effect=0.35) for seed in range(2, 12)]
    tables = [model(effect=0.35).predict(each) for each in new]
    right = np.mean([accuracy(*pair) for pair in zip(tables, new, strict=True)])
    assert 0.6 < right < 0.95
    assert right - 0.15 < pd.concat(tables)["confidence"].mean() < right + 0.05


def test_no_answer_hangs_on_the_other_samples():
    new = NEW.copy()
    new.X[np.random.default_rng(0).random(new.shape) < 0.1] = np.nan
    new.X[::2, :10] = np.nan
    for ask in (model().predict, model().place):
        whole = ask(new)
        for part in (new[:1], new[7:8], new[new.obs["class"] == "A"], new[::-1]):
            assert_frame_equal(ask(part), whole.loc[part.obs_names], atol=1e-9, rtol=0)


def test_scale_depth_order_and_storage_change_nothing():
    counts = np.random.default_rng(0).poisson(2**NEW.X / 200).astype(float)
    expected = model().predict(AnnData(counts, NEW.obs, NEW.var))
    assert accuracy(expected, NEW) == 1
    per_million = counts / counts.sum(axis=1, keepdims=True) * 1e6
    for values in (np.log2(per_million + 1), sparse.csr_matrix(counts), counts.astype(np.uint16)):
        assert_frame_equal(model().predict(AnnData(values, NEW.obs, NEW.var)[:, ::-1]), expected)
    frame = pd.DataFrame(counts, NEW.obs_names, [f" {name.upper()}" for name in GENES])
    assert_frame_equal(model().predict(frame), expected)


def test_genes_are_matched_by_symbol_and_else_by_identifier():
    symbols = genes_of("human")[0].to_pylist()[1000:1400]
    first = cohort(1)
    first.var["symbol"] = symbols
    named = core.train_classifier(first, "class")
    expected = named.predict(NEW)
    assert accuracy(expected, NEW) == 1
    # Other probes of the same genes, each with a dead twin.
    var = pd.DataFrame({"symbol": symbols * 2}, [f"other{at}" for at in range(800)])
    probes = AnnData(np.hstack([NEW.X, NEW.X - 20]), NEW.obs, var)
    for study in (probes, NEW.to_df().set_axis(symbols, axis=1)):
        assert_frame_equal(named.predict(study), expected)
    with pytest.raises(core.InputError, match=r"none of the 400 genes.*other0"):
        model().predict(probes)


def test_missing_genes_are_counted_and_too_few_refused():
    table = model().predict(NEW[:, ::2])
    lost = len(set(model().genes) & set(GENES[1::2]))
    assert accuracy(table, NEW) == 1
    assert table.attrs["genes_missing"] == lost and f"{lost} of the" in table.attrs["notes"][0]
    with pytest.raises(core.InputError, match=r"only 8 of .* needs 25"):
        model().predict(NEW[:, :8])


def test_a_small_panel_works_with_no_other_gene():
    small = core.train_classifier(cohort(1), "class", n_genes=10)
    assert len(small.genes) == 10
    assert accuracy(small.predict(NEW[:, small.genes]), NEW) > 0.95
    assert small.predict(NEW[:, [g for g in GENES if g != small.genes[0]]]).attrs["genes_used"] == 9


def test_blank_and_constant_samples_get_no_confidence():
    new = NEW[:4].copy()
    new.X[0], new.X[1], new.X[2, 5:] = np.nan, 0, np.nan
    table = model().predict(new)
    assert table["confidence"].tolist()[:3] == [0.5] * 3
    assert table["familiar"].tolist() == [False, False, False, True]
    assert "mere guess for 3 samples" in table.attrs["notes"][0]


def test_strangers_are_unfamiliar_and_never_confident():
    same_platform = core.train_classifier(cohort(1, shift=0), "class")
    mixed = cohort(2, classes="ABC", shift=0, effect=3)
    hidden = same_platform.predict(mixed)["familiar"].groupby(mixed.obs["class"]).mean()
    assert hidden["C"] < 0.5 < min(hidden["A"], hidden["B"])
    other_tissue = model().predict(cohort(3, levels=LEVELS[::-1]))
    assert not other_tissue["familiar"].any() and other_tissue["confidence"].max() <= 0.6


def test_a_programme_that_moves_as_one_is_another_tissue_and_scattered_genes_are_a_platform():
    markers, rng = shipped_collection(CELL_TYPES), np.random.default_rng(0)
    counts = pd.Series(markers.holds.sum(axis=0), markers.symbols)
    genes = counts.nlargest(2000).index
    immune = markers.holds[markers.names.str.contains("T cell|monocyte|macrophage")].sum(axis=0)
    moved = 1.5 * (pd.Series(immune / counts, markers.symbols)[genes].rank(pct=True) > 0.8)
    labels, levels = np.arange(60) % 2, rng.normal(8, 1.5, len(genes))
    values = levels + rng.normal(0, 0.4, (60, len(genes))) + np.outer(labels, np.arange(2000) < 50)
    values = pd.DataFrame(values, np.arange(60).astype(str), genes)
    frozen = core.train_classifier(AnnData(values[:40]), labels[:40])
    assert not frozen.predict(values[40:] + moved)["familiar"].any()
    assert frozen.predict(values[40:] + rng.permutation(moved))["familiar"].all()


def test_centred_values_get_their_class_and_a_reason_to_doubt_it():
    ratios = NEW.to_df() - NEW.to_df().mean()
    table = model().predict(ratios)
    assert accuracy(table, NEW) > 0.95 and "centred gene by gene" in table.attrs["notes"][0]
    first = cohort(1, levels=0, shift=0)
    first.X -= first.X.mean(axis=0)
    table = core.train_classifier(first, "class").predict(ratios)
    assert accuracy(table, NEW) > 0.95 and "like reference" in table.attrs["notes"][0]
    assert model().predict(NEW).attrs["notes"] == ()


def test_new_samples_are_drawn_among_their_own_class():
    first, three = cohort(1, classes="ABC"), model(classes="ABC")
    old, new = three.eigenplot, cohort(2, classes="ABC")
    coords = core.Analysis(first).embedding("pca").coords[:, :3]
    assert_allclose(old.iloc[:, :3], coords, atol=0.01)
    assert_allclose(three.place(first), coords, atol=0.1)
    centres = old.groupby("label").mean()
    for name, centre in three.place(new).groupby(new.obs["class"]).mean().iterrows():
        assert ((centres - centre) ** 2).sum(axis=1).idxmin() == name


def test_a_column_a_group_subtypes_and_a_panel_can_be_frozen():
    first, new = cohort(1, classes="ABC", effect=3), cohort(2, classes="ABC", effect=3)
    analysis = core.Analysis(first, groups={"mine": first.obs_names[::3]})
    for one in (analysis.freeze(group="mine"), analysis.freeze("Group: mine")):
        assert one.classes == ("mine", "not mine") and one.origin.drawn
        assert (one.predict(new)["label"].eq("mine") == new.obs["class"].eq("A")).mean() > 0.95
    found = analysis.freeze(analysis.subtypes(3)).predict(new)["label"]
    assert pd.crosstab(found, new.obs["class"]).max().sum() >= 57
    listed = analysis.freeze(genes=GENES[:90:5])
    assert set(listed.genes) == set(GENES[:90:5]) and not listed.origin.drawn
    assert len(core.Analysis(first, panel=analysis.gene_panel(top=12)).freeze().genes) == 12


def test_a_panel_that_the_labels_chose_does_not_flatter_itself():
    noise = cohort(2, effect=0)
    afresh = core.train_classifier(noise, "class", n_genes=20)
    assert core.Analysis(noise).freeze(genes=afresh.genes).accuracy <= afresh.accuracy < 0.7


def test_unlabelled_samples_and_single_examples_are_allowed():
    labels = cohort(1).obs["class"].where(np.arange(60) < 2)
    thin = core.train_classifier(cohort(1), labels[::-1])
    table = thin.predict(NEW)
    assert thin.accuracy is None and accuracy(table, NEW) > 0.7 and table["confidence"].max() < 0.6


@pytest.mark.parametrize(
    "labels, n_genes, reason",
    [
        (["A"] * 60, None, "two classes"),
        (["A", "B"], None, "2 labels for 60 samples"),
        (range(60), None, "at most 50"),
        ("kind", None, "no column"),
        ("class", 0, "whole number"),
    ],
)
def test_unusable_labels_are_refused(labels, n_genes, reason):
    with pytest.raises(core.InputError, match=reason):
        core.train_classifier(cohort(1), labels, n_genes)


def test_the_estimator_passes_scikit_learns_checks():
    check_estimator(core.RankClassifier(), on_skip=None)


def test_the_estimator_answers_as_the_frozen_classifier():
    first, table = cohort(1, effect=0.35), model(effect=0.35).predict(NEW)
    estimator = core.RankClassifier().fit(first.X, first.obs["class"])
    assert estimator.predict(NEW.X).tolist() == table["label"].tolist()
    assert_allclose(estimator.predict_proba(NEW.X).max(axis=1), table["confidence"], atol=0.02)
