"""Each gene's rank within its own sample, which no log, depth or other sample can change."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from core.prediction.transfer.matching import Columns

# Ranks are cut into this many steps, so that a table turns them into scores. One more marks a gap.
STEPS = GAP = 4096
SHARES = (np.arange(STEPS) + 0.5) / STEPS
NORMAL_SCORES = np.append(ndtri(SHARES), np.nan)
# Blocks of this many values stay in the processor's cache.
_BLOCK_CELLS = 200_000
_SPARSE_ROWS = 4096
_LARGEST = np.finfo(np.float32).max


def rank_blocks(X: Any, columns: Columns, rows: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """Steps from 0 to `STEPS` - 1, or `GAP`, for a few samples at a time."""
    rows = np.arange(X.shape[0]) if rows is None else rows
    size = max(1, _BLOCK_CELLS // len(columns.flat))
    if not sparse.issparse(X):
        X = np.asarray(X)
        for at in range(0, len(rows), size):
            yield rank_steps(_brightest(_gathered(X, rows[at : at + size], columns.flat), columns))
        return
    X = X.tocsr()
    for first in range(0, len(rows), _SPARSE_ROWS):
        part = X[rows[first : first + _SPARSE_ROWS]][:, columns.flat]
        for at in range(0, part.shape[0], size):
            yield rank_steps(_brightest(part[at : at + size].toarray(), columns))


def normal_scores(X: Any, columns: Columns, rows: np.ndarray | None = None) -> np.ndarray:
    """Ranks as standard normal quantiles, with NaN for a gap."""
    table = NORMAL_SCORES.astype(np.float32)
    return np.vstack([table[steps] for steps in rank_blocks(X, columns, rows)])


def rank_steps(values: np.ndarray) -> np.ndarray:
    """Tied values share their middle rank. A value that is not finite is a gap."""
    gaps = ~np.isfinite(values)
    values = np.clip(values, -_LARGEST, _LARGEST).astype(np.float32, copy=False)
    measured = np.full((len(values), 1), values.shape[1])
    if has_gaps := gaps.any():
        values[gaps] = np.inf
        measured = np.maximum(measured - gaps.sum(axis=1, keepdims=True), 1)
    mostly_zero = 3 * np.count_nonzero(values != 0) < values.size
    doubled = _doubled_around_zero(values) if mostly_zero else _doubled_ranks(values)
    steps = (doubled * (STEPS / 2 / measured)).astype(np.intp)
    if has_gaps:
        steps[gaps] = GAP
    return steps


def _doubled_ranks(values: np.ndarray) -> np.ndarray:
    """Twice the number of lower values in the row, plus the number of equal ones."""
    n, width = values.shape
    # One sort of (value, column) packed in an integer is several times quicker than an argsort.
    bits = (values + np.float32(0)).view(np.int32)
    packed = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64, order="C")
    packed <<= 32
    packed |= np.arange(n * width).reshape(n, width)
    packed.sort(axis=1)
    places, ordered = (packed & 0xFFFFFFFF).ravel(), packed >> 32
    starts = np.ones((n, width), dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=starts[:, 1:])
    edges = np.append(np.flatnonzero(starts), n * width)
    doubled = np.empty(n * width, dtype=np.int64)
    doubled[places] = np.repeat(edges[:-1] + edges[1:], np.diff(edges))
    return doubled.reshape(n, width) - 2 * width * np.arange(n)[:, None]


def _doubled_around_zero(values: np.ndarray) -> np.ndarray:
    """The same, sorting only what is not zero."""
    n, width = values.shape
    places = np.flatnonzero(values != 0)
    rows, kept = places // width, values.ravel()[places]
    counts = np.bincount(rows, minlength=n)
    slots = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    packed = np.full((n, max(counts.max(), 1)), np.inf, dtype=np.float32)
    packed[rows, slots] = kept
    zeros, negatives = width - counts, np.bincount(rows[kept < 0], minlength=n)
    doubled = np.repeat(2 * negatives + zeros, width)
    doubled[places] = _doubled_ranks(packed)[rows, slots] + 2 * zeros[rows] * (kept > 0)
    return doubled.reshape(n, width)


def _gathered(X: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if rows[-1] - rows[0] != len(rows) - 1 or (np.diff(rows) != 1).any():
        return X[np.ix_(rows, columns)]
    block = X[rows[0] : rows[-1] + 1]
    return block.take(columns, axis=1) if block.flags.c_contiguous else block[:, columns]


def _brightest(values: np.ndarray, columns: Columns) -> np.ndarray:
    """A gene's highest probe in each sample: a dead probe only reads noise."""
    values = values if values.dtype.kind == "f" and values.itemsize > 2 else values.astype(float)
    if len(columns) == len(columns.flat):
        return values
    first, counts = columns.starts[:-1], np.diff(columns.starts)
    highest = values[:, first]
    for probe in range(1, counts.max()):
        genes = np.flatnonzero(counts > probe)
        highest[:, genes] = np.fmax(highest[:, genes], values[:, first[genes] + probe])
    return highest
