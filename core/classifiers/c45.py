"""C4.5 as a classifier: one grown tree per fold, pruned at each confidence, judged by its rules."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from core.classifiers.rules import RuleSet, build_rule_set, generalised_rules
from core.classifiers.tree import TrainingSet
from core.classifiers.tuning import Fold, best_setting

# The usual confidence comes first, so that it wins ties.
CONFIDENCES = (0.25, 0.1, 0.5)


def tuned_rule_sets(
    X: np.ndarray, codes: np.ndarray, folds: Sequence[Fold], dims: Sequence[int]
) -> list[RuleSet]:
    """For each d in `dims`, the rules on the first d axes at the best confidence for the folds."""
    n_classes = int(codes.max()) + 1
    whole = _learner(X, codes, n_classes)
    parts = [(_learner(X[fitted], codes[fitted], n_classes), X[held]) for fitted, held in folds]

    def confidence(d: int) -> float:
        predictors = [_predictor(learn, d, held) for learn, held in parts]
        return best_setting(CONFIDENCES, predictors, [codes[held] for _, held in folds])

    return [whole(d, confidence(d) if folds else CONFIDENCES[0]) for d in dims]


def _learner(X: np.ndarray, codes: np.ndarray, n_classes: int) -> Callable[[int, float], RuleSet]:
    """Rules by dimension and confidence. Neighbouring settings mostly share their steps."""
    data = TrainingSet(X, codes, n_classes)
    grow = cache(data.grow)
    rules = cache(lambda tree, level: generalised_rules(data.prune(tree, level), data, level))
    rule_set = cache(lambda found, d: build_rule_set(found, data, d))
    return lambda d, confidence: rule_set(rules(grow(d), confidence), d)


def _predictor(
    learn: Callable[[int, float], RuleSet], d: int, X: np.ndarray
) -> Callable[[float], np.ndarray]:
    predict = cache(lambda rules: rules.predict(X))
    return lambda confidence: predict(learn(d, confidence))
