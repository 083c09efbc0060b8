"""From class scores to the probability that a call is right.

Two things are unknown: how sharply scores tell the classes apart, and the share of samples whose
label has nothing to do with them, which is 1 for shuffled labels. Each has a prior, set on the
development cohorts, that the held-out labels then update.
"""

import numpy as np
from scipy.special import softmax

from core.prediction.held_out import HeldOut

GAINS = np.geomspace(1, 40, 22)
# The usual gain with two classes, its growth with the log of their number, and its log's spread.
USUAL_GAIN, GAIN_GROWTH, GAIN_SPREAD = 5.0, 1.5, 0.4
STRAY_SHARES = np.array([0, 0.03, 0.1, 0.3, 0.6, 1])
STRAY_PRIOR = np.array([0.26, 0.14, 0.14, 0.05, 0.01, 0.4])
# Held-out samples share their teachers, so they are worth less than independent tests.
TEMPERING = 0.8
NEGLIGIBLE = 1e-5


def confidences(scores: np.ndarray, held_out: HeldOut, sizes: np.ndarray) -> np.ndarray:
    """The probability of each row's best class. `sizes` counts the labels of each class."""
    posterior, k = _posterior(held_out), scores.shape[1]
    calls, rows = scores.argmax(axis=1), np.arange(len(scores))
    chances = np.full(scores.shape, posterior.sum(axis=1) @ STRAY_SHARES / k)
    for gain, weight in zip(GAINS, (1 - STRAY_SHARES) @ posterior, strict=True):
        if weight > NEGLIGIBLE:
            chances += weight * softmax(gain * scores, axis=1)
    # Labels may or may not mirror how common each class is, so a rare class is half believed rare.
    leaning = chances * np.sqrt(sizes)
    return np.minimum(chances[rows, calls], leaning[rows, calls] / leaning.sum(axis=1))


def _posterior(held_out: HeldOut) -> np.ndarray:
    """Stray shares x gains."""
    k, rows = held_out.scores.shape[1], np.arange(len(held_out.codes))
    usual = USUAL_GAIN + GAIN_GROWTH * np.log(k / 2)
    log_prior = np.log(STRAY_PRIOR)[:, None] - (np.log(GAINS / usual) / GAIN_SPREAD) ** 2 / 2
    stray = STRAY_SHARES[:, None]

    def log_likelihoods(gain: float) -> np.ndarray:
        own = softmax(gain * held_out.scores, axis=1)[rows, held_out.codes]
        return np.log((1 - stray) * own + stray / k + 1e-300) @ held_out.weights

    return softmax(log_prior + TEMPERING * np.column_stack([log_likelihoods(g) for g in GAINS]))
