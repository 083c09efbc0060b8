"""The smoothest non-constant vectors of a graph's cost matrix, for LLE and LEM."""

import numpy as np

from core.geometry import Geometry
from core.geometry.spectra import Eigenpairs, leading_eigenpairs, settled_eigenpairs


def smoothest_vectors(
    geometry: Geometry, cost: np.ndarray, trivial: np.ndarray, dims: int, tolerance: float
) -> np.ndarray:
    """Bottom unit eigenvectors of `cost`, without its known null vector `trivial`."""
    ceiling = np.abs(cost).sum(axis=1).max()
    flipped = -cost - np.outer(trivial, trivial * (2 * ceiling / (trivial @ trivial)))

    def solve(count: int) -> Eigenpairs:
        vectors, values = leading_eigenpairs(flipped, min(count, geometry.n - 1))
        return vectors, values + ceiling

    def variance_first(vectors: np.ndarray) -> np.ndarray:
        variance = vectors.T @ geometry.gram_times(vectors) / (geometry.squared_radii.sum() or 1)
        return variance + 1e-6 * geometry.rank_form(vectors)

    return settled_eigenpairs(solve, dims, variance_first, tolerance, floor=None)[0]
