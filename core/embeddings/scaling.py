"""Classical scaling, of all distances or of the distances from a few landmarks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from core.geometry import Geometry
from core.geometry.spectra import double_centred, leading_eigenpairs, settled_eigenpairs

# Landmarks x samples is held near this, so that time does not grow with the square of the size.
LANDMARK_PAIRS = 4_000_000
FEWEST_LANDMARKS, MOST_LANDMARKS = 100, 500
# Fixed, so that asking for more axes does not move the first ones.
LANDMARK_AXES = 20


def classical_scaling(distances: np.ndarray, dims: int, ranks: np.ndarray) -> np.ndarray:
    """At most `dims` coordinates whose Euclidean distances come closest to these."""
    solve = partial(leading_eigenpairs, double_centred(np.square(distances)))
    vectors, values = settled_eigenpairs(solve, dims, ranks)
    return vectors * np.sqrt(values)


def landmark_count(n: int) -> int:
    return min(n, int(np.clip(LANDMARK_PAIRS // n, FEWEST_LANDMARKS, MOST_LANDMARKS)))


def landmarks(geometry: Geometry, count: int) -> np.ndarray:
    """Samples at even steps of distance from the centre: a fair draw that ignores row order."""
    return np.argsort(geometry.ranks)[((np.arange(count) + 0.5) * geometry.n / count).astype(int)]


def landmark_scaling(
    geometry: Geometry, distances_from: Callable[[np.ndarray], np.ndarray], dims: int, count: int
) -> np.ndarray:
    """Scale `count` landmarks, place every sample by its distances to them, and turn to fit all."""
    chosen = landmarks(geometry, count)
    rows = distances_from(chosen)
    anchors = classical_scaling(rows[:, chosen], max(dims, LANDMARK_AXES), np.arange(len(chosen)))
    coords = np.square(rows, out=rows).T @ (anchors / (-2 * np.square(anchors).sum(axis=0)))
    coords -= coords.mean(axis=0)
    leading = coords[:, :LANDMARK_AXES]
    leading[:] = leading @ np.linalg.eigh(leading.T @ leading)[1][:, ::-1]
    return coords[:, :dims]
