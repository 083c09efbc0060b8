"""Laplacian Eigenmaps."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from core.embeddings.components import Piece, piece_by_piece
from core.embeddings.eigensolvers import laplacian_eigenvectors
from core.embeddings.results import Axes, Request
from core.geometry import Geometry


def lem(geometry: Geometry, request: Request) -> Axes:
    axes = piece_by_piece(geometry, request, connected_lem)
    if request.kappa < geometry.n - 1:
        return axes
    note = "Try a lower κ. With every sample a neighbour of every other, LEM only repeats PCA."
    return replace(axes, notes=(note,))


def connected_lem(piece: Piece, dims: int) -> Axes:
    """Solve Ly = λDy through the symmetric matrix D^(-1/2) W D^(-1/2)."""
    graph = piece.graph
    degrees = np.diff(graph.indptr)
    root = np.sqrt(degrees)
    weights = 1 / (root.repeat(degrees) * root[graph.indices])
    affinity = sparse.csr_array((weights, graph.indices, graph.indptr), graph.shape)
    return Axes(laplacian_eigenvectors(piece.geometry, affinity, root, dims) / root[:, None])
