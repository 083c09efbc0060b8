"""Class scores from a few labels, by self-training on the axes.

The guesses also say which features tell the classes apart, and those count for more in the next
round.
"""

import numpy as np

from core.prediction.space import Space
from core.samples.folds import stratified_subsample
from core.samples.labels import UNLABELLED
from core.stats.self_training import Fit, Regression, beliefs_of, self_trained
from core.subtypes.views import TINY

ROUNDS, PASSES = 2, 2
# A larger study is learned from this many of its samples; more add little on so few axes.
MOST_LEARNED = 5000
# Axes weaker than this one are mostly noise, and are damped; stronger ones are evened out.
PIVOT_AXIS = 5
# How sharply scores become the beliefs that features are weighed by.
WEIGHING_GAIN = 4.0
# A label counts as much as this many guesses when features are weighed.
LABEL_WORTH = 6.0
FEATURES = 500
# The shares that the label-free metric, and the last round's scores, keep in each round.
KEPT_METRIC, KEPT_SCORES = 0.25, 0.3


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
    fit = self_trained(regression, regression.from_labels(codes, k), codes)
    for _ in range(ROUNDS):
        sharp = _class_metric(space, beliefs_of(fit.scores, codes, WEIGHING_GAIN), codes)
        metric = (1 - KEPT_METRIC) * sharp / (np.diag(sharp) @ spreads + TINY) + KEPT_METRIC * plain
        regression = Regression.under(space.places, metric)
        scores = (1 - KEPT_SCORES) * regression.from_labels(codes, k) + KEPT_SCORES * fit.scores
        for _ in range(PASSES):
            fit = self_trained(regression, scores, codes)
            scores = fit.scores
    return fit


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
