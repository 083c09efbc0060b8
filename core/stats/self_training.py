"""Ridge regression on a few labels that also learns from its own guesses.

Each guess is scored without itself, so that it cannot confirm itself. `codes` are class codes, of
which every one has a label.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from core.samples.labels import UNLABELLED

LABEL_NOISE, GUESS_NOISE = 0.1, 0.3
# How sharply scores become the beliefs that are learned from.
GAIN = 12.0
# The weight of a label, and that of all guesses together for each label.
LABEL_WEIGHT, GUESS_WEIGHT = 2.0, 3.0


@dataclass(frozen=True)
class Regression:
    """Bayesian regression on the axes and a constant. `metric` is the slopes' prior covariance."""

    inputs: np.ndarray
    penalty: np.ndarray

    @classmethod
    def under(cls, places: np.ndarray, metric: np.ndarray) -> "Regression":
        penalty = np.eye(len(metric) + 1)
        penalty[1:, 1:] = np.linalg.inv(metric)
        return cls(np.column_stack([np.ones(len(places)), places]), penalty)

    def covariance(self, rows: np.ndarray | slice, weights: np.ndarray) -> np.ndarray:
        """Of the coefficients, once `rows` are seen with these precisions."""
        seen = self.inputs[rows] * np.sqrt(weights)[:, None]
        return np.linalg.inv(seen.T @ seen + self.penalty)

    def from_labels(self, codes: np.ndarray, k: int, noise: float = LABEL_NOISE) -> np.ndarray:
        rows = np.flatnonzero(codes != UNLABELLED)
        sizes = np.bincount(codes[rows], minlength=k)
        weights = len(rows) / k / sizes[codes[rows]] / noise
        pulls = self.inputs[rows].T @ (np.eye(k)[codes[rows]] * weights[:, None])
        return self.inputs @ (self.covariance(rows, weights) @ pulls)

    def from_the_others(self, beliefs: np.ndarray, weights: np.ndarray) -> "Fit":
        """Each sample's scores by a fit to the beliefs about all other samples."""
        reach = self.inputs @ self.covariance(slice(None), weights)
        own = (np.einsum("ij,ij->i", reach, self.inputs) * weights)[:, None]
        coefficients = reach.T @ (beliefs * weights[:, None])
        return Fit((self.inputs @ coefficients - own * beliefs) / (1 - own), coefficients)


class Fit(NamedTuple):
    """Scores of the samples that were learned from, and the coefficients that score any other."""

    scores: np.ndarray
    coefficients: np.ndarray


def beliefs_of(scores: np.ndarray, codes: np.ndarray, gain: float) -> np.ndarray:
    beliefs, known = softmax(gain * scores, axis=1), codes != UNLABELLED
    beliefs[known] = np.eye(scores.shape[1])[codes[known]]
    return beliefs


def self_trained(regression: Regression, scores: np.ndarray, codes: np.ndarray) -> Fit:
    """Every class weighs the same, so that a large one does not swallow a small one."""
    beliefs, known = beliefs_of(scores, codes, GAIN), codes != UNLABELLED
    shares = (beliefs / beliefs.sum(axis=0)).mean(axis=1)
    weights = GUESS_WEIGHT * known.sum() * shares
    weights[known] = np.maximum(weights[known], LABEL_WEIGHT)
    return regression.from_the_others(beliefs, weights / GUESS_NOISE)
