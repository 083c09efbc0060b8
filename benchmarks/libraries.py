"""Our routines beside the library calls that could replace them, in seconds of processor time."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from openTSNE import TSNE
from scipy import stats
from scipy.sparse.csgraph import dijkstra
from sklearn.manifold import trustworthiness
from threadpoolctl import threadpool_limits

import core
from benchmarks.common import format_seconds, print_table
from core.differential.gene_auc import gene_auc
from core.geometry.graphs import undirected_graph
from core.geometry.paths import shortest_paths
from core.stats.association import hypergeometric_tail

Work = Callable[[], Any]


def processor_time(work: Work, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compared(name: str, ours: Work, theirs: Work, repeats: int = 3) -> list[str]:
    own, other = processor_time(ours, repeats), processor_time(theirs, repeats)
    return [name, format_seconds(own), format_seconds(other), f"{other / own:.1f}"]


def study(n: int, genes: int) -> tuple[np.ndarray, np.ndarray]:
    """Four classes in noise, and the members of the first."""
    rng, classes = np.random.default_rng(0), np.arange(n) % 4
    return rng.normal(size=(n, genes)) + rng.normal(size=(4, genes))[classes] / 5, classes == 0


def paths_row(n: int) -> list[str]:
    graph = undirected_graph(*core.Geometry(study(n, 500)[0]).neighbours(10))
    return compared(f"Paths, {n} samples", lambda: shortest_paths(graph), lambda: dijkstra(graph))


def tsne_row(n: int) -> list[str]:
    """openTSNE is given our distances, our start and as many steps."""
    geometry = core.Geometry(study(n, 500)[0])
    start = geometry.principal_coordinates(3)
    peer = TSNE(
        3,
        perplexity=10,
        metric="precomputed",
        initialization=start / start[:, 0].std() * 1e-4,
        early_exaggeration_iter=200,
        n_iter=400,
        negative_gradient_method="bh",
    )
    pictures = []
    row = compared(
        f"t-SNE in 3D, {n} samples",
        lambda: pictures.append(core.embed(geometry, "tsne").coords),
        lambda: pictures.append(np.asarray(peer.fit(geometry.distances.copy()))),
        repeats=1,
    )
    ours, theirs = (trustworthiness(geometry.X, coords) for coords in pictures)
    return [f"{row[0]} (trustworthiness {ours:.3f} and {theirs:.3f})", *row[1:]]


def rows() -> Iterator[list[str]]:
    X, members = study(200, 20_000)
    yield compared(
        "AUC, 200 x 20,000",
        lambda: gene_auc(X, members, np.zeros(200, int)),
        lambda: stats.mannwhitneyu(X[members], X[~members], method="asymptotic"),
    )
    rng = np.random.default_rng(0)
    sizes = rng.integers(10, 500, 5000)
    hits = rng.binomial(sizes, 0.01)
    yield compared(
        "Hypergeometric tails, 5,000 sets",
        lambda: hypergeometric_tail(hits, sizes, 200, 20_000),
        lambda: stats.hypergeom.sf(hits - 1, 20_000, sizes, 200),
    )
    yield from map(paths_row, (200, 1000))
    yield from map(tsne_row, (200, 1000))


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Task", "Ours", "Library", "Ratio"], rows())
