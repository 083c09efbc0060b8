"""How well a class from the sample sheet can be recognised. Nobody picked it from the picture."""

import numpy as np

from core.geometry import Geometry
from core.groups.gap import PENALTIES
from core.preparation.batches import training_kernels
from core.samples.folds import stratified_folds
from core.stats.inference import auc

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
    # After a correction, only samples of one batch are interchangeable.
    blocks = folds if geometry.batches is None else geometry.batches[order]
    lots = blocks[:, None] + np.random.default_rng(0).random((len(members), PERMUTATIONS))
    labels = np.empty((len(members), 1 + PERMUTATIONS), bool)
    labels[:, 0] = members
    labels[np.argsort(blocks), 1:] = members[np.argsort(lots, axis=0)]
    gram = geometry.gram[np.ix_(order, order)]
    if geometry.batches is None:
        areas = auc(_held_out(gram, folds, labels), labels)
    else:
        areas = auc(_held_out_by_batch(gram, folds, labels, blocks), labels)
    return float(areas[0]), float(np.mean(areas >= areas[0] - 1e-12))


def _scaled(gram: np.ndarray) -> np.ndarray:
    return gram / max(gram.trace() / len(gram), 1e-300)


def _held_out(gram: np.ndarray, folds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scores from fits that saw no label of the sample's fold, all from one inverse."""
    inverse = np.linalg.inv(_scaled(gram) + PENALTIES[0] * np.eye(len(gram)))
    sums = inverse.sum(axis=1)
    inverse -= np.outer(sums, sums / sums.sum())  # An intercept without a penalty.
    pulls, scores = inverse @ labels, np.empty(labels.shape)
    for fold in np.unique(folds):
        held = folds == fold
        scores[held] = labels[held] - np.linalg.inv(inverse[np.ix_(held, held)]) @ pulls[held]
        # A fold's training share of the class would otherwise count against it.
        scores[held] -= labels[~held].mean(axis=0)
    return scores.round(10)


def _held_out_by_batch(
    gram: np.ndarray, folds: np.ndarray, labels: np.ndarray, batches: np.ndarray
) -> np.ndarray:
    """The same for corrected values, where each fold has its own batch means and so its own fit."""
    gram, scores = _scaled(gram), np.empty(labels.shape)
    for fold in np.unique(folds):
        held = folds == fold
        within, across = training_kernels(gram, batches, ~held)
        centre = within.mean(axis=0)
        within, across = (k - centre for k in (within, across[held]))
        within, across = (k - k.mean(axis=1, keepdims=True) for k in (within, across))
        weights = np.linalg.solve(within + PENALTIES[0] * np.eye(len(within)), across.T)
        scores[held] = weights.T @ labels[~held]
    return scores.round(10)
