"""The large strategy: time, peak memory, and agreement with the exact one.

Each timed job runs in a new process, so that its peak memory is its own. The pipelines from a
file first run on a small one, which loads and compiles what they need.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

import core
from benchmarks import synthetic
from benchmarks.common import axis_agreement, format_seconds, print_table, timed
from core import Geometry, embed

KAPPA = 10


def apart(job: Callable, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def peak_memory() -> str:
    unit = 1 if sys.platform == "darwin" else 1024
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30:.2f} GiB"


def unroll(n: int) -> list[tuple]:
    from scipy.stats import spearmanr

    X, along = synthetic.swiss_roll(n, 500)
    geometry = Geometry(X)
    seconds, _ = timed(lambda: geometry.neighbours(KAPPA))
    rows: list[tuple] = [("components and neighbours", format_seconds(seconds), "", peak_memory())]
    for method in ("pca", "isomap", "lem", "lle"):
        seconds, result = timed(partial(embed, geometry, method))
        unrolled = abs(spearmanr(result.coords[:, 0], along)[0])
        rows.append((method, format_seconds(seconds), f"{unrolled:.4f}", peak_memory()))
    return rows


def roll(share: float) -> None:
    n = int(50_000 * share)
    header = f"Swiss roll, {n:,} x 500", "Time", "Rank correlation with the roll", "Peak so far"
    print_table(header, apart(unroll, n))


def write_counts(path: Path, n: int) -> int:
    counts, _ = synthetic.cell_counts(n, 20_000)
    AnnData(counts).write_h5ad(path)
    return counts.nnz


class Laps:
    """Time on the clock and on the processor, from the start to each lap."""

    def __init__(self) -> None:
        self.times: dict[str, np.ndarray] = {}
        self._start = self._now()

    def lap(self, name: str) -> None:
        self.times[name] = self._now() - self._start

    @staticmethod
    def _now() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time()])


def warmed(pipeline: Callable[[Path], tuple], small: Path, path: Path) -> tuple:
    pipeline(small)
    return pipeline(path)


def our_pipeline(path: Path) -> tuple[dict, str, float]:
    laps = Laps()
    geometry = Geometry(core.prepare(core.read_study(path)).embedding_input)
    embed(geometry, "pca")
    laps.lap("File to PCA")
    geometry.graph(15)
    laps.lap("With neighbours")
    return laps.times, peak_memory(), recall(geometry.span, geometry.neighbours(14)[0])


def recall(points: np.ndarray, found: np.ndarray) -> float:
    """The share of some points' nearest others that were found."""
    some = np.arange(0, len(points), max(1, len(points) // 200))
    squared = np.square(points).sum(axis=1) - 2 * points[some] @ points.T
    return shared_neighbours(np.argsort(squared, axis=1)[:, 1:15], found[some])


def shared_neighbours(first: np.ndarray, second: np.ndarray) -> float:
    return float((first[:, :, None] == second[:, None, :]).any(axis=2).mean())


def scanpy_pipeline(path: Path) -> tuple[dict, str, float]:
    import scanpy

    # scanpy 1.11 calls this on pynndescent's result, which is now a sparse array and lacks it.
    sparse.csr_array.getnnz = sparse.csr_matrix.getnnz
    laps = Laps()
    cells = scanpy.read_h5ad(path)
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=2000)
    scanpy.pp.pca(cells, n_comps=50)
    laps.lap("File to PCA")
    scanpy.pp.neighbors(cells, 15)
    laps.lap("With neighbours")
    found = cells.obsp["distances"].indices.reshape(cells.n_obs, -1)
    return laps.times, peak_memory(), recall(cells.obsm["X_pca"], found)


def counts(share: float) -> None:
    n = int(100_000 * share)
    with tempfile.TemporaryDirectory() as folder:
        small, path = Path(folder, "small.h5ad"), Path(folder, "counts.h5ad")
        # Enough cells for scanpy to choose the approximate search, which it has to compile.
        apart(write_counts, small, 9000)
        stored = apart(write_counts, path, n)
        ours, theirs = (apart(warmed, way, small, path) for way in (our_pipeline, scanpy_pipeline))
    rows = [
        (f"{name}, {clock}", format_seconds(a), format_seconds(b), f"{b / a:.1f}x")
        for name in ours[0]
        for clock, a, b in zip(("clock", "CPU"), ours[0][name], theirs[0][name], strict=True)
    ]
    rows += [("Peak memory", ours[1], theirs[1], "")]
    rows += [("Neighbours found", f"{ours[2]:.1%}", f"{theirs[2]:.1%}", "")]
    title = f"Counts, {n:,} x 20,000, {stored / n / 20_000:.1%} non-zero"
    print_table((title, "Eigenscope", "scanpy", "Ratio"), rows)


def first_answers(n: int) -> Iterator[tuple[str, str, str]]:
    """In this order, once the neighbours are known, as they are when the page is drawn."""
    counts, types = synthetic.cell_counts(n, 20_000)
    sheet = pd.DataFrame({"type": types.astype(str)}, np.arange(n).astype(str))
    sheet["few"] = sheet["type"].head(100)
    analysis = core.Analysis(AnnData(counts, sheet), label="type")
    analysis.geometry.neighbours(KAPPA)
    members = types == 0
    for name, work in {
        "Verdict and markers": lambda: (analysis.verdict(members), analysis.marker_table(members)),
        "Ranking, all cells labelled": analysis.ranking,
        "Then with 100 labels": analysis.changed(label="few").ranking,
    }.items():
        laps = Laps()
        work()
        laps.lap(name)
        clock, processor = map(format_seconds, laps.times[name])
        yield name, clock, processor


def answers(share: float) -> None:
    n = int(100_000 * share)
    print_table((f"First answers on {n:,} cells", "Clock", "CPU"), first_answers(n))


def _from_scratch(X: np.ndarray, methods: Sequence[str]) -> None:
    geometry = Geometry(X)
    for method in methods:
        embed(geometry, method)


def race(n: int) -> list[tuple]:
    from benchmarks import peers

    X, _ = synthetic.swiss_roll(n, 500)
    rows = []
    for method in peers.NONLINEAR:
        ours = timed(partial(_from_scratch, X, [method]))[0]
        theirs = timed(partial(peers.plain_call, method, X))[0]
        rows.append((f"{method} alone", ours, theirs))
    together, _ = timed(partial(_from_scratch, X, peers.NONLINEAR))
    rows.append(("all three", together, sum(row[2] for row in rows)))
    return [(name, format_seconds(a), format_seconds(b), f"{b / a:.1f}x") for name, a, b in rows]


def nonlinear(share: float) -> None:
    n = int(10_000 * share)
    print_table((f"Swiss roll, {n:,} x 500", "Eigenscope", "scikit-learn", "Ratio"), apart(race, n))


def agreement(share: float) -> None:
    n = int(4500 * share)
    title = f"{n:,} samples: correlation of axes 1, 2, 3 with the exact ones"
    header = title, "PCA", "Isomap", "LLE", "LEM", "Neighbours shared", "Pieces, exact / large"
    print_table(header, (_agreement_row(name, X) for name, X in _agreement_inputs(n)))


def _agreement_inputs(n: int) -> Iterator[tuple[str, Any]]:
    yield "Swiss roll, 500 genes", synthetic.swiss_roll(n, 500)[0]
    yield "Ten factors and noise, 2,000 genes", synthetic.factor_study(n, 2000)
    cells = AnnData(synthetic.cell_counts(n, 20_000)[0])
    noisy = replace(core.default_recipe(cells), denoise=False)
    yield "Cell counts, without denoising", core.prepare(cells, noisy).embedding_input


def _agreement_row(name: str, X: Any) -> tuple:
    both, cells = (Geometry(X, exact=True), Geometry(X, exact=False)), []
    for method in ("pca", "isomap", "lle", "lem"):
        exact, large = (embed(geometry, method) for geometry in both)
        cells.append(", ".join(f"{r:.2f}" for r in axis_agreement(exact.coords, large.coords)))
    shared = shared_neighbours(*(geometry.neighbours(KAPPA)[0] for geometry in both))
    return name, *cells, f"{shared:.0%}", f"{exact.pieces} / {large.pieces}"


PARTS = {
    "roll": roll,
    "counts": counts,
    "answers": answers,
    "nonlinear": nonlinear,
    "agreement": agreement,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--share", type=float, default=1.0, help="scale every sample count")
    options = parser.parse_args()
    for name in options.only:
        PARTS[name](options.share)


if __name__ == "__main__":
    main()
