"""Each study's default recipe and quality findings, and how many planted faults are found."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from anndata import AnnData

from benchmarks.common import argument_parser, load_study, print_table, study_folders
from core.common.wording import listed
from core.geometry import Geometry
from core.preparation import diagnose, prepare
from core.quality import SampleQuality, assess_quality

PLANTED = 3
# Each takes the rows to spoil, as they are in the file.
FAULTS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "Genes shuffled alike": lambda rows, rng: rows[:, rng.permutation(rows.shape[1])],
    "Each shuffled": lambda rows, rng: rng.permuted(rows, axis=1),
    "70% blanked": lambda rows, rng: np.where(rng.random(rows.shape) < 0.7, np.nan, rows),
}


def assess(study: AnnData) -> SampleQuality:
    ready = prepare(study)
    geometry = Geometry(ready.embedding_input)
    return assess_quality(geometry, values=ready.values, depth=ready.depth, missing=ready.missing)


def row(folder: Path) -> list[str]:
    study, rng = load_study(folder), np.random.default_rng(0)
    quality, names = assess(study), study.obs_names
    copies = listed(f"{names[a]} = {names[b]}" for a, b in quality.duplicates)
    cells = [folder.name, diagnose(study).kind, listed(names[quality.failed]), copies]
    for spoil in FAULTS.values():
        X, rows = study.X.copy(), rng.choice(np.flatnonzero(~quality.failed), PLANTED, False)
        X[rows] = spoil(X[rows], rng)
        new = assess(AnnData(X)).failed & ~quality.failed
        wrong = new.sum() - new[rows].sum()
        cells.append(f"{new[rows].sum()} of {PLANTED}" + (f", {wrong} wrongly" if wrong else ""))
    return cells


def main() -> None:
    folders = study_folders(argument_parser(__doc__).parse_args().data)
    print_table(["Study", "Values", "Failed", "Copies", *FAULTS], map(row, folders))


if __name__ == "__main__":
    main()
