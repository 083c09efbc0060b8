"""Isomap: classical scaling of the shortest paths through the neighbour graph."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from core.embeddings.mds import classical_scaling
from core.embeddings.pieces import piece_by_piece
from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.graphs import undirected_graph


def isomap(geometry: Geometry, request: Request) -> Axes:
    return piece_by_piece(geometry, request, _connected_isomap)


def _connected_isomap(geometry: Geometry, dims: int, kappa: int) -> np.ndarray:
    graph = undirected_graph(*geometry.neighbours(kappa))
    return classical_scaling(geometry, dijkstra(graph), dims)
