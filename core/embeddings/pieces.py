"""Embed each piece of a split neighbour graph alone, then set the pieces side by side."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import connected_components

from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.graphs import directed_graph

# (geometry, dims, kappa) -> coordinates, for a connected graph.
Connected = Callable[[Geometry, int, int], np.ndarray]


def piece_by_piece(geometry: Geometry, request: Request, connected: Connected) -> Axes:
    graph = directed_graph(*geometry.neighbours(request.kappa))
    count, piece = connected_components(graph, directed=False)
    if count == 1:
        return Axes(connected(geometry, request.dims, request.kappa))
    coords = np.zeros((geometry.n, request.dims))
    for number in range(count):
        members = np.flatnonzero(piece == number)
        shape = connected(geometry.subset(members), request.dims, request.kappa)
        coords[members, : shape.shape[1]] = shape / (np.abs(shape).max(initial=0) or 1)
        coords[members, 0] += 4 * number
    note = f"At κ = {request.kappa} the neighbour graph falls into {count} pieces."
    return Axes(coords, pieces=count, notes=(note,))
