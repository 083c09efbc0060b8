"""The commands as whole processes, against short pandas and scikit-learn scripts.

Both sides read the file, keep the 2,000 most variable genes for an embedding, and write a table.
Eigenscope also works out the file's layout and preparation, which the scripts are told.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.common import argument_parser, axis_agreement, format_seconds, print_table
from benchmarks.scale import apart
from benchmarks.synthetic import factor_study, planted_classes

ROOT = Path(__file__).resolve().parents[1]
EIGENSCOPE = [sys.executable, "-c", "from dashboard.cli import main; main()"]
SHAPES = ((72, 7_000), (1_000, 20_000))
LARGE = 11_000, 20_000
READ = "import pandas as pd; X = pd.read_csv('expression.csv', index_col=0).T"
EMBED = """
from sklearn.{} import {}
coords = {}.fit_transform(X[X.var().nlargest(2000).index])
pd.DataFrame(coords, X.index).to_csv('theirs.csv')
"""
RANK = """
from sklearn.feature_selection import f_classif
labels = pd.read_csv('samples.csv', index_col=0).loc[X.index, 'class']
pd.Series(f_classif(X, labels)[0], X.columns).sort_values(ascending=False).to_csv('theirs.csv')
"""
# Each command, and the script that does its work.
WORK = {
    "embed --method pca": EMBED.format("decomposition", "PCA", "PCA(3)"),
    "embed --method isomap": EMBED.format(
        "manifold", "Isomap", "Isomap(n_neighbors=10, n_components=3)"
    ),
    "rank --method fisher --samples samples.csv": RANK,
}


def write_study(folder: Path, samples: int, genes: int) -> None:
    X = pd.DataFrame(factor_study(samples, genes)).add_prefix("S", axis=0).add_prefix("G")
    X.T.round(3).to_csv(folder / "expression.csv", index_label="gene")
    classes = (X["G0"] > X["G0"].median()).map({True: "high", False: "low"})
    classes.rename("class").to_csv(folder / "samples.csv", index_label="sample")


def write_large_study(folder: Path) -> None:
    """In single precision, with as many classes as a pan-cancer cohort."""
    values, classes = planted_classes(*LARGE, 33)
    study = AnnData((values + 8).astype("float32"))
    study.obs_names = [f"S{number}" for number in range(len(classes))]
    study.obs["class"] = [f"type {code}" for code in classes]
    study.write_h5ad(folder / "large.h5ad")


def with_bytecode(folder: Path) -> dict[str, str]:
    """An environment that keeps compiled modules, as an installation does. Run once to fill it."""
    return os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}


def cost(folder: Path, words: list[str]) -> tuple[float, float, float]:
    """Seconds by the clock and of the processor, and the peak of memory in GiB."""
    environment = with_bytecode(folder / "bytecode") | {"PYTHONPATH": str(ROOT)}
    start = time.perf_counter()
    with (log := folder / "log.txt").open("w") as said:
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=said, stderr=said)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(log.read_text())
    peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def race(folder: Path, repeats: int, *commands: list[str]) -> np.ndarray:
    """Each command's least `cost`. They take turns, so that a disturbance falls on all."""
    return np.min([[cost(folder, words) for words in commands] for _ in range(repeats)], axis=0)


def agreement(folder: Path, command: str) -> float:
    """The lowest |r| of an axis, or the share of the top 100 genes in common."""
    ours, theirs = (pd.read_csv(folder / f"{who}.csv", index_col=0) for who in ("ours", "theirs"))
    if command.startswith("rank"):
        return float(ours.index[:100].isin(theirs.index[:100]).mean())
    return float(axis_agreement(ours.to_numpy(), theirs.to_numpy()).min())


def rows(folder: Path, repeats: int) -> Iterator[list[object]]:
    (ours,) = race(folder, repeats, [*EIGENSCOPE, "--help"])
    yield ["--help", "", format_seconds(ours[0]), "", "", "", ""]
    for samples, genes in SHAPES:
        write_study(folder, samples, genes)
        for command, script in WORK.items():
            words = [*EIGENSCOPE, *command.split(), "expression.csv", "--out", "ours.csv"]
            ours, theirs = race(folder, repeats, words, [sys.executable, "-c", READ + script])
            times = format_seconds(ours[0]), format_seconds(theirs[0])
            ratios = (f"{ratio:.1f}x" for ratio in (theirs / ours)[:2])
            name = command.partition(" --samples")[0]
            yield [name, f"{samples:,} x {genes:,}", *times, *ratios, agreement(folder, command)]


def large_row(folder: Path) -> list[str]:
    apart(write_large_study, folder)
    words = ["rank", "large.h5ad", "--method", "fisher", "--label", "class", "--out", "ours.csv"]
    *times, peak = cost(folder, [*EIGENSCOPE, *words])
    return ["rank, {:,} x {:,}".format(*LARGE), *map(format_seconds, times), f"{peak:.1f} GiB"]


def main() -> None:
    parser = argument_parser(__doc__)
    repeats = "runs of each, at least 2, since the first compiles (default: 5)"
    parser.add_argument("--repeats", type=int, default=5, help=repeats)
    parser.add_argument("--large", action="store_true", help="also rank 11,000 samples")
    options = parser.parse_args()
    header = ["Command", "Samples x genes", "Eigenscope", "Script", "Speed-up", "By CPU time"]
    with TemporaryDirectory() as name:
        print_table([*header, "Agreement"], rows(Path(name), max(options.repeats, 2)))
        if options.large:
            print_table(["Command", "Time", "CPU time", "Peak memory"], [large_row(Path(name))])


if __name__ == "__main__":
    main()
