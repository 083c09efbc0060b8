"""Predictions within a study, on simulated classes whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

import core
from core.prediction import familiarity, learning, space, within
from core.stats.self_training import Regression

NAMES = np.array(["a", "b", "c", "d"], dtype=object)


def study(effect=2.0, classes=3, size=20, seed=0):
    codes = np.repeat(np.arange(classes), size)
    X = np.random.default_rng(seed).normal(8, 1, (len(codes), 300))
    return X + effect * (np.arange(300) // 25 == codes[:, None]), NAMES[codes]


def first(truth, count):
    return np.where(pd.Series(truth).groupby(truth).cumcount() < count, truth, None)


def test_three_labels_a_class_give_right_and_confident_calls():
    X, truth = study()
    table = core.predict_labels(X, first(truth, 3))
    assert (table["label"] == truth).all() and not table["doubtful"].any()
    assert (table["confidence"] >= 0.9).mean() > 0.9 and table["familiar"].mean() > 0.9
    assert table.attrs["expected_accuracy"] is None
    assert core.predict_labels(X, first(truth, 6)).attrs["expected_accuracy"] == pytest.approx(1)


@pytest.mark.parametrize("count", [3, 12])
def test_shuffled_labels_give_chance_and_no_confidence(count):
    X, truth = study()
    right, confident = [], []
    for seed in range(6):
        shuffled = np.random.default_rng(seed).permutation(truth)
        order = np.random.default_rng(seed + 9).permutation(60)
        table = core.predict_labels(X[order], first(shuffled[order], count))
        right.append((table["label"] == shuffled[order])[table["given"].isna()].mean())
        confident.append((table["confidence"] >= 0.9).mean())
    assert np.mean(right) == pytest.approx(1 / 3, abs=0.1) and np.mean(confident) < 0.01


def test_two_classes_of_three_labels_must_beat_luck():
    X = np.vstack([study(classes=2, size=12)[0], study(classes=1, size=60, seed=1)[0]])
    labels = np.full(len(X), None)
    labels[[0, 1, 2]], labels[[12, 13, 14]] = "a", "b"
    table = core.predict_labels(X, labels)
    assert (table["confidence"] >= 0.9).mean() > 0.7 and within.UNPROVEN not in table.attrs["notes"]
    # The same labels, on samples of one class.
    table = core.predict_labels(X, np.roll(labels, 30))
    assert table["confidence"].max() < 0.9 and within.UNPROVEN in table.attrs["notes"]


def test_a_large_class_is_not_taken_for_a_new_one():
    X, truth = study(size=130)
    assert core.predict_labels(X, first(truth, 3))["familiar"].all()


def test_confidence_and_expected_accuracy_hold_where_classes_overlap():
    tables = []
    for seed in range(6):
        X, truth = study(effect=0.7, classes=2, size=60, seed=seed)
        table = core.predict_labels(X, first(truth, 20))
        expected = table.attrs["expected_accuracy"]
        tables.append(
            table.assign(right=table["label"] == truth, expected=expected)[table["given"].isna()]
        )
    calls = pd.concat(tables)
    assert 0.7 < calls["right"].mean() < 0.98
    assert calls["expected"].mean() == pytest.approx(calls["right"].mean(), abs=0.06)
    assert calls["confidence"].mean() == pytest.approx(calls["right"].mean(), abs=0.08)
    assert calls["right"][calls["confidence"] >= 0.9].mean() >= 0.9


@pytest.mark.parametrize("count", [3, 10])
def test_a_class_that_nobody_labelled_is_unfamiliar_and_labelled_next(count):
    X, truth = study(classes=4)
    table = core.predict_labels(X, np.where(truth == "d", None, first(truth, count)))
    hidden = table[truth == "d"]
    assert hidden["familiar"].mean() < 0.1 and table["familiar"][truth != "d"].mean() > 0.9
    assert (hidden["confidence"][~hidden["familiar"]] <= 0.5).all()
    assert (hidden["label_next"] == 1).any()


def test_a_hidden_class_is_found_from_part_of_a_large_study(monkeypatch):
    monkeypatch.setattr(familiarity, "MOST_COMPARED", 80)
    X, truth = study(classes=4, size=50)
    table = core.predict_labels(X, np.where(truth == "d", None, first(truth, 3)))
    assert (table["familiar"] == (truth != "d")).mean() > 0.95


def test_one_broken_sample_is_unfamiliar():
    X, truth = study()
    X[15] = np.random.default_rng(1).normal(8, 4, 300)
    table = core.predict_labels(X, first(truth, 10))
    assert np.flatnonzero(~table["familiar"]).tolist() == [15]


def test_a_swapped_label_is_doubted_and_plays_no_part_in_its_own_call():
    X, truth = study()
    swapped = truth.copy()
    swapped[4] = "c"
    table = core.predict_labels(X, swapped)
    assert np.flatnonzero(table["doubtful"]).tolist() == [4] and table["label"][4] == "a"
    # In noise, any use of a sample's own label would show.
    noise, labels = study(effect=0)
    before = core.predict_labels(noise, labels)
    for row in (0, 25, 50):
        changed = labels.copy()
        changed[row] = next(name for name in "abc" if name != labels[row])
        after = core.predict_labels(noise, changed)
        assert after.loc[row, "label"] == before.loc[row, "label"]
        assert after.loc[row, "runner_up"] == before.loc[row, "runner_up"]


def test_subjects_and_near_duplicates_do_not_test_each_other():
    rng = np.random.default_rng(0)
    people, subjects = rng.normal(size=(30, 300)), np.repeat(np.arange(30), 3)
    labels = NAMES[subjects % 2]

    def expected(noise, **given):
        X = people[subjects] + noise * rng.normal(size=(90, 300))
        return core.predict_labels(X, labels, **given).attrs["expected_accuracy"]

    assert expected(1.0, subjects=np.arange(90)) > 0.9
    assert expected(1.0, subjects=subjects) < 0.7
    assert expected(1.0) < 0.7 and expected(0.05) < 0.7


def test_the_order_of_samples_the_unit_of_values_and_sparseness_do_not_matter():
    X, truth = study(effect=0.8)
    labels, order = first(truth, 5), np.random.default_rng(0).permutation(60)
    table = core.predict_labels(X, labels)
    for other in (
        core.predict_labels(X[order], labels[order]).set_axis(order).sort_index(),
        core.predict_labels(X * 1e-6, labels),
        core.predict_labels(sparse.csr_matrix(X), labels),
    ):
        assert other["label"].tolist() == table["label"].tolist()
        assert_allclose(
            other["confidence"].clip(upper=0.5), table["confidence"].clip(upper=0.5), atol=1e-3
        )
        both = other["familiar"] & table["familiar"]
        assert_allclose(other["confidence"][both], table["confidence"][both], atol=1e-3)


def test_numbers_come_back_as_numbers_under_the_samples_names():
    X, _ = study(classes=2)
    labels = pd.Series([1, 1, 1, *[np.nan] * 34, 2, 2, 2], index=[f"s{n}" for n in range(40)])
    table = core.predict_labels(X, labels)
    assert table["label"].tolist() == [1] * 20 + [2] * 20 and table.index.equals(labels.index)


def test_a_large_study_is_learned_from_part_of_it(monkeypatch):
    monkeypatch.setattr(space, "PILOT", 150)
    monkeypatch.setattr(space, "GRAM_SAMPLES", 100)
    monkeypatch.setattr(learning, "MOST_LEARNED", 120)
    monkeypatch.setattr(within, "EXACT_SAMPLES", 100)
    X, truth = study(size=130)
    for count in (3, 100):
        table = core.predict_labels(sparse.csr_array(X), first(truth, count))
        assert (table["label"] == truth).all() and table["familiar"].mean() > 0.9


def test_each_guess_is_scored_as_by_a_fit_without_it():
    rng = np.random.default_rng(0)
    places, beliefs, weights = rng.normal(size=(12, 4)), rng.random((12, 3)), rng.uniform(1, 3, 12)
    regression = Regression.under(places, np.eye(4))
    scores = regression.from_the_others(beliefs, weights).scores
    for row in range(12):
        rest = np.arange(12) != row
        peer = Ridge(fit_intercept=False).fit(regression.inputs[rest], beliefs[rest], weights[rest])
        assert_allclose(scores[row], peer.predict(regression.inputs[[row]])[0])


@pytest.mark.parametrize("seed", range(25))
def test_any_small_awkward_study_gets_a_sound_table(seed):
    rng = np.random.default_rng(seed)
    n, genes = rng.integers(2, 12), rng.integers(1, 8)
    X = rng.integers(0, 3, (n, genes)).astype(float)
    X[0, 0], labels = 5, rng.choice(np.array(["a", "b", "c", None]), n)
    labels[:2] = "a", "b"
    table = core.predict_labels(X, labels, rng.integers(0, n, n) if seed % 2 else None)
    assert table["confidence"].between(0, 1).all() and set(table["label"]) <= set(labels)
    turns = table["label_next"].dropna()
    assert table["given"][turns.index].isna().all()
    assert sorted(turns) == list(range(1, min(5, table["given"].isna().sum()) + 1))


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([None] * 60, "No sample has a label"),
        (["a"] * 60, "Every label is “a”"),
        (range(60), "at most 50 classes"),
        (["a", "b"], "2 labels for 60 samples"),
    ],
)
def test_unusable_labels_are_refused(labels, reason):
    with pytest.raises(core.InputError, match=reason):
        core.predict_labels(study()[0], list(labels))


def test_identical_samples_are_refused():
    with pytest.raises(core.InputError, match="same values"):
        core.predict_labels(np.ones((6, 5)), ["a", "b"] * 3)


def test_no_call_is_less_likely_than_a_guess():
    X, _ = study(effect=0, classes=2, size=40)
    labels = np.array(["rare"] * 12 + ["common"] * 48 + [None] * 20)
    table = core.predict_labels(X, labels)
    assert (table["label"] == "rare").any() and table["confidence"].min() >= 0.5
