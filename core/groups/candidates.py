"""Groups that a clustering of many pictures finds again and again."""

import numpy as np

from core.geometry import Geometry
from core.groups.results import FEWEST

MOST_BRANCHES = 16
MOST_CANDIDATES = 6
# Two groups are the same if they share this much of their union.
MATCH = 0.7
RECURS = 0.4
PLACING_AXES = 20


def branches(coords: np.ndarray) -> np.ndarray:
    """The topmost clusters of Ward's tree as rows of masks, each as the smaller side of its cut."""
    from scipy.cluster.hierarchy import linkage

    n = len(coords)
    masks = np.vstack([np.eye(n, dtype=bool), np.zeros((n - 1, n), bool)])
    merges = linkage(coords, "ward")[:, :2].astype(int)
    for node, (left, right) in enumerate(merges, start=n):
        masks[node] = masks[left] | masks[right]
    top = masks[merges[::-1].ravel()[:MOST_BRANCHES]]
    top = top ^ (top.sum(axis=1, keepdims=True) > n / 2)
    return top[top.sum(axis=1) >= FEWEST]


def recurring(trees: list[np.ndarray]) -> list[tuple[np.ndarray, float]]:
    """Groups with the share of the trees that hold them. Each is the consensus of its matches."""
    groups = np.vstack(trees)
    tree_of = np.repeat(np.arange(len(trees)), [len(tree) for tree in trees])
    shared = groups.astype(float) @ groups.T
    sizes, n = shared.diagonal(), groups.shape[1]
    union = sizes[:, None] + sizes - shared
    # Of an even split, either half may have come out as the smaller.
    opposite = (sizes[:, None] - shared) / np.maximum(n - sizes + shared, 1)
    likeness = np.maximum(shared / union, np.minimum(opposite, opposite.T))
    best = np.array([likeness[:, tree_of == t].max(axis=1, initial=0) for t in range(len(trees))])
    shares, free, found = (best >= MATCH).mean(axis=0), np.ones(len(groups), bool), []
    for index in np.argsort(-best.mean(axis=0).round(9), kind="stable"):
        if free[index] and shares[index] >= RECURS:
            free &= likeness[index] < MATCH
            consensus = groups[shared[index] / union[index] >= MATCH].mean(axis=0) >= 0.5
            found.append((consensus, float(shares[index])))
    return [(group, share) for group, share in found if group.sum() >= FEWEST][:MOST_CANDIDATES]


def with_the_others(geometry: Geometry, kept: np.ndarray, group: np.ndarray) -> np.ndarray:
    """A mask over all samples: each that the search left out follows its nearest searched one."""
    if len(kept) == geometry.n:
        return group
    members = group[
        geometry.cached(("nearest of", kept.tobytes()), lambda: _nearest(geometry, kept))
    ]
    members[kept] = group
    return members


def _nearest(geometry: Geometry, kept: np.ndarray) -> np.ndarray:
    places = geometry.principal_coordinates(PLACING_AXES)
    searched, lengths = places[kept], (places[kept] ** 2).sum(axis=1)
    blocks = np.array_split(places, 1 + len(places) // 4000)
    return np.concatenate([(lengths - 2 * block @ searched.T).argmin(axis=1) for block in blocks])
