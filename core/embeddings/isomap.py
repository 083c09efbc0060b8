"""Isomap: classical scaling of the shortest paths through the neighbour graph."""

from scipy.sparse.csgraph import dijkstra

from core.embeddings.components import Piece, piece_by_piece
from core.embeddings.results import Axes, Request
from core.embeddings.scaling import classical_scaling, landmark_count, landmark_scaling
from core.geometry import Geometry
from core.geometry.paths import shortest_paths


def isomap(geometry: Geometry, request: Request) -> Axes:
    return piece_by_piece(geometry, request, _connected_isomap, to_scale=True)


def _connected_isomap(piece: Piece, dims: int) -> Axes:
    geometry, graph = piece.geometry, piece.graph
    count = landmark_count(geometry.n)
    if geometry.exact or count == geometry.n:
        return Axes(classical_scaling(shortest_paths(graph), dims, geometry.ranks))
    coords = landmark_scaling(geometry, lambda sources: dijkstra(graph, indices=sources), dims)
    return Axes(coords, notes=("This plot is approximate: some samples serve as landmarks.",))
