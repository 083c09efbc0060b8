from math import comb, log2
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from core.classifiers import rules as rule_steps
from core.classifiers.c45 import CONFIDENCES, tuned_rule_sets
from core.classifiers.rules import (
    Condition,
    Rule,
    build_rule_set,
    description_length,
    generalised_rules,
    thin,
)
from core.classifiers.tree import TrainingSet, pessimistic_errors, predict_tree
from core.classifiers.tuning import tuning_folds


def leaves(tree):
    return 1 if isinstance(tree, int) else leaves(tree.low) + leaves(tree.high)


@pytest.fixture(scope="module")
def j48():
    with np.load(Path(__file__).parent / "fixtures" / "j48.npz") as saved:
        tables = dict(saved)
    problems = []
    for number, confidence in enumerate(tables["confidences"]):
        train, test = tables[f"train{number}"], tables[f"test{number}"]
        parts = train[:, :-1] / 100, train[:, -1], test[:, :-1] / 100, test[:, -1]
        problems.append((*parts, confidence, tables["leaves"][number]))
    return problems


def test_the_tree_is_the_one_weka_builds(j48):
    for train, codes, test, predicted, confidence, size in j48:
        data = TrainingSet(train, codes, codes.max() + 1)
        tree = data.prune(data.grow(train.shape[1]), confidence)
        assert leaves(tree) == size
        assert np.array_equal(predict_tree(tree, test), predicted)


def test_neither_cart_nor_an_unpruned_tree_would_pass_for_it(j48):
    agreement, pruned = [], 0
    for train, codes, test, predicted, _, size in j48:
        cart = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        agreement.append(np.mean(cart.fit(train, codes).predict(test) == predicted))
        pruned += leaves(TrainingSet(train, codes, codes.max() + 1).grow(train.shape[1])) > size
    assert np.mean(agreement) < 0.9
    assert pruned >= 10


def test_pessimistic_errors_match_the_worked_figures_of_quinlan():
    rates = [pessimistic_errors(n, 0, 0.25) / n for n in (6, 9, 1)]
    assert rates == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def corner(n, seed, noise=0.0):
    """Class 1 where either axis is high: a tree needs two tests for a rule that needs one."""
    rng = np.random.default_rng(seed)
    X = rng.random((n, 3))
    return X, (((X[:, 0] > 0.7) | (X[:, 1] > 0.7)) ^ (rng.random(n) < noise)).astype(int)


def test_rules_lose_the_conditions_that_do_not_help():
    data = TrainingSet(*corner(300, 0), 2)
    found = generalised_rules(data.grow(3), data, 0.25)
    said = {(r.outcome, *((c.axis, c.above) for c in r.conditions)) for r in found}
    assert said == {(1, (0, True)), (1, (1, True)), (0, (0, False), (1, False))}


def test_description_length_of_a_worked_example():
    X = np.arange(16.0)[:, None]
    codes = np.array([0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])
    data = TrainingSet(X, codes, 2)
    low, _ = generalised_rules(data.prune(data.grow(1), 0.25), data, 0.25)
    assert description_length([low], data.members[0], 16, 1) == pytest.approx(3 / 2 + log2(10))
    assert description_length([], data.members[0], 16, 1) == pytest.approx(log2(comb(16, 9)))


@pytest.mark.parametrize("tried_in_full", [0, 20])
def test_thinning_removes_rules_fitted_to_noise(tried_in_full, monkeypatch):
    monkeypatch.setattr(rule_steps, "MOST_RULES_TRIED_IN_FULL", tried_in_full)
    X = np.arange(100.0)[:, None]
    codes = np.isin(np.arange(100), [*range(20), 50, *range(80, 100)]).astype(int)
    data = TrainingSet(X, codes, 2)

    def between(low, high):
        covers = (1 << high) - (1 << low)
        return Rule((Condition(0, True, low - 1, covers),) * 2, 1, covers)

    needed = [between(0, 20), between(80, 100)]
    harmful, redundant = between(49, 53), between(5, 15)
    assert list(thin([*needed, harmful, redundant], data, 1)) == needed


def test_tuned_rules_learn_a_concept_and_not_shuffled_labels():
    (X, codes), (test, truth) = corner(200, 1, noise=0.05), corner(1000, 2)
    scores = []
    for taught in (codes, np.random.default_rng(0).permutation(codes)):
        [rules] = tuned_rule_sets(X, taught, tuning_folds(taught, None), [3])
        scores.append(np.mean(rules.predict(test) == truth))
    assert scores[0] > 0.93
    assert scores[1] < 0.65


def plain_rules(X, codes, confidence):
    data = TrainingSet(X, codes, 3)
    tree = data.prune(data.grow(X.shape[1]), confidence)
    return build_rule_set(generalised_rules(tree, data, confidence), data, X.shape[1])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.integers(9, 80))
def test_shared_work_gives_what_separate_fits_give(seed, n):
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % 3
    X = np.round(rng.normal(size=(n, 4)) + np.eye(4)[codes], 1)
    folds = tuning_folds(codes, None, seed)
    for d, shared in zip((2, 4), tuned_rule_sets(X, codes, folds, [2, 4]), strict=True):
        errors = [
            sum(
                np.mean(plain_rules(X[fit, :d], codes[fit], level).predict(X[held]) != codes[held])
                for fit, held in folds
            )
            for level in CONFIDENCES
        ]
        assert shared == plain_rules(X[:, :d], codes, CONFIDENCES[np.argmin(np.round(errors, 9))])
