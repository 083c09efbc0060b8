"""The commands as whole processes, against short pandas and scikit-learn scripts.

Both sides read the file, keep the 2,000 most variable genes for an embedding, and write a table.
Eigenscope also works out the file's layout and preparation, which the scripts are told.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import argument_parser, axis_agreement, format_seconds, print_table, timed
from benchmarks.synthetic import factor_study

EIGENSCOPE = [sys.executable, "-c", "from dashboard.cli import main; main()"]
SHAPES = ((72, 7_000), (1_000, 20_000))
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


def race(folder: Path, repeats: int, *commands: list[str]) -> list[float]:
    """Each command's shortest time. They take turns, so that a disturbance falls on all."""
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    rounds = [[timed(partial(run, words))[0] for words in commands] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def agreement(folder: Path, command: str) -> float:
    """The lowest |r| of an axis, or the share of the top 100 genes in common."""
    ours, theirs = (pd.read_csv(folder / f"{who}.csv", index_col=0) for who in ("ours", "theirs"))
    if command.startswith("rank"):
        return float(ours.index[:100].isin(theirs.index[:100]).mean())
    return float(axis_agreement(ours.to_numpy(), theirs.to_numpy()).min())


def rows(folder: Path, repeats: int) -> Iterator[list[object]]:
    (seconds,) = race(folder, repeats, [*EIGENSCOPE, "--help"])
    yield ["--help", "", format_seconds(seconds), "", "", ""]
    for samples, genes in SHAPES:
        write_study(folder, samples, genes)
        for command, script in WORK.items():
            words = [*EIGENSCOPE, *command.split(), "expression.csv", "--out", "ours.csv"]
            ours, theirs = race(folder, repeats, words, [sys.executable, "-c", READ + script])
            times = format_seconds(ours), format_seconds(theirs), f"{theirs / ours:.1f}x"
            name = command.partition(" --samples")[0]
            yield [name, f"{samples:,} x {genes:,}", *times, agreement(folder, command)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="runs of each (default: 5)")
    repeats = parser.parse_args().repeats
    header = ["Command", "Samples x genes", "Eigenscope", "Script", "Speed-up", "Agreement"]
    with TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder), repeats))


if __name__ == "__main__":
    main()
