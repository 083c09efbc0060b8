"""A smooth curve through samples that lie along one bent course, after Hastie and Stuetzle."""

import numpy as np
from numpy.polynomial import legendre
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

DEGREE = 5
ROUNDS = 6
VERTICES = 200
NEIGHBOURS = 5
SHUFFLES = 3
# A flexible curve fits any cloud a little. A real one leaves at most this share of the scatter
# that is left once each axis is shuffled apart from the others.
CLOSER = 0.4
# A curve with a longer empty stretch than this share of it only joins clusters.
LONGEST_GAP = 0.15


def bent_course(coords: np.ndarray, fitted: np.ndarray) -> np.ndarray | None:
    """Each sample's place along a curve through the rows `fitted`; None if they follow none.

    `coords` are principal coordinates. Later axes may hold other trends, so fewer are tried too.
    """
    rng, best, course = np.random.default_rng(0), CLOSER, None
    for rank in sorted({min(rank, coords.shape[1]) for rank in (2, 3, 5)} - {0, 1}):
        points = coords[fitted, :rank]
        curve, scatter = _fit(points)
        by_chance = np.mean([_fit(rng.permuted(points, axis=0))[1] for _ in range(SHUFFLES)])
        if scatter < best * by_chance:
            places = _project(coords[:, :rank], curve)[0]
            if np.diff(np.sort(places)).max() <= LONGEST_GAP * np.ptp(places):
                best, course = scatter / by_chance, places
    return course


def _fit(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The curve's vertices, and the mean squared distance to it."""
    places = _along_neighbours(points)
    for _ in range(ROUNDS):
        # On ranks, no stretch of the polynomial is free of samples to hold it.
        ranks = np.linspace(-1, 1, len(points))[np.argsort(np.argsort(places))]
        terms = legendre.legfit(ranks, points, min(DEGREE, len(points) // 8))
        curve = legendre.legval(np.linspace(-1, 1, VERTICES), terms).T
        places, distances = _project(points, curve)
    return curve, float(np.mean(distances**2))


def _project(points: np.ndarray, curve: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length of curve up to each point's foot on it, and the distance to the nearest vertex."""
    distances, nearest = KDTree(curve).query(points)
    lengths = np.cumsum(np.linalg.norm(np.diff(curve, axis=0, prepend=curve[:1]), axis=1))
    tangents = np.gradient(curve, axis=0)
    tangents /= np.maximum(np.linalg.norm(tangents, axis=1, keepdims=True), 1e-300)
    beyond = ((points - curve[nearest]) * tangents[nearest]).sum(axis=1)
    return lengths[nearest] + beyond, distances


def _along_neighbours(points: np.ndarray) -> np.ndarray:
    """A first order of the samples: between the two ends of the longest chain of neighbours."""
    lengths = cdist(points, points)
    lengths += 1e-6 * lengths.max()  # A length of zero would mean no edge.
    near = lengths <= np.partition(lengths, NEIGHBOURS, axis=1)[:, NEIGHBOURS, None]
    graph = sparse.csr_array(lengths * (near | (minimum_spanning_tree(lengths).toarray() > 0)))
    walks = [dijkstra(graph, False, lengths.sum(axis=1).argmin())]
    for _ in range(2):
        walks.append(dijkstra(graph, False, walks[-1].argmax()))
    return walks[1] - walks[2]
