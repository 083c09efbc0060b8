"""The standardised matrix, and all that rankings need from it before any label is read."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core.common.errors import InputError
from core.common.limits import require_memory
from core.geometry import Geometry
from core.geometry.memo import Memo
from core.stats.contrasts import class_moments

# Past this many cells a sparse matrix stays sparse and a dense one is held in single precision.
LARGE_CELLS = 10_000_000
# Blocks that fit the processor's cache.
_BLOCK_CELLS = 60_000
_FLAT = 1e-12


class StandardGenes:
    """Genes scaled to deviation 1, with missing values set to the gene's mean.

    `values` is centred when dense, and left uncentred when sparse so that it stays so. No score
    depends on a gene's origin, so the same arithmetic serves both.
    """

    values: Any

    def __init__(self, X: Any) -> None:
        X = as_matrix(X)
        self.n, self.n_genes = X.shape
        standardise = _standardise_sparse if sparse.issparse(X) else _standardise_dense
        self.values, self.deviations, self.missing = standardise(X)
        self.constant = self.deviations == 0
        self.memo = Memo()

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.values)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.missing:
            notes.append(f"Missing values ({self.missing:,}) were set to their gene's mean.")
        if constant := int(self.constant.sum()):
            notes.append(f"Genes that never vary ({constant:,}) rank last.")
        return tuple(notes)

    def columns(self, genes: Any) -> np.ndarray:
        """The chosen genes, dense and centred."""
        block = self.values[:, genes]
        if sparse.issparse(block):
            block = block.toarray()
            block -= block.mean(axis=0)
        return block

    def graph(self, k: int) -> sparse.csr_array:
        return self.memo.get(("graph", k), lambda: self.geometry.graph(k))

    def smoothness(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each gene's roughness on the k-neighbour graph, and its degree-weighted variance."""

        def measure() -> tuple[np.ndarray, np.ndarray]:
            graph = self.graph(k)
            return self.roughness(graph), self.weighted_variance(graph.sum(axis=1))

        return self.memo.get(("smoothness", k), measure)

    def roughness(self, graph: sparse.csr_array) -> np.ndarray:
        """fᵀL(W)f for every gene f: the weighted sum of squared differences along edges."""
        degrees = graph.sum(axis=1)
        # One triangle, doubled, has the same quadratic form at half the cost.
        halved = sparse.diags_array(degrees) - 2 * sparse.triu(graph)
        laplacian = sparse.csr_array(halved, dtype=self.values.dtype)
        total = np.zeros(self.n_genes)
        for rows, block in self.row_blocks(np.flatnonzero(degrees)):
            total += _column_products(laplacian[rows] @ self.values, block)
        return np.maximum(total, 0)

    def weighted_variance(self, weights: np.ndarray) -> np.ndarray:
        """V(f, d) for every gene f: Σ dᵢ (fᵢ − f̄)² around the d-weighted mean."""
        sums, squares = np.zeros((2, self.n_genes))
        for rows, block in self.row_blocks(np.flatnonzero(weights)):
            sums += weights[rows] @ block
            squares += weights[rows] @ (block * block)
        variance = squares - sums**2 / (weights.sum() or 1)
        return np.where(variance > 100 * np.finfo(self.values.dtype).eps * squares, variance, 0)

    @cached_property
    def tertiles(self) -> np.ndarray:
        """Two cuts per gene; a value's level is the number of cuts strictly below it."""
        positions = [(self.n - 1) // 3, 2 * (self.n - 1) // 3, self.n - 1]
        order_statistics = _sparse_order if sparse.issparse(self.values) else _dense_order
        *cuts, highest = order_statistics(self.values, positions)
        # A gene clipped at its ceiling in most samples would otherwise have a single level.
        return np.minimum(cuts, np.nextafter(highest, -np.inf))

    def row_blocks(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, Any]]:
        """The given sorted rows, a few at a time, so that temporaries stay small."""
        stored_per_row = max(self.values.size // self.n, 1)
        height = max(_BLOCK_CELLS // stored_per_row, 256 if sparse.issparse(self.values) else 8)
        for start in range(0, len(rows), height):
            part = rows[start : start + height]
            unbroken = part[-1] - part[0] == len(part) - 1
            yield part, self.values[slice(part[0], part[-1] + 1) if unbroken else part]


def as_matrix(X: Any) -> Any:
    try:
        X = X if sparse.issparse(X) else np.asarray(X)
        X = X if X.dtype.kind in "fiub" else X.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError("The matrix holds values that are not numbers.") from None
    if X.ndim != 2 or X.shape[0] < 2 or X.shape[1] < 1:
        raise InputError(
            f"Ranking needs a matrix of at least 2 samples by 1 gene; its shape is {X.shape}."
        )
    if not sparse.issparse(X):
        return X
    return X if X.shape[0] * X.shape[1] > LARGE_CELLS else X.toarray()


def _standardise_dense(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    dtype = np.dtype(np.float32 if X.size > LARGE_CELLS else np.float64)
    require_memory(X.size * dtype.itemsize, "Ranking the genes")
    values = np.empty(X.shape, dtype)
    deviations = np.empty(X.shape[1])
    missing = 0
    width = max(_BLOCK_CELLS // len(X), 128)
    for start in range(0, X.shape[1], width):
        genes = slice(start, start + width)
        block = X[:, genes].astype(np.float64)
        means, gaps = _centre(block)
        spread = np.sqrt(np.einsum("ij,ij->j", block, block) / len(X))
        deviations[genes] = np.where(spread > _FLAT * np.abs(means), spread, 0)
        np.multiply(block, _reciprocal(deviations[genes]), out=values[:, genes])
        missing += gaps
    return values, deviations, missing


def _centre(block: np.ndarray) -> tuple[np.ndarray, int]:
    """Centre in place, leaving 0 in the gaps; return the means and the number of gaps."""
    gaps = ~np.isfinite(block)
    if not gaps.any():
        block -= (means := block.mean(axis=0))
        return means, 0
    block[gaps] = 0
    means = block.sum(axis=0) / np.maximum(len(block) - gaps.sum(axis=0), 1)
    block -= means
    block[gaps] = 0
    return means, int(gaps.sum())


def _standardise_sparse(X: Any) -> tuple[sparse.csr_array, np.ndarray, int]:
    require_memory(X.nnz * 16, "Ranking the genes")
    values = sparse.csr_array(X, dtype=np.float32, copy=True)
    values.sum_duplicates()
    gaps = np.flatnonzero(~np.isfinite(values.data))
    if len(gaps):
        values.data[gaps] = 0
        seen = X.shape[0] - np.bincount(values.indices[gaps], minlength=X.shape[1])
        values.data[gaps] = (values.sum(axis=0) / np.maximum(seen, 1))[values.indices[gaps]]
    overall = class_moments(values, np.zeros(X.shape[0], dtype=np.intp))
    deviations = np.sqrt(overall.variances[0])
    values.data *= _reciprocal(deviations).astype(np.float32)[values.indices]
    return values, deviations, len(gaps)


def _column_products(first: Any, second: Any) -> np.ndarray:
    if sparse.issparse(first):
        return (first * second).sum(axis=0)
    return np.einsum("ij,ij->j", first, second)


def _reciprocal(deviations: np.ndarray) -> np.ndarray:
    return 1 / np.where(deviations > 0, deviations, np.inf)


def _dense_order(values: np.ndarray, positions: list[int]) -> np.ndarray:
    width = max(_BLOCK_CELLS // len(values), 32)
    blocks = (values[:, start : start + width].T for start in range(0, values.shape[1], width))
    return np.vstack([np.sort(np.ascontiguousarray(b))[:, positions] for b in blocks]).T


def _sparse_order(values: sparse.csr_array, positions: list[int]) -> np.ndarray:
    by_gene = values.tocsc()
    found = np.zeros((len(positions), values.shape[1]), values.dtype)
    for gene, stored in enumerate(np.split(by_gene.data, by_gene.indptr[1:-1])):
        stored = np.sort(stored)
        negatives, zeros = np.searchsorted(stored, 0), values.shape[0] - len(stored)
        for row, position in enumerate(positions):
            if position < negatives:
                found[row, gene] = stored[position]
            elif position >= negatives + zeros:
                found[row, gene] = stored[position - zeros]
    return found
