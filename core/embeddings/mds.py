"""Classical multidimensional scaling."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.embeddings.pca import pca
from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.spectra import double_centred, leading_eigenpairs, settled_eigenpairs

SAME_AS_PCA = "With Euclidean distance, classical MDS is the same picture as PCA."


def mds(geometry: Geometry, request: Request) -> Axes:
    if geometry.metric == "euclidean":
        return replace(pca(geometry, request), notes=(SAME_AS_PCA,))
    return Axes(classical_scaling(geometry, geometry.distances, request.dims))


def classical_scaling(geometry: Geometry, distances: np.ndarray, dims: int) -> np.ndarray:
    """Coordinates whose Euclidean distances come closest to these."""
    solve = partial(leading_eigenpairs, double_centred(np.square(distances)))
    vectors, values = settled_eigenpairs(solve, dims, geometry.rank_form)
    return vectors * np.sqrt(values)
