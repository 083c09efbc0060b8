"""Thirty patients of pure noise, each measured three times, with labels that mean nothing.

The control is a subject column that gives every sample a name of its own.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import core
from core.analysis.assessment import protocol_of
from tests.evaluation.studies import replicated_noise
from tests.shared_data import shared_study

X, LABELS, PATIENT = replicated_noise(0, scatter=1.0)
MONTHS = np.random.default_rng(0).exponential(30, PATIENT.size)


@cache
def analysis(subject=None):
    sheet = {"class": LABELS, "tube": [f"t{at}" for at in range(PATIENT.size)]}
    sheet |= {"survival_months": MONTHS[PATIENT], "dead": 1}
    return analysis_of(X, sheet, subject)


def analysis_of(X, sheet, subject=None):
    study = AnnData(X, pd.DataFrame(sheet).rename(index=str))
    return core.Analysis(study, label="class", subject=subject, recipe=core.Recipe())


def predicted(analysis):
    return (analysis.predictions().table["label"] == LABELS).mean()


def pictured(analysis):
    return analysis.embedding_score("lda").value


def by_top_genes(analysis):
    curve = analysis.accuracy_by_gene_count()
    return curve.loc[curve["genes"] >= 100, "accuracy"].mean()


@pytest.mark.parametrize("accuracy", [predicted, pictured, by_top_genes])
def test_no_replicate_tests_another(accuracy):
    assert accuracy(analysis()) < 0.62
    assert accuracy(analysis("tube")) > 0.72


def test_every_result_counts_the_same_independent_samples():
    real = core.Analysis(shared_study("lung-gordon"), label="class")
    count = len(set(protocol_of(real, 3).units))
    assert count < 170
    curve = real.accuracy_by_gene_count(per_class=3)
    for notes in (curve.attrs["notes"], real.predictions().notes):
        assert f"count as {count})" in str(notes)


def test_replicates_stay_together_on_a_panel_too_small_to_show_them():
    whole = analysis()
    panel = whole.gene_panel(whole.genes["id"][:8])
    on_panel = core.Analysis(whole.record, label="class", panel=panel)
    assert len(set(core.Geometry(on_panel.embedding_input).independent_units())) > 80
    for split in protocol_of(on_panel, 3).splits:
        assert set(PATIENT[split.train]).isdisjoint(PATIENT[split.test])


def test_the_triplicates_of_an_experiment_can_still_be_scored():
    designed = analysis_of(X, {"class": [f"condition {number}" for number in PATIENT]})
    assert len(protocol_of(designed, 3).classes.names) == 30
    assert not any("replicates" in note for note in designed.differences().notes)


def test_differences_say_that_their_p_values_count_replicates():
    for result in (analysis().differences(), analysis().markers(LABELS[0])):
        assert any("look like replicates" in note for note in result.notes)
    assert not any("replicates" in note for note in analysis("tube").differences().notes)


def test_survival_counts_replicates_once_if_they_have_one_follow_up():
    def patients(analysis):
        found = analysis.survival(LABELS[0])
        return found.group.n + found.other.n

    assert patients(analysis()) == 30
    assert patients(analysis_of(X, {"class": LABELS, "survival_months": MONTHS, "dead": 1})) == 90
