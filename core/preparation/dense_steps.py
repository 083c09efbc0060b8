"""The steps of a recipe on a dense matrix, in which NaN marks a missing value."""

from collections.abc import Callable

import numpy as np

from core.common.arrays import row_medians
from core.common.errors import InputError
from core.preparation.levels import sample_levels
from core.preparation.recipe import DEPTH_NORMALISATIONS, Recipe

REFERENCE_GENES = 1000
FEWEST_REFERENCE_GENES = 20
# The share of all measured values taken to lie at or below the detection limit.
DETECTION_QUANTILE = 0.01


def transform(X: np.ndarray, recipe: Recipe, linear: bool) -> None:
    """Normalise, floor and log `X` in place."""
    if recipe.normalise in DEPTH_NORMALISATIONS:
        X *= (recipe.depth / _depths(X, robust=recipe.normalise == "ratios"))[:, None]
    elif recipe.normalise == "stable":
        _equalise_levels(X, linear)
    elif recipe.normalise == "median":
        _equalise_medians(X, linear)
    elif recipe.normalise == "quantile":
        _equalise_distributions(X)
    if recipe.floor is not None:
        np.maximum(X, recipe.floor, out=X)
    if recipe.log:
        if (lowest := np.fmin.reduce(X, axis=None)) + recipe.offset <= 0:
            raise InputError(
                f"A log needs positive values, and the lowest here is {lowest:g}. Set a floor "
                "above zero, add 1 before the log, or turn the log off."
            )
        if recipe.offset:
            X += recipe.offset
        np.log2(X, out=X)
    elif recipe.unit == "log10":
        X *= np.log2(10)


def fill(X: np.ndarray, gaps: np.ndarray, how: str, scale: str) -> None:
    """Replace the missing values of `X` in place."""
    genes = np.flatnonzero(gaps.any(axis=0))
    fills = np.zeros(X.shape[1], X.dtype)
    if how == "median":
        fills[genes] = row_medians(X.T[genes])
    elif how == "low":
        fills[genes] = _below_detection(X, genes, gaps.mean(axis=0)[genes], scale)
    np.copyto(X, fills, where=gaps)


def variances(X: np.ndarray) -> np.ndarray:
    """Each gene's variance, a few rows at a time so that no second matrix is made."""
    mean = X.mean(axis=0, dtype=float)
    squares = np.zeros(X.shape[1])
    step = max(1, 200_000 // X.shape[1])
    for start in range(0, len(X), step):
        centred = X[start : start + step] - mean
        squares += np.einsum("ij,ij->j", centred, centred)
    return squares / len(X)


def _below_detection(X: np.ndarray, genes: np.ndarray, share: np.ndarray, scale: str) -> np.ndarray:
    """Half of each gene's lowest value, and nearer the detection limit the more it is missing.

    One limit for all would make an outlier of every chance gap in an abundant protein.
    """
    lowest = np.fmin.reduce(X, axis=0)[genes]
    limit = np.nanquantile(X[:: max(1, len(X) // 50)], DETECTION_QUANTILE)
    low = lowest - share * np.maximum(lowest - limit, 0)
    halve: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "log2": lambda x: x - 1,
        "ln": lambda x: x - np.log(2),
        "linear": lambda x: x - np.abs(x) / 2,
        "z": lambda x: x,
    }
    return halve[scale](low)


def _depths(X: np.ndarray, robust: bool) -> np.ndarray:
    """Each sample's total, allowing for its gaps; if robust, unmoved by a few dominant genes."""
    totals = X.sum(axis=1, dtype=float)
    if np.isnan(totals).any():
        means = np.nanmean(X, axis=0)
        totals = np.nansum(X, axis=1) * means.sum() / (~np.isnan(X) @ means)
    else:
        means = X.mean(axis=0)
    if not robust:
        return totals
    strong = X[:, np.argsort(-means, kind="stable")[:REFERENCE_GENES]] / totals[:, None]
    typical = row_medians(strong.T)
    common = (np.mean(strong == 0, axis=0) <= 0.2) & (typical > 0)
    if common.sum() < FEWEST_REFERENCE_GENES:
        return totals
    ratios = row_medians(strong[:, common] / typical[common])
    return totals * np.where(ratios > 0, ratios, 1)


def _equalise_levels(X: np.ndarray, linear: bool) -> None:
    levels = sample_levels(X, linear)[:, None]
    if linear:
        X /= 2**levels
    else:
        X -= levels


def _equalise_medians(X: np.ndarray, linear: bool) -> None:
    if not linear:
        # Against each gene's own level, so that a sample's gaps do not shift it.
        X -= row_medians(X - np.nanmean(X, axis=0))[:, None]
        return
    typical = row_medians(X.T)
    ratios = row_medians(X[:, typical > 0] / typical[typical > 0]) if (typical > 0).any() else None
    if ratios is None or not (ratios > 0).all():
        raise InputError(
            "Medians cannot be made equal, because some samples are mostly zero or negative. "
            "Normalise by depth instead."
        )
    X /= ratios[:, None]


def _equalise_distributions(X: np.ndarray) -> None:
    """Quantile normalisation. Tied values stay tied, and gaps stay gaps."""
    grid = np.linspace(0, 1, X.shape[1])
    target = np.zeros(X.shape[1])
    for row in X:
        seen = int(np.count_nonzero(~np.isnan(row)))
        order = np.argsort(row)[:seen]
        ordered = row[order]
        target += np.interp(grid, np.linspace(0, 1, seen), ordered) / len(X)
        edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
        row[order] = np.repeat((edges[:-1] + edges[1:] - 1) / 2, np.diff(edges)) / max(seen - 1, 1)
    # Each row now holds its values' places between 0 and 1, on a grid of equal steps.
    steps = np.append(np.diff(target), 0)
    for row in X:
        place = row * (len(grid) - 1)
        below = np.nan_to_num(place).astype(np.intp)
        row[:] = target[below] + (place - below) * steps[below]
