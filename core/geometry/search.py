"""Nearest neighbours among many points: SciPy's tree, or scikit-learn's search of a short list."""

import numpy as np

# Up to this many points, every pair is compared.
COMPLETE_SEARCH = 16_000
CANDIDATES = 8000
CELL_SIZE = 250
CENTRING_ROUNDS = 3
TREE_AXES, TREE_PROBES, TREE_VISITS = 4, 30, 10


def candidate_neighbours(points: np.ndarray, k: int) -> np.ndarray:
    """Each point's `k` nearest, itself included, in no promised order.

    The columns of `points` are in order of falling variance. Where a tree does not suit them,
    points are grouped into cells, and a cell's members are compared with one another and with
    the points nearest to its centre. In many dimensions that list holds the central points
    that are everybody's neighbours, so it misses far fewer than its length suggests.
    """
    n, listed = len(points), max(CANDIDATES, 20 * k)
    if _suits_a_tree(points, k):
        from scipy.spatial import KDTree

        tree = KDTree(points, leafsize=24, balanced_tree=False)
        # Asking in the tree's own order keeps successive searches in the processor's cache.
        return tree.query(points[tree.indices], k)[1][np.argsort(tree.indices)]
    if n <= max(COMPLETE_SEARCH, listed):
        return _nearest(points, points, k)
    half_lengths = np.einsum("ij,ij->i", points, points) / 2
    found = np.empty((n, k), np.intp)
    cells, centres = _cells(points)
    for members, centre in zip(cells, centres, strict=True):
        near = np.argpartition(half_lengths - points @ centre, listed)[:listed]
        wanted = np.zeros(n, bool)
        wanted[near] = wanted[members] = True
        candidates = np.flatnonzero(wanted)
        found[members] = candidates[_nearest(points[candidates], points[members], k)]
    return found


def _suits_a_tree(points: np.ndarray, k: int) -> bool:
    """Whether the first few axes alone rule out nearly all but a point's true neighbours."""
    if len(points) < TREE_PROBES * TREE_VISITS:
        return False
    probes = points[:: len(points) // TREE_PROBES]

    def squared(axes: int) -> np.ndarray:
        some, every = probes[:, :axes], points[:, :axes]
        lengths = np.einsum("ij,ij->i", every, every)
        return np.square(some).sum(axis=1)[:, None] + lengths - 2 * some @ every.T

    reach = np.partition(squared(points.shape[1]), k - 1, axis=1)[:, k - 1 : k]
    return bool((squared(TREE_AXES) <= reach).sum(axis=1).mean() < TREE_VISITS * k)


def _cells(points: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """A few rounds of k-means. The library's own is not repeatable across threads."""
    centres = points[CELL_SIZE // 2 :: CELL_SIZE]
    for _ in range(CENTRING_ROUNDS):
        cell = _nearest(centres, points, 1)[:, 0]
        order = np.argsort(cell, kind="stable")
        cells = np.split(order, np.flatnonzero(np.diff(cell[order])) + 1)
        centres = np.array([points[members].mean(axis=0) for members in cells])
    return cells, centres


def _nearest(among: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    from sklearn import config_context
    from sklearn.neighbors import NearestNeighbors

    with config_context(assume_finite=True):
        search = NearestNeighbors(algorithm="brute").fit(among)
        return search.kneighbors(queries, k, return_distance=False)
