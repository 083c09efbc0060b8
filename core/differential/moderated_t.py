"""Tests of a linear model for every gene, with variances moderated across genes (Smyth 2004)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from core.differential.linear_model import LinearFits, Model, fit_model, residual_variance, summing
from core.stats.contrasts import VARIANCE_FLOOR, Moments, class_moments
from core.stats.sparse_sums import class_sums


@dataclass(frozen=True)
class GeneFits(LinearFits):
    """Of value ~ block + side. `counts` and `means` have a row for the other side, then the group.

    The difference is NaN where no block has both sides.
    """

    counts: np.ndarray
    means: np.ndarray

    @property
    def difference(self) -> np.ndarray:
        return self.coefficients[0]


@dataclass(frozen=True)
class Moderated:
    """`t` is that of the last tested column. `f` and `p_value` are for all of them together."""

    variance: np.ndarray
    t: np.ndarray
    f: np.ndarray
    df: np.ndarray
    p_value: np.ndarray
    prior_df: float


def fit_genes(X: Any, inside: np.ndarray, blocks: np.ndarray) -> GeneFits:
    """The model of two sides within blocks, on each gene's measured values."""
    if (blocks == blocks[0]).all() and 0 < inside.sum() < len(inside):
        sides = class_moments(X, inside.astype(int))
        if sparse.issparse(X) or not np.isnan(sides.means).any():
            return fits_of_sides(sides)
    model = Model(np.unique(blocks, return_inverse=True)[1], inside[:, None].astype(float))
    counts, means = class_means(X, inside.astype(int))
    return GeneFits(**vars(fit_model(X, model)), counts=counts, means=means)


def fits_of_sides(sides: Moments) -> GeneFits:
    """`fit_genes` with one block and no gaps, from the moments of the other side and the group."""
    total, ones = sides.sizes.sum(), np.ones(sides.means.shape[1])
    difference, weight = sides.means[1] - sides.means[0], sides.sizes.prod() / total
    squares, df = weight * difference**2, ones * (total - 2)
    left = sides.within
    varies = left + squares > (VARIANCE_FLOOR * sides.means[0]) ** 2
    return GeneFits(
        coefficients=(difference * varies)[None],
        weight=ones * weight,
        squares=squares * varies,
        rank=ones,
        variance=residual_variance(left, left + squares, df),
        df=df,
        varies=varies,
        counts=np.repeat(sides.sizes[:, None], len(ones), axis=1),
        means=sides.means,
    )


def class_means(X: Any, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number and the mean of the measured values, classes x genes."""
    adding = summing(codes)
    counts = np.repeat(np.bincount(codes)[:, None], X.shape[1], axis=1)
    if sparse.issparse(X):
        return counts, _ratio(class_sums(X, codes, len(counts))[0], counts)
    sums = np.empty(counts.shape)
    width = max(1_000_000 // len(X), 32)
    for genes in (slice(start, start + width) for start in range(0, X.shape[1], width)):
        sums[:, genes] = adding @ X[:, genes]
        if np.isnan(sums[:, genes]).any():
            measured = ~np.isnan(X[:, genes])
            counts[:, genes] = adding @ measured
            sums[:, genes] = adding @ np.where(measured, X[:, genes], 0)
    return counts, _ratio(sums, counts)


def moderate(fits: LinearFits, levels: np.ndarray | None = None) -> Moderated:
    """Given the genes' mean `levels`, the prior follows them, as in limma-trend.

    Constant genes are set aside first: in numbers they would drag the prior to zero.
    """
    informative = fits.varies & (fits.df > 0)
    prior_df, prior = _fit_prior(fits, informative, levels)
    if np.isinf(prior_df):
        variance = np.full_like(fits.variance, prior)
    else:
        variance = _ratio(prior_df * prior + fits.df * fits.variance, prior_df + fits.df)
    usable = np.where(fits.varies, variance, 0)
    t = _ratio(fits.coefficients[-1] * np.sqrt(fits.weight), np.sqrt(usable))
    f = _ratio(fits.squares, fits.rank * usable)
    df = np.minimum(fits.df + prior_df, fits.df[informative].sum())
    single = len(fits.coefficients) == 1
    p_value = 2 * special.stdtr(df, -np.abs(t)) if single else special.fdtrc(fits.rank, df, f)
    return Moderated(variance, t, f, df, p_value, prior_df)


def _fit_prior(fits: LinearFits, used: np.ndarray, levels: np.ndarray | None) -> tuple[float, Any]:
    """Degrees of freedom and scale of the variances' prior, by the moments of their logarithms."""
    variances, df = fits.variance[used], fits.df[used]
    if len(variances) < 2:
        return 0.0, 0.0
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    halves, which = np.unique(df / 2, return_inverse=True)
    logs = np.log(variances) + (np.log(halves) - special.digamma(halves))[which]
    centre, spread = logs.mean(), logs.var(ddof=1)
    if curved := levels is not None and (basis := _spline_basis(levels, used)) is not None:
        weights, _, rank, _ = np.linalg.lstsq(basis[used], logs)
        centre = basis @ weights
        spread = np.square(logs - centre[used]).sum() / (len(logs) - rank)
    excess = spread - special.polygamma(1, halves)[which].mean()
    if excess <= 0:
        return np.inf, np.exp(centre) if curved else variances.mean()
    half = _inverse_trigamma(excess)
    return 2 * half, np.exp(centre + special.digamma(half)) / half


def _spline_basis(levels: np.ndarray, used: np.ndarray) -> Any:
    """Natural cubic splines with up to four knots, at quantiles. None if the levels are too few."""
    size = min(1 + sum(used.sum() >= n for n in (3, 6, 30)), len(np.unique(levels[used])))
    if size < 2:
        return None
    x = np.nan_to_num(levels - levels[used].min()) / np.ptp(levels[used])
    knots = np.unique(np.quantile(x[used], np.linspace(0, 1, size)))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.c_[np.ones(len(x)), x, bends[:, :-1] - bends[:, -1:]]


def _inverse_trigamma(value: float) -> float:
    """By bisection: trigamma falls, and lies between 1/x and 1/x + 1/x²."""
    low, high = 1 / value, (1 + np.sqrt(1 + 4 * value)) / (2 * value)
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if special.zeta(2, middle) > value else (low, middle)
    return float(low)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)
