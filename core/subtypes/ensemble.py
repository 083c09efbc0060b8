"""Which samples belong to one broad class, by a vote of Ward trees that choose their own cut.

One tree is easily led astray, but trees on other genes and axes seldom stray the same way.
"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from core.subtypes.candidates import Axes

# Each tree has at most so many axes, and so many samples for each.
SIZES = ((20, 4), (30, 3), (40, 2.2))
MOST_CLASSES, SAMPLES_PER_CLASS = 15, 4
# A cut with a smaller share of its tree's vote is not worth making.
LEAST_SHARE = 0.03
ROUNDS = 5


def together(views: Sequence[Axes]) -> np.ndarray:
    """For each pair of samples, the share of the vote that puts them in one class."""
    n = len(views[0].axes)
    votes, cast = np.zeros((n, n), np.float32), 0.0
    for most, each in SIZES:
        places = [view.places(max(2, min(most, int(n / each)))) for view in views]
        for points in (*places, np.hstack(places)):
            tree = linkage(points, "ward")
            for count, share in _cuts(tree).items():
                labels = _polished(points, fcluster(tree, count, "maxclust"))
                votes += share * (labels[:, None] == labels)
                cast += share
    return votes / cast if cast else votes + 1


def _cuts(tree: np.ndarray) -> dict[int, float]:
    """Numbers of classes, and their shares: most for those that last longest as branches merge."""
    heights = tree[::-1, 2]
    counts = np.arange(2, min(MOST_CLASSES, len(tree) // SAMPLES_PER_CLASS) + 1)
    # Low merges lie closer together in any data, hence the root.
    weights = ((heights[counts - 2] - heights[counts - 1]) * counts**0.5) ** 3
    shares = weights / (weights.sum() or 1)
    return {int(k): float(s) for k, s in zip(counts, shares, strict=True) if s > LEAST_SHARE}


def _polished(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A few rounds of k-means, since a tree cannot take back an early merge."""
    for _ in range(ROUNDS):
        classes = labels == np.unique(labels)[:, None]
        centres = classes @ points / classes.sum(axis=1, keepdims=True)
        labels = ((centres * centres).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
    return labels
