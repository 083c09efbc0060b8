"""How many genes of the public studies are named, how well, and in how much time.

    python -m benchmarks.gene_names

Times are CPU seconds in a new process that has read the study, so they include reading the tables.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import core
from core.annotation import to_human_symbols
from dashboard.loading import loading_libraries
from dashboard.storage.platforms import brought_platform, fitting_platform, named_by

SHARED = Path(__file__).resolve().parents[2] / "shared"
NAMEABLE = (
    "rnaseq-hapmap",
    "proteomics-ovarian-coscia",
    "proteomics-alzheimer-csf",
    "rnaseq-mouse-influenza",
    "glioma-freije",
)
TABLES = {
    "leukemia-armstrong": SHARED / "platforms" / "u95.csv",
    "leukemia-golub": SHARED / "platforms" / "hu6800.csv",
    "rnaseq-hapmap": SHARED / "data" / "rnaseq-hapmap" / "genes.csv",
}


def measure(folder: Path) -> dict[str, Any]:
    """The study's own gene table is the answer to compare with; the naming never sees it."""
    study = core.read_study(folder / "expression.csv.gz")
    start = time.process_time()
    names = core.annotate_genes(study)
    seconds = time.process_time() - start
    ours = names["symbol"][np.nan_to_num(study.X).any(axis=0)]
    row = {"study": folder.name, **names.attrs, "rows": study.n_vars, "seconds": seconds}
    row |= {"measured": len(ours), "named": ours.notna().mean()}
    if (folder / "genes.csv").exists():
        theirs = pd.read_csv(folder / "genes.csv", index_col=0)["symbol"][ours.index].dropna()
        ours = ours[theirs.index]
        row |= {"nameable named": ours.notna().mean(), **agreement(ours, theirs)}
    return row


def agreement(ours: pd.Series, theirs: pd.Series) -> dict[str, float]:
    """Among the genes that both name, with their symbols as written and brought up to date."""
    theirs = theirs[ours.notna()]
    renewed = to_human_symbols(theirs, "human")
    rows = zip(ours.dropna().str.split(";"), theirs.str.split(";"), renewed, strict=True)
    kinds = [
        "same" if {*own} & {*given} else "renamed" if new in own else "other" if new else "unknown"
        for own, given, new in rows
    ]
    return pd.Series(kinds).value_counts(normalize=True).to_dict()


def upload_with_table(slug: str, table: Path) -> str:
    """All that names add to an upload that brings a gene table, and to the next one without."""
    matrix = SHARED / "data" / slug / "expression.csv.gz"
    first, later = core.read_study(matrix, genes=table), core.read_study(matrix)
    start = time.process_time()
    platform = brought_platform(first)
    core.annotate_genes(first)
    said = f"{slug} with {table.name}: {time.process_time() - start:.2f} s"
    start = time.process_time()
    if platform and fitting_platform([platform], later):
        later.var = named_by(platform, later)["genes"]
        named = core.annotate_genes(later)["symbol"].count()
        said += f"; from the kept table, {named} named in {time.process_time() - start:.2f} s"
    return said


def main() -> None:
    # The new processes inherit the settings that the dashboard's own have.
    with (
        loading_libraries(),
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        rows = list(pool.map(measure, [SHARED / "data" / slug for slug in NAMEABLE]))
        print(pd.DataFrame(rows).round(3).to_string(index=False))
        print(*pool.map(upload_with_table, TABLES, TABLES.values()), sep="\n")
    others = [
        f for f in sorted(SHARED.glob("*/*/expression.csv.gz")) if f.parent.name not in NAMEABLE
    ]
    for file in others:
        names = core.annotate_genes(core.read_study(file))
        print(f"{file.parent.name}: {names['symbol'].count()} of {len(names)} named")


if __name__ == "__main__":
    main()
