"""Standardising the columns of a matrix, dense or sparse."""

from typing import Any

import numpy as np
from scipy import sparse

from core.common.limits import require_memory
from core.stats.contrasts import BLOCK_CELLS, class_moments
from core.stats.sparse_sums import scaled_columns

# A spread below this share of a column's level is rounding error, and must not be blown up.
FLAT = 1e-10


def standardised(X: Any, train: np.ndarray | None = None) -> Any:
    """Give each column mean 0 and standard deviation 1.

    Parameters
    ----------
    X : array or sparse matrix
        Samples x genes. A sparse matrix is scaled but not centred, so that it stays sparse.
    train : array of int, optional
        The rows that set each mean and deviation; by default all. For a dense `X` only.

    Returns
    -------
    array or sparse matrix
        A copy. A constant column becomes 0, and a missing value takes its column's mean.
    """
    values = standardise(X, np.result_type(X.dtype, np.float32), train)[0]
    if sparse.issparse(values):
        return sparse.csr_matrix(
            (values.data, values.indices.copy(), values.indptr.copy()), X.shape
        )
    return values


def z_scores(values: np.ndarray) -> np.ndarray:
    """In sample standard deviations of each gene's measured values; gaps stay gaps."""
    seen = ~np.isnan(values)
    unbiased = np.sqrt(np.maximum(seen.sum(axis=0) - 1, 0) / len(values))
    return np.where(seen, standardised(values) * unbiased, np.nan)


def standardise(X: Any, dtype: Any, train: np.ndarray | None = None) -> tuple[Any, np.ndarray, int]:
    """`standardised` values as `dtype`, each column's deviation, and the number of gaps.

    Sparse values may share their places with `X`.
    """
    if sparse.issparse(X):
        return _standardise_sparse(X, dtype)
    require_memory(X.size * np.dtype(dtype).itemsize, "Scaling the genes")
    flat = max(FLAT, 16 * np.finfo(np.result_type(X.dtype, np.float32)).eps.item())
    values, deviations, missing = np.empty(X.shape, dtype), np.empty(X.shape[1]), 0
    rows, width = slice(None) if train is None else train, max(BLOCK_CELLS // len(X), 128)
    for start in range(0, X.shape[1], width):
        genes = slice(start, start + width)
        block = X[:, genes].astype(np.float64)
        means, gaps = _centre(block, rows)
        seen = block[rows]
        spread = np.sqrt(np.einsum("ij,ij->j", seen, seen) / len(seen))
        level = np.abs(means) if train is None else np.abs(block + means).max(axis=0)
        deviations[genes] = np.where(spread > flat * level, spread, 0)
        np.multiply(block, _reciprocal(deviations[genes]), out=values[:, genes])
        missing += gaps
    return values, deviations, missing


def _centre(block: np.ndarray, rows: np.ndarray | slice) -> tuple[np.ndarray, int]:
    """Centre in place on `rows`, leaving 0 in the gaps; return the means and the number of gaps."""
    gaps = ~np.isfinite(block)
    if not gaps.any():
        block -= (means := block[rows].mean(axis=0))
        return means, 0
    block[gaps] = 0
    means = block[rows].sum(axis=0) / np.maximum((~gaps[rows]).sum(axis=0), 1)
    block -= means
    block[gaps] = 0
    return means, int(gaps.sum())


def _standardise_sparse(X: Any, dtype: Any) -> tuple[sparse.csr_array, np.ndarray, int]:
    require_memory(X.nnz * 16, "Scaling the genes")
    values = sparse.csr_array(X)
    gaps = np.empty(0, int)
    if not values.has_canonical_format or not np.isfinite(values.data.sum()):
        values = sparse.csr_array(values, dtype=dtype, copy=True)
        values.sum_duplicates()
        gaps = np.flatnonzero(~np.isfinite(values.data))
    if len(gaps):
        values.data[gaps] = 0
        seen = X.shape[0] - np.bincount(values.indices[gaps], minlength=X.shape[1])
        values.data[gaps] = (values.sum(axis=0) / np.maximum(seen, 1))[values.indices[gaps]]
    overall = class_moments(values, np.zeros(X.shape[0], dtype=np.intp))
    deviations = np.sqrt(overall.variances[0])
    return scaled_columns(values, _reciprocal(deviations).astype(dtype)), deviations, len(gaps)


def _reciprocal(deviations: np.ndarray) -> np.ndarray:
    return 1 / np.where(deviations > 0, deviations, np.inf)
