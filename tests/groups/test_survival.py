from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from core.common.errors import InputError
from core.outcomes.survival import compare_survival, survival_by_class

FIXTURES = Path(__file__).parent / "fixtures"


def follow_up(hazard=3.0, seed=0):
    rng = np.random.default_rng(seed)
    group = np.arange(80) < 30
    death, loss = rng.exponential(20 / np.where(group, hazard, 1)), rng.exponential(30, 80)
    return np.round(np.minimum(death, loss)), death <= loss, group


def compare(time, event, group, **more):
    return compare_survival(pd.DataFrame({"time": time, "event": event}), group, **more)


def test_curves_bands_and_log_rank_equal_those_of_r():
    sheet = pd.read_csv(FIXTURES / "survival_sheet.csv")
    steps, test = (pd.read_csv(FIXTURES / f"survival_{part}.csv") for part in ("steps", "test"))
    result = compare_survival(core.read_survival(sheet), sheet["group"] == 1)
    found = result.expected_events, result.chi_square, result.p_value
    assert_allclose(found, test.iloc[0], rtol=1e-7)
    for curve, group in ((result.group, 1), (result.other, 0)):
        expected = steps[steps["group"] == group].drop(columns="group")
        # R has no band where the curve is at 0.
        assert_allclose(curve.steps, expected.fillna(0), rtol=1e-7)
        assert curve.steps[["events", "censored"]].sum().sum() == curve.n


def test_a_higher_hazard_is_found_and_an_equal_one_is_not():
    worse = compare(*follow_up())
    assert worse.p_value < 0.01 < compare(*follow_up(hazard=1)).p_value
    assert worse.group.median < worse.other.median
    assert worse.group.events > worse.expected_events


def test_subjects_count_once_and_gaps_are_left_out():
    time, event, group = follow_up()
    thrice = [np.repeat(part, 3) for part in (time, event, group)]
    thrice[0][0] = np.nan
    result = compare(*thrice, subjects=np.arange(240) // 3)
    assert result.p_value == pytest.approx(compare(time, event, group).p_value)
    assert compare(*thrice).p_value < result.p_value / 100
    assert any("(1)" in note for note in result.notes)


def test_the_order_of_a_subjects_samples_does_not_matter():
    time, event, group = (np.tile(part, 2) for part in follow_up())
    time[80:] //= 2
    subjects = np.arange(160) % 80
    for order in (slice(None), slice(None, None, -1)):
        result = compare(time[order], event[order], group[order], subjects=subjects[order])
        assert result.p_value == pytest.approx(compare(*follow_up()).p_value)


def test_unusable_follow_up_gets_a_reason():
    time, event, group = follow_up()
    with pytest.raises(InputError, match="No event"):
        compare(time, np.zeros(80), group)
    with pytest.raises(InputError, match="at least two"):
        compare(time, event, np.arange(80) == 0)


def test_the_log_rank_test_of_several_classes_equals_that_of_r():
    sheet, test = (pd.read_csv(FIXTURES / f"survival_classes{part}.csv") for part in ("", "_test"))
    result = survival_by_class(core.read_survival(sheet), sheet["class"])
    assert_allclose(list(result.expected_events.values()), test["expected"], rtol=1e-7)
    assert_allclose([result.chi_square, result.p_value], test.iloc[0, 1:], rtol=1e-7)
    # One class is never at risk at an event, so it adds no degree of freedom.
    assert (len(result.curves), result.degrees_of_freedom) == (4, 2)
    mixed = survival_by_class(core.read_survival(sheet), np.arange(len(sheet)) % 3)
    assert result.p_value < 0.05 < mixed.p_value


def test_a_lone_subject_and_one_in_two_classes_are_left_out_and_named():
    time, event, _ = follow_up()
    outcome, subjects = pd.DataFrame({"time": time, "event": event}), np.r_[0, 1, 1, 3:80]
    result = survival_by_class(outcome, ["lone", *"abc" * 26, None], subjects=subjects)
    plain = survival_by_class(outcome[3:79], [*"abc" * 26][2:])
    assert list(result.curves) == [*"abc"] and result.p_value == pytest.approx(plain.p_value)
    assert "“lone”" in " ".join(result.notes) and "several groups (1)" in " ".join(result.notes)
