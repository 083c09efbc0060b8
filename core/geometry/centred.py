"""Products with the centred matrix, which is never formed whole."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from scipy import sparse

from core.geometry.matrix import Profiles, slices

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
        self._level = np.zeros(n) if profiles.level is None else profiles.level
        self._gain = np.ones(n) if profiles.gain is None else profiles.gain
        if self._sparse:
            total = sum(self._gain[rows] @ self.profiles.X[rows] for rows in self._sparse_runs())
            total -= self._gain @ self._level
        elif profiles.gain is None:
            total = profiles.X.sum(axis=0, dtype=np.float64)
        else:
            total = sum(profiles.block(rows).sum(axis=0) for rows in slices(n, genes))
        self.mean = total / n

    def blocks(self, least: int = 1) -> Iterator[np.ndarray]:
        for rows in slices(self.shape[0], self.shape[1], least):
            if self.profiles.gain is not None:
                block = self.profiles.block(rows)
                block -= self.mean
            elif self._sparse:
                # Sparse values have no large offset, so their own precision is enough.
                block = self.profiles.X[rows].toarray()
                block -= self.mean.astype(self.dtype)
            else:
                block = self.profiles.X[rows] - self.mean
            yield block

    def scatter(self) -> np.ndarray:
        """Genes x genes inner products, each block's in the precision of the input."""
        total = np.zeros((self.shape[1],) * 2)
        # Tall blocks, or adding up their products would cost as much as forming them.
        for block in self.blocks(least=3 * self.shape[1]):
            block = block.astype(self.dtype, copy=False)
            total += block.T @ block
        return total

    def scatter_times(self, directions: np.ndarray) -> np.ndarray:
        if self._sparse:
            return self.transposed_times(self._sparse_times(directions))
        return reduce(np.add, (block.T @ (block @ directions) for block in self.blocks()))

    def _sparse_times(self, directions: np.ndarray) -> np.ndarray:
        product = self.profiles.X @ directions.astype(self.dtype)
        product = product - np.outer(self._level, directions.sum(axis=0))
        return product * self._gain[:, None] - self.mean @ directions

    def transposed_times(self, weights: np.ndarray) -> np.ndarray:
        if not self._sparse:
            runs = zip(slices(*self.shape), self.blocks(), strict=True)
            return reduce(np.add, (block.T @ weights[rows] for rows, block in runs))
        scaled = weights * self._gain[:, None]
        product = self.profiles.X.T @ scaled.astype(self.dtype)
        return product - self._level @ scaled - np.outer(self.mean, weights.sum(axis=0))

    def scores_and_lengths(self, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row along `directions`, and its squared length."""
        if self._sparse and self.profiles.X.nnz < DENSE_ENOUGH * self.shape[0] * self.shape[1]:
            return self._sparse_times(directions), self._sparse_lengths()
        scores, lengths = [], []
        for block in self.blocks():
            scores.append(block @ directions.astype(block.dtype, copy=False))
            lengths.append(np.einsum("ij,ij->i", block, block))
        return np.concatenate(scores, dtype=np.float64), np.concatenate(lengths, dtype=np.float64)

    def _sparse_lengths(self) -> np.ndarray:
        squares, along = np.empty((2, self.shape[0]))
        for rows in self._sparse_runs():
            block = self.profiles.X[rows].astype(np.float64)
            squares[rows], along[rows] = block.power(2).sum(axis=1), block @ self.mean
        squares -= self.shape[1] * self._level**2
        along -= self._level * self.mean.sum()
        return squares * self._gain**2 - 2 * along * self._gain + self.mean @ self.mean

    def _sparse_runs(self) -> Iterator[slice]:
        return slices(self.shape[0], self.profiles.X.nnz // self.shape[0])
