"""Nearest neighbours among many points: by a tree, a complete search or a short list."""

import numpy as np

from core.common.threads import in_threads, run_in_threads
from core.geometry.graphs import directed_graph
from core.geometry.matrix import slices

# Up to this many points, every pair is compared.
COMPLETE_SEARCH = 16_000
CANDIDATES = 3500
CELL_SIZE = 250
BUCKET = 16
LONELY, MOST_LONELY = 0.02, 1000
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
    return rough_neighbours(points, k, listed)


def rough_neighbours(points: np.ndarray, k: int, listed: int) -> np.ndarray:
    """As `candidate_neighbours`, from lists of only about `listed` points.

    A list can miss the kin of a rare point, so the loneliest are then compared with all.
    """
    found = _from_lists(points, k, max(listed, 20 * k))
    middles = directed_graph(found, np.full(found.shape, 1 / k)) @ points
    middles -= points
    offsets = np.einsum("ij,ij->i", middles, middles)
    lonely = np.argsort(-offsets, kind="stable")[: min(int(LONELY * len(points)), MOST_LONELY)]
    found[lonely] = nearest_of_some(points, lonely, k)
    return found


def nearest_of_some(points: np.ndarray, some: np.ndarray, k: int) -> np.ndarray:
    """The `k` nearest of the points numbered `some`, by a complete search in single precision."""
    among = _extended(points, points.mean(axis=0), k)
    runs = slices(len(some), len(points) // 4)
    found = in_threads(lambda rows: _nearest(among, among[some[rows], :-1], k), runs)
    return np.concatenate([np.empty((0, k), np.intp), *found])


def _from_lists(points: np.ndarray, k: int, listed: int) -> np.ndarray:
    """Each cell's members are compared with one another, and with those nearest to its centre."""
    found, single = np.empty((len(points), k), np.intp), points.astype(np.float32)
    cells, centres = _cells(points)
    half_lengths = np.einsum("ij,ij->i", points, points) / 2
    # Copies are adjacent. Past the k-th they are nobody's neighbour, and would crowd the lists.
    half_lengths[k:][(points[k:] == points[:-k]).all(axis=1)] = np.inf

    def search(run: slice) -> None:
        along = centres[run] @ points.T
        for members, centre, nearness in zip(cells[run], centres[run], along, strict=True):
            away = half_lengths - nearness
            away[members] = -np.inf
            last = min(listed + len(members), len(points)) - 1
            candidates = np.flatnonzero(away <= np.partition(away, last)[last])
            # About the cell's own centre, float32 is precise enough to choose the nearest.
            among = _extended(single.take(candidates, axis=0), centre, k)
            queries = among[candidates.searchsorted(members), :-1]
            for rows in slices(len(members), 2 * len(among)):
                found[members[rows]] = candidates[_nearest(among, queries[rows], k)]

    run_in_threads(search, slices(len(cells), max(len(points), 2**17)))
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
    """A few rounds of k-means. scikit-learn's is not repeatable across threads."""
    centres = points[CELL_SIZE // 2 :: CELL_SIZE]
    for step in CENTRING_STEPS:
        some = points[::step]
        cell = _closest(some, centres)
        order = np.argsort(cell, kind="stable")
        cells = np.split(order, np.flatnonzero(np.diff(cell[order])) + 1)
        centres = np.array([some[members].mean(axis=0) for members in cells])
    return cells, centres


def _closest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    half_lengths = np.einsum("ij,ij->i", centres, centres) / 2

    def choose(rows: slice) -> np.ndarray:
        nearness = points[rows] @ centres.T
        nearness -= half_lengths
        return nearness.argmax(axis=1)

    return np.concatenate(list(in_threads(choose, slices(len(points), 16 * len(centres)))))


def _extended(points: np.ndarray, centre: np.ndarray, k: int) -> np.ndarray:
    """Offsets from `centre`, then half their squared length. Far rows fill up `k` buckets."""
    size = max(-(-len(points) // BUCKET), k) * BUCKET
    extended = np.zeros((size, points.shape[1] + 1), np.float32)
    offsets = extended[: len(points), :-1]
    np.subtract(points, centre.astype(points.dtype), out=offsets)
    extended[: len(points), -1] = np.einsum("ij,ij->i", offsets, offsets) / 2
    extended[len(points) :, -1] = np.finfo(np.float32).max / 2
    return extended


def _nearest(extended: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """One product, then two small selections in place of a large one.

    The candidates are split into buckets. The k nearest lie in the k buckets with the lowest
    minimum, so only those are looked through.
    """
    n, buckets = len(queries), len(extended) // BUCKET
    far = np.column_stack([-queries, np.ones(n, np.float32)]) @ extended.T
    best = np.argpartition(far.reshape(n, BUCKET, buckets).min(axis=1), k - 1, axis=1)[:, :k]
    starts = far.shape[1] * np.arange(n)[:, None]
    held = ((best + starts)[:, None, :] + buckets * np.arange(BUCKET)[:, None]).reshape(n, -1)
    chosen = np.argpartition(far.take(held, mode="clip"), k - 1, axis=1)
    return np.take_along_axis(held, chosen[:, :k], axis=1) - starts
