import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from core.errors import InputError
from core.groups.survival import compare_survival, read_events


def follow_up(hazard=3.0, seed=0):
    rng = np.random.default_rng(seed)
    group = np.arange(80) < 30
    death, loss = rng.exponential(20 / np.where(group, hazard, 1)), rng.exponential(30, 80)
    return np.round(np.minimum(death, loss)), death <= loss, group


@pytest.mark.parametrize("seed", range(4))
def test_curves_and_log_rank_equal_scipy(seed):
    time, event, group = follow_up(seed=seed)
    result = compare_survival(time, event, group)
    sides = [stats.CensoredData.right_censored(time[s], ~event[s]) for s in (group, ~group)]
    assert result.p_value == pytest.approx(stats.logrank(*sides).pvalue, rel=1e-9)
    for curve, side in zip((result.group, result.other), sides, strict=True):
        assert_allclose(curve.steps["survival"], stats.ecdf(side).sf.probabilities)
        assert curve.steps[["events", "censored"]].sum().sum() == curve.n


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
def test_the_band_equals_scipy():
    time, event, group = follow_up()
    steps = compare_survival(time, event, group).group.steps
    curve = stats.ecdf(stats.CensoredData.right_censored(time[group], ~event[group])).sf
    band = curve.confidence_interval(method="log-log")
    defined = np.isfinite(band.low.probabilities)
    assert defined.sum() > 5
    assert_allclose(steps["low"][defined], band.low.probabilities[defined])
    assert_allclose(steps["high"][defined], band.high.probabilities[defined])


def test_a_higher_hazard_is_found_and_an_equal_one_is_not():
    worse = compare_survival(*follow_up())
    assert worse.p_value < 0.01 < compare_survival(*follow_up(hazard=1)).p_value
    assert worse.group.median < worse.other.median
    assert worse.group.events > worse.expected_events


def test_subjects_count_once_and_gaps_are_left_out():
    time, event, group = follow_up()
    thrice = [np.repeat(part, 3) for part in (time, event, group)]
    thrice[0][0] = np.nan
    result = compare_survival(*thrice, subjects=np.arange(240) // 3)
    assert result.p_value == pytest.approx(compare_survival(time, event, group).p_value)
    assert compare_survival(*thrice).p_value < result.p_value / 100
    assert any("(1)" in note for note in result.notes)


@pytest.mark.parametrize(
    ("event", "censored"),
    [
        (1, 0),
        (2, 1),
        (True, False),
        ("Dead", "Alive"),
        ("1:DECEASED", "0:LIVING"),
        ("yes", "no"),
        ("DOD", "alive"),
        ("relapse", "relapse-free"),
    ],
)
def test_events_are_read_as_sheets_write_them(event, censored):
    assert_allclose(read_events(pd.Series([censored, None, event]))[0], [0, np.nan, 1])


def test_unusable_follow_up_gets_a_reason():
    time, event, group = follow_up()
    with pytest.raises(InputError, match="which of a, b"):
        read_events(pd.Series(["a", "b"]))
    with pytest.raises(InputError, match="No event"):
        compare_survival(time, np.zeros(80), group)
    with pytest.raises(InputError, match="at least two"):
        compare_survival(time, event, np.arange(80) == 0)
