"""Cox regression against R's survival package, and its reasons where it cannot answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core.common.errors import InputError
from core.outcomes.hazards import hazard_ratios
from core.outcomes.survival import compare_survival, survival_by_number

FIXTURES = Path(__file__).parent / "fixtures"
SHEET, RATIOS, CHECKS = (
    pd.read_csv(FIXTURES / f"cox_{n}.csv") for n in ("sheet", "ratios", "checks")
)
OUTCOME, CLINICAL = SHEET[["time", "event"]], SHEET[["age", "stage"]]
NUMBERS = ["hazard_ratio", "low", "high", "p_value"]


def from_r(table, compared, model):
    return table[(table["compared"] == compared) & (table["model"] == model)]


def said(found):
    return " ".join(found.notes)


@pytest.mark.parametrize("compared", ["group", "score", "kind", "rare"])
def test_ratios_and_the_check_of_proportional_hazards_match_r(compared):
    found = hazard_ratios(OUTCOME, SHEET[compared], CLINICAL)
    assert found.n == len(SHEET) - 5 and "lack a covariate (5)" in said(found)
    for name in ("plain", "adjusted"):
        model, expected = getattr(found, name), from_r(RATIOS, compared, name)
        assert_allclose(model.ratios[NUMBERS], expected[NUMBERS], rtol=1e-6)
        checks = from_r(CHECKS, compared, name)[["chisq", "df", "p"]]
        assert_allclose(model.proportional, checks, rtol=1e-6)
        test = "overall_p" if compared == "kind" else "p_value"
        assert_allclose(model.p_value, expected[test].iat[0], rtol=1e-6)
    # The control: with the five incomplete subjects, the plain ratio is another.
    everyone = hazard_ratios(OUTCOME, SHEET[compared]).plain.ratios[NUMBERS]
    assert not np.allclose(everyone, found.plain.ratios[NUMBERS], rtol=1e-4, atol=0)


def test_a_class_without_events_has_a_reason_and_spoils_nothing_else():
    found = hazard_ratios(OUTCOME, SHEET["spared"], CLINICAL)
    assert "for “C”, with no events" in said(found)
    for name in ("plain", "adjusted"):
        model, expected = getattr(found, name), from_r(RATIOS, "spared", name)
        finite = model.ratios["level"].ne("C").to_numpy()
        assert_allclose(model.ratios[NUMBERS][finite], expected[NUMBERS][finite], rtol=1e-6)
        assert_allclose(model.p_value, expected["overall_p"].iat[0], rtol=1e-6)
        assert model.ratios["hazard_ratio"][~finite].tolist() == [0]


@pytest.mark.parametrize(
    "flip, ratio, side", [(False, 0, "the group"), (True, np.inf, "the other")]
)
def test_a_side_without_events_has_a_direction_but_no_size(flip, ratio, side):
    found = hazard_ratios(OUTCOME, SHEET["spared"].eq("C") ^ flip, CLINICAL)
    assert found.final.ratios["hazard_ratio"].iat[0] == ratio and found.final.p_value < 0.01
    assert f"no events in {side}" in said(found)


def test_a_class_that_is_lost_before_the_first_event_stops_no_adjustment():
    lost = SHEET.dropna().head(3).assign(time=0, event=0, kind="D")
    sheet = pd.concat([SHEET.assign(time=SHEET["time"] + 1), lost])
    found = hazard_ratios(sheet[["time", "event"]], sheet["kind"], sheet[["age", "stage"]])
    ratios = found.adjusted.ratios.set_index("level")[NUMBERS]
    assert ratios.loc["D"].isna().all()
    assert_allclose(ratios.drop("D"), from_r(RATIOS, "kind", "adjusted")[NUMBERS], rtol=1e-6)


def test_hazards_that_cross_are_pointed_out():
    rng, group = np.random.default_rng(0), np.arange(200) < 100
    for shape, changes in ((4, True), (1, False)):
        outcome = pd.DataFrame({"time": rng.weibull(np.where(group, shape, 1)), "event": 1})
        assert ("changes over time" in said(hazard_ratios(outcome, group))) == changes


def test_too_few_events_give_curves_and_a_reason():
    def with_events(count):
        return OUTCOME.assign(event=SHEET["event"] * (SHEET["event"].cumsum() <= count))

    with pytest.raises(InputError, match="at least 5 events, and there are only 4"):
        hazard_ratios(with_events(4), SHEET["group"])
    found = compare_survival(with_events(4), SHEET["group"])
    assert found.hazards is None and found.group.n and "no hazard ratio" in said(found)
    found = hazard_ratios(with_events(10), SHEET["group"], CLINICAL)
    assert found.covariates == ("age",) and "at least 15 events" in found.left_out["stage"]


@pytest.mark.parametrize(
    "column, reason",
    [
        (SHEET["group"].map({True: "x", False: "y"}), "cannot be told apart"),
        (SHEET["kind"].where(SHEET["group"], "D"), "cannot be told apart"),
        (SHEET["age"] * 3.5 + 1, "adds nothing"),
        (SHEET["score"].where(SHEET.index < 30), "known for only 30 of the 160"),
        (SHEET["score"].mask(SHEET["group"]), "missing for a whole group"),
        (pd.Series("x", SHEET.index), "the same for all"),
        (SHEET.index.map("s{}".format), "more than 12 classes"),
    ],
)
def test_a_covariate_that_cannot_be_used_is_left_out_with_its_reason(column, reason):
    found = hazard_ratios(OUTCOME, SHEET["group"], CLINICAL.assign(extra=column))
    assert found.covariates == ("age", "stage") and reason in found.left_out["extra"]
    assert_allclose(found.final.ratios[NUMBERS], from_r(RATIOS, "group", "adjusted")[NUMBERS], 1e-6)


@pytest.mark.parametrize("compared", ["group", "score"])
def test_repeated_samples_of_a_subject_add_no_certainty(compared):
    twice = pd.concat([SHEET.assign(age=np.nan, score=SHEET["score"] + 1), SHEET])
    twice.iloc[160:, twice.columns.get_loc("score")] -= 1
    arguments = twice[["time", "event"]], twice[compared], twice[["age", "stage"]]
    found, expected = (
        hazard_ratios(*arguments, subjects=twice.index),
        from_r(RATIOS, compared, "adjusted"),
    )
    assert_allclose(found.final.ratios[NUMBERS], expected[NUMBERS], rtol=1e-6)
    assert "Each subject counts once" in said(found)
    assert hazard_ratios(*arguments[:2]).n == 320


def test_the_curves_of_a_number_part_at_the_median_whatever_the_outcome():
    for outcome in (OUTCOME, OUTCOME.iloc[::-1]):
        found = survival_by_number(outcome, SHEET["score"])
        assert [curve.n for curve in found.curves.values()] == [80, 80]
    mostly_top = np.minimum(SHEET["score"], -0.5)
    assert "Median or above" in survival_by_number(OUTCOME, mostly_top).curves
    with pytest.raises(InputError, match="same value"):
        survival_by_number(OUTCOME, np.ones(160))


@pytest.mark.parametrize("seed", range(20))
def test_small_studies_give_one_answer_in_any_order_and_unit(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(14, 40)
    group, age = np.arange(n) < rng.integers(2, 8), rng.normal(60, 10, n)
    time = rng.exponential(10 * np.exp(-rng.normal(0, 2) * group)).round(seed % 2)
    outcome = pd.DataFrame({"time": time, "event": (rng.random(n) < 0.8).astype(int)})
    sheet = pd.DataFrame({"age": age, "grade": rng.choice([1, 2, 3], n, p=[0.1, 0.5, 0.4])})
    found, order = hazard_ratios(outcome, group, sheet), rng.permutation(n)
    moved = outcome.assign(time=time * 30.4).iloc[order], group[order], sheet.iloc[order]
    assert_allclose(hazard_ratios(*moved).table[NUMBERS], found.table[NUMBERS], rtol=1e-5)
    assert 0 < found.final.p_value <= 1
    assert (found.final.ratios["high"].dropna() < 1e6).all()


def test_a_reference_can_be_named_and_wrong_arguments_are_refused():
    against_a, against_b = (hazard_ratios(OUTCOME, SHEET["kind"], reference=r) for r in "AB")
    assert_allclose(against_a.table["hazard_ratio"][0], 1 / against_b.table["hazard_ratio"][0])
    most = SHEET["score"] > -1
    coded, masked = (hazard_ratios(OUTCOME, each).table[NUMBERS] for each in (1 * most, most))
    assert_allclose(coded, masked)
    with pytest.raises(InputError, match="no class “Z”"):
        hazard_ratios(OUTCOME, SHEET["kind"], reference="Z")
    with pytest.raises(InputError, match="a row for each sample"):
        compare_survival(OUTCOME, SHEET["group"], covariates=CLINICAL[:9])
