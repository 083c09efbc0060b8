"""Passes over the stored values of a large sparse matrix. Sums are in double precision.

SciPy would first convert every stored value at once, on one thread. Runs of rows that fit the
processor's cache are several times quicker, need no second copy of the matrix, and can be shared
among threads.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from core.common.threads import in_threads, run_in_threads

RUN_VALUES = 500_000


def row_runs(X: Any, count: int | None = None) -> Iterator[slice]:
    """Cut the rows of a CSR matrix, or `count` of them, into runs that fit the cache."""
    count = X.shape[0] if count is None else count
    height = max(max(RUN_VALUES, 4 * X.shape[1]) * X.shape[0] // max(X.nnz, 1), 1)
    return (slice(start, min(start + height, count)) for start in range(0, count, height))


def stored(X: Any, rows: slice) -> slice:
    """Where a run's values are in `X.data`."""
    return slice(X.indptr[rows.start], X.indptr[rows.stop])


def run_of(X: Any, rows: slice) -> sparse.csr_array:
    """`X[rows]` in the memory of `X`. SciPy's constructor would copy so small a part."""
    run, values = sparse.csr_array((rows.stop - rows.start, X.shape[1])), stored(X, rows)
    run.data, run.indices = X.data[values], X.indices[values]
    run.indptr = X.indptr[rows.start : rows.stop + 1] - values.start
    return run


def weighted_sums(weights: np.ndarray, X: Any) -> np.ndarray:
    """`weights @ X`, for a few rows of dense weights."""
    codes = np.where(weights.any(axis=0), 0, -1)
    return sums_by_class(X, codes, (len(weights), 1), lambda at, run: weights[:, at] @ run)[:, 0]


def class_sums(X: Any, codes: np.ndarray, n_classes: int, powers: int = 1) -> np.ndarray:
    """Powers x classes x genes: the sums of the values and, with two powers, of their squares."""

    def measure(_: np.ndarray, run: sparse.csr_array) -> np.ndarray:
        if powers == 2:
            run.sum_duplicates()
        return power_sums(run, powers)

    return sums_by_class(X, codes, (powers, n_classes), measure)


def power_sums(run: sparse.csr_array, powers: int = 2) -> np.ndarray:
    """Powers x genes, for a run that stores each value once."""
    by_gene, ones = run.T, np.ones(run.shape[0])
    by_gene.data = by_gene.data.astype(np.float64)
    sums = [by_gene @ ones]
    if powers == 2:
        np.square(by_gene.data, out=by_gene.data)
        sums.append(by_gene @ ones)
    return np.array(sums)


def sums_by_class(
    X: Any,
    codes: np.ndarray,
    shape: tuple[int, int],
    measure: Callable[[np.ndarray, sparse.csr_array], np.ndarray],
) -> np.ndarray:
    """Measures x classes x genes, where `shape` gives the first two. Code -1 is left out.

    `measure(rows, run)` gives measures x genes for a copy of some rows of one class.
    """
    X, order = sparse.csr_array(X), np.argsort(codes, kind="stable")
    classes = np.split(order, np.cumsum(np.bincount(codes + 1)))[1:-1]
    runs = [rows[run] for rows in classes for run in row_runs(X, len(rows))]
    sums = np.zeros((*shape, X.shape[1]))
    for rows, part in zip(runs, in_threads(lambda at: measure(at, X[at]), runs), strict=True):
        sums[:, codes[rows[0]]] += part
    return sums


def scaled_columns(X: Any, factors: np.ndarray) -> sparse.csr_array:
    """Each column times its factor, in the factors' precision. The places are shared with `X`."""
    data = np.empty(X.nnz, factors.dtype)

    def scale(rows: slice) -> None:
        at = stored(X, rows)
        np.multiply(X.data[at], factors.take(X.indices[at], mode="clip"), out=data[at])

    run_in_threads(scale, row_runs(X))
    return sparse.csr_array((data, X.indices, X.indptr), X.shape)


def take_columns(X: Any, genes: np.ndarray) -> sparse.csr_matrix:
    """`X[:, genes]` for rising `genes`."""
    wanted, starts = np.zeros(X.shape[1], bool), np.zeros_like(X.indptr)
    wanted[genes] = True
    numbers, runs = (np.cumsum(wanted) - 1).astype(X.indices.dtype), list(row_runs(X))

    def choose(rows: slice) -> np.ndarray:
        return np.packbits(wanted.take(X.indices[stored(X, rows)], mode="clip"))

    choices = list(in_threads(choose, runs))
    offsets = np.cumsum([0, *(int(np.bitwise_count(bits).sum()) for bits in choices)])
    data, indices = np.empty(offsets[-1], X.dtype), np.empty(offsets[-1], X.indices.dtype)

    def copy(number: int) -> None:
        rows, at = runs[number], slice(*offsets[number : number + 2])
        run, kept = run_of(X, rows), np.flatnonzero(np.unpackbits(choices[number]).view(bool))
        run.data.take(kept, out=data[at], mode="clip")
        numbers.take(run.indices.take(kept, mode="clip"), out=indices[at], mode="clip")
        starts[1:][rows] = at.start + kept.searchsorted(run.indptr[1:])

    run_in_threads(copy, range(len(runs)))
    return sparse.csr_matrix((data, indices, starts), (X.shape[0], len(genes)))
