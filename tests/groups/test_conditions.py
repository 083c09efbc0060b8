import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from core.groups.markers import find_markers
from tests.shared_data import shared_study


def mice(between=1.0, tissues=3.0, lost=(), count=2):
    """20 mice with a sample of each tissue, and no difference between the treated and the rest."""
    rng = np.random.default_rng(0)
    mouse, tissue = (np.delete(part, lost) for part in np.divmod(np.arange(20 * count), count))
    X = between * rng.normal(size=(20, 3000))[mouse] + rng.normal(size=(len(mouse), 3000))
    X += tissues * rng.normal(size=(count, 3000))[tissue]
    return X, mouse < 10, mouse, pd.DataFrame({"tissue": tissue, "weight": rng.random(len(X))})


def false_share(markers):
    return (markers.table["p_value"] < 0.05).mean()


@pytest.mark.parametrize("between", [0, 1, 3])
@pytest.mark.parametrize("lost", [(), (0, 2, 4, 6, 21, 23)])
@pytest.mark.parametrize("from_sheet", [True, False])
def test_tissues_are_not_averaged_and_p_values_hold(between, lost, from_sheet):
    X, treated, mouse, sheet = mice(between, lost=lost)
    found = find_markers(
        X, treated, subjects=mouse, annotations=sheet if from_sheet else None, drawn=False
    )
    assert found.n_group + found.n_other == len(X)
    assert "averaged" not in " ".join(found.notes)
    assert 0.035 < false_share(found) < 0.07


def test_tissues_counted_as_independent_would_fail():
    X, treated, _, sheet = mice(between=3)
    assert false_share(find_markers(X, treated, batch=sheet["tissue"], drawn=False)) > 0.12


def test_a_lost_tissue_neither_hides_a_change_nor_fakes_one():
    X, treated, mouse, sheet = mice(between=0.3, lost=(0, 2, 4, 6, 21, 23))
    X[treated, :50] += 2
    table = find_markers(X, treated, subjects=mouse, drawn=False).table
    within = find_markers(X, treated, batch=sheet["tissue"]).table
    assert_allclose(table[["log2_fold_change", "auc"]], within[["log2_fold_change", "auc"]])
    assert (table["fdr"][:50] < 0.05).mean() > 0.9


def test_the_sheet_tells_times_from_repeats_where_the_values_cannot():
    X, treated, mouse, sheet = mice(tissues=0, count=3)
    sizes = {
        name: find_markers(
            X, treated, subjects=mouse, annotations=sheet.rename(columns={"tissue": name})
        ).n_group
        for name in ("day", "technical_replicate")
    }
    assert sizes == {"day": 30, "technical_replicate": 10}
    assert find_markers(X, treated, subjects=mouse).n_group == 10


def test_one_tissue_against_two_others_is_paired():
    X, _, mouse, sheet = mice(between=3, tissues=0, count=3)
    liver = sheet["tissue"] == 0
    X[liver, :50] += 2
    found = find_markers(X, liver, subjects=mouse, annotations=sheet, drawn=False)
    assert (found.n_group, found.n_other) == (20, 40)
    assert found.table["log2_fold_change"][:50].mean() == pytest.approx(2, abs=0.1)
    assert (found.table["p_value"][50:] < 0.05).mean() == pytest.approx(0.05, abs=0.015)


def test_cerebellum_is_no_repeat_of_spinal_cord():
    study = shared_study("rnaseq-mouse-influenza")
    prepared, sheet = core.prepare(study), study.obs
    options = {"scale": prepared.scale, "subjects": sheet["mouse"], "drawn": False}
    infected = sheet["infection"] == "InfluenzaA"
    found = find_markers(prepared.uncorrected, infected, **options)
    told = find_markers(prepared.uncorrected, infected, annotations=sheet, **options)
    assert (found.n_group, found.n_other) == (30, 15)
    assert_allclose(found.table["t"], told.table["t"], atol=1e-6)
    assert "“tissue”" in told.notes[0]
