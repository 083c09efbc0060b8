"""Class scores from a few labels: ridge regression that also learns from its own guesses.

Each guess is scored without itself, so that it cannot confirm itself. The guesses then say which
features tell the classes apart, and those count for more in the next round.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from core.prediction.space import Space
from core.samples.folds import stratified_subsample
from core.samples.labels import UNLABELLED
from core.subtypes.views import TINY

ROUNDS, PASSES = 2, 2
# A larger study is learned from this many of its samples; more add little on so few axes.
MOST_LEARNED = 5000
# Axes weaker than this one are mostly noise, and are damped; stronger ones are evened out.
PIVOT_AXIS = 5
LABEL_NOISE, GUESS_NOISE = 0.1, 0.3
# How sharply scores become beliefs: for learning from them, and for weighing features.
GAIN, WEIGHING_GAIN = 12.0, 4.0
# A label counts as much as this many guesses when features are weighed.
LABEL_WORTH = 6.0
# The weight of a label, and that of all guesses together for each label.
LABEL_WEIGHT, GUESS_WEIGHT = 2.0, 3.0
FEATURES = 500
# The shares that the label-free metric, and the last round's scores, keep in each round.
KEPT_METRIC, KEPT_SCORES = 0.25, 0.3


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

    def from_labels(self, codes: np.ndarray, k: int) -> np.ndarray:
        rows = np.flatnonzero(codes != UNLABELLED)
        sizes = np.bincount(codes[rows], minlength=k)
        weights = len(rows) / k / sizes[codes[rows]] / LABEL_NOISE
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


def plain_metric(spreads: np.ndarray) -> np.ndarray:
    """The label-free weight of each axis, scaled so that samples have a mean square of 1."""
    weights = spreads / (spreads + spreads[min(PIVOT_AXIS, len(spreads) - 1)]) ** 1.5
    return weights / (weights @ spreads)


def class_scores(space: Space, codes: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    """Samples x `k`, near 1 for a sample's class and near 0 for the others.

    A class that has no label among `codes` scores 0 throughout.
    """
    known = codes != UNLABELLED
    present = np.unique(codes[known])
    scores = np.zeros((len(codes), k))
    if len(present) < 2:
        scores[:, present] = 1
        return scores
    rows = representatives(codes, MOST_LEARNED, seed)
    renumbered = np.where(known, present.searchsorted(codes), UNLABELLED)
    fit = _fit(space.take(rows), renumbered[rows], len(present))
    if len(rows) < len(codes):
        scores[:, present] = fit.coefficients[0] + space.places @ fit.coefficients[1:]
    scores[np.ix_(rows, present)] = fit.scores
    return scores


def representatives(codes: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Sorted positions of up to `most` samples: of every class, and a fair share of unlabelled."""
    if len(codes) <= most:
        return np.arange(len(codes))
    labelled, others = np.flatnonzero(codes != UNLABELLED), np.flatnonzero(codes == UNLABELLED)
    room = most - min(len(others), most // 2)
    chosen = labelled[
        stratified_subsample(codes[labelled], room, room // 2 // (codes.max() + 2), seed)
    ]
    return np.union1d(chosen, np.random.default_rng(seed).permutation(others)[: most - len(chosen)])


def _fit(space: Space, codes: np.ndarray, k: int) -> Fit:
    spreads = space.spreads
    plain = np.diag(plain_metric(spreads))
    regression = Regression.under(space.places, plain)
    fit = _self_trained(regression, regression.from_labels(codes, k), codes)
    for _ in range(ROUNDS):
        sharp = _class_metric(space, _beliefs(fit.scores, codes, WEIGHING_GAIN), codes)
        metric = (1 - KEPT_METRIC) * sharp / (np.diag(sharp) @ spreads + TINY) + KEPT_METRIC * plain
        regression = Regression.under(space.places, metric)
        scores = (1 - KEPT_SCORES) * regression.from_labels(codes, k) + KEPT_SCORES * fit.scores
        for _ in range(PASSES):
            fit = _self_trained(regression, scores, codes)
            scores = fit.scores
    return fit


def _beliefs(scores: np.ndarray, codes: np.ndarray, gain: float) -> np.ndarray:
    beliefs, known = softmax(gain * scores, axis=1), codes != UNLABELLED
    beliefs[known] = np.eye(scores.shape[1])[codes[known]]
    return beliefs


def _self_trained(regression: Regression, scores: np.ndarray, codes: np.ndarray) -> Fit:
    """Every class weighs the same, so that a large one does not swallow a small one."""
    beliefs, known = _beliefs(scores, codes, GAIN), codes != UNLABELLED
    shares = (beliefs / beliefs.sum(axis=0)).mean(axis=1)
    weights = GUESS_WEIGHT * known.sum() * shares
    weights[known] = np.maximum(weights[known], LABEL_WEIGHT)
    return regression.from_the_others(beliefs, weights / GUESS_NOISE)


def _class_metric(space: Space, beliefs: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Inner products of the axes, with each feature weighed by how well it marks some class."""
    members = beliefs * np.where(codes == UNLABELLED, 1, LABEL_WORTH)[:, None]
    centres = (members / members.sum(axis=0)).T @ space.places
    offsets = (centres - centres.mean(axis=0)).astype(np.float32) @ space.loadings
    marking = offsets**2 / (space.variances + TINY)
    # Each class's best features are brought to one level, so that a faint class is served.
    weights = (marking / (np.linalg.norm(marking, axis=1, keepdims=True) + TINY)).mean(axis=0)
    best = np.argsort(-weights * space.variances)[:FEATURES]
    weighed = space.loadings[:, best] * np.sqrt(weights[best])
    return weighed @ weighed.T
