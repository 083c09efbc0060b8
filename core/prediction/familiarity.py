"""Samples that are like none of the labelled ones.

A class that nobody labelled shows in three ways. A walk among similar samples takes long to meet a
label. No class scores well. And if a few of its samples are labelled as a new class, a clear group
gathers round them, too large to have missed every label by chance.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from core.geometry.matrix import slices
from core.prediction.learning import class_scores, plain_metric, representatives
from core.prediction.space import Space
from core.samples.labels import UNLABELLED
from core.subtypes.views import TINY, directions

NEIGHBOURS, SEEDS = 7, 3
MOST_COMPARED = 1200
# How much a walk prefers the more similar of a sample's neighbours.
PREFERENCE = 4.0
# A walk gives up after this many times the steps that randomly placed labels would need.
PATIENCE = 20
# Log-odds for each unit of `_signs`, by logistic regression on the development cohorts.
WEIGHTS, LIMIT = np.array([0.7, 0.6, 3.6, 2.4]), 2.7
# A lone sample is this many times as far from the nearest label as is usual for its class.
LONE = 1.8


def strangeness(
    space: Space, codes: np.ndarray, scores: np.ndarray, units: np.ndarray, seed: int
) -> np.ndarray:
    """Above 0 for an unfamiliar sample, on the scale of log-odds; -inf for a labelled one."""
    unlabelled = codes == UNLABELLED
    if not unlabelled.any():
        return np.full(len(codes), -np.inf)
    compared = representatives(codes, MOST_COMPARED, seed)
    classes = np.where(unlabelled, scores.argmax(axis=1), codes)
    neighbours, likeness = _neighbours(space, units, compared)
    steps = _steps(neighbours[compared], likeness[compared])
    odds = np.empty(len(codes))
    signs = _signs(space.take(compared), codes[compared], scores[compared], steps, seed)
    own = signs @ WEIGHTS - LIMIT
    odds[:] = own[neighbours].mean(axis=1)
    odds[compared] = own
    # A labelled sample of the same subject vouches for it.
    odds[np.isin(units, units[~unlabelled])] = -np.inf
    odds[_lone(space, compared[~unlabelled[compared]], classes)] = np.inf
    return np.where(unlabelled, odds, -np.inf)


def _signs(
    space: Space, codes: np.ndarray, scores: np.ndarray, steps: sparse.csr_array, seed: int
) -> np.ndarray:
    """A column for each sign of a class that nobody labelled."""
    free = codes == UNLABELLED
    calls = np.where(free, scores.argmax(axis=1), codes)

    def shared(values: np.ndarray) -> np.ndarray:
        return (values + 3 * steps @ (values * free)) / (1 + 3 * steps @ free)

    remoteness, scarcity = _remoteness(steps, free), shared(_scarcity(steps, codes, calls))
    best = scores.max(axis=1)
    weakness = shared(np.quantile(best[free], 0.75) - best)
    first = int(np.argmax(np.where(free, shared(remoteness + scarcity + 3 * weakness), -np.inf)))
    near = steps[[first]].toarray()[0] * free
    seeds = [first, *(at for at in np.argsort(-near)[: SEEDS - 1] if near[at])]
    return np.column_stack(
        [remoteness, scarcity, weakness, _new_class(space, codes, calls, seeds, seed)]
    )


def _remoteness(steps: sparse.csr_array, free: np.ndarray) -> np.ndarray:
    """The log of the steps to the first label, over those expected from the labels' share."""
    share = 1 - free.mean()
    going_on = sparse.diags_array(free / (1 + share / PATIENCE)) @ steps
    return np.log(0.1 + share * _summed(going_on, free.astype(float)))


def _scarcity(steps: sparse.csr_array, codes: np.ndarray, calls: np.ndarray) -> np.ndarray:
    """How much rarer the labels of a sample's class are around it than in all of that class."""
    labels = (codes[:, None] == np.arange(codes.max() + 1)).astype(float)
    going_on = 1 / (1 + labels.sum() / len(codes))
    met = steps @ _summed(going_on * steps, labels) * (1 - going_on)
    usual = labels.sum(axis=0)[calls] / np.bincount(calls)[calls]
    return -np.log(0.05 + met[np.arange(len(codes)), calls] / usual)


def _new_class(
    space: Space, codes: np.ndarray, calls: np.ndarray, seeds: list[int], seed: int
) -> np.ndarray:
    """For the group that `seeds` gather: its lead, times the surprise that no label fell in it."""
    k, trial = codes.max() + 1, codes.copy()
    trial[seeds] = k
    scores = class_scores(space, trial, k + 1, seed)
    leads = scores[:, k] - scores[:, :k].max(axis=1)
    members = (trial == k) | ((trial == UNLABELLED) & (leads > 0))
    taken = np.bincount(calls[members], minlength=k) / np.bincount(calls)
    surprise = -np.bincount(codes[codes != UNLABELLED]) @ np.log1p(-taken)
    # A group that draws its old class's labels along with it is only that class again.
    left_behind = -leads[codes == np.bincount(calls[members]).argmax()].mean()
    lead = min(np.median(leads[members]), np.median(leads[members]) / 2 + left_behind)
    return members * max(lead, 0) * np.log1p(surprise)


def _summed(steps: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """`values`, added up over a walk of any length."""
    return spsolve(sparse.csc_array(sparse.eye_array(len(values)) - steps), values)


def _neighbours(
    space: Space, units: np.ndarray, compared: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's nearest among `compared`, and the cosines. Its own subject comes last."""
    places = directions((space.places * np.sqrt(plain_metric(space.spreads))).astype(np.float32))
    count, found = min(NEIGHBOURS, max(len(compared) // 5, 1)), []
    for rows in slices(len(units), len(compared)):
        cosines = np.where(
            units[rows, None] == units[compared], -1, places[rows] @ places[compared].T
        )
        nearest = np.argpartition(cosines, -count, axis=1)[:, -count:].copy()
        found.append((nearest, np.take_along_axis(cosines, nearest, axis=1)))
    neighbours, likeness = map(np.concatenate, zip(*found, strict=True))
    return neighbours, likeness.astype(float)


def _steps(neighbours: np.ndarray, likeness: np.ndarray) -> sparse.csr_array:
    """A walk's chances of going from each sample to each other. Mutual neighbours count most."""
    n, count = neighbours.shape
    weights = np.exp(PREFERENCE * (likeness - likeness.max(axis=1, keepdims=True)))
    links = sparse.csr_array(
        (weights.ravel(), neighbours.ravel(), np.arange(n + 1) * count), (n, n)
    )
    links = (links + links.T) / 2 + (links * links.T).sqrt()
    return sparse.csr_array(sparse.diags_array(1 / links.sum(axis=1)) @ links)


def _lone(space: Space, labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Samples that are far from every label in the values as given, as a failed array is."""
    unit = (space.places / np.sqrt(space.lengths[:, None] + TINY)).astype(np.float32)
    distance = np.empty(len(classes))
    for rows in slices(len(classes), len(labels)):
        cosines = unit[rows] @ unit[labels].T
        own, other = space.sizes[rows], space.sizes[labels[cosines.argmax(axis=1)]]
        distance[rows] = np.sqrt(
            np.maximum(own**2 + other**2 - 2 * own * other * cosines.max(axis=1), 0)
        )
    others = np.ones(len(classes), dtype=bool)
    others[labels] = False
    usual = np.full(len(distance), np.median(distance[others]))
    for code in np.unique(classes[others]):
        members = classes == code
        usual[members] = np.maximum(usual[members], np.median(distance[members & others]))
    return distance > LONE * usual
