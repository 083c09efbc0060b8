"""The tables of Li and others (2018) rerun on the five matching studies, beside their figures."""

from pathlib import Path

import numpy as np
import pandas as pd

import core
from benchmarks.common import argument_parser, load_study, print_table

LABELS_PER_CLASS = (2, 4, 6)
METHODS = ("semimm", "lsdf", "fisher", "laplacian", "t", "auto", "random")
METRICS = ["accuracy", "precision", "recall", "f1", "auc"]
# Accuracy at 150 genes with 2, 4 and 6 labels per class, from the paper's Tables 2 to 6.
PUBLISHED = {
    "dlbcl-gems": {
        "semimm": (0.928, 0.950, 0.956),
        "lsdf": (0.922, 0.934, 0.941),
        "fisher": (0.909, 0.953, 0.953),
        "laplacian": (0.944, 0.934, 0.941),
    },
    "prostate-gems": {
        "semimm": (0.851, 0.895, 0.900),
        "lsdf": (0.778, 0.778, 0.778),
        "fisher": (0.859, 0.890, 0.893),
        "laplacian": (0.842, 0.824, 0.824),
    },
    "leukemia2-gems": {
        "semimm": (0.951, 0.956, 0.953),
        "lsdf": (0.977, 0.987, 0.968),
        "fisher": (0.948, 0.973, 0.971),
        "laplacian": (0.853, 0.864, 0.851),
    },
    "srbct-gems": {
        "semimm": (0.988, 0.994, 0.997),
        "lsdf": (0.959, 0.985, 0.992),
        "fisher": (0.992, 0.991, 0.996),
        "laplacian": (0.989, 0.985, 0.979),
    },
    "lung-bhattacharjee": {
        "semimm": (0.966, 0.972, 0.975),
        "lsdf": (0.916, 0.949, 0.949),
        "fisher": (0.974, 0.972, 0.975),
        "laplacian": (0.967, 0.968, 0.970),
    },
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    results = {name: rerun(options.data / name, METHODS, options.seed) for name in PUBLISHED}
    for name, means in results.items():
        rows = [
            [method, _cell(PUBLISHED[name].get(method, ()))]
            + [_cell(means.loc[method, 150][metric]) for metric in METRICS]
            for method in METHODS
        ]
        print_table([name, "Paper's accuracy", "Accuracy", "Precision", "Recall", "F", "AUC"], rows)
    _print_summary(results)


def rerun(folder: Path, methods: tuple[str, ...], seed: int = 0) -> pd.DataFrame:
    """Mean metrics by method, number of genes and labels per class, on values as distributed."""
    study = load_study(folder)
    curves = [
        core.accuracy_by_gene_count(
            study.X, study.obs["class"], methods, (20, 150), few, seed=seed
        ).assign(labels=few)
        for few in LABELS_PER_CLASS
    ]
    return pd.concat(curves).groupby(["method", "genes", "labels"])[METRICS].mean()


def gaps(results: dict[str, pd.DataFrame], method: str) -> np.ndarray:
    """Our accuracy minus the paper's, in each published cell."""
    return np.concatenate(
        [
            means.loc[method, 150]["accuracy"] - list(PUBLISHED[name][method])
            for name, means in results.items()
        ]
    )


def _print_summary(results: dict[str, pd.DataFrame]) -> None:
    overall = pd.concat(results.values()).groupby(["method", "genes"])["accuracy"].mean()
    rows = []
    for method in METHODS:
        distances: list[object] = ["", ""]
        if method in PUBLISHED["dlbcl-gems"]:
            apart = np.abs(gaps(results, method))
            distances = [apart.mean(), apart.max()]
        rows.append([method, overall[method, 20], overall[method, 150], *distances])
    print_table(["15 cells", "20 genes", "150 genes", "Mean distance", "Largest distance"], rows)


def _cell(values: pd.Series | tuple[float, ...]) -> str:
    return " / ".join(f"{value:.3f}".removeprefix("0") for value in values)


if __name__ == "__main__":
    main()
