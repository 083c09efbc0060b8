"""Whether Leiden keeps the two sides of a fork apart when it sees other cells."""

import numpy as np

from core.subtypes.cells.gaps import membership
from core.subtypes.cells.leiden import communities, neighbour_graph

RESAMPLES = 8
KEPT = 0.8
MOST_PER_SIDE = 250


def resample(
    points: np.ndarray, members: np.ndarray, rng: np.random.Generator
) -> tuple[float, np.ndarray]:
    """The mean Jaccard index of `members` with the communities that they are most of.

    Also those communities' cells in each resample. A cell that was not drawn joins the nearest.
    """
    sides = np.flatnonzero(members), np.flatnonzero(~members)
    sizes = [min(round(KEPT * len(side)), MOST_PER_SIDE) for side in sides]
    again, found = np.empty((RESAMPLES, len(points)), bool), []
    by_axis = points.astype(np.float32).T
    for row in again:
        drawn = np.r_[rng.choice(sides[0], sizes[0], False), rng.choice(sides[1], sizes[1], False)]
        some, inside = points[drawn], members[drawn]
        labels = communities(neighbour_graph(some), rng)
        centres = (membership(labels).T @ some).T / np.bincount(labels)
        theirs = np.bincount(labels, inside) > np.bincount(labels) / 2
        nearness = centres.T.astype(np.float32) @ by_axis
        nearness -= (centres**2).sum(axis=0, dtype=np.float32)[:, None] / 2
        ours, others = (nearness[side].max(axis=0, initial=-np.inf) for side in (theirs, ~theirs))
        row[:] = ours > others
        row[drawn] = theirs[labels]
        found.append((row[drawn] & inside).sum() / (row[drawn] | inside).sum())
    return float(np.mean(found)), again
