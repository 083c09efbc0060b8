"""Verdicts on public studies whose answers are known."""

from itertools import combinations

import numpy as np
import pytest

import core
from benchmarks import calibration
from benchmarks.group_simulations import arc, with_skew_of
from core.groups.suggestions import suggest_groups
from tests.shared_data import shared_path, shared_study


def opened(slug):
    study = shared_study(slug)
    prepared = core.prepare(study)
    return core.Geometry(prepared.embedding_input), study.obs.iloc[prepared.samples]


def test_the_five_corrupt_leukaemia_samples_are_put_down_to_quality():
    geometry, sheet = opened("leukemia2-gems")
    corrupt = sheet.index.isin([f"S{number:03}" for number in range(68, 73)])
    verdict = core.assess_group(geometry, corrupt, sheet)
    assert verdict.lead == "quality" and verdict.quality_flags
    assert not core.assess_group(geometry, sheet["class"] == "AML", sheet).quality_flags


def test_carcinoids_are_a_distinct_group_of_sound_samples():
    geometry, sheet = opened("lung-bhattacharjee")
    verdict = core.assess_group(geometry, sheet["class"] == "carcinoid")
    assert verdict.distinct and verdict.lead == "shape" and not verdict.quality_flags


def test_collection_sites_are_named_as_batches_and_the_diagnosis_is_not():
    geometry, sheet = opened("proteomics-alzheimer-csf")
    for site in sheet["batch"].unique():
        verdict = core.assess_group(geometry, sheet["batch"] == site, sheet)
        assert verdict.lead == "batch" and f"“{site}”" in verdict.headline
    assert suggest_groups(geometry, annotations=sheet)[0].verdict.lead == "batch"
    diagnosis = core.assess_group(geometry, sheet["class"] == "AD", sheet, from_sheet="class")
    assert diagnosis.lead == "class" and diagnosis.auc > 0.8 and not diagnosis.distinct


def test_population_and_laboratory_cannot_be_told_apart():
    geometry, sheet = opened("rnaseq-hapmap")
    verdict = core.assess_group(geometry, sheet["class"] == "YRI", sheet)
    assert verdict.distinct and "“batch” and “class” cannot be told apart" in verdict.headline
    assert "sex" not in verdict.explained_by


def test_the_males_spinal_cords_are_two_columns_together():
    geometry, sheet = opened("rnaseq-mouse-influenza")
    members = (sheet["sex"] == "Male") & (sheet["tissue"] == "Spinalcord")
    verdict = core.assess_group(geometry, members, sheet)
    assert verdict.lead == "column" and set(verdict.explained_by) == {"sex", "tissue"}


@pytest.mark.parametrize(
    ("slug", "name"), [("all-yeoh", "E2A-PBX1"), ("lung-bhattacharjee", "small-cell")]
)
def test_subtypes_that_their_markers_split_off_are_distinct(slug, name):
    geometry, sheet = opened(slug)
    assert core.assess_group(geometry, sheet["class"] == name).distinct
    assert not core.assess_group(geometry, np.roll(sheet["class"] == name, 60)).distinct


@pytest.mark.slow
def test_33_of_the_tumour_sets_65_classes_are_distinct_and_few_groups_in_clouds_like_them():
    cohorts = calibration.tumour_set(shared_path("data"))
    found = calibration.class_verdicts(cohorts)
    distinct = found["conclusion"] == "distinct"
    assert len(found) == 65 and distinct.sum() >= 33
    assert (distinct == found["distinct as a class"]).all()
    rng = np.random.default_rng(0)
    clouds = (core.Geometry(with_skew_of(rng, X.astype(float))) for X, _ in cohorts.values())
    assert calibration.lasso_calls(clouds, rng)["distinct"].mean() <= 0.05


@pytest.mark.slow
def test_at_least_24_of_the_47_known_classes_are_distinct():
    studies = calibration.real_classes(shared_path("data"))
    classes, found = np.sum([(len(names), len(hits)) for _, names, hits in studies], axis=0)
    assert classes == 47 and found >= 24


def test_two_tumour_types_in_a_small_study_are_no_gradient_but_an_arc_is_one():
    study = core.load_example("khan")
    X, known = core.prepare(study).values, core.Analysis(study).labels.to_numpy()
    rng, kinds = np.random.default_rng(0), []
    for _ in range(4):
        for pair in combinations(np.unique(known), 2):
            rows = np.ravel([rng.permutation(np.flatnonzero(known == name))[:11] for name in pair])
            kinds.append(core.assess_group(X[rows], np.arange(22) < 11).kind)
    assert "gradient" not in kinds
    arcs = [core.Geometry(arc(rng, 80)) for _ in range(4)]
    ends = [each.principal_coordinates(1)[:, 0] for each in arcs]
    verdicts = [core.assess_group(g, x > np.median(x)) for g, x in zip(arcs, ends, strict=True)]
    assert sum(verdict.kind == "gradient" for verdict in verdicts) >= 2
