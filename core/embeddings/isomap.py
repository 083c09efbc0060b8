"""Isomap: classical scaling of the shortest paths through the neighbour graph."""

from functools import partial

from core.embeddings.components import Piece, piece_by_piece
from core.embeddings.results import Axes, Request
from core.embeddings.scaling import (
    MOST_LANDMARKS,
    classical_scaling,
    landmark_count,
    landmark_scaling,
)
from core.geometry import Geometry
from core.geometry.paths import paths_from, shortest_paths


def isomap(geometry: Geometry, request: Request) -> Axes:
    # The whole study sets the count, so that many pieces cost no more than one.
    connected = partial(_connected_isomap, landmark_count(geometry.n))
    return piece_by_piece(geometry, request, connected, to_scale=True)


def _connected_isomap(landmarks: int, piece: Piece, dims: int) -> Axes:
    geometry, graph = piece.geometry, piece.graph
    if geometry.exact or geometry.n <= MOST_LANDMARKS:
        return Axes(classical_scaling(shortest_paths(graph), dims, geometry.ranks))
    coords = landmark_scaling(geometry, partial(paths_from, graph), dims, landmarks)
    return Axes(coords, notes=("This plot is approximate: some samples serve as landmarks.",))
