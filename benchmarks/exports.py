"""The report and the .h5ad file of labelled single cells, as whole commands from a cold start."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from anndata import AnnData

from benchmarks.commands import EIGENSCOPE
from benchmarks.common import argument_parser, format_seconds, print_table, timed
from benchmarks.scale import apart
from benchmarks.synthetic import cell_counts
from core.common.limits import format_bytes

GENES = 20_000
COMMANDS = {
    "Report": "report cells.h5ad --label type --out report.html",
    "Whole analysis": "report cells.h5ad --label type --out analysis.h5ad",
    "That file to PCA coordinates": "embed analysis.h5ad --method pca --out coordinates.csv",
}


def write_cells(path: Path, n: int) -> None:
    counts, types = cell_counts(n, GENES)
    sheet = pd.DataFrame({"type": [f"type {code}" for code in types]}).rename(index="cell{}".format)
    AnnData(counts, sheet).write_h5ad(path)


def peak_of(command: str, folder: Path) -> int:
    """Runs it, and returns its peak memory in bytes."""
    with (log := folder / "log.txt").open("w") as said:
        words = [*EIGENSCOPE, *command.split()]
        process = subprocess.Popen(words, cwd=folder, stdout=said, stderr=said)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(log.read_text())
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def rows(folder: Path, n: int) -> Iterator[list[str]]:
    apart(write_cells, folder / "cells.h5ad", n)
    for title, command in COMMANDS.items():
        seconds, peak = timed(partial(peak_of, command, folder))
        size = (folder / command.split()[-1]).stat().st_size
        yield [title, format_seconds(seconds), f"{peak / 2**30:.1f} GiB", format_bytes(size)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cells", type=int, default=100_000, help="default: 100,000")
    n = parser.parse_args().cells
    with TemporaryDirectory() as folder:
        header = [f"Counts, {n:,} x {GENES:,}", "Time", "Peak memory", "File written"]
        print_table(header, rows(Path(folder), n))


if __name__ == "__main__":
    main()
