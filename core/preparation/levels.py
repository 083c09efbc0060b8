"""Each sample's overall level, and the normalisation that suits levels that differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.common.arrays import evenly, row_medians
from core.preparation.recipe import Recipe

# In a smaller panel most genes may truly change, so their common level need not be loading.
FEWEST_GENES_FOR_LEVELS = 100
MOST_GENES_FOR_LEVELS = 3000
# Levels differ if their deviation is over this share of a typical gene's, and beyond chance.
NOTICEABLE = 0.1
# With more than this share of the values on a floor, scaling would give each sample its own floor.
FLOORED_SHARE = 0.01


def sample_levels(X: np.ndarray, linear: bool) -> np.ndarray:
    """How far each sample lies above the typical one, on a log scale (base 2 if `linear`)."""
    return _levels(_deviations(X, linear))[0]


def loading_of(X: Any, unit: str) -> np.ndarray | None:
    """Each sample's log2 level in a file's matrix; None where the values cannot tell."""
    if not isinstance(X, np.ndarray) or X.shape[1] < FEWEST_GENES_FOR_LEVELS or unit == "z":
        return None
    X = X[:, evenly(X.shape[1], MOST_GENES_FOR_LEVELS // 3)].astype(float)
    X[np.fmin.reduce(X, axis=None) == X] = np.nan  # A floor or a zero says nothing of the level.
    return sample_levels(X, unit == "linear") * np.log2({"ln": np.e, "log10": 10}.get(unit, 2))


def with_normalisation(recipe: Recipe, X: np.ndarray) -> Recipe:
    """`recipe`, with a step that evens out the samples of `X` if their levels differ."""
    floor = np.nanmin(X) if recipe.floor is None else recipe.floor
    floored = floor >= X
    has_floor = floored.mean() > FLOORED_SHARE
    if not _levels_differ(np.where(floored, np.nan, X) if has_floor else X, recipe.log):
        return recipe
    if not has_floor:
        return replace(recipe, normalise="stable")
    if recipe.floor is None or np.nanmin(X) >= recipe.floor:
        recipe = replace(recipe, floor=_common_floor(X, floored))
    return replace(recipe, normalise="quantile")


def _levels_differ(X: np.ndarray, linear: bool) -> bool:
    deviations = _deviations(X, linear)
    if deviations.shape[1] < FEWEST_GENES_FOR_LEVELS:
        return False
    levels, spreads = _levels(deviations)
    typical, seen = np.median(spreads), ~np.isnan(deviations).all(axis=1)
    chance = typical / np.sqrt(deviations.shape[1])
    # Loading moves the mean of all genes too; in a study that was normalised, those means agree.
    differing = min(levels.std(), np.nanmean(deviations[seen], axis=1).std())
    return bool(differing > max(NOTICEABLE * typical, 2 * chance))


def _common_floor(X: np.ndarray, floored: np.ndarray) -> float:
    """The level that nearly every sample can measure down to, once distributions are equal."""
    share = np.quantile(floored.sum(axis=1) / (~np.isnan(X)).sum(axis=1), 0.9)
    return float(f"{np.nanquantile(X, share, axis=1).mean():.2g}")


def _deviations(X: np.ndarray, linear: bool) -> np.ndarray:
    """Logs about each gene's median, for the genes that are measured best."""
    X = X[:, evenly(X.shape[1], MOST_GENES_FOR_LEVELS)]
    logs = np.log2(np.where(X > 0, X, np.nan)) if linear else X
    # A faint gene is seen only where it happens to be high, which would hide a low level.
    seen = (~np.isnan(logs)).mean(axis=0)
    enough = np.sort(seen)[-min(len(seen), 2 * FEWEST_GENES_FOR_LEVELS)]
    logs = logs[:, (seen >= min(0.9, enough)) & (seen > 0)]
    return logs - row_medians(logs.T)


def _levels(deviations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Medians over the steadier half of the genes, and each gene's deviation about them.

    Genes that truly change are left out, so that they do not push the others the opposite way.
    """
    if not deviations.size:
        return np.zeros(len(deviations)), np.zeros(0)
    levels = np.nan_to_num(row_medians(deviations))
    for _ in range(2):
        spreads = np.nanstd(deviations - levels[:, None], axis=0)
        steady = row_medians(deviations[:, spreads <= np.median(spreads)])
        levels = np.where(np.isnan(steady), levels, steady)
    return levels - np.median(levels), spreads
