"""Every gene's AUC for a group: the chance that a member's value exceeds another sample's."""

from typing import Any

import numpy as np
from scipy import sparse

from core.stats.inference import mann_whitney_u

# With this many on each side, an AUC's standard error is under 0.01.
MOST_PER_SIDE = 2000
_CELLS_AT_ONCE = 130_000


def gene_auc(X: Any, inside: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Ties count half, missing values not at all, and only pairs from one batch are compared."""
    wins, pairs = np.zeros((2, X.shape[1]))
    chosen = subsample(inside, MOST_PER_SIDE)
    for batch in np.intersect1d(batches[chosen & inside], batches[chosen & ~inside]):
        rows = np.flatnonzero(chosen & (batches == batch))
        count = _count_sparse if sparse.issparse(X) else _count_dense
        batch_wins, batch_pairs = count(X, rows, inside[rows])
        wins += batch_wins
        pairs += batch_pairs
    return np.divide(wins, pairs, out=np.full_like(wins, np.nan), where=pairs > 0)


def subsample(inside: np.ndarray, most: int) -> np.ndarray:
    """A mask of at most `most` random rows of each side."""
    chosen = np.zeros(len(inside), dtype=bool)
    for side in (inside, ~inside):
        chosen[np.random.default_rng(0).permutation(np.flatnonzero(side))[:most]] = True
    return chosen


def _count_dense(X: np.ndarray, rows: np.ndarray, inside: np.ndarray) -> np.ndarray:
    counts = np.empty((2, X.shape[1]))
    width = max(_CELLS_AT_ONCE // len(rows), 32)
    for start in range(0, X.shape[1], width):
        genes = slice(start, start + width)
        counts[:, genes] = mann_whitney_u(X[rows, genes].T, inside)
    return counts


def _count_sparse(X: Any, rows: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Only stored values are sorted. What the zeros add follows from the others' signs."""
    own, other = _Stored(X[rows[inside]]), _Stored(X[rows[~inside]])
    wins = own.positive * other.zeros + own.zeros * (other.negative + other.zeros / 2)
    # Genes with about as many stored values go together, so that little is padded.
    lengths = own.lengths + other.lengths
    order, start = np.argsort(-lengths), 0
    while start < np.count_nonzero(lengths):
        genes = order[start : start + max(_CELLS_AT_ONCE // lengths[order[start]], 1)]
        sides = own.padded(genes), other.padded(genes)
        is_own = np.repeat([True, False], [side.shape[1] for side in sides])
        wins[genes] += mann_whitney_u(np.hstack(sides), is_own)[0]
        start += len(genes)
    return np.array([wins, own.measured * other.measured])


class _Stored:
    """One side of a sparse matrix, gene by gene."""

    def __init__(self, X: Any) -> None:
        self._genes = genes = sparse.csr_array(X.T)
        genes.sum_duplicates()
        genes.eliminate_zeros()
        self.lengths = np.diff(genes.indptr).astype(np.int64)
        self.zeros = X.shape[0] - self.lengths
        self.negative, missing = self._count(genes.data < 0), self._count(np.isnan(genes.data))
        self.positive, self.measured = self.lengths - self.negative - missing, X.shape[0] - missing

    def padded(self, genes: np.ndarray) -> np.ndarray:
        """A row of stored values for each of `genes`, filled up with NaN."""
        lengths, values = self.lengths[genes], self._genes[genes].data
        block = np.full((len(genes), lengths.max()), np.nan, np.result_type(values, np.float32))
        block[np.arange(lengths.max()) < lengths[:, None]] = values
        return block

    def _count(self, chosen: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(np.flatnonzero(chosen), self._genes.indptr))
