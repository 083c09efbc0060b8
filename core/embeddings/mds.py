"""Classical multidimensional scaling."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.embeddings.pca import pca
from core.embeddings.results import Axes, Request
from core.embeddings.scaling import classical_scaling, landmark_count, landmark_scaling
from core.geometry import Geometry

SAME_AS_PCA = "MDS gives the same picture as PCA unless you set Distance to Correlation."


def mds(geometry: Geometry, request: Request) -> Axes:
    if geometry.metric == "euclidean":
        return replace(pca(geometry, request), notes=(SAME_AS_PCA,))
    if geometry.exact:
        return Axes(classical_scaling(geometry.distances, request.dims, geometry.ranks))
    count = landmark_count(geometry.n)
    coords = landmark_scaling(
        geometry, partial(_estimated_distances, geometry), request.dims, count
    )
    return Axes(coords, notes=(f"This plot is approximate: {count} samples serve as landmarks.",))


def _estimated_distances(geometry: Geometry, sources: np.ndarray) -> np.ndarray:
    """What the components leave out of two samples is taken to be unrelated, so its lengths add."""
    span, radii = geometry.span, geometry.squared_radii
    squared = -2 * span[sources] @ span.T
    squared += radii
    squared += radii[sources, None]
    squared[np.arange(len(sources)), sources] = 0
    return geometry.in_metric(np.maximum(squared, 0, out=squared))
