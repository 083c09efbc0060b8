"""Least squares for all genes at once, with weights and gaps. Blocks cost no columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core.common.arrays import dense, evenly
from core.stats.contrasts import VARIANCE_FLOOR, class_moments
from core.stats.sparse_sums import weighted_sums

# A column with less than this share of its squares left is a mix of those before it.
ALIASED = 1e-10
# Pieces that fit the processor's cache.
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Model:
    """value ~ block + `columns`, which have full rank. The last `n_tested` are tested."""

    blocks: np.ndarray
    columns: np.ndarray
    n_tested: int = 1

    @property
    def residual_df(self) -> int:
        return len(self.blocks) - int(self.blocks.max()) - 1 - self.columns.shape[1]

    @cached_property
    def factors(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and R of the columns, centred within blocks."""
        return np.linalg.qr(centred_within(self.columns, self.blocks))

    def fitted(self, values: np.ndarray) -> np.ndarray:
        """What the model expects of complete, unweighted values."""
        basis = self.factors[0]
        expected = basis @ (basis.T @ values)
        means = averaging(self.blocks) @ values
        expected += means if len(means) == 1 else means[self.blocks]
        return expected


@dataclass(frozen=True)
class LinearFits:
    """Per gene. `coefficients` has a row per tested column, NaN where it cannot be estimated.

    `squares` is what the tested columns explain, on `rank` degrees of freedom. The last
    coefficient has variance `variance / weight`.
    """

    coefficients: np.ndarray
    weight: np.ndarray
    squares: np.ndarray
    rank: np.ndarray
    variance: np.ndarray
    df: np.ndarray
    varies: np.ndarray


def summing(groups: np.ndarray, weights: Any = 1.0, n_groups: int = 0) -> sparse.csr_array:
    """The matrix that adds up the rows of each group. Rows of group -1 are left out."""
    used = np.flatnonzero(groups >= 0)
    entries = np.broadcast_to(weights, groups.shape)[used]
    shape = max(groups.max() + 1, n_groups), len(groups)
    return sparse.csr_array((entries, (groups[used], used)), shape)


def averaging(groups: np.ndarray) -> sparse.csr_array:
    return summing(groups, 1 / np.bincount(groups + 1)[groups + 1])


