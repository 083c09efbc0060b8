"""Age, stage and grade are found and read as sheets really give them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core.outcomes.covariates import covariate_choices, read_covariate, usual_covariates

AGES, RANKS = [41, 58, 63, 70, 35, 66], [1, 2, 3, 1, 2, 3]


def found(name, values):
    return usual_covariates(pd.DataFrame({name: values})) == [name]


@pytest.mark.parametrize(
    "name",
    [
        *("age", "AGE", "Age (years)", "age:ch1", "AgeAtDiagnosis", "ageatdx", "Diagnosis Age"),
        *("age_at_initial_pathologic_diagnosis", "demographic.age_at_index", "patient.age"),
        *("Stage", "ajcc_pathologic_tumor_stage", "tumorstage", "FIGO", "pStage", "Dukes"),
        *("Neoplasm Disease Stage American Joint Committee on Cancer Code", "T stage", "ISS"),
        *("grade", "WHO.grade", "neoplasm_histologic_grade", "Grading", "gleason_score"),
    ],
)
def test_names_that_are_age_stage_or_grade(name):
    assert found(name, RANKS)


@pytest.mark.parametrize(
    "name",
    [
        *("age_at_death", "Age at last follow-up", "age_at_relapse", "age_at_menopause", "agent"),
        *("passage", "percentage", "lineage", "dosage", "coverage", "cell_cycle_stage", "tissue"),
        *("ajcc_staging_system_edition", "toxicity_grade", "developmental stage", "gradient"),
    ],
)
def test_names_that_are_not(name):
    assert not found(name, RANKS)


def test_cells_can_say_what_the_name_does_not():
    assert found("class", ["grade III", "Grade IV"] * 3) and found(
        "x", ["Stage IIb", "stage 1"] * 3
    )
    assert not found("class", ["III", "IV"] * 3) and not found("class", ["G1", "G2"] * 3)


def test_one_column_of_each_kind_is_taken_and_the_fullest_wins():
    sheet = pd.DataFrame(
        {
            "grade": "GX",
            "t_stage": RANKS,
            "clinical_stage": [1, 2, *[None] * 4],
            "pathologic_stage": RANKS,
            "age_group": ["40-49", "50-59"] * 3,
            "age": AGES,
            "os_months": AGES,
            "dead": [0, 1] * 3,
            "name": list("abcdef"),
        }
    )
    assert usual_covariates(sheet) == ["age", "pathologic_stage"]
    assert not {"os_months", "dead", "name", "grade"} & {*covariate_choices(sheet)}


@pytest.mark.parametrize(
    "name, cells, years",
    [
        (
            "age",
            ["54 years", ">89", "90+", "61,5", "6 months", "'--"],
            [54, 89, 90, 61.5, 0.5, None],
        ),
        ("age", [54, 999, -1, 60], [54, None, None, 60]),
        ("age_at_diagnosis", [21915, 14610], [60, 40]),
        ("days_to_birth", ["-21915", "-14610", "[Not Available]"], [60, 40, None]),
        ("age_months", [6, 120], [0.5, 10]),
    ],
)
def test_ages_become_years(name, cells, years):
    assert_allclose(read_covariate(pd.Series(cells, name=name)), np.array(years, float))


@pytest.mark.parametrize(
    "cells, read",
    [
        ("Stage IIIA|stage iiic1|IIIb|3|Stage IV|STAGE_I|Stage X", "III|III|III|III|IV|I|"),
        ("G1|g2|Grade 3|GX|[Discrepancy]|not reported|99|-1", "1|2|3|||||"),
        ("pT1c|T2|pT2a|TX|StageII", "I|II|II||II"),
        ("High Grade|low|HIGH|II-III", "high|low|high|ii-iii"),
    ],
)
def test_stages_and_grades_lose_their_spelling(cells, read):
    values = read_covariate(pd.Series(cells.split("|"), name="stage"))
    assert values.astype(object).fillna("").tolist() == read.split("|")


def test_other_columns_keep_their_classes():
    values = read_covariate(pd.Series(["Male", "male ", "F", "unknown", "男", "+", "-"], name="x"))
    assert values.astype(object).fillna("").tolist() == ["Male", "Male", "F", "", "男", "+", "-"]
