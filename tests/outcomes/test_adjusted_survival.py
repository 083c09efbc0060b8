"""What an analysis concludes about survival, by a group, a column or a gene."""

from contextlib import nullcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose

import core
from core.analysis.provenance import fitted_labels
from core.analysis.sample_groups import selected_group
from dashboard.results.survival_wording import conclusion, group_conclusion
from tests.outcomes.studies import UP, cohort
from tests.shared_data import shared_study

STUDY, _ = cohort()


def test_a_difference_that_is_owed_to_age_is_not_concluded():
    found = core.Analysis(STUDY).survival("A")
    assert found.p_value < 0.001 and found.hazards.covariates == ("Age (years)",)
    said = group_conclusion(found)
    assert said.startswith("Allowing for age (“Age (years)”), survival does not clearly differ")
    assert "Unadjusted, it seems shorter" in said
    plain = core.Analysis(STUDY, covariates=[]).survival("A")
    assert group_conclusion(plain).startswith("Survival is shorter in the group")


def test_subtypes_are_adjusted_too():
    said = conclusion(core.Analysis(STUDY).subtype_survival(), "subtypes")
    assert "does not clearly differ" in said and "may be owed to age" in said


def test_a_gene_and_a_score_count_per_standard_deviation():
    analysis = core.Analysis(STUDY)
    score = analysis.signature_score(UP)
    kept = analysis.with_column("Months to death", score.values * 7 + 50, score.derivation)
    found = kept.column_survival("Months to death")
    assert "survival is shorter where “Months to death” is higher" in conclusion(found)
    direct = core.hazard_ratios(
        core.read_survival(STUDY.obs), score.values, STUDY.obs[["Age (years)"]]
    )
    assert_allclose(found.hazards.table["hazard_ratio"], direct.table["hazard_ratio"])
    assert "survival is longer where “DOWN0” is higher" in conclusion(
        analysis.gene_survival("down0")
    )
    assert "does not clearly follow" in conclusion(analysis.gene_survival("G300"))
    with pytest.raises(core.InputError, match="No gene called “nope”"):
        analysis.gene_survival("nope")


def test_a_group_that_is_a_covariate_says_so_in_its_conclusion():
    study = STUDY.copy()
    study.obs["stage"] = np.where(study.obs["class"] == "A", "Stage IV", "Stage II")
    analysis = core.Analysis(study)
    assert "cannot be told apart from stage" in group_conclusion(analysis.survival("A"))
    for own in (analysis.survival(("stage", "Stage IV")), analysis.column_survival("stage")):
        assert (
            own.hazards.covariates == ("Age (years)",) and "“stage” is not allowed" in own.notes[0]
        )


def test_nothing_is_tested_against_the_outcome_that_made_it():
    analysis = core.Analysis(STUDY, label="dead")
    with pytest.raises(core.InputError, match="part of the outcome"):
        analysis.survival(("class", "A"), covariates=["dead"])
    with pytest.raises(core.InputError, match="bound to differ"):
        analysis.column_survival("os_months")
    chosen = core.Analysis(STUDY, label="class", panel=analysis.gene_panel(top=20, method="t"))
    for score in (analysis.axis_score("lda"), chosen.axis_score("pca")):
        with pytest.raises(core.InputError, match="shaped by “dead”"):
            analysis.with_column("axis", score.values, score.derivation).column_survival("axis")
    free = analysis.axis_score("pca")
    assert (
        analysis.with_column("axis", free.values, free.derivation).column_survival("axis").hazards
    )


def test_glioma_is_adjusted_for_age_and_for_the_grade_in_its_class_column():
    analysis = core.Analysis(shared_study("glioma-freije"))
    assert analysis.survival_covariates() == ["age", "class"]
    found = analysis.survival(("histology", "Oligodendroglioma")).hazards
    # coxph(Surv(survival_months, dead) ~ I(histology == "Oligodendroglioma") + age + class)
    assert_allclose(found.adjusted.ratios["hazard_ratio"].iat[0], 3.028931775, rtol=1e-6)


def test_a_saved_group_that_was_drawn_on_a_fit_to_the_outcome_is_refused():
    study, _ = cohort()
    samples = study.obs_names[:30].tolist()
    groups = [core.Group("seen", samples, labels=["dead"]), core.Group("blind", samples)]
    analysis = core.Analysis(study, groups=groups)
    assert 0 < analysis.survival("blind").p_value <= 1
    with pytest.raises(core.InputError, match="shaped by “dead”"):
        analysis.survival("seen")


@pytest.mark.parametrize("labels", [["dead"], []])
def test_a_selection_keeps_the_outcome_behind_the_groups_that_it_was_made_of(labels):
    samples = STUDY.obs_names[:30].tolist()
    saved = core.Group("seen", samples, labels=labels, source=core.Provenance(tries=3))
    analysis = core.Analysis(STUDY, label="Group: seen", groups=[saved])
    same, wider = (analysis.mask_text(np.arange(len(STUDY)) < size) for size in (30, 40))
    selections = [
        {"mask": same},
        {"mask": wider, "fitted": ["Group: seen"]},
        {"mask": wider, "origin": ["Group: seen", "seen"]},
        {"mask": wider, "fitted": fitted_labels(analysis, "lda")},
    ]
    for selection in selections:
        side = selected_group(analysis, selection)
        with pytest.raises(core.InputError, match="“dead”") if labels else nullcontext():
            assert 0 < analysis.survival(side).p_value <= 1


def test_the_dead_are_no_group_to_compare_with():
    with pytest.raises(core.InputError, match="bound to differ"):
        core.Analysis(STUDY).survival("A", against=("dead", 1))
