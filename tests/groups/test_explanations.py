"""Sample-sheet columns, bad samples and known classes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from benchmarks import group_simulations as simulate
from core import Geometry, InputError, assess_group
from core.groups import known_class
from core.groups.sheet import match_columns
from core.stats.inference import auc

N = 80
MEMBERS = np.arange(N) < 19


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def geometry(rng):
    X = simulate.noise(rng, N)
    X[MEMBERS, :50] += 2
    return Geometry(X)


def test_a_technical_column_leads_as_a_batch_unless_the_user_says_otherwise(geometry, rng):
    site = np.where((np.arange(N) > 0) & (np.arange(N) < 21), "Kiel", rng.choice(["A", "B"], N))
    sheet = pd.DataFrame({"site": site, "name": [f"S{i}" for i in range(N)], "age": rng.random(N)})
    verdict = assess_group(geometry, MEMBERS, sheet)
    assert (verdict.lead, verdict.explained_by, verdict.distinct) == ("batch", ("site",), True)
    assert "“Kiel” for 18 of these 19, and for 2 of the other 61" in verdict.headline
    overruled = assess_group(geometry, MEMBERS, sheet, roles={"site": "biological"})
    assert overruled.lead == "column" and "batch" not in overruled.headline


def test_a_column_that_only_goes_with_the_group_does_not_lead(geometry):
    verdict = assess_group(geometry, MEMBERS, pd.DataFrame({"batch": np.arange(N) < 45}))
    assert (verdict.lead, verdict.explained_by) == ("shape", ("batch",))


def test_a_mostly_blank_column_does_not_lead(geometry):
    column = pd.Series(np.where(MEMBERS, "a", "b")).where(np.arange(N) % 3 == 0)
    verdict = assess_group(geometry, MEMBERS, pd.DataFrame({"batch": column}))
    assert (verdict.lead, verdict.explained_by) == ("shape", ("batch",))


def test_numbers_dates_and_unions_of_small_batches_are_found(geometry, rng):
    columns = {
        "rin": (np.where(MEMBERS, 4, 8) + rng.random(N), "or below for 19 of these 19"),
        "scanned": (pd.date_range("2020-01-01", periods=N), "2020-01-19 or earlier"),
        "plate": ([f"P{i // 4}" for i in range(1, N + 1)], "or 2 more for 19 of these 19"),
    }
    for name, (values, phrase) in columns.items():
        verdict = assess_group(geometry, MEMBERS, pd.DataFrame({name: values}))
        assert verdict.lead == "batch" and phrase in verdict.headline


def test_a_batch_and_a_class_that_coincide_cannot_be_told_apart(geometry):
    sheet = pd.DataFrame({"diagnosis": MEMBERS, "lab": np.where(MEMBERS, "X", "Y")})
    for from_sheet in (False, "diagnosis"):
        verdict = assess_group(geometry, MEMBERS, sheet, from_sheet=from_sheet)
        assert "“lab” and “diagnosis” cannot be told apart" in verdict.headline


def test_twenty_unrelated_columns_are_rarely_blamed(rng):
    blamed, uncorrected = [], []
    for _ in range(150):
        columns = [rng.integers(levels, size=N).astype(str) for levels in range(2, 12)]
        columns += [rng.lognormal(size=N) for _ in range(10)]
        members = np.arange(N) < rng.integers(5, 40)
        sheet = pd.DataFrame(dict(enumerate(columns)))
        blamed.append(bool(match_columns(sheet, members, np.arange(N), {})))
        numbers = np.array(columns[10:]).T
        uncorrected.append(stats.mannwhitneyu(numbers[members], numbers[~members])[1].min() < 0.05)
    assert np.mean(blamed) <= 0.05 < np.mean(uncorrected)


def test_column_p_values_match_scipy(rng):
    yes, number = np.arange(N) < 30, rng.normal(size=N) + 1.5 * MEMBERS
    found = match_columns(pd.DataFrame({"a": yes, "b": number}), MEMBERS, np.arange(N), {})
    fisher = stats.fisher_exact(pd.crosstab(yes, MEMBERS), alternative="greater").pvalue
    ranks = stats.mannwhitneyu(number[MEMBERS], number[~MEMBERS], use_continuity=False).pvalue
    expected = {"a": 2 * 2 * fisher, "b": 2 * ranks}
    assert {match.column: match.p_value for match in found} == pytest.approx(
        expected, rel=1e-9, abs=0
    )


def test_a_sheet_of_another_length_is_refused(geometry):
    with pytest.raises(InputError, match="3 rows for 80 samples"):
        assess_group(geometry, MEMBERS, pd.DataFrame({"batch": [1, 2, 3]}))


def test_scrambled_samples_are_a_quality_problem_and_a_real_group_is_not(rng):
    X = rng.normal(8, 3, simulate.GENES) + simulate.noise(rng, N)
    X[MEMBERS, :50] += 3
    scrambled = np.arange(N) >= N - 6
    X[scrambled] = X[scrambled][:, rng.permutation(simulate.GENES)]
    geometry = Geometry(X)
    for members in (scrambled, ~scrambled):
        verdict = assess_group(geometry, members)
        assert verdict.lead == "quality" and "6 samples fail" in verdict.quality_flags[0]
    real = assess_group(geometry, MEMBERS)
    assert real.distinct and real.lead == "shape" and not real.quality_flags


def test_a_known_class_leads_with_its_auc_even_without_a_gap(rng):
    X, members = simulate.planted(rng, N, 40, shift=0.6)
    verdict = assess_group(Geometry(X), members, from_sheet=True)
    assert verdict.lead == "class" and not verdict.distinct
    assert verdict.auc > 0.85 and verdict.auc_p_value == 0.001
    assert assess_group(Geometry(X), members).auc is None


def test_the_auc_of_noise_is_a_half_and_its_p_value_uniform(rng):
    members, units = np.arange(33) < 12, np.arange(33)
    found = [
        known_class.recognition(Geometry(simulate.noise(rng, 33)), members, units)
        for _ in range(60)
    ]
    areas, p_values = np.array(found).T
    assert abs(areas.mean() - 0.5) < 0.05
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_held_out_scores_and_auc_match_scikit_learn(rng):
    X, folds = simulate.factors(rng, N), np.arange(N) % 5
    gram = Geometry(X).gram
    expected = np.empty(N)
    for held in (folds == fold for fold in range(5)):
        fit = Ridge(alpha=0.2 * gram.trace() / N).fit(X[~held], MEMBERS[~held])
        expected[held] = fit.predict(X[held]) - MEMBERS[~held].mean()
    assert np.allclose(known_class._held_out(gram, folds, MEMBERS[:, None])[:, 0], expected)
    tied = expected.round(1)
    assert auc(tied, MEMBERS)[0] == pytest.approx(roc_auc_score(MEMBERS, tied))


def test_unlabelled_samples_do_not_stand_for_the_rest(geometry):
    labels = pd.Series(np.where(MEMBERS, "A", "B")).where(np.arange(N) % 2 == 0)
    sheet, members = pd.DataFrame({"class": labels}), (labels == "A").to_numpy()
    verdict = assess_group(geometry, members, sheet, from_sheet="class")
    assert verdict.distinct and verdict.auc == 1 and "40 here" in verdict.notes[0]
    assert not assess_group(geometry, members).distinct


def test_a_group_inside_one_batch_says_so_in_its_headline(geometry, rng):
    site = np.where(np.arange(N) < 45, "Kiel", "Ulm")
    plain = assess_group(geometry, MEMBERS)
    verdict = assess_group(geometry, MEMBERS, pd.DataFrame({"site": site}))
    assert (verdict.lead, verdict.distinct, verdict.p_value) == ("shape", True, plain.p_value)
    assert "“Kiel” for 19 of these 19, against 26 of the other 61" in verdict.headline
    for sheet in (
        {"site": rng.permutation(site)},
        {"site": np.where(np.arange(N) < 76, "Kiel", "Ulm")},  # All inside, but so is nearly all.
        {"tissue": site},
    ):
        assert assess_group(geometry, MEMBERS, pd.DataFrame(sheet)).headline == plain.headline


def test_a_column_of_lists_is_skipped(geometry):
    sheet = pd.DataFrame({"tags": [["a", i % 2] for i in range(N)], "tissue": MEMBERS})
    assert assess_group(geometry, MEMBERS, sheet).explained_by == ("tissue",)
