"""The cells' neighbour graph, and its communities."""

import random
from threading import Lock

import numpy as np
from scipy import sparse

from core.geometry.search import nearest_of_some, rough_neighbours

NEIGHBOURS = 15
# Communities need near cells, not the very nearest, so the lists searched are short.
LISTED = 1500
# igraph has one random generator for the whole process.
_GENERATOR = Lock()


def neighbour_graph(points: np.ndarray) -> sparse.csr_array:
    """Symmetric weights: the Jaccard index of two neighbours' own neighbourhoods."""
    n, k = len(points), min(NEIGHBOURS, len(points) // 3)
    if n > 2 * LISTED:
        near = rough_neighbours(points, k, LISTED)
    else:
        near = nearest_of_some(points, np.arange(n), k)
    near = near.astype(np.int32)
    shared = np.empty((n, k))
    for column in range(k):
        both = np.sort(np.hstack([near, near[near[:, column]]]), axis=1)
        shared[:, column] = (both[:, 1:] == both[:, :-1]).sum(axis=1)
    weights = shared / (2 * k - shared) * (near != np.arange(n)[:, None])
    graph = sparse.csr_array((weights.ravel(), near.ravel(), k * np.arange(n + 1)), (n, n))
    return graph.maximum(graph.T)


def communities(graph: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """A number per cell, from the Leiden algorithm (Traag, Waltman and van Eck 2019)."""
    import igraph

    edges = sparse.triu(graph, 1, "coo")
    network = igraph.Graph(graph.shape[0], zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    # A second round only tidies borders, which among many cells a discriminant does as well.
    rounds = 1 if graph.shape[0] > 2 * LISTED else 2
    with _GENERATOR:
        igraph.set_random_number_generator(random.Random(int(rng.integers(2**32))))
        try:
            found = network.community_leiden("modularity", edges.data.tolist(), n_iterations=rounds)
        finally:
            igraph.set_random_number_generator(random)
    return np.array(found.membership)
