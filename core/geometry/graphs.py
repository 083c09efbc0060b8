"""Sparse graphs over the samples."""

import numpy as np
from scipy import sparse


def directed_graph(neighbours: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Row i holds `weights[i]` in the columns `neighbours[i]`."""
    n, k = neighbours.shape
    starts = np.arange(0, n * k + 1, k, dtype=np.int32)
    return sparse.csr_array(
        (weights.flatten(), neighbours.astype(np.int32).ravel(), starts), (n, n)
    )


def undirected_graph(neighbours: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Join two samples if either lists the other. An edge of weight zero is still stored."""
    n, k = neighbours.shape
    rows, columns = np.arange(n).repeat(k), neighbours.ravel()
    edges = np.concatenate([rows * n + columns, columns * n + rows])
    order = np.argsort(edges)
    edges = edges[order]
    first = np.concatenate([[True], edges[1:] != edges[:-1]])
    edges, source = edges[first], order[first] % (n * k)
    starts = np.searchsorted(edges, np.arange(n + 1) * n).astype(np.int32)
    return sparse.csr_array((weights.ravel()[source], (edges % n).astype(np.int32), starts), (n, n))
