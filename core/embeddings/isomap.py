"""Isomap: classical scaling of the shortest paths through the neighbour graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from core.embeddings.pieces import Piece, piece_by_piece
from core.embeddings.results import Axes, Request
from core.embeddings.scaling import classical_scaling, landmark_count, landmark_scaling
from core.geometry import Geometry
from core.geometry.graphs import undirected_graph

# Below this size a search is cheaper than the work of avoiding it.
SEARCH_FROM_ALL = 120


def isomap(geometry: Geometry, request: Request) -> Axes:
    return piece_by_piece(geometry, request, _connected_isomap, to_scale=True)


def _connected_isomap(piece: Piece, dims: int) -> Axes:
    geometry, graph = piece.geometry, undirected_graph(piece.neighbours, piece.distances)
    count = landmark_count(geometry.n)
    if geometry.exact or count == geometry.n:
        return Axes(classical_scaling(shortest_paths(graph), dims, geometry.ranks))
    coords = landmark_scaling(geometry, lambda sources: dijkstra(graph, indices=sources), dims)
    return Axes(coords, notes=("Isomap is approximate: paths are measured from landmarks only.",))


def shortest_paths(graph: sparse.csr_array) -> np.ndarray:
    """All path lengths in a symmetric graph.

    Every path from a sample starts with a step to a neighbour, so a sample needs no search of
    its own once its neighbours have had theirs. That spares a quarter to a half of them.
    """
    n = graph.shape[0]
    if n < SEARCH_FROM_ALL:
        return dijkstra(graph)
    starts, ends = graph.indptr.tolist(), graph.indices.astype(np.intp)
    searched = np.zeros(n, bool)
    for sample in np.argsort(np.diff(graph.indptr), kind="stable").tolist():
        if not searched[sample]:
            searched[ends[starts[sample] : starts[sample + 1]]] = True
    paths = np.empty((n, n))
    paths[searched] = dijkstra(graph, indices=np.flatnonzero(searched))
    for sample in np.flatnonzero(~searched).tolist():
        edges = slice(starts[sample], starts[sample + 1])
        paths[sample] = (paths[ends[edges]] + graph.data[edges, None]).min(axis=0)
    np.fill_diagonal(paths, 0)
    return paths
