"""Orders that depend on the samples' values, and not on their order or on rounding error."""

from collections.abc import Callable

import numpy as np

RANK_BITS = 26
RANK_MASK = (1 << RANK_BITS) - 1


def coarse_keys(values: np.ndarray) -> np.ndarray:
    """Non-negative floats as integers in the same order, equal where 8 digits agree.

    The low `RANK_BITS` bits are zero, and free to hold a tie-breaker. The irrational factor
    keeps whole numbers, the usual source of ties, away from the edges between keys.
    """
    keys = (values * (np.pi / 4)).view(np.int64)
    keys &= ~RANK_MASK
    return keys


def canonical_ranks(
    squared_radii: np.ndarray, fingerprints: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Number the samples by distance from the centre, then by fingerprint."""
    keys = coarse_keys(np.maximum(squared_radii, 0))
    order = np.argsort(keys, kind="stable")
    same = keys[order[1:]] == keys[order[:-1]]
    if same.any():
        tied = np.union1d(order[1:][same], order[:-1][same])
        second = np.zeros(len(keys))
        second[tied] = fingerprints(tied)
        order = np.lexsort((second, keys))
    return np.argsort(order)
