"""The search for subtypes among single cells, beside scanpy's neighbours and Leiden."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from anndata import AnnData
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks import synthetic
from benchmarks.common import format_seconds, print_table, timed

CLUSTER_FREE = ("one state", "factors", "skewed factors", "path")
RARE = -1


def simulated(kind: str, n: int, seed: int, genes: int = 2000) -> tuple[AnnData, np.ndarray]:
    """Overdispersed counts at uneven depth, and their types.

    "types" has six, of which two are close relatives, and fifteen cells of a `RARE` one.
    """
    rng = np.random.default_rng(seed)

    def programmes(count: int, share: float = 0.04) -> np.ndarray:
        return (rng.random((count, genes)) < share) * rng.normal(1.2, 0.5, (count, genes))

    logs, types = np.tile(rng.normal(0, 1.5, genes), (n, 1)), np.zeros(n, int)
    if kind == "path":
        logs += 2 * rng.random((n, 1)) @ programmes(1, 0.1)
    elif kind != "one state":
        draw = rng.exponential if kind == "skewed factors" else rng.normal
        logs += 0.4 * draw(size=(n, 5)) @ programmes(5)
    if kind == "types":
        types = rng.choice(6, n, p=[0.4, 0.25, 0.15, 0.1, 0.07, 0.03])
        types[:15] = RARE
        own = 1.3 * programmes(7)
        own[1] = own[0] + programmes(1, 0.025)[0]
        logs += own[types]
    rates = np.exp(logs)
    rates *= rng.lognormal(np.log(800), 0.45, (n, 1)) / rates.sum(axis=1, keepdims=True)
    counts = rng.poisson(rates * rng.gamma(3, 1 / 3, rates.shape))
    return AnnData(sparse.csr_matrix(counts, dtype=np.float32)), types


def large(n: int) -> tuple[AnnData, np.ndarray]:
    """Twelve types on 20,000 genes. Fifty cells of one become `RARE`, by forty markers."""
    counts, types = synthetic.cell_counts(n, 20_000)
    rng, rare = np.random.default_rng(0), np.flatnonzero(types == 0)[:50]
    places = rare.repeat(40), np.tile(rng.choice(20_000, 40, replace=False), 50)
    types[rare] = RARE
    reads = sparse.csr_matrix((rng.poisson(2, 2000), places), counts.shape, np.float32)
    return AnnData(counts + reads), types


def scores(labels: Any, types: np.ndarray, rare: Any) -> tuple[int, float, float]:
    """The number of clusters, the adjusted Rand index, and the rare type's best Jaccard index."""
    labels, wanted = np.asarray(labels).astype(str), types == rare
    clusters = [labels == label for label in {*labels} - {"None"}]
    best = max(((each & wanted).sum() / (each | wanted).sum() for each in clusters), default=0.0)
    return len(clusters), adjusted_rand_score(types, labels), float(best)


def both_times(work: Callable[[], Any]) -> tuple[np.ndarray, Any]:
    """Seconds on the clock and on the processor, and the result."""
    start = time.process_time()
    seconds, result = timed(work)
    return np.array([seconds, time.process_time() - start]), result


def axes_of(prepared: Any) -> np.ndarray:
    return core.Geometry(prepared.embedding_input, exact=False).span.astype(np.float32)


def scanpy_axes(values: Any) -> np.ndarray:
    """50 components of 2,000 variable genes, by scanpy's solver for many cells."""
    import scanpy as sc

    cells = AnnData(values)
    sc.pp.highly_variable_genes(cells, n_top_genes=2000)
    sc.pp.pca(cells, 50, svd_solver="covariance_eigh")
    return cells.obsm["X_pca"]


def _search(n: int) -> Any:
    """scanpy's own choice of search, in the older sparse type that scanpy 1.11 can read."""
    if n < 8192:
        return None
    from pynndescent import PyNNDescentTransformer

    class Search(PyNNDescentTransformer):
        def fit_transform(self, X: np.ndarray, y: Any = None) -> sparse.csr_matrix:
            return sparse.csr_matrix(super().fit_transform(X))

    trees, rounds = min(64, 5 + round(n**0.5 / 20)), max(5, round(np.log2(n)))
    return Search(n_neighbors=15, n_trees=trees, n_iters=rounds, random_state=0)


def leiden(axes: np.ndarray) -> np.ndarray:
    """15 neighbours on 50 components and resolution 1, by scanpy's faster flavour."""
    import scanpy as sc

    cells = AnnData(axes)
    sc.pp.neighbors(cells, use_rep="X", transformer=_search(len(axes)))
    sc.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return cells.obs["leiden"].to_numpy()


def accuracy(_: Any) -> None:
    blood = core.load_example("pbmc")
    studies: list[tuple] = [("Blood cells", blood, blood.obs["cell type"].to_numpy(str), "CD34+")]
    studies += [(f"Simulated, {n:,}", *simulated("types", n, 100 + n), RARE) for n in (800, 6000)]
    rows = []
    for name, study, types, rare in studies:
        prepared = core.prepare(study)
        ours = core.find_subtypes(prepared.values).labels
        rows.append((name, "Eigenscope", *scores(ours, types, rare)))
        rows.append((name, "Leiden", *scores(leiden(axes_of(prepared)), types, rare)))
    print_table(("Cells", "Method", "Clusters", "Adjusted Rand", "Rare type, Jaccard"), rows)


def false_calls(options: Any) -> None:
    def row(kind: str) -> tuple[str, int, int, int]:
        sizes = np.geomspace(150, 2000, options.studies).astype(int)
        studies = (simulated(kind, n, 1000 + seed)[0] for seed, n in enumerate(sizes))
        found = [core.find_subtypes(core.prepare(study).values) for study in studies]
        distinct = sum(any(split.verdict.distinct for split in each.splits) for each in found)
        return kind, len(found), sum(each.n_splits > 0 for each in found), distinct

    header = "Cluster-free", "Studies", "Given subtypes", "With any split called distinct"
    print_table(header, map(row, CLUSTER_FREE))


def speed(options: Any) -> None:
    study, types = large(options.cells)
    prepared = core.prepare(study)
    del study
    ours, found = both_times(lambda: core.find_subtypes(prepared.values))
    leiden(scanpy_axes(prepared.values[:9000]))  # Enough to compile the approximate search.
    reducing, axes = both_times(lambda: scanpy_axes(prepared.values))
    theirs, labels = both_times(lambda: leiden(axes))
    their_scores = scores(labels, types, RARE)
    rows = [
        ("Eigenscope, all steps", *map(format_seconds, ours), *scores(found.labels, types, RARE)),
        ("scanpy, all steps", *map(format_seconds, reducing + theirs), *their_scores),
        ("scanpy, given the components", *map(format_seconds, theirs), *their_scores),
    ]
    title = f"{options.cells:,} cells"
    print_table((title, "Clock", "CPU", "Clusters", "Adjusted Rand", "Rare type, Jaccard"), rows)


PARTS = {"accuracy": accuracy, "false-calls": false_calls, "speed": speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--cells", type=int, default=100_000)
    parser.add_argument("--studies", type=int, default=10, help="of each cluster-free kind")
    options = parser.parse_args()
    for name in options.only:
        PARTS[name](options)


if __name__ == "__main__":
    main()
