"""Choosing a classifier's one setting by cross-validation inside the training part."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from core.samples.folds import stratified_folds

TUNING_FOLDS = 3

# Positions to fit on and positions held out, both within the training part.
Fold = tuple[np.ndarray, np.ndarray]


def tuning_folds(codes: np.ndarray, units: np.ndarray | None, seed: Any = 0) -> list[Fold]:
    """Folds of a training part. Those that would fit on a single class say nothing and go."""
    fold_of = stratified_folds(codes, units, TUNING_FOLDS, seed)
    folds = [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(TUNING_FOLDS)
    ]
    return [(fit, held) for fit, held in folds if held.size and np.unique(codes[fit]).size > 1]


def best_setting(
    grid: Sequence[float],
    predictors: Sequence[Callable[[float], np.ndarray]],
    truths: Sequence[np.ndarray],
) -> float:
    """The first setting with the best mean accuracy over the folds.

    Each predictor maps a setting to one fold's held-out predictions. A setting is abandoned as
    soon as it cannot win, which does not change the answer.
    """
    best, to_beat = grid[0], np.inf
    for setting in grid:
        error = 0.0
        for predict, truth in zip(predictors, truths, strict=True):
            if error >= to_beat:
                break
            error += np.count_nonzero(predict(setting) != truth) / truth.size
        if error < to_beat:
            best, to_beat = setting, error - 1e-12
    return best
