"""The verdict on frozen classes in another study, each success beside a case that must fail."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, concat
from scipy.stats import pearsonr

import core
from core.prediction.transfer.presence import coherence, find_gap
from tests.shared_data import shared_path, shared_study
from tests.transfer.cohorts import LEVELS, LOADINGS, bare, cohort, model


def replicate(frozen, study, **decisions):
    return core.Analysis(study, **decisions).replication(frozen)


def test_real_groups_replicate_without_labels():
    found = replicate(model(classes="ABC"), bare(cohort(2, classes="ABC")))
    assert found.replicated and found.headline == "In this study, “A”, “B” and “C” replicate."
    assert found.table["samples"].tolist() == [20] * 3 and found.confusion is None
    assert found.shared_samples.empty and found.notes == ()
    genes = found.groups[0].genes
    assert (np.sign(genes["first"]) == np.sign(genes["new"])).mean() > 0.9


def test_a_group_that_the_new_cohort_lacks_is_not_found():
    found = replicate(model(classes="ABC"), bare(cohort(2)))
    assert [group.status for group in found.groups] == ["replicated"] * 2 + ["not replicated"]
    assert found.status == "partly" and "“C” is not found" in found.groups[2].headline


def test_samples_are_assigned_but_nothing_replicates_without_the_effect():
    found = replicate(model(), bare(cohort(2, effect=0, shift=0.2)))
    assert min(group.size for group in found.groups) >= 3
    assert found.status == "not replicated" and found.groups[0].markers.holds is False


def test_one_class_or_few_samples_allow_no_verdict():
    for study in (cohort(2, classes="A"), cohort(2, n=8)):
        found = replicate(model(), study)
        assert found.status == "cannot tell" and found.accuracy == 1


def test_random_groups_and_slices_of_noise_do_not_replicate():
    rng, statuses = np.random.default_rng(0), []
    for seed in range(10):
        first, second = bare(cohort(seed, effect=0)), bare(cohort(seed + 50, effect=0))
        along = first.X @ LOADINGS[0]
        for members in (rng.random(60) < 0.4, along > np.median(along)):
            statuses.append(replicate(core.train_classifier(first, members), second).status)
    assert statuses.count("replicated") <= 1
    # The slices' markers do move together in any cohort, which is why that cannot be enough.
    assert statuses[1::2].count("partly") >= 8 and statuses[::2].count("not replicated") >= 8


def test_the_gap_test_keeps_its_level_and_finds_a_small_group():
    rng = np.random.default_rng(0)
    p_values = np.array([find_gap(rng.normal(size=60)).p_value for _ in range(1000)])
    assert 0.03 < np.mean(p_values <= 0.05) < 0.07
    gap = find_gap(rng.normal(size=60) + 7 * (np.arange(60) < 5))
    assert gap.p_value < 0.001 and gap.upper.sum() == 5


def test_coherence_is_the_mean_correlation_of_pairs():
    values = np.random.default_rng(0).normal(size=(30, 4)).cumsum(axis=1)
    pairs = [pearsonr(values[:, a], values[:, b])[0] for a in range(4) for b in range(a)]
    assert coherence(values).correlation == pytest.approx(np.mean(pairs))


@pytest.mark.parametrize("risk, holds", [(4, True), (1, False), (0.25, False), (None, None)])
def test_survival_must_differ_in_the_same_direction(risk, holds):
    found = replicate(model(risk=4), cohort(2, risk=risk))
    assert found.groups[0].survival.holds is holds
    assert ("survival is not confirmed" in found.headline) == (holds is False)


def test_the_headline_says_when_most_samples_are_of_another_kind():
    strangers = core.Analysis(cohort(3, levels=LEVELS[::-1])).replication(model())
    assert "another kind" in strangers.headline
    assert "another kind" not in core.Analysis(cohort(3)).replication(model()).headline


def test_the_hazard_ratio_is_that_of_the_assigned_samples():
    new = cohort(2, risk=4)
    group = replicate(model(), new).groups[0]
    expected = core.hazard_ratios(
        core.read_survival(new.obs), new.obs["class"] == "A", new.obs[["age"]]
    )
    assert group.curves.hazards.table["hazard_ratio"].tolist() == pytest.approx(
        expected.table["hazard_ratio"].tolist()
    )
    assert group.survival.holds is None and "Allowing for “age”" in group.survival.text


def test_labels_are_found_in_any_column_and_case_and_can_deny_a_gap():
    new = cohort(2)
    new.obs["diagnosis"], new.obs["class"] = new.obs["class"].str.lower(), ["x", "y", "z"] * 20
    found = replicate(model(), new)
    assert found.column == "diagnosis" and found.accuracy == 1 and found.replicated
    assert found.confusion.to_numpy().tolist() == [[30, 0], [0, 30]]
    new.obs["diagnosis"] = ["a"] * 30 + ["b"] * 30
    assert not replicate(model(), new).replicated


def test_labels_that_run_the_other_way_overrule_survival():
    new = cohort(2, risk=4)
    assert replicate(model(risk=4), new).replicated
    new.obs["class"] = new.obs["class"].map({"A": "B", "B": "A"})
    group = replicate(model(risk=4), new).groups[0]
    assert group.survival.holds and group.status == "not replicated"
    assert "opposite way" in group.headline and "is low in" in group.present.text


def test_the_accuracy_says_which_classes_it_leaves_out():
    assert replicate(model(), cohort(2)).accuracy_text == "100%"
    text = replicate(model(), cohort(2, classes="ABC")).accuracy_text
    assert text == "100%, leaving out “C”, which the classifier does not know"


def test_a_small_first_study_is_borne_out_by_the_labels_of_the_second():
    mice = shared_study("rnaseq-mouse-influenza")
    mice = mice[mice.obs["class"] != "Day4"]
    first, second = (mice[mice.obs["sex"] == sex].copy() for sex in ("Female", "Male"))
    second.obs = second.obs[["class"]]
    frozen = core.train_classifier(first, "class")
    found = replicate(frozen, second)
    assert found.accuracy == 1 and found.groups[0].markers.holds is False
    assert found.status == "partly" and "own labels bear" in found.groups[0].headline
    second.obs["class"] = np.random.default_rng(0).permutation(second.obs["class"])
    assert replicate(frozen, second).status == "not replicated"


def test_a_gap_among_samples_of_another_tissue_is_no_replication():
    lungs, prostates = (
        core.read_study(
            folder / "expression.csv.gz", folder / "samples.csv", genes=folder / "genes.csv"
        )
        for folder in (shared_path("data", n) for n in ("lung-bhattacharjee", "prostate-singh"))
    )
    found = replicate(core.Analysis(lungs, label="class").freeze(), prostates)
    small_cell = next(group for group in found.groups if group.name == "small-cell")
    assert small_cell.size > 20 and small_cell.markers.holds
    assert found.status == "not replicated" and "unlike any in the first" in small_cell.headline


def test_another_tissue_on_the_same_array_is_unfamiliar_without_symbols():
    lymphomas = shared_study("dlbcl-shipp")
    frozen = core.train_classifier(lymphomas[::2].copy(), "class")
    lungs = frozen.predict(shared_study("lung-beer"))
    assert lungs["familiar"].mean() < 0.2 and (lungs["confidence"] > 0.9).mean() < 0.1
    assert "Without gene symbols" in str(lungs.attrs["notes"])
    assert frozen.predict(lymphomas[1::2].copy())["familiar"].mean() > 0.8


def test_labels_drawn_from_the_new_values_confirm_nothing():
    first, second = cohort(1, effect=0), cohort(2, effect=0)
    for study in (first, second):
        along = study.X @ LOADINGS[0]
        study.obs["class"] = np.where(along > np.median(along), "upper", "lower")
    frozen, drawn = core.train_classifier(first, "class"), {"class": core.Derivation("subtypes")}
    assert replicate(frozen, second).replicated
    assert replicate(frozen, second, derived=drawn).status == "partly"


def test_shared_samples_are_found_under_other_names_and_preparation():
    rng, first = np.random.default_rng(0), cohort(1)
    again = first[:15].copy()
    again.obs_names = [f"renamed{at}" for at in range(15)]
    again.X += rng.normal(0, 0.2, again.shape)
    new = concat([again, cohort(2, n=40)])[:, rng.random(400) < 0.7].copy()
    new.X = 2 ** (new.X + rng.normal(0, 0.5, new.n_vars)) * rng.uniform(1, 3, (55, 1))
    found = replicate(model(), new)
    assert found.shared_samples.to_dict() == dict(
        zip(again.obs_names, first.obs_names, strict=False)
    )
    assert found.confusion.to_numpy().sum() == sum(group.size for group in found.groups) == 40
    assert "15 samples of this study are in the first study too" in found.notes[0]
    assert replicate(model(), first).status == "cannot tell"


def test_a_subjects_repeats_count_once():
    few, rng = cohort(2, n=6), np.random.default_rng(0)
    sheet = pd.DataFrame({"patient": np.repeat(few.obs_names, 5)}, [f"r{at}" for at in range(30)])
    repeats = AnnData(np.repeat(few.X, 5, axis=0) + rng.normal(0, 0.5, (30, 400)), sheet, few.var)
    assert "this study has 6" in replicate(model(), repeats, subject="patient").headline
