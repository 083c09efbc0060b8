"""Nearest neighbours among many points: by a tree, a complete search or a short list."""

from collections.abc import Iterator

import numpy as np

from core.geometry.matrix import slices

# Up to this many points, every pair is compared.
COMPLETE_SEARCH = 16_000
CANDIDATES = 8000
CELL_SIZE = 250
BUCKET = 16
LONELY = 0.02
# The first rounds of k-means look at every few points only.
CENTRING_STEPS = (7, 5, 1)
TREE_AXES, TREE_PROBES, TREE_VISITS = 4, 30, 10


def candidate_neighbours(points: np.ndarray, k: int) -> np.ndarray:
    """Each point's `k` nearest, itself included, in no promised order.

    The columns of `points` are in order of falling variance, and copies are adjacent rows.

    For short lists, points are grouped into cells, and a cell is compared with itself and with
    the points nearest to its centre. In many dimensions that list holds the central points
    that are everybody's neighbours, so it misses far fewer than its length suggests.
    """
    n, listed = len(points), max(CANDIDATES, 20 * k)
    if _suits_a_tree(points, k):
        from scipy.spatial import KDTree

        tree = KDTree(points, leafsize=24, balanced_tree=False)
        # Asking in the tree's own order keeps successive searches in the processor's cache.
        return tree.query(points[tree.indices], k, workers=-1)[1][np.argsort(tree.indices)]
    if n <= max(COMPLETE_SEARCH, listed):
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(algorithm="brute").fit(points).kneighbors(points, k, False)
    return _from_lists(points, k, listed)


def rough_neighbours(points: np.ndarray, k: int, listed: int) -> np.ndarray:
    """As `candidate_neighbours`, from lists of only about `listed` points.

    A list can miss the kin of a rare point, so the loneliest are then compared with all.
    """
    found = _from_lists(points, k, max(listed, 20 * k))
    centred = (points - points.mean(axis=0)).astype(np.float32)
    middles = sum(centred[column] for column in found.T) / k
    offsets = np.square(centred - middles).sum(axis=1)
    lonely = np.argsort(-offsets, kind="stable")[: int(LONELY * len(points))]
    for rows in slices(len(lonely), len(points) // 8):
        found[lonely[rows]] = _nearest(centred, centred[lonely[rows]], k)
    return found


def _from_lists(points: np.ndarray, k: int, listed: int) -> np.ndarray:
    found = np.empty((len(points), k), np.intp)
    for members, centre, candidates in _short_lists(points, listed, k):
        # About the cell's own centre, float32 is precise enough to choose the nearest.
        among = (points[candidates] - centre).astype(np.float32)
        for rows in slices(len(members), len(among) // 4):
            queries = (points[members[rows]] - centre).astype(np.float32)
            found[members[rows]] = candidates[_nearest(among, queries, k)]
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


def _short_lists(points: np.ndarray, listed: int, k: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Each cell's members, its centre, and the points that its members are compared with."""
    cells, centres = _cells(points)
    half_lengths = np.einsum("ij,ij->i", points, points) / 2
    # Copies are adjacent. Past the k-th they are nobody's neighbour, and would crowd the lists.
    half_lengths[k:][(points[k:] == points[:-k]).all(axis=1)] = np.inf
    for run in slices(len(cells), len(points) // 2):
        far = half_lengths - centres[run] @ points.T
        for members, centre, away in zip(cells[run], centres[run], far, strict=True):
            away[members] = -np.inf
            last = min(listed + len(members), len(points)) - 1
            yield members, centre, np.flatnonzero(away <= np.partition(away, last)[last])


def _cells(points: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """A few rounds of k-means. scikit-learn's is not repeatable across threads."""
    from scipy.cluster.vq import vq

    centres = points[CELL_SIZE // 2 :: CELL_SIZE]
    for step in CENTRING_STEPS:
        some = points[::step]
        cell = vq(some, centres, check_finite=False)[0]
        order = np.argsort(cell, kind="stable")
        cells = np.split(order, np.flatnonzero(np.diff(cell[order])) + 1)
        centres = np.array([some[members].mean(axis=0) for members in cells])
    return cells, centres


def _nearest(among: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """One product, then two small selections in place of a large one.

    The candidates are split into buckets. The k nearest lie in the k buckets with the lowest
    minimum, so only those are looked through.
    """
    n, buckets = len(queries), -(-len(among) // BUCKET)
    extended = np.zeros((buckets * BUCKET, among.shape[1] + 1), np.float32)
    extended[:, -1] = np.finfo(np.float32).max / 2
    extended[: len(among), :-1] = among
    extended[: len(among), -1] = np.einsum("ij,ij->i", among, among) / 2
    far = np.column_stack([-queries, np.ones(n, np.float32)]) @ extended.T
    best = np.argpartition(far.reshape(n, BUCKET, buckets).min(axis=1), k - 1, axis=1)[:, :k]
    held = (best[:, None, :] + buckets * np.arange(BUCKET)[:, None]).reshape(n, -1)
    chosen = np.argpartition(far.take(held + far.shape[1] * np.arange(n)[:, None]), k - 1, axis=1)
    return np.take_along_axis(held, chosen[:, :k], axis=1)
