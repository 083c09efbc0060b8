"""Products with the centred matrix, which is never formed whole."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from core.common.threads import in_threads, sum_in_threads
from core.geometry.matrix import Profiles, slices
from core.stats.sparse_sums import row_runs, run_of

# Past this share of non-zero values, BLAS on dense blocks beats a sparse product.
DENSE_ENOUGH = 0.15


class Centred:
    """The profiles less their mean.

    Dense input is centred a block of rows at a time, in float64, so that a large offset costs
    no precision. Sparse input stays sparse, and the centring is applied to the product.
    """

    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles
        self.shape = n, genes = profiles.X.shape
        self.dtype = profiles.X.dtype
        self._sparse = sparse.issparse(profiles.X)
        self._thin = self._sparse and profiles.X.nnz < DENSE_ENOUGH * n * genes
        self._level = np.zeros(n) if profiles.level is None else profiles.level
        self._gain = np.ones(n) if profiles.gain is None else profiles.gain
        if self._sparse:
            total = sum_in_threads(lambda at: self._gain[at] @ self._run(at), row_runs(profiles.X))
            total -= self._gain @ self._level
        elif profiles.gain is None:
            total = profiles.X.sum(axis=0, dtype=np.float64)
        else:
            total = sum_in_threads(lambda rows: profiles.block(rows).sum(axis=0), self._runs())
        self.mean = total / n

    def scatter(self) -> np.ndarray:
        """Genes x genes inner products, each block's in the precision of the input."""

        def products(rows: slice) -> np.ndarray:
            block = self._block(rows).astype(self.dtype, copy=False)
            return block.T @ block

        # Tall blocks, or adding up their products would cost as much as forming them.
        return sum_in_threads(products, self._runs(least=2 * self.shape[1]))

    def scatter_times(self, directions: np.ndarray) -> np.ndarray:
        if self._thin:
            return self.transposed_times(self._sparse_times(directions))

        def product(rows: slice) -> np.ndarray:
            block = self._block(rows)
            return block.T @ (block @ directions.astype(block.dtype))

        return sum_in_threads(product, self._runs())

    def transposed_times(self, weights: np.ndarray) -> np.ndarray:
        if not self._sparse:
            return sum_in_threads(lambda at: self._block(at).T @ weights[at], self._runs())
        scaled = weights * self._gain[:, None]
        product = sum_in_threads(
            lambda rows: self._run(rows).T @ scaled[rows].astype(self.dtype), self._sparse_runs()
        )
        return product - self._level @ scaled - np.outer(self.mean, weights.sum(axis=0))

    def scores_and_lengths(self, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row along `directions`, and its squared length."""
        if self._thin:
            return self._sparse_times(directions), self._sparse_lengths()

        def measure(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            block = self._block(rows)
            return block @ directions.astype(block.dtype), np.einsum("ij,ij->i", block, block)

        scores, lengths = zip(*in_threads(measure, self._runs()), strict=True)
        return np.concatenate(scores, dtype=np.float64), np.concatenate(lengths, dtype=np.float64)

    def _block(self, rows: slice) -> np.ndarray:
        if self.profiles.gain is not None:
            block = self.profiles.block(rows)
            block -= self.mean
        elif self._sparse:
            # Sparse values have no large offset, so their own precision is enough.
            block = self._run(rows).toarray()
            block -= self.mean.astype(self.dtype)
        else:
            block = self.profiles.X[rows] - self.mean
        return block

    def _sparse_times(self, directions: np.ndarray) -> np.ndarray:
        weights = np.ascontiguousarray(directions, self.dtype)
        parts = in_threads(lambda rows: self._run(rows) @ weights, self._sparse_runs())
        product = np.concatenate(list(parts)) - np.outer(self._level, directions.sum(axis=0))
        return product * self._gain[:, None] - self.mean @ directions

    def _sparse_lengths(self) -> np.ndarray:
        def measure(rows: slice) -> np.ndarray:
            block = self._run(rows).astype(np.float64)
            return np.array([block.power(2).sum(axis=1), block @ self.mean])

        squares, along = np.hstack(list(in_threads(measure, row_runs(self.profiles.X))))
        squares -= self.shape[1] * self._level**2
        along -= self._level * self.mean.sum()
        return squares * self._gain**2 - 2 * along * self._gain + self.mean @ self.mean

    def _runs(self, least: int = 64) -> Iterator[slice]:
        """Of dense blocks that fit the processor's cache."""
        return slices(self.shape[0], 4 * self.shape[1], least)

    def _run(self, rows: slice) -> sparse.csr_array:
        return run_of(self.profiles.X, rows)

    def _sparse_runs(self) -> Iterator[slice]:
        """Long ones, since each adds a table of genes x directions to the total."""
        return slices(self.shape[0], self.profiles.X.nnz // self.shape[0] // 2)
