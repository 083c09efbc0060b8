"""Locally linear embedding."""

import numpy as np

from core.embeddings.pieces import piece_by_piece
from core.embeddings.results import Axes, Request
from core.embeddings.smooth import smoothest_vectors
from core.geometry import Geometry
from core.geometry.graphs import directed_graph
from core.geometry.matrix import slices

RIDGE = 1e-3


def lle(geometry: Geometry, request: Request) -> Axes:
    return piece_by_piece(geometry, request, _connected_lle)


def _connected_lle(geometry: Geometry, dims: int, kappa: int) -> np.ndarray:
    neighbours, _ = geometry.neighbours(kappa)
    sets = np.column_stack([np.arange(geometry.n), neighbours])
    rows = np.column_stack([np.ones(geometry.n), -rebuilding_weights(geometry, sets)])
    residual = directed_graph(sets, rows).toarray()
    return smoothest_vectors(geometry, residual.T @ residual, np.ones(geometry.n), dims, 1e-15)


def rebuilding_weights(geometry: Geometry, sets: np.ndarray) -> np.ndarray:
    """Weights, summing to 1, that best rebuild each row's first sample from its others."""
    k = sets.shape[1] - 1
    weights = np.empty((len(sets), k))
    for rows in slices(len(sets), 4 * k * k):
        squared = geometry.squared_among(sets[rows])
        reach = squared[:, 0, 1:]
        local = (reach[:, :, None] + reach[:, None, :] - squared[:, 1:, 1:]) / 2
        trace = reach.sum(axis=1, keepdims=True)
        local[:, range(k), range(k)] += RIDGE * np.where(trace > 0, trace, 1)
        weights[rows] = np.linalg.solve(local, np.ones(k))
    return weights / weights.sum(axis=1, keepdims=True)
