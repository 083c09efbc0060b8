"""Reading large files: time against pandas, anndata and SciPy, and the memory that it adds."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anndata as ad
import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from scipy import io, sparse

from benchmarks.common import argument_parser, format_seconds, print_table
from core.reading import read_study

PEERS: dict[str, tuple[str, Callable[[Path], Any]]] = {
    ".csv": ("pandas.read_csv", pd.read_csv),
    ".h5ad": ("anndata.read_h5ad", ad.read_h5ad),
    ".mtx": ("scipy.io.mmread, to CSR", lambda path: io.mmread(path).T.tocsr()),
}


def write_table(path: Path, rows: int, columns: int, counts: bool = False) -> Path:
    """Genes in rows, or samples in rows if there are more columns than rows."""
    rng = np.random.default_rng(0)
    levels = rng.lognormal(3, 1.5, (1, rows))
    shape = columns, rows
    values = rng.poisson(levels, shape) if counts else (levels * rng.gamma(5, 0.2, shape)).round(3)
    corner, down, across = ("gene", "G", "S") if rows > columns else ("sample", "S", "G")
    table = {corner: [f"{down}{i}" for i in range(rows)]}
    table |= {f"{across}{j}": column for j, column in enumerate(values)}
    pa.csv.write_csv(pa.table(table), path, pa.csv.WriteOptions(quoting_style="none"))
    return path


def write_cells(
    folder: Path, cells: int = 100_000, genes: int = 20_000, each: int = 200
) -> list[Path]:
    rng = np.random.default_rng(0)
    step = genes // each
    indices = (np.arange(each) * step + rng.integers(step, size=(cells, each))).astype(np.int32)
    counts = rng.geometric(0.5, indices.size).astype(np.int32)
    X = sparse.csr_matrix((counts, indices.ravel(), np.arange(cells + 1) * each), (cells, genes))
    ad.AnnData(X.astype(np.float32)).write_h5ad(folder / "cells.h5ad")
    io.mmwrite(folder / "matrix.mtx", X.T.tocoo())
    (folder / "barcodes.tsv").write_text("\n".join(f"C{i}" for i in range(cells)))
    (folder / "features.tsv").write_text("\n".join(f"G{i}" for i in range(genes)))
    return [folder / "cells.h5ad", folder / "matrix.mtx"]


def measure(path: Path, ours: bool) -> tuple[float, float, float]:
    """Seconds on the clock and on the processor, and peak added memory over the array size."""
    before = psutil.Process().memory_info().rss
    start, start_cpu = time.perf_counter(), time.process_time()
    result = read_study(path) if ours else PEERS[path.suffix][1](path)
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    if not ours:
        return seconds, cpu, 0
    X = result.X
    size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, cpu, (peak * (1 if sys.platform == "darwin" else 1024) - before) / size


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """A process's peak memory never falls, so each step gets a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def compare(title: str, path: Path) -> list[str]:
    ours, ours_cpu, memory = in_new_process(measure, path, True)
    peer, peer_cpu, _ = in_new_process(measure, path, False)
    times = [format_seconds(ours), PEERS[path.suffix][0], format_seconds(peer)]
    return [title, *times, f"{peer / ours:.1f}x", f"{peer_cpu / ours_cpu:.1f}x", f"{memory:.1f}x"]


def rows(folder: Path) -> Iterator[list[str]]:
    for title, *table in (
        ("6,000 x 500 decimals", 6_000, 500),
        ("60,000 x 500 decimals", 60_000, 500),
        ("60,000 x 500 counts", 60_000, 500, True),
        ("500 x 60,000 decimals", 500, 60_000),
    ):
        yield compare(title, in_new_process(write_table, folder / "table.csv", *table))
    for path in in_new_process(write_cells, folder):
        yield compare(f"100,000 x 20,000 sparse {path.suffix}", path)


def main() -> None:
    argument_parser(__doc__).parse_args()
    header = [
        "File",
        "Eigenscope",
        "Peer",
        "Peer's time",
        "Faster",
        "By CPU time",
        "Memory / array",
    ]
    with TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder)))


if __name__ == "__main__":
    main()
