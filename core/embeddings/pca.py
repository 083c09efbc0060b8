"""Principal component analysis."""

import numpy as np

from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.centred import Centred


def pca(geometry: Geometry, request: Request) -> Axes:
    shares = geometry.principal(request.dims)[1] / (geometry.squared_radii.sum() or 1.0)
    return Axes(geometry.principal_coordinates(request.dims), variance_shares=shares)


def gene_loadings(geometry: Geometry, dims: int = 3) -> np.ndarray:
    """Each gene's weight on the principal axes.

    Parameters
    ----------
    geometry : Geometry
        The samples.
    dims : int
        The number of axes.

    Returns
    -------
    numpy.ndarray
        Genes x dims, each column of unit length: centred samples times these give PCA.
    """
    vectors, values = geometry.principal(dims)
    weights = Centred(geometry.profiles).transposed_times(vectors)
    return weights / np.where(values > 0, np.linalg.norm(weights, axis=0), 1)
