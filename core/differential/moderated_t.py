"""A two-sided comparison within blocks for every gene, with variances moderated across genes.

The model is value ~ block + side, and the moderation is that of Smyth (2004).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from core.stats.contrasts import VARIANCE_FLOOR, class_moments

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class GeneFits:
    """Per gene. `counts` and `means` have a row for the other side, then one for the group.

    The difference has variance `variance / weight`. It is NaN where no block has both sides.
    """

    counts: np.ndarray
    means: np.ndarray
    difference: np.ndarray
    weight: np.ndarray
    variance: np.ndarray
    df: np.ndarray
    varies: np.ndarray


@dataclass(frozen=True)
class Moderated:
    variance: np.ndarray
    t: np.ndarray
    p_value: np.ndarray
    prior_df: float


def fit_genes(X: Any, inside: np.ndarray, blocks: np.ndarray) -> GeneFits:
    """Least squares on each gene's measured values, from the moments of each block's two sides."""
    n_cells = 2 * (int(blocks.max()) + 1)
    gaps = not sparse.issparse(X) and bool(np.isnan(np.min(X)))
    width = max(_CELLS_AT_ONCE // (4 * len(inside) if gaps else n_cells), 64)
    pieces = []
    for start in range(0, X.shape[1], width):
        piece = X if width >= X.shape[1] else X[:, start : start + width]
        cells = (_cells_with_gaps if gaps else _cells)(piece, 2 * blocks + inside, n_cells)
        pieces.append(_solve(*cells))
    return GeneFits(*(np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True)))


def moderate(fits: GeneFits) -> Moderated:
    """Constant genes are set aside first: in numbers they would drag the prior to zero."""
    informative = fits.varies & (fits.df > 0)
    prior_df, prior = _fit_prior(fits.variance[informative], fits.df[informative])
    if np.isinf(prior_df):
        variance = np.full_like(fits.variance, prior)
    else:
        variance = _ratio(prior_df * prior + fits.df * fits.variance, prior_df + fits.df)
    t = _ratio(fits.difference * np.sqrt(fits.weight), np.sqrt(variance))
    t[~fits.varies] = np.nan
    df = np.minimum(fits.df + prior_df, fits.df[informative].sum())
    return Moderated(variance, t, 2 * special.stdtr(df, -np.abs(t)), prior_df)


def _cells(X: Any, cells: np.ndarray, n_cells: int) -> tuple[np.ndarray, ...]:
    """Each cell's count and mean (from the gene's origin), the squares within, and the origin."""
    moments = class_moments(X, cells, n_cells)
    counts = np.broadcast_to(moments.sizes[:, None], moments.means.shape)
    origin = moments.means[np.argmax(moments.sizes)]
    return counts, moments.means - origin, moments.within, origin


def _cells_with_gaps(X: np.ndarray, cells: np.ndarray, n_cells: int) -> tuple[np.ndarray, ...]:
    measured = ~np.isnan(X)
    origin = np.nan_to_num(np.fmax.reduce(X, axis=0)).astype(np.float64)
    values = np.where(measured, X - origin, 0)
    summing = sparse.csr_array(
        (np.ones(len(cells)), (cells, np.arange(len(cells)))), shape=(n_cells, len(cells))
    )
    counts = summing @ measured
    means = (summing @ values) / np.maximum(counts, 1)
    residuals = (values - means[cells]) * measured
    return counts, means, np.einsum("ij,ij->j", residuals, residuals), origin


def _solve(
    counts: np.ndarray, means: np.ndarray, within: np.ndarray, origin: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each block gives a difference; the estimate is their mean, weighted by precision."""
    counts, means = (part.reshape(-1, 2, len(within)) for part in (counts, means))
    block_sizes = counts.sum(axis=1)
    weights = counts[:, 0] * counts[:, 1] / np.maximum(block_sizes, 1)
    differences = means[:, 1] - means[:, 0]
    weight = weights.sum(axis=0)
    difference = _ratio((weights * differences).sum(axis=0), weight)
    effect = np.nan_to_num(difference)
    squares = within + (weights * (differences - effect) ** 2).sum(axis=0)
    df = block_sizes.sum(axis=0) - (block_sizes > 0).sum(axis=0) - (weight > 0)
    side_counts = counts.sum(axis=0)
    side_means = origin + _ratio((counts * means).sum(axis=0), side_counts)
    varies = squares + weight * effect**2 > (VARIANCE_FLOOR * origin) ** 2
    variance = np.where(df > 0, squares / np.maximum(df, 1), 0)
    return side_counts, side_means, difference, weight, variance, df, varies


def _fit_prior(variances: np.ndarray, df: np.ndarray) -> tuple[float, float]:
    """Degrees of freedom and scale of the variances' prior, by the moments of their logarithms."""
    if len(variances) < 2:
        return 0.0, 0.0
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    halves, which = np.unique(df / 2, return_inverse=True)
    logs = np.log(variances) + (np.log(halves) - special.digamma(halves))[which]
    excess = logs.var(ddof=1) - special.polygamma(1, halves)[which].mean()
    if excess <= 0:
        return np.inf, float(variances.mean())
    half = _inverse_trigamma(excess)
    return 2 * half, float(np.exp(logs.mean() + special.digamma(half)) / half)


def _inverse_trigamma(value: float) -> float:
    """By bisection: trigamma falls, and lies between 1/x and 1/x + 1/x²."""
    low, high = 1 / value, (1 + np.sqrt(1 + 4 * value)) / (2 * value)
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if special.zeta(2, middle) > value else (low, middle)
    return float(low)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)
