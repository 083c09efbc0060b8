"""What t-SNE and UMAP share: a repeatable start, and landmarks when samples are many."""

from collections.abc import Callable

import numpy as np

from core.embeddings.results import Axes, Request
from core.embeddings.scaling import landmarks
from core.geometry import Geometry
from core.geometry.matrix import slices
from core.geometry.spectra import padded

# (distances, starting coordinates, kappa) -> coordinates
Optimiser = Callable[[np.ndarray, np.ndarray, int], np.ndarray]

LANDMARKS = 3000
PLACING_NEIGHBOURS = 5


def optimised_layout(geometry: Geometry, request: Request, optimise: Optimiser) -> Axes:
    if geometry.exact or geometry.n <= LANDMARKS:
        return Axes(_layout(geometry, request, optimise))
    chosen = landmarks(geometry, LANDMARKS)
    anchors = _layout(geometry.subset(chosen, refine=False), request, optimise)
    coords = _placed_among(geometry.span, geometry.span[chosen], anchors)
    coords[chosen] = anchors
    note = (
        f"This layout is approximate: it was fitted to {LANDMARKS:,} samples, and each of the "
        "others is placed among its nearest of those. Very small groups can be missed."
    )
    return Axes(coords, notes=(note,))


def _layout(geometry: Geometry, request: Request, optimise: Optimiser) -> np.ndarray:
    """Optimisers amplify rounding error, so they get the samples in one order and as float32."""
    order = np.argsort(geometry.ranks)
    vectors, values = geometry.principal(request.dims)
    distances = geometry.distances_from(order)[:, order]
    if not (values.any() and distances.any()):
        return np.zeros((geometry.n, 0))
    start = (vectors * np.sqrt(geometry.n * values / values[0]))[order][:, values > 0]
    distances = (distances / distances.max()).astype(np.float32)
    kappa = min(request.kappa, geometry.n - 1)
    coords = optimise(distances, start.round(4).astype(np.float32), kappa).astype(np.float64)
    return padded(coords - coords.mean(axis=0), request.dims)[geometry.ranks]


def _placed_among(points: np.ndarray, known: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """A blend of the nearest anchors, leaning to the closest, and to those that lie together."""
    coords = np.empty((len(points), anchors.shape[1]))
    lengths = np.einsum("ij,ij->i", known, known)
    for rows in slices(len(points), len(known)):
        squared = lengths - 2 * points[rows] @ known.T
        nearest = np.argpartition(squared, PLACING_NEIGHBOURS, axis=1)[:, :PLACING_NEIGHBOURS]
        spots = anchors[nearest]
        away = np.square(known[nearest] - points[rows, None]).sum(axis=2)
        # A plain mean would strand a sample between two islands.
        stray = np.square(spots - np.median(spots, axis=1, keepdims=True)).sum(axis=2)
        weights = 1 / (away + 1e-12 * lengths.mean() + 1e-300)
        weights /= stray + np.median(stray, axis=1, keepdims=True) + 1e-6
        coords[rows] = np.einsum("ij,ijk->ik", weights / weights.sum(axis=1)[:, None], spots)
    return coords
