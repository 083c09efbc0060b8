"""Which samples to label next: those whose label would say most about the uncertain ones."""

import numpy as np
from scipy.special import softmax

from core.prediction.learning import plain_metric
from core.prediction.space import Space
from core.stats.self_training import GUESS_NOISE, Regression

SUGGESTED = 5
# How sharply scores are read when choosing, which is milder than for the confidence.
DOUBTING_GAIN = 5.0


def doubts_of(scores: np.ndarray, unfamiliar: np.ndarray) -> np.ndarray:
    """Each call's chance of being wrong if the labels are sound, which choosing more assumes."""
    return np.maximum(1 - softmax(DOUBTING_GAIN * scores, axis=1).max(axis=1), unfamiliar / 2)


def label_next(
    space: Space, labelled: np.ndarray, doubts: np.ndarray, units: np.ndarray
) -> list[int]:
    """Positions, best first. `doubts` is each sample's chance of being called wrongly.

    A pick is worth the variance that it removes from the others' scores, each weighed by its doubt.
    Later picks assume that the earlier ones are labelled, so they lie elsewhere.
    """
    regression = Regression.under(space.places, np.diag(plain_metric(space.spreads)))
    inputs, rows = regression.inputs, np.flatnonzero(labelled)
    doubtful = inputs * np.sqrt(np.where(labelled, 0, doubts))[:, None]
    stakes = doubtful.T @ doubtful
    covariance = regression.covariance(rows, np.full(len(rows), 1 / GUESS_NOISE))
    reach = inputs @ covariance
    gains = np.einsum("ij,ij->i", reach @ stakes, reach)
    variances = np.einsum("ij,ij->i", reach, inputs) + GUESS_NOISE
    # A second sample of a labelled subject teaches little, so it waits for the other subjects.
    free, picks = ~labelled, list[int]()
    fresh = free & ~np.isin(units, units[labelled])
    while len(picks) < SUGGESTED and free.any():
        pick = int(np.where(fresh if fresh.any() else free, gains / variances, -np.inf).argmax())
        picks.append(pick)
        free[pick] = False
        fresh &= units != units[pick]
        own, gain = reach[pick].copy(), gains[pick]
        shared = inputs @ own / variances[pick]
        gains += shared * (shared * gain - 2 * reach @ (stakes @ own))
        variances -= shared**2 * variances[pick]
        reach -= np.outer(shared, own)
    return picks
