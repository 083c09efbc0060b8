"""Reports and .h5ad files as whole commands from a cold start, against another version's."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.commands import EIGENSCOPE, with_bytecode
from benchmarks.common import argument_parser, format_seconds, print_table
from benchmarks.scale import apart
from benchmarks.synthetic import cell_counts, planted_classes
from core.common.limits import format_bytes

GENES = 20_000
THIS_VERSION = Path(__file__).resolve().parents[1]
# Each row's title and command.
ROWS = {
    "cohort": ("Report, lung-gordon", "report expression.csv.gz --samples samples.csv"),
    "classes": ("Report, 1,000 samples in 50 classes", "report classes.h5ad --label type"),
    "report": ("Report, {:,} cells", "report cells.h5ad --label type"),
    "h5ad": ("Whole analysis, {:,} cells", "report cells.h5ad --label type"),
}

# The command, with only those sections of the report that the first release had.
FIRST_SECTIONS = """
from dashboard.loading import loading_libraries
with loading_libraries():
    from dashboard.export.report import SECTIONS
first = "Data", "Embeddings", "Groups", "Which", "Genes", "Methods"
SECTIONS[:] = [section for section in SECTIONS if section[0].startswith(first)]
"""
FEWER_SECTIONS = [*EIGENSCOPE[:-1], FIRST_SECTIONS + EIGENSCOPE[-1]]


class Cost(NamedTuple):
    clock: float
    processor: float
    memory: int
    written: int

    def cells(self) -> list[str]:
        times = map(format_seconds, (self.clock, self.processor))
        return [*times, f"{self.memory / 2**30:.1f} GiB", format_bytes(self.written)]

    def ratios(self, other: "Cost") -> str:
        return f"{other.clock / self.clock:.2f}x; {other.processor / self.processor:.2f}x"


def write_cells(path: Path, n: int) -> None:
    counts, types = cell_counts(n, GENES)
    AnnData(counts, _sheet(types)).write_h5ad(path)


def write_classes(path: Path, *shape: int) -> None:
    values, classes = planted_classes(*shape)
    AnnData((values + 8).astype(np.float32), _sheet(classes)).write_h5ad(path)


def _sheet(codes: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"type": [f"type {code}" for code in codes]}).rename(index="cell{}".format)


def cost_of(command: str, out: Path, version: Path, program: list[str] = EIGENSCOPE) -> Cost:
    """Runs it with the code in the folder `version`."""
    start, words = time.perf_counter(), [*program, *command.split(), "--out", out.name]
    environment = with_bytecode(out.with_name("bytecode")) | {"PYTHONPATH": str(version.resolve())}
    with (log := out.with_name("log.txt")).open("w") as said:
        process = subprocess.Popen(words, cwd=out.parent, env=environment, stdout=said, stderr=said)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(log.read_text())
    clock, size = time.perf_counter() - start, out.stat().st_size
    out.unlink()
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(clock, usage.ru_utime + usage.ru_stime, peak, size)


def write_inputs(folder: Path, names: list[str], data: Path, n: int) -> None:
    apart(write_classes, folder / "small.h5ad", 40, 200, 2)
    if "cohort" in names:
        for file in ("expression.csv.gz", "samples.csv"):
            (folder / file).write_bytes((data / "lung-gordon" / file).read_bytes())
    if "classes" in names:
        apart(write_classes, folder / "classes.h5ad", 1000, GENES, 50)
    if {"report", "h5ad"} & set(names):
        apart(write_cells, folder / "cells.h5ad", n)


def rows(folder: Path, names: list[str], n: int, other: Path | None) -> Iterator[list[str]]:
    # A small report first, so that no version pays for compiling its modules.
    for version in filter(None, (THIS_VERSION, other)):
        cost_of("report small.h5ad --label type", folder / "out.html", version)
    for name in names:
        title, command = ROWS[name]
        out = folder / ("out.h5ad" if name == "h5ad" else "out.html")
        ours = {title.format(n): cost_of(command, out, THIS_VERSION)}
        if name in ("cohort", "classes"):
            ours["The first release's sections"] = cost_of(
                command, out, THIS_VERSION, FEWER_SECTIONS
            )
        theirs = cost_of(command, out, other) if other else None
        for what, cost in ours.items():
            yield [what, *cost.cells(), cost.ratios(theirs) if theirs else ""]
        if theirs:
            yield ["The other version", *theirs.cells(), ""]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--cells", type=int, default=100_000, help="default: 100,000")
    parser.add_argument("--against", type=Path, metavar="DIR", help="another version's checkout")
    options = parser.parse_args()
    if options.against and not (options.against / "dashboard").is_dir():
        parser.error(f"{options.against} is no checkout of Eigenscope.")
    header = "Command", "Time", "CPU time", "Peak memory", "File", "This is faster by; by CPU time"
    with TemporaryDirectory() as name:
        write_inputs(folder := Path(name), options.only, options.data, options.cells)
        print_table(header, rows(folder, options.only, options.cells, options.against))


if __name__ == "__main__":
    main()
