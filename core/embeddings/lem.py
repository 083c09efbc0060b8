"""Laplacian Eigenmaps."""

import numpy as np

from core.embeddings.pieces import piece_by_piece
from core.embeddings.results import Axes, Request
from core.embeddings.smooth import smoothest_vectors
from core.geometry import Geometry


def lem(geometry: Geometry, request: Request) -> Axes:
    return piece_by_piece(geometry, request, _connected_lem)


def _connected_lem(geometry: Geometry, dims: int, kappa: int) -> np.ndarray:
    """Solve Ly = λDy through the symmetric matrix I - D^(-1/2) W D^(-1/2)."""
    graph = geometry.graph(kappa).toarray()
    root = np.sqrt(graph.sum(axis=1))
    laplacian = np.eye(geometry.n) - graph / np.outer(root, root)
    return smoothest_vectors(geometry, laplacian, root, dims, 1e-11) / root[:, None]
