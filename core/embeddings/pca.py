"""Principal component analysis."""

import numpy as np

from core.embeddings.results import Axes, Request
from core.geometry import Geometry


def pca(geometry: Geometry, request: Request) -> Axes:
    vectors, values = geometry.principal(request.dims)
    total = geometry.squared_radii.sum() or 1.0
    return Axes(vectors * np.sqrt(values), variance_shares=values / total)
