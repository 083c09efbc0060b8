"""Samples that are like none of the labelled ones.

A class that nobody labelled shows as samples far more like one another than like any label. How
far is too far depends on the number of labels, so it is found by placing as many at random.
"""

import numpy as np

from core.geometry.matrix import slices
from core.prediction.learning import representatives
from core.prediction.space import Space
from core.samples.labels import UNLABELLED
from core.subtypes.views import TINY

NEIGHBOURS = 5
MOST_COMPARED = 1200
PLACINGS = 20
# In deviations of the gaps that randomly placed labels leave.
DEVIATIONS = 2.5
# A gap below this share of the neighbours' likeness is no gap, however rare.
LEAST_GAP = 0.1
# A lone sample is this many times as far from the nearest label as is usual for its class.
LONE = 1.8


def unfamiliar(
    space: Space, codes: np.ndarray, calls: np.ndarray, units: np.ndarray, seed: int
) -> np.ndarray:
    """A mask, which never holds a labelled sample. `calls` are every sample's likeliest class."""
    unlabelled = codes == UNLABELLED
    if not unlabelled.any():
        return unlabelled
    compared = representatives(codes, MOST_COMPARED, seed)
    labels = np.flatnonzero(~unlabelled[compared])
    classes = np.where(unlabelled, calls, codes)
    blocks = [
        _surroundings(space, units, np.arange(len(codes))[rows], compared, labels)
        for rows in slices(len(codes), len(compared))
    ]
    neighbours, near, nearest_label, distance = map(np.concatenate, zip(*blocks, strict=True))

    def shared(values: np.ndarray) -> np.ndarray:
        return (values + values[compared][neighbours].sum(axis=1)) / (neighbours.shape[1] + 1)

    likeness = _likeness(space, units, compared, compared)
    placed = _random_placings(classes[compared], labels, seed)
    by_chance = near[compared] - np.array([likeness[:, each].max(axis=1) for each in placed])
    around = np.column_stack([np.arange(len(compared)), neighbours[compared]])
    low, usual = np.quantile(by_chance[:, around].mean(axis=2), [0.16, 0.5])
    limit = np.maximum(usual + DEVIATIONS * (usual - low), LEAST_GAP * np.abs(shared(near)))
    return unlabelled & ((shared(near - nearest_label) > limit) | _lone(distance, classes))


def _likeness(space: Space, units: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Cosines. A subject's own samples count as unrelated, or they would be its only neighbours."""
    first, second = (
        (space.places[each] / np.sqrt(space.lengths[each, None] + TINY)).astype(np.float32)
        for each in (rows, others)
    )
    return np.where(units[rows, None] == units[others], 0, first @ second.T)


def _surroundings(
    space: Space, units: np.ndarray, rows: np.ndarray, compared: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The nearest of `compared`, the likeness to them and to the best label, and its distance."""
    likeness = _likeness(space, units, rows, compared)
    count = min(NEIGHBOURS, max(len(compared) // 6, 1))
    neighbours = np.argpartition(likeness, -count, axis=1)[:, -count:].copy()
    near = np.take_along_axis(likeness, neighbours, axis=1).mean(axis=1)
    to_labels = likeness[:, labels]
    best, nearest = to_labels.max(axis=1), compared[labels][to_labels.argmax(axis=1)]
    own, other = space.sizes[rows], space.sizes[nearest]
    distance = np.sqrt(np.maximum(own**2 + other**2 - 2 * own * other * best, 0))
    # A labelled sample of the same subject vouches for it.
    best = np.where(np.isin(units[rows], units[compared[labels]]), np.maximum(best, near), best)
    return neighbours, near, best, distance


def _random_placings(classes: np.ndarray, labels: np.ndarray, seed: int) -> list[np.ndarray]:
    """Each has as many positions in every predicted class as the real labels have."""
    rng = np.random.default_rng(seed)
    codes, counts = np.unique(classes[labels], return_counts=True)
    pools = [np.flatnonzero(classes == code) for code in codes]
    return [
        np.concatenate([rng.permutation(p)[:count] for p, count in zip(pools, counts, strict=True)])
        for _ in range(PLACINGS)
    ]


def _lone(distance: np.ndarray, classes: np.ndarray) -> np.ndarray:
    usual = np.full(len(distance), np.median(distance))
    for code in np.unique(classes):
        members = classes == code
        usual[members] = np.maximum(usual[members], np.median(distance[members]))
    return distance > LONE * usual
