"""Causes that no single column of categories shows: dates, pairs, confounding and measurement."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import core
from core.groups.sheet import match_columns
from core.stats.association import stratified_p_value
from dashboard.results.wording import badge

N = 60
ROWS = np.arange(N)
FIRST = ROWS < 16


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def planted(rng, members):
    X = rng.normal(0, 1, (N, 400)) + rng.normal(8, 2, 400)
    X[members, :40] += 3
    return X


def random_columns(rng, count):
    kinds = [
        lambda: rng.integers(2, size=N).astype(str),
        lambda: rng.integers(rng.integers(3, 7), size=N).astype(str),
        lambda: rng.normal(size=N),
        lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(40, size=N), "D"),
    ]
    return pd.DataFrame({f"c{i}": kinds[i % 4]() for i in range(count)})


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%d-%b-%y"])
@pytest.mark.parametrize(
    ("members", "phrase"),
    [
        (FIRST, "2020-02-15 or earlier for 16 of these 16, and for 0"),
        (ROWS >= 44, "2020-05-12 or later for 16 of these 16, and for 0"),
        ((ROWS >= 20) & (ROWS < 36), "between 2020-03-01 and 2020-04-15 for 16 of these 16"),
        ((ROWS < 20) | (ROWS >= 36), "not between 2020-03-01 and 2020-04-15 for 44 of these 44"),
    ],
)
def test_a_run_of_dates_in_text_is_a_batch(rng, spelling, members, phrase):
    dates = pd.Series(pd.date_range("2020-01-01", periods=N, freq="3D").strftime(spelling))
    sheet = pd.DataFrame({"scanned": dates, "shipped": rng.permutation(dates)})
    verdict = core.assess_group(planted(rng, members), members, sheet)
    assert (verdict.lead, verdict.explained_by) == ("batch", ("scanned",))
    assert phrase in verdict.headline


def test_dates_whose_day_and_month_could_be_swapped_are_tried_both_ways():
    dates = pd.Series(pd.to_datetime({"year": 2020, "month": ROWS // 12 + 1, "day": ROWS % 12 + 1}))
    for spelling in ("%d/%m/%Y", "%m/%d/%Y"):
        sheet = pd.DataFrame({"scan date": dates.dt.strftime(spelling)})
        (match,) = match_columns(sheet, FIRST, ROWS, {})
        assert match.strength == pytest.approx(1) and "2020-02-04 or earlier" in match.sentence


@pytest.mark.parametrize(("unit", "limit"), [(0.00201179, "0.03018"), (1e6, "15,000,000")])
def test_a_limit_on_a_number_is_written_as_people_write_it(unit, limit):
    (match,) = match_columns(pd.DataFrame({"amount": ROWS * float(unit)}), FIRST, ROWS, {})
    assert f"is {limit} or below" in match.sentence


def test_two_columns_together_are_both_named(rng):
    sheet = random_columns(rng, 12)
    sheet["sex"], sheet["tissue"] = (
        np.where(ROWS % 2, "M", "F"),
        np.where(ROWS < 30, "cord", "brain"),
    )
    members = (ROWS % 2 == 1) & (ROWS < 30)
    X = planted(rng, members)
    for side in (members, ~members):
        verdict = core.assess_group(X, side, sheet)
        assert set(verdict.explained_by[:2]) == {"sex", "tissue"}
        assert "“sex” is “M”" in verdict.headline and "“tissue” is “cord”" in verdict.headline
        assert badge(verdict) == ("Distinct, already known", "info")
        assert ("for 15 of these 15, and" in verdict.headline) == (side is members)
        assert ("for 15 of the other 15, and" in verdict.headline) == (side is not members)
    partly = core.assess_group(X, members, sheet, roles={"tissue": "technical"})
    assert partly.lead == "batch" and partly.headline.startswith("This is partly a batch")
    assert badge(core.assess_group(X, members, sheet[["tissue"]]))[1] == "good"


@pytest.mark.parametrize("real", [False, True])
def test_chance_pairs_are_rarely_named(rng, real):
    """With `real`, one column truly holds the group, and a chance partner would complete it."""
    named = []
    for _ in range(40):
        sheet, size = random_columns(rng, 24), rng.integers(5, 20)
        if real:
            sheet["tissue"] = 2 * size > ROWS
        named.append(any(m.partner for m in match_columns(sheet, size > ROWS, ROWS, {})))
    assert np.mean(named) <= 0.05


def test_the_bladder_cluster_names_the_batch_behind_its_histology():
    study = core.load_example("bladder")
    geometry = core.Geometry(core.prepare(study).embedding_input)
    numbers = (28, 35, 37, 39, 41, 43, 50, 52, 54, 60, 61, 63)
    members = study.obs_names.isin([f"GSM710{number}" for number in numbers])
    verdict = core.assess_group(geometry, members, study.obs)
    assert "“histology”, which cannot be told apart from “batch”" in verdict.headline
    assert "“Batch 1” or “Batch 5” for 12 of these 12" in verdict.headline


def test_a_class_that_holds_within_each_batch_is_told_from_the_batch(rng):
    members = ROWS < 30
    batch = np.where((ROWS > 4) & (ROWS < 35), "a", "b")
    sheet = pd.DataFrame({"diagnosis": members, "batch": batch})
    verdict = core.assess_group(planted(rng, members), members, sheet)
    assert verdict.explained_by == ("diagnosis", "batch")
    assert verdict.lead == "column" and verdict.rival is None


def test_the_stratified_test_is_fishers_in_one_stratum_and_multiplies_at_the_extreme(rng):
    chosen = rng.random(N) < 0.3 + 0.4 * FIRST
    fisher = stats.fisher_exact(pd.crosstab(chosen, FIRST), alternative="greater").pvalue
    assert stratified_p_value(chosen, FIRST, np.zeros(N)) == pytest.approx(fisher)
    members, strata = np.array([1, 0, 0, 1, 1, 0, 0], bool), np.array([0, 0, 0, 1, 1, 1, 1])
    assert stratified_p_value(members, members, strata) == pytest.approx(1 / 3 * 1 / 6)
    assert stratified_p_value(strata == 1, members, strata) == pytest.approx(1)


def test_outcomes_explain_nothing(rng):
    X, months = planted(rng, FIRST), np.where(FIRST, 1, 40) + 10 * rng.random(N)
    sheet = pd.DataFrame({"os_months": months, "dead": FIRST.astype(int)})
    assert core.assess_group(X, FIRST, sheet).explained_by == ()
    assert core.assess_group(X, FIRST, sheet.set_axis(["age", "smoker"], axis=1)).lead == "column"


@pytest.mark.parametrize("linear", [False, True])
def test_a_shift_of_all_genes_is_loading_and_a_shift_of_some_is_not(rng, linear):
    shifted = rng.normal(0, 0.5, (N, 400)) + rng.normal(8, 2, 400) + np.log2(1.6) * FIRST[:, None]
    real = planted(rng, FIRST)
    real[FIRST, :120] += 1
    found = [core.assess_group(2**X if linear else X, FIRST) for X in (shifted, real)]
    assert badge(found[0]) == ("May be technical", "warn") and "loading" in found[0].headline
    assert found[1].explained_by == ()


@pytest.mark.parametrize(
    ("measure", "name", "large", "slight"),
    [
        ("depth", "depth", (1e6, 2e6), (1e6, 1e5)),
        ("loading", "loading", (0, 1), (0, 0.1)),
        ("missing", "share of missing values", (0.1, 0.15), (0.1, 0.005)),
    ],
)
def test_a_measure_is_named_if_it_differs_by_enough(rng, measure, name, large, slight):
    geometry = core.Geometry(planted(rng, FIRST))
    for (usual, more), expected in ((large, (name,)), (slight, ())):
        values = usual + more * (FIRST + ROWS % 5 / 10)
        values = values.round() if measure == "depth" else values
        quality = core.assess_quality(geometry, **{measure: values})
        verdict = core.assess_group(geometry, FIRST, quality=quality)
        assert verdict.explained_by == expected and (name in verdict.headline) == bool(expected)
