"""Class means, variances and one-against-rest t-statistics, for all classes and genes at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core.samples.labels import UNLABELLED
from core.stats.sparse_sums import class_sums

# A spread this far below a gene's total variance is rounding error. Flooring there keeps a gene
# that separates its classes perfectly finite, and first.
VARIANCE_FLOOR = 1e-12
# Blocks that fit the processor's cache.
BLOCK_CELLS = 60_000


@dataclass(frozen=True)
class Moments:
    """`sizes` per class; `means` and `variances` (divisor n) are classes x genes."""

    sizes: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @cached_property
    def offsets(self) -> np.ndarray:
        """Class means minus the mean of all labelled samples; exactly 0 for a constant gene."""
        shifted = self.means - self.means[np.argmax(self.sizes)]
        return shifted - self.sizes @ shifted / self.sizes.sum()

    @property
    def within(self) -> np.ndarray:
        """Each gene's sum of squares around the class means."""
        return self.sizes @ self.variances

    @property
    def between(self) -> np.ndarray:
        """Each gene's sum of squares between the class means."""
        return self.sizes @ self.offsets**2

    def rest(self) -> "Moments":
        """Row c describes the labelled samples outside class c."""
        own = self.sizes[:, None]
        others = np.maximum(self.sizes.sum() - own, 1)
        offsets = self.offsets
        rest_offsets = -own * offsets / others
        squares = own * (self.variances + offsets**2)
        variances = (squares.sum(axis=0) - squares) / others - rest_offsets**2
        means = self.means - offsets + rest_offsets
        return Moments(self.sizes.sum() - self.sizes, means, np.maximum(variances, 0))


def class_moments(X: Any, codes: np.ndarray, n_classes: int | None = None) -> Moments:
    """Moments of finite `X` (dense or sparse) by class code, skipping unlabelled rows.

    The cost is one pass over the labelled rows, however many classes there are.
    """
    sizes = np.bincount(codes[codes != UNLABELLED], minlength=n_classes or 0)
    if sparse.issparse(X):
        return Moments(sizes, *_sparse_moments(X, codes, sizes))
    means, variances = np.zeros((2, len(sizes), X.shape[1]))
    for code in np.flatnonzero(sizes):
        means[code], variances[code] = _dense_moments(X, np.flatnonzero(codes == code))
    return Moments(sizes, means, variances)


def _dense_moments(X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In one pass. Measured from the first row, a high level costs no precision."""
    origin = X[rows[0]].astype(np.float64)
    sums, squares = np.zeros((2, X.shape[1]))
    height = max(BLOCK_CELLS // X.shape[1], 4)
    for start in range(1, len(rows), height):
        block = X[rows[start : start + height]].astype(np.float64, copy=False)
        block -= origin
        ones = np.ones(len(block))
        sums += ones @ block
        squares += ones @ np.square(block, out=block)
    shift = sums / len(rows)
    return origin + shift, np.maximum(squares / len(rows) - shift**2, 0)


def _sparse_moments(X: Any, codes: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    means, squares = class_sums(X, codes, len(sizes), powers=2) / np.maximum(sizes, 1)[:, None]
    variances = squares - means**2
    variances[variances < VARIANCE_FLOOR * squares] = 0
    # Rounding must not tell apart the class means of a constant gene.
    reference = means[np.argmax(sizes)]
    same = np.abs(means - reference) < VARIANCE_FLOOR * np.abs(reference)
    return np.where(same, reference, means), variances


def t_statistics(moments: Moments) -> np.ndarray:
    """Signed t of each class against the rest, classes x genes; 0 where nothing varies."""
    rest = moments.rest()
    own, others = np.maximum(moments.sizes, 1)[:, None], np.maximum(rest.sizes, 1)[:, None]
    total = moments.sizes.sum()
    difference = moments.offsets * (total / others) * (moments.sizes > 0)[:, None]
    floor = VARIANCE_FLOOR * (moments.within + moments.between) / total
    error = np.sqrt(np.maximum(moments.variances / own + rest.variances / others, floor))
    return np.divide(difference, error, out=np.zeros_like(error), where=error > 0)


def round_robin(scores: np.ndarray) -> np.ndarray:
    """All genes in order: each row's best, then each row's second best, and so on.

    Larger scores are better. A gene stands where it first comes up; ties go to the earlier gene.
    """
    queue = _descending(scores).T.ravel()
    turns = np.arange(len(queue))
    first_turn = np.full(scores.shape[1], len(queue))
    np.minimum.at(first_turn, queue, turns)
    return queue[first_turn[queue] == turns]


def _descending(scores: np.ndarray) -> np.ndarray:
    """A stable argsort of each row, largest first, at a tenth of the cost of NumPy's.

    Each gene's position replaces the last bits of its score, so a plain sort carries it along.
    """
    position_mask = (1 << scores.shape[1].bit_length()) - 1
    keys = np.subtract(0.0, scores, dtype=np.float64).view(np.int64)
    keys ^= (keys >> 63) & np.iinfo(np.int64).max
    keys &= ~position_mask
    keys |= np.arange(scores.shape[1])
    keys.sort(axis=1)
    return keys & position_mask


def order_by_t(X: Any, codes: np.ndarray) -> np.ndarray:
    """All genes, best first, by |t| on the labelled rows; classes take turns if over two."""
    moments = class_moments(X, codes)
    strength = np.abs(t_statistics(moments))[moments.sizes > 0]
    return round_robin(strength[:1] if len(strength) == 2 else strength)
