"""The samples x genes matrix as a geometry reads it: checked, and a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.common.arrays import dense
from core.common.errors import InputError

# A NumPy array of float32 or float64, or a SciPy CSR matrix.
Matrix = Any

BLOCK_VALUES = 2**21
# A sample whose spread is below this share of its mean varies by rounding error only.
FLAT = 1e-14


def checked_matrix(X: Any) -> Matrix:
    """`X` as floats, copied only if it is not floats already."""
    try:
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        if X.dtype not in (np.float32, np.float64):
            X = X.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError("The matrix must hold only numbers, in rows of equal length.") from None
    if X.ndim != 2 or X.shape[0] < 2 or X.shape[1] < 1:
        raise InputError(
            f"A matrix of at least 2 samples (rows) and 1 gene is needed, not of shape {X.shape}."
        )
    with np.errstate(all="ignore"):
        row_sums = X @ np.ones(X.shape[1], X.dtype)
    if unusable := np.count_nonzero(~np.isfinite(row_sums)):
        raise InputError(
            f"{unusable:,} of the {X.shape[0]:,} samples have missing or infinite values. "
            "Fill or drop them first, as the default preparation does."
        )
    return X


def slices(count: int, values_each: int, least: int = 1) -> Iterator[slice]:
    """Cut `count` rows or columns into runs of about `BLOCK_VALUES` values."""
    step = max(least, BLOCK_VALUES // max(values_each, 1))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def _level_and_length(block: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean, and its length about that mean."""
    n, genes = block.shape
    level = block.sum(axis=1) / genes
    if sparse.issparse(block):
        block.sum_duplicates()
        stored = np.diff(block.indptr)
        row = np.arange(n).repeat(stored)
        squares = np.bincount(row, (block.data - level[row]) ** 2, n) + (genes - stored) * level**2
    else:
        block -= level[:, None]
        squares = np.einsum("ij,ij->i", block, block)
    return level, np.sqrt(squares)


@dataclass(frozen=True)
class Profiles:
    """The points whose Euclidean geometry is wanted: `(X - level) * gain`, row by row.

    For correlation each row is centred and has unit length, so that a squared distance is
    2(1 - r). For Euclidean distance `level` and `gain` are None and the points are `X`.
    """

    X: Matrix
    level: np.ndarray | None = None
    gain: np.ndarray | None = None

    @classmethod
    def standardised(cls, X: Matrix) -> "Profiles":
        n, genes = X.shape
        level, length = np.empty((2, n))
        for rows in slices(n, X.size // n):
            level[rows], length[rows] = _level_and_length(X[rows].astype(np.float64))
        length[length <= FLAT * np.sqrt(genes) * np.abs(level)] = 0
        return cls(X, level, np.divide(1, length, out=np.zeros_like(length), where=length > 0))

    @property
    def flat(self) -> np.ndarray:
        """Positions of the samples that have no correlation, because no gene differs."""
        return np.empty(0, int) if self.gain is None else np.flatnonzero(self.gain == 0)

    def take(self, rows: np.ndarray) -> "Profiles":
        if self.level is None or self.gain is None:
            return Profiles(self.X[rows])
        return Profiles(self.X[rows], self.level[rows], self.gain[rows])

    def block(self, rows: Any = slice(None), genes: slice | None = None) -> np.ndarray:
        block = dense(self.X[rows] if genes is None else self.X[rows, genes])
        if self.level is not None and self.gain is not None:
            block -= self.level[rows, None]
            block *= self.gain[rows, None]
        return block

    def fingerprints(self, rows: np.ndarray) -> np.ndarray:
        """One number per sample that depends on its values alone, and not on its position."""
        weights = np.random.default_rng(0).standard_normal(self.X.shape[1])
        parts = slices(len(rows), len(weights))
        return np.concatenate([(self.block(rows[part]) * weights).sum(axis=1) for part in parts])
