"""Laplacian Eigenmaps."""

from dataclasses import replace

import numpy as np

from core.embeddings.pieces import Piece, piece_by_piece
from core.embeddings.results import Axes, Request
from core.embeddings.smooth import smoothest_by_laplacian
from core.geometry import Geometry
from core.geometry.graphs import undirected_graph


def lem(geometry: Geometry, request: Request) -> Axes:
    axes = piece_by_piece(geometry, request, connected_lem)
    if request.kappa < geometry.n - 1:
        return axes
    note = "Every sample is joined to every other, so LEM shows principal axes. Try a lower κ."
    return replace(axes, notes=(note,))


def connected_lem(piece: Piece, dims: int) -> Axes:
    """Solve Ly = λDy through the symmetric matrix D^(-1/2) W D^(-1/2)."""
    graph = undirected_graph(piece.neighbours, np.ones(piece.neighbours.shape))
    degrees = np.diff(graph.indptr)
    root = np.sqrt(degrees)
    graph.data /= root.repeat(degrees) * root[graph.indices]
    return Axes(smoothest_by_laplacian(piece.geometry, graph, root, dims) / root[:, None])
