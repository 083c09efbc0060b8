"""What the matrix itself says of how each sample was measured: depth, loading and gaps."""

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.arrays import evenly
from core.geometry import Geometry
from core.geometry.matrix import Matrix
from core.groups.column_tests import Column
from core.quality import SampleQuality
from core.quality.checks import FEWEST_COMPARED_GENES

DEPTH, LOADING, MISSING = "depth", "loading", "share of missing values"
DETECTED = "number of genes detected"
# A real group's own genes move these measures a little, so smaller differences are not named.
LEAST_LOG2_RATIO = np.log2(1.25)
LEAST_MISSING = 0.02
# The share of the difference between two sides that one shift of every gene must account for.
COMMON_SHIFT = 0.7
MOST_GENES, MOST_ROWS = 2000, 500
# Logarithms stay below this.
LARGEST_LOG = 50


def measures(geometry: Geometry, quality: SampleQuality, members: np.ndarray) -> list[Column]:
    """Those in which the group differs from the rest by enough to matter."""
    depth, loading, missing = (quality.table[name] for name in ("depth", "loading", "missing"))
    found = []
    if loading.notna().all():
        shifted = abs(_difference(loading, members)) >= LEAST_LOG2_RATIO
    else:
        loading = _common_shift(geometry, members)
        shifted = loading is not None
    deeper = abs(_difference(np.log2(depth.where(depth > 0)), members)) >= LEAST_LOG2_RATIO
    # Totals also rise when a few strong genes do. The typical gene's level tells the two apart.
    if deeper and (shifted or quality.table["loading"].isna().all()) and (depth % 1 == 0).all():
        found.append(_column(DEPTH, depth, "{:,.0f}"))
    elif shifted:
        found.append(_column(LOADING, loading - loading.median(), "{:+.2f} in log units"))
    elif deeper and quality.table["loading"].isna().all():
        found.append(_column(LOADING, depth / depth.median(), "{:.0%} of the typical sample’s"))
    elif depth.isna().all():
        found.append(_detection(geometry.X, members))
    if abs(_difference(missing, members)) >= LEAST_MISSING:
        found.append(_column(MISSING, missing, "{:.1%}"))
    return [column for column in found if column]


def genes_detected(X: Matrix) -> pd.Series:
    """Each sample's number of values that are not zero."""
    return pd.Series(np.asarray((X != 0).sum(axis=1)).ravel())


def _detection(X: Matrix, members: np.ndarray) -> Column | None:
    """Normalised counts have lost their totals, but a shallow sample still has more zeros."""
    genes = genes_detected(X)
    differs = abs(_difference(genes / X.shape[1], members)) >= LEAST_MISSING
    differs |= abs(_difference(np.log2(genes + 1), members)) >= LEAST_LOG2_RATIO
    enough = X.shape[1] >= FEWEST_COMPARED_GENES
    return _column(DETECTED, genes, "{:,.0f}") if differs and enough else None


def _difference(values: pd.Series, members: np.ndarray) -> float:
    if values[members].isna().all() or values[~members].isna().all():
        return 0.0
    return values[members].median() - values[~members].median()


def _column(name: str, values: pd.Series, style: str) -> Column | None:
    codes, steps = pd.factorize(values, sort=True)
    if len(steps) < 2:
        return None
    return Column(
        name, "technical", codes, lambda code: style.format(steps[code]), False, True, measured=True
    )


def _common_shift(geometry: Geometry, members: np.ndarray) -> pd.Series | None:
    """Each sample's mean level, if the group differs from the rest by little else."""
    sides = np.flatnonzero(members), np.flatnonzero(~members)
    X = geometry.X
    if sparse.issparse(X) or X.shape[1] < FEWEST_COMPARED_GENES or min(map(len, sides)) < 2:
        return None
    X = X[:, evenly(X.shape[1], MOST_GENES)] if X.shape[1] > MOST_GENES else X
    if X.min() >= 0 and X.max() > LARGEST_LOG:
        X = np.log2(X + 1)
    blocks = [X[side[evenly(len(side), MOST_ROWS)]] for side in sides]
    difference = blocks[0].mean(axis=0) - blocks[1].mean(axis=0)
    within = [block - block.mean(axis=1, keepdims=True) for block in blocks]
    noise = sum(block.var(axis=0, ddof=1).mean() / len(block) for block in within)
    # What is left of the genes' own differences once their sampling noise is taken off.
    own = max(difference.var() - noise, 0.1 * noise)
    shift = difference.mean() ** 2
    return pd.Series(X.mean(axis=1)) if shift > COMMON_SHIFT * (shift + own) else None
