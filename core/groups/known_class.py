"""How well a class from the sample sheet can be recognised. Nobody picked it from the picture."""

import numpy as np

from core.folds import stratified_folds
from core.geometry import Geometry
from core.groups.association import auc
from core.groups.gap import PENALTIES

FOLDS = 5
PERMUTATIONS = 999


def recognition(geometry: Geometry, members: np.ndarray, units: np.ndarray) -> tuple[float, float]:
    """The cross-validated AUC of a ridge classifier, and its label-permutation p-value."""
    # Work in an order that follows the values, so that the folds do not depend on the file's.
    order = np.argsort(geometry.ranks)
    members = members[order]
    first, unit_of = np.unique(units[order], return_index=True, return_inverse=True)[1:]
    folds = stratified_folds(members.astype(int), first[unit_of], FOLDS)
    # Shuffling inside each fold keeps the folds stratified, so one linear map serves them all.
    lots = folds[:, None] + np.random.default_rng(0).random((len(members), PERMUTATIONS))
    labels = np.empty((len(members), 1 + PERMUTATIONS), bool)
    labels[:, 0] = members
    labels[np.argsort(folds), 1:] = members[np.argsort(lots, axis=0)]
    areas = auc(_held_out(geometry.gram[np.ix_(order, order)], folds, labels), labels)
    return float(areas[0]), float(np.mean(areas >= areas[0] - 1e-12))


def _held_out(gram: np.ndarray, folds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scores from fits that saw no label of the sample's fold, all from one inverse."""
    n = len(gram)
    inverse = np.linalg.inv(gram / max(gram.trace() / n, 1e-300) + PENALTIES[0] * np.eye(n))
    sums = inverse.sum(axis=1)
    inverse -= np.outer(sums, sums / sums.sum())  # An intercept without a penalty.
    pulls, scores = inverse @ labels, np.empty(labels.shape)
    for fold in np.unique(folds):
        held = folds == fold
        scores[held] = labels[held] - np.linalg.inv(inverse[np.ix_(held, held)]) @ pulls[held]
        # A fold's training share of the class would otherwise count against it.
        scores[held] -= labels[~held].mean(axis=0)
    return scores.round(10)
