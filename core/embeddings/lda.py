"""Linear discriminant analysis in the samples' span, with a shrunken within-class scatter."""

import numpy as np
from scipy.linalg import lapack

from core.embeddings.residual_axes import with_remainder
from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.geometry.spectra import NEGLIGIBLE
from core.preparation.batches import training_rows

# With this many samples for each dimension, the scatter is known well enough as it is.
AMPLE_SAMPLES = 5
LEAST_WITHIN_SHARE = 1e-6
LEAST_SHRINKAGE = 0.01


def lda(geometry: Geometry, request: Request) -> Axes:
    return with_remainder(geometry, discriminants(geometry, request), "LD", request.dims)


def discriminants(geometry: Geometry, request: Request) -> np.ndarray:
    """Every sample on the c - 1 axes that best separate the labelled samples' classes."""
    classes, span = request.classes, geometry.span
    known = training_rows(span, geometry.batches, classes.labelled)
    codes = classes.codes[classes.labelled]
    sizes = np.bincount(codes)
    means = (codes == np.arange(len(sizes))[:, None]) @ known / sizes[:, None]
    centre = known.mean(axis=0)
    between = (means - centre) * np.sqrt(sizes / len(known))[:, None]
    directions = _solve_within(known - means[codes], between.T, geometry, len(sizes))
    ratios, turn = np.linalg.eigh(between @ directions)
    ratios, turn = ratios[:0:-1], turn[:, :0:-1]
    real = ratios > NEGLIGIBLE * max(ratios[0], NEGLIGIBLE)
    directions = directions @ (turn[:, real] / np.sqrt(ratios[real]))
    return span @ directions - centre @ directions


def _solve_within(
    residuals: np.ndarray, targets: np.ndarray, geometry: Geometry, n_classes: int
) -> np.ndarray:
    """Apply the inverse of the shrunken within-class covariance, by the smaller system."""
    m, rank = residuals.shape
    lengths = np.einsum("ij,ij->i", residuals, residuals)
    typical = geometry.squared_radii.mean()
    if lengths.mean() <= NEGLIGIBLE * typical:
        return targets / (typical or 1)
    products = residuals @ residuals.T if m < rank else residuals.T @ residuals
    if m - n_classes >= AMPLE_SAMPLES * rank and _varies_every_way(products / m, geometry):
        return np.linalg.solve(products / m, targets)
    # The samples' own span stands in for the genes, so constant genes change nothing.
    share = _shrinkage(products, lengths, rank)
    ridge, weight = share * lengths.mean() / rank, (1 - share) / m
    system = weight * products + ridge * np.eye(len(products))
    if m >= rank:
        return np.linalg.solve(system, targets)
    return (targets - weight * residuals.T @ np.linalg.solve(system, residuals @ targets)) / ridge


def _varies_every_way(within: np.ndarray, geometry: Geometry) -> bool:
    """False if some direction, such as one gene, is all but constant within every class."""
    total = geometry.span.T @ geometry.span / geometry.n
    return lapack.dpotrf(within - LEAST_WITHIN_SHARE * total)[1] == 0


def _shrinkage(products: np.ndarray, lengths: np.ndarray, rank: int) -> float:
    """Ledoit and Wolf's weight for the identity, from the residuals' inner products."""
    m = len(lengths)
    size = np.vdot(products, products) / m**2
    error = (lengths @ lengths / m - size) / m
    spread = size - lengths.mean() ** 2 / rank
    return float(np.clip(error / spread, LEAST_SHRINKAGE, 1)) if spread > 0 else 1.0
