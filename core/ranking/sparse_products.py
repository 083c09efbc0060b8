"""What `auto` needs of a large sparse matrix, in as few passes over its values as can be."""

from typing import Any

import numpy as np

from core.common.arrays import evenly
from core.common.threads import in_threads, run_in_threads, sum_in_threads
from core.geometry.centred import Centred
from core.geometry.matrix import Profiles
from core.geometry.reduced import leading_directions
from core.stats.sparse_sums import row_runs, run_of, scaled_columns

# The axes come from this many cells at most. All are placed on them.
MOST_FITTED = 8000


def centred_columns(X: Any, genes: Any, means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """`(X[:, genes] - means) * scales`, dense and in single precision."""
    block = np.empty((X.shape[0], len(means)), np.float32)

    def fill(rows: slice) -> None:
        part = run_of(X, rows)[:, genes].toarray()
        np.multiply(part - means.astype(X.dtype), scales.astype(X.dtype), out=block[rows])

    run_in_threads(fill, row_runs(X))
    return block


def target_products(X: Any, targets: np.ndarray) -> np.ndarray:
    """`targets.T @ X`."""
    weights = np.ascontiguousarray(targets, X.dtype)
    return sum_in_threads(lambda rows: run_of(X, rows).T @ weights[rows], row_runs(X)).T


def weighted_coordinates(X: Any, weights: np.ndarray, count: int) -> np.ndarray:
    """The cells on the leading axes of `X * weights`."""
    # In an order that follows their values, so that the file's order chooses none of them.
    order = np.argsort(X @ np.random.default_rng(0).standard_normal(X.shape[1], X.dtype))
    fitted = scaled_columns(X[order[evenly(len(order), MOST_FITTED)]], weights.astype(X.dtype))
    directions = leading_directions(Centred(Profiles(fitted)), count) * weights[:, None]
    directions = np.ascontiguousarray(directions, X.dtype)
    parts = in_threads(lambda rows: run_of(X, rows) @ directions, row_runs(X))
    scores = np.concatenate(list(parts), dtype=np.float64)
    return scores - scores.mean(axis=0)
