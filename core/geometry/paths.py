"""All shortest paths in a connected, symmetric graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

# Relaxing whole rows beats a search from each sample while the table fits in the processor's
# cache and paths have few steps, as they do among samples of many genes.
RELAXED_SIZES = range(100, 1500)
MOST_STEPS = 15
# Lengths are counted in whole units of 32 bits, with room to add an edge to this.
UNREACHED = 2**30 - 1
HUBS = 8


def shortest_paths(graph: sparse.csr_array) -> np.ndarray:
    """The n x n path lengths, right to about seven digits."""
    if graph.shape[0] in RELAXED_SIZES:
        reach = MOST_STEPS * graph.data.mean()
        if dijkstra(graph, indices=0).max() < reach:
            # Through the first sample, no path is longer than twice the reach.
            unit = 2.1 * reach / UNREACHED
            return _relaxed(graph, np.rint(graph.data / unit).clip(max=UNREACHED)) * unit
    return dijkstra(graph)


def _relaxed(graph: sparse.csr_array, lengths: np.ndarray) -> np.ndarray:
    """Improve each row by its neighbours' rows until nothing changes (Bellman-Ford).

    Rows are sorted by falling degree, so those with an s-th neighbour form one leading block
    and take that step together. The few best-connected rows finish their lists alone.
    """
    n, degrees = graph.shape[0], np.diff(graph.indptr)
    order = np.argsort(-degrees)
    row_of = np.argsort(order)
    starts, counts = graph.indptr[order], degrees[order]
    ends, lengths = row_of[graph.indices], lengths.astype(np.int32)[:, None]
    blocks = [starts[counts > s] + s for s in range(counts[HUBS])]
    tails = [starts[hub] + np.arange(counts[HUBS] - 1, counts[hub]) for hub in range(HUBS)]
    block_steps, tail_steps = ([(ends[at], lengths[at]) for at in run] for run in (blocks, tails))
    paths, scratch = np.full((2, n, n), UNREACHED, np.int32)
    paths[row_of.repeat(degrees), ends] = lengths[:, 0]
    np.fill_diagonal(paths, 0)
    total = None
    while total != (total := paths.sum()):
        for hub, (neighbours, length) in enumerate(tail_steps):
            np.minimum(paths[hub], (paths[neighbours] + length).min(axis=0), out=paths[hub])
        for neighbours, length in block_steps:
            rows, through = paths[: len(length)], scratch[: len(length)]
            paths.take(neighbours, axis=0, out=through, mode="clip")
            through += length
            np.minimum(rows, through, out=rows)
        np.minimum(paths, paths.T, out=paths)
    return paths.take(row_of, axis=0).take(row_of, axis=1)
