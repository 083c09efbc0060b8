"""Maximum margin projection: classes apart and neighbours together, from few labels."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.spectra import leading_eigenpairs, settled_eigenpairs
from core.samples.labels import UNLABELLED
from core.stats.label_graphs import label_graphs

ALPHA = 0.5
# The ridge on the constraint, as a share of its mean eigenvalue.
RIDGE = 0.3
# Just enough to keep the batch terms solvable.
BATCH_RIDGE = 1e-8
MOST_COMPONENTS = 192


def mmp(geometry: Geometry, request: Request) -> Axes:
    points = _points(geometry)
    if not points.any():
        return Axes(np.zeros((geometry.n, 0)))
    graphs = label_graphs(geometry.graph(request.kappa), request.classes.codes)
    # With one label a class and no unlabelled sample there is no within-class edge at all.
    degrees = graphs.within_degrees if graphs.within_degrees.any() else np.ones(geometry.n)
    width = points.shape[1]
    if geometry.batches is not None:
        points = np.hstack([points, _batch_terms(geometry.batches, request.classes.labelled)])
    points = points - degrees @ points / degrees.sum()
    spread = points.T @ (points * degrees[:, None])
    ridge = np.full(len(spread), BATCH_RIDGE * degrees.sum())
    ridge[:width] = RIDGE * (spread[:width, :width].trace() / width or 1)
    root = np.linalg.cholesky(spread + np.diag(ridge))
    white = np.linalg.solve(root, points.T).T
    margin = graphs.between.sum(axis=1)[:, None] * white - graphs.between @ white
    gain = white.T @ (ALPHA * margin + (1 - ALPHA) * graphs.within_product(white))
    solve = partial(leading_eigenpairs, gain)
    turn, _ = settled_eigenpairs(solve, request.dims, geometry.ranks, tolerance=1e-12, basis=white)
    if geometry.batches is not None:
        points[:, width:] = 0
        white = np.linalg.solve(root, points.T).T
    return Axes(white @ turn * np.sqrt(degrees.sum()))


def class_axes(geometry: Geometry, request: Request) -> np.ndarray:
    """The first c - 1 axes. Later ones differ too much between folds to share a picture."""
    return mmp(geometry, replace(request, dims=len(request.classes.names) - 1)).coords


def _batch_terms(batches: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Columns that take up each batch's mix of classes in the fit, and place no sample.

    They serve the purpose of `batches.training_rows`. Centring would put the classes out of
    reach of the labelled rows, and the unlabelled ones would then take the first axes.
    """
    corrected = labelled & (batches != UNLABELLED)
    return corrected[:, None] & (batches[:, None] == np.unique(batches[corrected]))


def _points(geometry: Geometry) -> np.ndarray:
    if geometry.span.shape[1] <= MOST_COMPONENTS:
        return geometry.span
    return geometry.principal_coordinates(MOST_COMPONENTS)