def centred_within(columns: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    return columns - (averaging(blocks) @ columns)[blocks]


def independent_columns(columns: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Which columns are no mix of the blocks and the columns before them."""
    centred = centred_within(columns - columns[0], blocks)
    sizes = np.square(columns - columns[0]).sum(axis=0)
    products = (centred.T @ centred)[..., None]
    return _eliminate(products, sizes[:, None])[:, 0] > 0


def fit_model(X: Any, model: Model, weights: np.ndarray | None = None) -> LinearFits:
    """Each gene is fitted on its measured values. A sparse `X` has neither gaps nor weights."""
    if weights is None and (sparse.issparse(X) or not np.isnan(np.min(X))):
        return _fit_complete(X, model)
    size = model.columns.shape[1] + 1
    width = max(_CELLS_AT_ONCE // max(len(X), size**2 // 8), 32)
    pieces = [
        _fit_weighted(X[:, genes], model, None if weights is None else weights[:, genes])
        for genes in (slice(start, start + width) for start in range(0, X.shape[1], width))
    ]
    return LinearFits(*(np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True)))


def residual_effects(X: Any, model: Model, weights: np.ndarray | None, most: int) -> np.ndarray:
    """Independent residuals, scaled to a mean square of 1 for each gene. A gap adds nothing.

    Of more than `most` rows, that many are used, whole blocks at a time.
    """
    rows = np.argsort(model.blocks, kind="stable")
    small_blocks = len(rows) < 10 * (model.blocks.max() + 1)
    rows = rows[:most] if small_blocks else rows[evenly(len(rows), most)]
    blocks = np.unique(model.blocks[rows], return_inverse=True)[1]
    design = np.c_[summing(blocks).T.toarray(), centred_within(model.columns[rows], blocks)]
    design /= np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    basis, spreads, _ = np.linalg.svd(design)
    rank = int((spreads > 1e-8 * spreads[0]).sum())
    values = dense(X[rows])
    gaps = np.isnan(values)
    values = np.where(gaps, 0, values - np.nan_to_num(np.fmax.reduce(values, axis=0)))
    inside, holed = basis[:, :rank], np.flatnonzero(gaps.any(axis=0))
    for _ in range(30 if holed.size else 0):  # Gaps settle on their fitted values.
        part = values[:, holed]
        values[:, holed] = np.where(gaps[:, holed], inside @ (inside.T @ part), part)
    if weights is not None:
        values = (values - inside @ (inside.T @ values)) * np.sqrt(weights[rows])
    effects = basis[:, rank:].T @ values
    return effects / np.maximum(np.sqrt(np.mean(effects**2, axis=0)), 1e-8)


def _fit_complete(X: Any, model: Model) -> LinearFits:
    basis, triangle = model.factors
    moments, k = class_moments(X, model.blocks), model.n_tested
    origin = moments.means[np.argmax(moments.sizes)]
    varies = moments.within > (VARIANCE_FLOOR * origin) ** 2
    if sparse.issparse(X):
        effects = weighted_sums(basis.T, X)
    else:
        width = max(10 * _CELLS_AT_ONCE // len(X), 32)
        effects = np.hstack([basis.T @ X[:, i : i + width] for i in range(0, X.shape[1], width)])
    effects *= varies
    left = moments.within - np.square(effects).sum(axis=0)
    ones = np.ones(X.shape[1])
    return LinearFits(
        np.linalg.solve(triangle[-k:, -k:], effects[-k:]),
        ones * triangle[-1, -1] ** 2,
        np.square(effects[-k:]).sum(axis=0),
        ones * k,
        residual_variance(left, moments.within, ones * model.residual_df),
        ones * model.residual_df,
        varies,
    )


def _fit_weighted(X: np.ndarray, model: Model, weights: np.ndarray | None) -> tuple[Any, ...]:
    """Each gene's normal equations, in the orthonormal basis, where they are well conditioned."""
    (basis, triangle), k = model.factors, model.n_tested
    measured = ~np.isnan(X)
    origin = np.nan_to_num(np.fmax.reduce(X, axis=0)).astype(np.float64)
    values, in_blocks = X - origin, summing(model.blocks)
    if weights is None or not measured.all():
        values[~measured] = 0
        weights = measured * (1.0 if weights is None else weights)
    totals = in_blocks @ weights
    shares = 1 / np.where(totals > 0, totals, 1)
    values -= ((in_blocks @ (weights * values)) * shares)[model.blocks]
    weighted, p = weights * values, basis.shape[1]
    products = np.zeros((p + 1, p + 1, X.shape[1]))
    for j in range(p):
        products[j, j:p] = (basis[:, j:] * basis[:, [j]]).T @ weights
    sizes = np.einsum("jjg->jg", products)[:p].copy()
    if len(totals) == 1:
        sums = (basis.T @ weights)[:, None]
    else:
        sums = np.stack([summing(model.blocks, column) @ weights for column in basis.T])
    for j in range(p):
        products[j, j:p] -= np.einsum("bg,kbg->kg", sums[j] * shares, sums[j:])
    products[:p, p] = basis.T @ weighted
    products[p, p] = within = np.einsum("ij,ij->j", weighted, values)
    pivots = _eliminate(products, sizes + 1e-12 * weights.max(axis=0))
    inverses = np.divide(1, pivots[-k:], out=np.zeros_like(pivots[-k:]), where=pivots[-k:] > 0)
    solved = np.zeros_like(inverses)
    for j in reversed(range(k)):
        row = products[p - k + j, p - k :]
        solved[j] = (row[k] - (row[j + 1 : k] * solved[j + 1 :]).sum(axis=0)) * inverses[j]
    df = measured.sum(axis=0) - (totals > 0).sum(axis=0) - (pivots > 0).sum(axis=0)
    rank = (inverses > 0).sum(axis=0)
    return (
        np.where(rank > 0, np.linalg.solve(triangle[-k:, -k:], solved), np.nan),
        pivots[-1] * triangle[-1, -1] ** 2,
        (products[p - k : p, p] ** 2 * inverses).sum(axis=0),
        rank,
        residual_variance(products[p, p], within, df),
        df,
        within > (VARIANCE_FLOOR * origin) ** 2,
    )


def _eliminate(products: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Gaussian elimination in place, on upper triangles with genes last. Returns the pivots.

    A column with next to nothing left of its `sizes` is passed over, and has the pivot 0.
    """
    pivots = np.zeros_like(sizes)
    for j, size in enumerate(sizes):
        usable = products[j, j] > ALIASED * size
        pivots[j] = np.where(usable, products[j, j], 0)
        row = products[j, j + 1 :]
        products[j + 1 :, j + 1 :] -= (row * usable / np.where(usable, pivots[j], 1))[:, None] * row
    return pivots


def residual_variance(left: np.ndarray, within: np.ndarray, df: np.ndarray) -> np.ndarray:
    """What a perfect fit leaves is rounding error."""
    return np.where((df > 0) & (left > 1e-14 * within), left / np.maximum(df, 1), 0)
