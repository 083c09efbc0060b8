"""Maximum margin projection: classes apart and neighbours together, from few labels."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.spectra import leading_eigenpairs, settled_eigenpairs
from core.label_graphs import label_graphs

ALPHA = 0.5
# The ridge on the constraint, as a share of its mean eigenvalue.
RIDGE = 0.3
MOST_COMPONENTS = 192


def mmp(geometry: Geometry, request: Request) -> Axes:
    points = _points(geometry)
    if not points.any():
        return Axes(np.zeros((geometry.n, 0)))
    graphs = label_graphs(geometry.graph(request.kappa), request.classes.codes)
    # With one label a class and no unlabelled sample there is no within-class edge at all.
    degrees = graphs.within_degrees if graphs.within_degrees.any() else np.ones(geometry.n)
    points = points - degrees @ points / degrees.sum()
    spread = points.T @ (points * degrees[:, None])
    spread[np.diag_indices_from(spread)] += RIDGE * (spread.trace() / len(spread) or 1)
    white = np.linalg.solve(np.linalg.cholesky(spread), points.T).T
    margin = graphs.between.sum(axis=1)[:, None] * white - graphs.between @ white
    gain = white.T @ (ALPHA * margin + (1 - ALPHA) * graphs.within_product(white))
    solve = partial(leading_eigenpairs, gain)
    turn, _ = settled_eigenpairs(solve, request.dims, geometry.ranks, tolerance=1e-12, basis=white)
    return Axes(white @ turn * np.sqrt(degrees.sum()))


def class_axes(geometry: Geometry, request: Request) -> np.ndarray:
    """The first c - 1 axes. Later ones differ too much between folds to share a picture."""
    return mmp(geometry, replace(request, dims=len(request.classes.names) - 1)).coords


def _points(geometry: Geometry) -> np.ndarray:
    if geometry.span.shape[1] <= MOST_COMPONENTS:
        return geometry.span
    vectors, values = geometry.principal(MOST_COMPONENTS)
    return vectors * np.sqrt(values)
