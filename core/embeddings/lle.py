"""Locally linear embedding."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from core.common.threads import in_threads
from core.embeddings.components import Piece, piece_by_piece, side_by_side
from core.embeddings.eigensolvers import lle_eigenvectors
from core.embeddings.lem import connected_lem
from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.graphs import directed_graph
from core.geometry.matrix import slices

RIDGE = 1e-3


def lle(geometry: Geometry, request: Request) -> Axes:
    return piece_by_piece(geometry, request, _connected_lle)


def _connected_lle(piece: Piece, dims: int) -> Axes:
    geometry = piece.geometry
    sets = np.column_stack([np.arange(geometry.n), piece.neighbours])
    rows = np.column_stack([np.ones(geometry.n), -reconstruction_weights(geometry, sets)])
    residual = directed_graph(sets, rows)
    if (part := _self_contained_parts(residual, piece.neighbours)) is not None:
        return _lle_of_parts(piece, part, dims)
    return lle_eigenvectors(
        geometry, residual, dims, lambda count: connected_lem(piece, count).coords
    )


def _self_contained_parts(graph: sparse.csr_array, neighbours: np.ndarray) -> np.ndarray | None:
    """A part number per sample, if three or more groups take no neighbour from outside.

    Such a group can shrink to a point at no cost, even though strays between the groups keep
    the graph connected. Two groups spend one axis on that; more would spend the picture.
    """
    count, group = connected_components(graph, connection="strong")
    closed = np.ones(count, bool)
    closed[group[(group[neighbours] != group[:, None]).any(axis=1)]] = False
    if closed.sum() < 3:
        return None
    inside = np.flatnonzero(closed[group])
    # Each stray goes with the group to which the heaviest chain of weights leads.
    steps = graph.T.copy()
    steps.data = 1 / (np.abs(steps.data) + 1e-9)
    nearest = dijkstra(steps, indices=inside, min_only=True, return_predecessors=True)[2]
    return np.unique(group[nearest], return_inverse=True)[1]


def _lle_of_parts(piece: Piece, part: np.ndarray, dims: int) -> Axes:
    kappa = piece.neighbours.shape[1]

    def draw(alone: Geometry, _: np.ndarray, count: int) -> Axes:
        return lle(alone, Request(count, min(kappa, alone.n - 1)))

    axes = side_by_side(piece.geometry, part, draw, dims, to_scale=False)
    note = "LLE draws a group separately if its samples have neighbours only within it."
    return replace(axes, notes=tuple(dict.fromkeys((note, *axes.notes))))


def reconstruction_weights(geometry: Geometry, sets: np.ndarray) -> np.ndarray:
    """Weights, summing to 1, that best rebuild each row's first sample from its others."""
    k = sets.shape[1] - 1

    def solve(rows: slice) -> np.ndarray:
        squared = geometry.squared_among(sets[rows])
        reach = squared[:, 0, 1:]
        local = (reach[:, :, None] + reach[:, None, :] - squared[:, 1:, 1:]) / 2
        trace = reach.sum(axis=1, keepdims=True)
        local.reshape(-1, k * k)[:, :: k + 1] += RIDGE * np.where(trace > 0, trace, 1)
        return np.linalg.solve(local, np.ones(k))

    weights = np.concatenate(list(in_threads(solve, slices(len(sets), 4 * k * max(k, 50)))))
    return weights / weights.sum(axis=1, keepdims=True)
