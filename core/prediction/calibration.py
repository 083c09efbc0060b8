"""From class scores to the probability that a call is right.

Three things are unknown: whether the labels mean anything, and if so how sharply scores tell the
classes apart, and what share of samples is labelled at odds with its values. Each has a prior, set
on the development cohorts, that the labels then update.
"""

import numpy as np
from scipy.special import expit, logsumexp, softmax

from core.prediction.held_out import HeldOut

GAINS = np.geomspace(1, 60, 25)
# The usual gain with two classes, its growth with the log of their number, and its log's spread.
USUAL_GAIN, GAIN_GROWTH, GAIN_SPREAD = 7.0, 6.0, 0.3
STRAY_SHARES = np.array([0, 0.03, 0.1, 0.3, 0.6])
STRAY_PRIOR = np.array([0.6, 0.2, 0.12, 0.06, 0.02])
# Held-out samples share their teachers, so they are worth less than independent tests.
TEMPERING = 0.8
# Meaningless labels that fall along a real pattern pass their own tests by up to this factor.
LUCK = 30.0
NEGLIGIBLE = 1e-5


def chance_of_meaning(held_out: HeldOut, against_luck: float) -> float:
    """From even odds. A few labels must beat random placings, while many can prove themselves."""
    tested = logsumexp(_log_joint(held_out))
    return float(expit(max(np.log(against_luck) + min(tested, 0), tested - np.log(LUCK))))


def confidences(
    scores: np.ndarray, held_out: HeldOut, sizes: np.ndarray, meaningful: float
) -> np.ndarray:
    """The probability of each row's best class. `sizes` counts the labels of each class."""
    posterior, k = softmax(_log_joint(held_out)), scores.shape[1]
    calls, rows = scores.argmax(axis=1), np.arange(len(scores))
    chances = np.full(scores.shape, posterior.sum(axis=1) @ STRAY_SHARES / k)
    for gain, weight in zip(GAINS, (1 - STRAY_SHARES) @ posterior, strict=True):
        if weight > NEGLIGIBLE:
            chances += weight * softmax(gain * scores, axis=1)
    chances = meaningful * chances + (1 - meaningful) / k
    # Labels may or may not mirror how common each class is, so a rare class is half believed rare.
    leaning = chances * np.sqrt(sizes)
    lower = np.minimum(chances[rows, calls], leaning[rows, calls] / leaning.sum(axis=1))
    # Any less would make the second guess the likelier one.
    return np.maximum(lower, 1 / k)


def _log_joint(held_out: HeldOut) -> np.ndarray:
    """Stray shares x gains: the prior, times the held-out likelihood over that of chance."""
    k, rows = held_out.scores.shape[1], np.arange(len(held_out.codes))
    usual = USUAL_GAIN + GAIN_GROWTH * np.log(k / 2)
    log_prior = np.log(STRAY_PRIOR)[:, None] - (np.log(GAINS / usual) / GAIN_SPREAD) ** 2 / 2
    log_prior -= logsumexp(log_prior)
    stray = STRAY_SHARES[:, None]

    def log_likelihoods(gain: float) -> np.ndarray:
        own = softmax(gain * held_out.scores, axis=1)[rows, held_out.codes]
        return np.log((1 - stray) * own * k + stray + 1e-300) @ held_out.weights

    return log_prior + TEMPERING * np.column_stack([log_likelihoods(g) for g in GAINS])
