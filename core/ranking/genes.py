"""The standardised matrix, and all that rankings need from it before any label is read."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core.common.errors import InputError
from core.common.threads import in_threads, total
from core.geometry import Geometry
from core.geometry.memo import Memo
from core.stats.contrasts import BLOCK_CELLS, Moments, class_moments
from core.stats.scaling import standardise
from core.stats.sparse_sums import scaled_columns

# Past this many cells a sparse matrix stays sparse and a dense one is held in single precision.
LARGE_CELLS = 10_000_000


class StandardGenes:
    """Genes scaled to deviation 1, with missing values set to the gene's mean.

    `values` is centred when dense, and left uncentred when sparse so that it stays so. No score
    depends on a gene's origin, so the same arithmetic serves both.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix
        Samples x genes, with NaN for gaps.
    """

    values: Any

    def __init__(self, X: Any) -> None:
        X = as_matrix(X)
        self.n, self.n_genes = X.shape
        dtype = np.float32 if self.n * self.n_genes > LARGE_CELLS else np.float64
        self.values, self.deviations, self.missing = standardise(X, dtype)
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

    def moments(self, codes: np.ndarray) -> Moments:
        return class_moments(self.values, codes)

    def products(self, targets: np.ndarray) -> np.ndarray:
        """Targets x genes: each gene's inner product with each centred column of `targets`."""
        return targets.T.astype(self.values.dtype) @ self.values

    def principal_coordinates(self, weights: np.ndarray, count: int) -> np.ndarray:
        """The samples on the leading axes, once each gene is multiplied by its weight."""
        weights = weights.astype(self.values.dtype)
        scaled = scaled_columns if sparse.issparse(self.values) else np.multiply
        return Geometry(scaled(self.values, weights)).principal_coordinates(count)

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

        def measure(rows: np.ndarray, block: Any) -> np.ndarray:
            return _column_products(laplacian[rows] @ self.values, block)

        return np.maximum(self.sum_over(np.flatnonzero(degrees), measure), 0)

    def weighted_variance(self, weights: np.ndarray) -> np.ndarray:
        """V(f, d) for every gene f: Σ dᵢ (fᵢ − f̄)² around the d-weighted mean."""

        def measure(rows: np.ndarray, block: Any) -> np.ndarray:
            return np.array([weights[rows] @ block, weights[rows] @ (block * block)])

        sums, squares = self.sum_over(np.flatnonzero(weights), measure)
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

    def sum_over(
        self, rows: np.ndarray, measure: Callable[[np.ndarray, Any], np.ndarray]
    ) -> np.ndarray:
        """`measure(part, its values)` over sorted `rows`, in parts that keep temporaries small."""
        values, is_sparse = self.values, sparse.issparse(self.values)
        height = max(BLOCK_CELLS // max(values.size // self.n, 1), 256 if is_sparse else 8)

        def of(part: np.ndarray) -> np.ndarray:
            unbroken = len(part) and part[-1] - part[0] == len(part) - 1
            return measure(part, values[slice(part[0], part[-1] + 1) if unbroken else part])

        parts = np.split(rows, range(height, len(rows), height))
        return total((in_threads if is_sparse else map)(of, parts))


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


def _column_products(first: Any, second: Any) -> np.ndarray:
    if sparse.issparse(first):
        return (first * second).sum(axis=0)
    return np.einsum("ij,ij->j", first, second)


def _dense_order(values: np.ndarray, positions: list[int]) -> np.ndarray:
    width = max(BLOCK_CELLS // len(values), 32)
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
