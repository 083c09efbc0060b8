"""Time and memory of preparation, against Scanpy doing the same steps on the same counts."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
from anndata import AnnData
from scipy import sparse

from benchmarks.common import argument_parser, best_time, format_seconds, print_table
from core.common.limits import format_bytes
from core.preparation import Recipe, default_recipe, prepare

GENES = 20_000
RECIPE = Recipe(
    unit="linear", normalise="total", depth=1e4, log=True, offset=1, variable_genes=2000
)


def bulk(samples: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.poisson(rng.lognormal(3, 2, GENES), (samples, GENES)).astype(float)


def single_cells(cells: int) -> sparse.csr_matrix:
    """A thousand simulated cells with about 5% non-zeros, repeated."""
    rng = np.random.default_rng(0)
    some = sparse.csr_matrix(rng.poisson(rng.lognormal(-4.6, 2, GENES), (1000, GENES)), dtype="f4")
    return sparse.vstack([some] * (cells // 1000), format="csr")


def with_scanpy(study: AnnData) -> Any:
    import scanpy as sc

    copy = study.copy()
    sc.pp.normalize_total(copy, target_sum=RECIPE.depth)
    sc.pp.log1p(copy)
    sc.pp.highly_variable_genes(copy, n_top_genes=RECIPE.variable_genes)
    return copy.X[:, copy.var["highly_variable"].to_numpy()]


def added_memory(work: Callable[[], Any]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def row(X: Any) -> list[str]:
    study = AnnData(X)
    size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
    ours, theirs = (lambda: prepare(study, RECIPE)), (lambda: with_scanpy(study))
    default, fixed, peer = (best_time(work, 2) for work in (lambda: prepare(study), ours, theirs))
    return [
        f"{X.shape[0]:,} x {X.shape[1]:,}{', sparse' * sparse.issparse(X)} ({format_bytes(size)})",
        f"{format_seconds(default)} ({default_recipe(study).normalise})",
        format_seconds(fixed),
        format_seconds(peer),
        f"{peer / fixed:.1f}x",
        *(f"{added_memory(work) / size:.2f}x" for work in (ours, theirs)),
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cells", type=int, default=100_000)
    cells = parser.parse_args().cells
    header = ["Counts", "Default recipe", "Scanpy's steps", "Scanpy", "Speed-up"]
    matrices = (make(size) for make, size in ((bulk, 200), (single_cells, cells)))
    print_table([*header, "Memory added", "By Scanpy"], map(row, matrices))


if __name__ == "__main__":
    main()
