"""Whether Leiden keeps the two sides of a fork apart when it sees other cells."""

import numpy as np

from core.subtypes.cells.leiden import communities, neighbour_graph

RESAMPLES = 8
KEPT = 0.8
MOST_PER_SIDE = 250


def stability(
    points: np.ndarray, few: np.ndarray, many: np.ndarray, rng: np.random.Generator
) -> float:
    """The mean Jaccard index of `few` with the communities that they are most of."""
    sizes = [min(round(KEPT * len(side)), MOST_PER_SIDE) for side in (few, many)]
    members, found = np.arange(sum(sizes)) < sizes[0], []
    for _ in range(RESAMPLES):
        drawn = np.r_[rng.choice(few, sizes[0], False), rng.choice(many, sizes[1], False)]
        labels = communities(neighbour_graph(points[drawn]), rng)
        again = (np.bincount(labels, members) > np.bincount(labels) / 2)[labels]
        found.append((again & members).sum() / (again | members).sum())
    return float(np.mean(found))
