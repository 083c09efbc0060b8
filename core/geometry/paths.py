"""Shortest paths in a connected, symmetric graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from core.common.threads import in_threads

# Relaxing whole rows beats a search from each sample while the table fits in the processor's
# cache and paths have few steps, as they do among samples of many genes.
RELAXED_SIZES = range(100, 1500)
MOST_STEPS = 15
# Lengths are counted in whole units of 32 bits, with room to add an edge to this.
UNREACHED = 2**30 - 1
HUBS = 8
# From many sources at once, relaxing pays on longer paths too. Its units have 16 bits.
MOST_STEPS_FROM_SOURCES = 50
UNREACHED_FROM_SOURCES = 2**15 - 1
RELAXED_AT_ONCE = 400_000


def shortest_paths(graph: sparse.csr_array) -> np.ndarray:
    """The n x n path lengths, right to about seven digits."""
    if graph.shape[0] in RELAXED_SIZES:
        reach = MOST_STEPS * graph.data.mean()
        if dijkstra(graph, indices=0).max() < reach:
            # Through the first sample, no path is longer than twice the reach.
            unit = 2.1 * reach / UNREACHED
            return _relaxed(graph, np.rint(graph.data / unit).clip(max=UNREACHED)) * unit
    return dijkstra(graph)


def paths_from(graph: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    """Sources x samples: path lengths, right to about a thousandth of the longest."""
    reach = dijkstra(graph, indices=sources[0]).max()
    if not 0 < reach < MOST_STEPS_FROM_SOURCES * graph.data.mean():
        return dijkstra(graph, indices=sources)
    unit = 2.1 * reach / UNREACHED_FROM_SOURCES
    lengths = np.rint(graph.data / unit).clip(max=UNREACHED_FROM_SOURCES).astype(np.uint16)
    return _relaxed_from(graph, lengths, sources).T * unit


def _relaxed_from(graph: sparse.csr_array, lengths: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Samples x sources, by Bellman-Ford on blocks of samples with about as many neighbours.

    A thread may read a row that another is improving. That only changes how soon the lengths stop
    falling, not where.
    """
    n, degrees = graph.shape[0], np.diff(graph.indptr)
    order = np.argsort(-degrees)
    row_of, blocks, start = np.argsort(order), [], 0
    while start < n:
        most = int(degrees[order[start]])
        rows = slice(start, start := start + RELAXED_AT_ONCE // (most * len(sources)) + 1)
        # A shorter list repeats its last neighbour.
        places = np.minimum(np.arange(most)[:, None], degrees[order[rows]] - 1)
        edges = graph.indptr[order[rows]] + places
        blocks.append((rows, row_of[graph.indices[edges]], lengths[edges][:, :, None]))
    paths = np.full((n, len(sources)), UNREACHED_FROM_SOURCES, np.uint16)
    paths[row_of[sources], np.arange(len(sources))] = 0

    def improve(block: tuple[slice, np.ndarray, np.ndarray]) -> bool:
        rows, neighbours, steps = block
        through = paths.take(neighbours, axis=0, mode="clip")
        through += steps
        best = through.min(axis=0)
        improved = bool((best < paths[rows]).any())
        np.minimum(paths[rows], best, out=paths[rows])
        return improved

    while sum(in_threads(improve, blocks)):
        pass
    return paths[row_of]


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
