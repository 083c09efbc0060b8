"""A score along the trend that a group lies at one end of, and the genes that follow it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.common.arrays import dense, evenly
from core.common.errors import InputError
from core.geometry import Geometry
from core.geometry.matrix import slices
from core.groups.gradient import null_eigenvalue_bound
from core.groups.principal_curve import bent_course
from core.groups.results import FEWEST

MOST_AXES = 8
FEWEST_FOR_CURVE, MOST_FOR_CURVE = 24, 300
# The share of the samples at the end that must be members, beyond what chance would put there.
AT_THE_END = 0.6
# A gene measured in a smaller share of the scored samples could correlate by chance alone.
LEAST_MEASURED = 1 / 3
_NO_TREND = (
    "These samples lie at the end of no trend that stands out from noise, so there is nothing to "
    "score. Select the samples at one end of the plot."
)


@dataclass(frozen=True)
class Trend:
    """`places` has the median of the rest at 0 and the group's at 1."""

    places: np.ndarray
    curved: bool


def follow_trend(geometry: Geometry, members: np.ndarray) -> Trend:
    """Only axes above noise count: a direction fitted to all genes would part any selection."""
    if min(members.sum(), (~members).sum()) < FEWEST:
        raise InputError(f"A score needs at least {FEWEST} selected samples, and as many others.")
    coords = geometry.cached("trend axes", lambda: _signal(geometry))
    if not coords.size:
        raise InputError(_NO_TREND)
    course = geometry.cached("trend course", lambda: _course(geometry, coords))
    straight = coords @ (coords[members].mean(axis=0) - coords[~members].mean(axis=0))
    for places in (course, straight):
        if places is not None:
            rest, group = np.median(places[~members]), np.median(places[members])
            if group != rest and _at_the_end(score := (places - rest) / (group - rest), members):
                return Trend(score, places is course)
    raise InputError(_NO_TREND)


def _signal(geometry: Geometry) -> np.ndarray:
    """Coordinates on the principal axes that shuffled genes could not give."""
    axes, values = geometry.principal(MOST_AXES)
    radii = geometry.squared_radii
    if not radii.any():
        return axes[:, :0]
    # A few noisy samples make a long axis of their own, which no other sample shares.
    noisiness = np.maximum(radii @ axes**2 / radii.mean(), 1)
    strong = values > null_eigenvalue_bound(geometry) * noisiness
    return axes[:, strong] * np.sqrt(values[strong])


def _course(geometry: Geometry, coords: np.ndarray) -> np.ndarray | None:
    if geometry.n < FEWEST_FOR_CURVE:
        return None
    return bent_course(coords, np.argsort(geometry.ranks)[evenly(geometry.n, MOST_FOR_CURVE)])


def _at_the_end(score: np.ndarray, members: np.ndarray) -> bool:
    share, found = members.mean(), members[np.argsort(-score)[: members.sum()]].mean()
    return bool(found - share >= AT_THE_END * (1 - share))


def gene_correlations(X: Any, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pearson's r of each gene with `score`, and the number of samples that have both.

    NaN is a gap in either. A gene that is flat, or too seldom measured, gets NaN.
    """
    rows = np.flatnonzero(np.isfinite(score))
    score = score[rows] - score[rows].mean()
    if sparse.issparse(X):
        X = sparse.csr_array(X)[rows].astype(np.float64)
        counts = np.full(X.shape[1], len(rows))
        spread = X.power(2).sum(axis=0) - X.sum(axis=0) ** 2 / len(rows)
        products, squares = X.T @ score, spread * (score @ score)
    else:
        parts = [_sums(dense(X[rows, genes]), score) for genes in slices(X.shape[1], len(rows))]
        counts, products, squares = map(np.concatenate, zip(*parts, strict=True))
    enough = counts >= max(FEWEST, LEAST_MEASURED * len(rows))
    usable = enough & (squares > 1e-12 * len(rows) * (score @ score))
    return np.clip(products / np.sqrt(np.where(usable, squares, np.nan)), -1, 1), counts


def _sums(block: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Over each gene's measured samples: their number, and the terms of r, the second squared."""
    measured = np.isfinite(block)
    counts = measured.sum(axis=0)
    block[~measured] = 0
    block = (block - block.sum(axis=0) / np.maximum(counts, 1)) * measured
    spread = score**2 @ measured - (score @ measured) ** 2 / np.maximum(counts, 1)
    return counts, score @ block, (block**2).sum(axis=0) * spread
