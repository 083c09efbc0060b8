"""Samples that are the same, or far more alike than their surroundings allow."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

NEIGHBOURS = 16
LARGEST_SET = 6
# Replicates are at most this share as far from one another as from any other sample.
CLOSENESS = 0.5
FALSE_PAIRS_PER_STUDY = 0.01


def linked_groups(neighbours: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """A group number per sample, joining each to the neighbours marked in `linked`."""
    n = len(neighbours)
    rows, places = np.nonzero(linked)
    if not len(rows):
        return np.arange(n)
    links = sparse.coo_array((np.ones(len(rows)), (rows, neighbours[rows, places])), (n, n))
    return connected_components(links, directed=False)[1].astype(np.intp)


def replicate_links(neighbours: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Mark the neighbours that lie before a sudden jump in distance, as seen from both ends."""
    n, k = distances.shape
    largest = min(LARGEST_SET, max(2, n // 8), k)
    jumps = distances[:, : largest - 1] < _closeness(distances) * distances[:, 1:largest]
    # A small group far from the rest has a jump too, but its members are spaced like any others.
    jumps &= distances[:, : largest - 1] < CLOSENESS * np.median(distances[:, largest - 1])
    linked = np.zeros((n, k), bool)
    linked[:, : largest - 1] = np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
    rows, places = np.nonzero(linked)
    others = neighbours[rows, places]
    linked[rows, places] = np.isin(others * n + rows, rows * n + others)
    return linked | (distances == 0)


def _closeness(distances: np.ndarray) -> float:
    """The ratio of successive neighbours' distances that chance does not reach.

    In m dimensions a ratio below t has probability t^m, so close pairs are common on a sheet
    and unheard of among thousands of genes. m is estimated from the farther neighbours.
    """
    n, k = distances.shape
    inner = (k - 1) // 2
    usable = distances[:, inner] > 0
    if k < 3 or not usable.any():
        return 0.0
    growth = np.median(np.log(distances[usable, -1] / distances[usable, inner]))
    inverse_dimension = growth / np.log(k / (inner + 1))
    return float(np.clip((FALSE_PAIRS_PER_STUDY / n) ** inverse_dimension, 1e-3, CLOSENESS))
