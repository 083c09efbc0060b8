"""Differences on 100 x 20,000 counts with three covariates, against limma-voom and PyDESeq2.

Times are processor seconds on one thread, from counts in memory to a table with an FDR.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from threadpoolctl import threadpool_limits

import core
from benchmarks.common import argument_parser, format_seconds, print_table
from tests.differences.simulated import study_of

SAMPLES, GENES = 100, 20_000
COVARIATES = ["batch", "age", "sex"]


def make_study(seed: int) -> AnnData:
    rng = np.random.default_rng(seed)
    side, batch, sex = (rng.integers(0, count, SAMPLES) for count in (2, 4, 2))
    age = rng.uniform(30, 80, SAMPLES).round(1)
    design = np.c_[side, batch[:, None] == np.arange(4), sex, (age - 55) / 25]
    effects = rng.normal(0, 0.7, (design.shape[1], GENES))
    effects *= rng.random(effects.shape) < 0.1
    means = 2 ** (rng.normal(6, 2.5, GENES) + design @ effects + rng.uniform(-1, 1, (SAMPLES, 1)))
    shape = 1 / rng.lognormal(-2.3, 0.7, GENES)
    counts = rng.poisson(means * rng.gamma(shape, 1 / shape, means.shape)).astype(float)
    columns = {"class": np.where(side, "B", "A"), "sex": np.where(sex, "m", "f"), "age": age}
    return study_of(counts, batch=[f"b{number}" for number in batch], **columns)


def processor_time(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def ours(study: AnnData) -> pd.DataFrame:
    """Every call starts afresh, so it includes preparation and the search for duplicates."""
    return core.differential_expression(study, "class", "B", "A", COVARIATES)


def with_voom(study: AnnData) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as folder:
        study.obs.to_csv(Path(folder, "sheet.csv"))
        study.to_df().T.astype(int).to_csv(Path(folder, "counts.csv"))
        command = ["Rscript", str(Path(__file__).with_name("voom.R")), folder]
        seconds = float(subprocess.run(command, check=True, capture_output=True).stdout)
        theirs = pd.read_csv(Path(folder, "voom.csv"), index_col=0)
    gap = (ours(study)["t"].dropna() - theirs["t"]).abs().max(skipna=False)
    return seconds, f"t within {gap:.0e}"


def with_pydeseq2(study: AnnData) -> tuple[float, str]:
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    start, sheet = time.process_time(), study.obs.rename(columns={"class": "side"})
    design = f"~{' + '.join(COVARIATES)} + side"
    counts = study.to_df().astype(int)
    data = DeseqDataSet(counts=counts, metadata=sheet, design=design, n_cpus=1, quiet=True)
    data.deseq2()
    tests = DeseqStats(data, contrast=["side", "B", "A"], n_cpus=1, quiet=True)
    tests.summary()
    seconds = time.process_time() - start
    agreement = ours(study)["log2_fold_change"].corr(tests.results_df["log2FoldChange"])
    return seconds, f"fold changes r = {agreement:.3f}"


def rows(study: AnnData, without_pydeseq2: bool) -> Iterator[list[str]]:
    own = min(processor_time(lambda: ours(study)) for _ in range(5))
    yield ["Eigenscope", format_seconds(own), "", ""]
    for name, peer, present in (
        ("limma-voom", with_voom, shutil.which("Rscript")),
        ("PyDESeq2", with_pydeseq2, find_spec("pydeseq2") and not without_pydeseq2),
    ):
        if not present:
            yield [name, "not run", "", ""]
            continue
        seconds, agreement = peer(study)
        yield [name, format_seconds(seconds), f"{seconds / own:.1f}x", agreement]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without-pydeseq2", action="store_true", help="it takes a minute")
    given = parser.parse_args()
    with threadpool_limits(1):
        table = rows(make_study(given.seed), given.without_pydeseq2)
        print_table(["Tool", "Time", "Speed-up", "Agreement"], table)


if __name__ == "__main__":
    main()
