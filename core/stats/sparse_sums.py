"""Summing and scaling the columns of a large sparse matrix. Sums are in double precision.

SciPy would first convert every stored value at once. Runs of rows that fit the processor's cache
are several times quicker, and need no second copy of the matrix.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

RUN_VALUES = 250_000


def row_runs(X: Any, rows: np.ndarray) -> Iterator[tuple[np.ndarray, sparse.csr_array]]:
    """The `rows` of a CSR matrix, a few at a time, each with a float64 copy of its values."""
    height = max(max(RUN_VALUES, 4 * X.shape[1]) * X.shape[0] // max(X.nnz, 1), 1)
    for start in range(0, len(rows), height):
        block = X[part := rows[start : start + height]]
        block.data = block.data.astype(np.float64, copy=False)
        yield part, block


def weighted_sums(weights: np.ndarray, X: Any) -> np.ndarray:
    """`weights @ X`, for a few rows of dense weights."""
    sums = np.zeros((len(weights), X.shape[1]))
    for rows, block in row_runs(sparse.csr_array(X), np.flatnonzero(weights.any(axis=0))):
        sums += weights[:, rows] @ block
    return sums


def scale_columns(X: sparse.csr_array, factors: np.ndarray) -> None:
    """Multiply each column by its factor, in place."""
    for run in (slice(start, start + RUN_VALUES) for start in range(0, X.nnz, RUN_VALUES)):
        X.data[run] *= factors.take(X.indices[run])


def with_own_values(X: sparse.csr_array, dtype: Any) -> sparse.csr_array:
    """A copy of the values alone. The places are shared, so no entry may be added or removed."""
    return sparse.csr_array((X.data.astype(dtype), X.indices, X.indptr), X.shape)


def class_runs(X: Any, codes: np.ndarray) -> Iterator[tuple[int, np.ndarray, sparse.csr_array]]:
    """As `row_runs`, each within one class, after its code. Rows of code -1 are left out."""
    X, order = sparse.csr_array(X), np.argsort(codes, kind="stable")
    for code, rows in enumerate(np.split(order, np.cumsum(np.bincount(codes + 1)))[1:-1]):
        for part, block in row_runs(X, rows):
            yield code, part, block


def class_sums(X: Any, codes: np.ndarray, n_classes: int, powers: int = 1) -> np.ndarray:
    """Powers x classes x genes: the sums of the values and, with two powers, of their squares."""
    sums = np.zeros((powers, n_classes, X.shape[1]))
    for code, rows, block in class_runs(X, codes):
        ones = np.ones(len(rows))
        sums[0, code] += ones @ block
        if powers == 2:
            block.sum_duplicates()
            np.square(block.data, out=block.data)
            sums[1, code] += ones @ block
    return sums
