"""Paper A's comparison (Lee, Rodriguez and Madabhushi 2008) on the nine studies that match it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import core
from benchmarks.common import argument_parser, load_study, print_table
from core.comparison.running import in_order, local_workers, run_tasks
from core.comparison.summary import PAPER_MEASURES, summarise
from core.comparison.tasks import Plan, Task, study_tasks
from core.embeddings import METHODS
from core.evaluation.curves import STANDARD_METHODS
from core.evaluation.measures import measure_of
from core.evaluation.protocol import make_protocol
from core.preparation import AS_IN_FILE
from core.stats.inference import ALPHA

# The paper states no dimension; this is the one that Eigenscope plots.
DIMS = 3
TITLES = [METHODS[name].short_title for name in STANDARD_METHODS]
MANY_CLASSES = "all-yeoh"

# The paper's tables III to V, in the order of `STANDARD_METHODS`: SVM, then C4.5.
PAPER = {
    "leukemia-golub": ((66.7, 58.3, 91.7, 91.7, 91.7, 96.0), (70.8, 41.7, 87.5, 96.0, 96.0, 96.0)),
    "colon-alon": ((65.4, 75.0, 78.8, 100, 100, 96.0), (65.4, 42.3, 71.2, 95.0, 95.0, 95.0)),
    "dlbcl-shipp": ((64.3, 64.3, 64.3, 81.0, 81.0, 81.0), (52.4, 61.9, 64.3, 87.0, 81.0, 83.3)),
    "glioma-freije": ((70.7, 69.0, 72.4, 79.3, 82.8, 89.2), (60.3, 60.3, 69.0, 95.0, 95.0, 95.0)),
    "lung-gordon": ((92.0, 91.0, 91.0, 96.0, 94.0, 97.0), (88.0, 86.0, 90.0, 97.0, 99.0, 98.0)),
    "lung-beer": ((89.2, 89.2, 98.5, 98.5, 100, 100), (84.6, 84.6, 96.9, 100, 100, 100)),
    "prostate-singh": ((87.0, 73.9, 95.7, 95.7, 95.7, 100), (100, 47.8, 100, 100, 100, 100)),
    "dlbcl-alizadeh": ((59.4, 53.1, 93.8, 94.0, 94.0, 96.0), (28.1, 59.4, 87.5, 95.0, 95.0, 95.0)),
    MANY_CLASSES: ((79.5, 2.6, 53.9, 82.1, 87.2, 64.1), (59.0, 18.0, 72.0, 77.0, 85.0, 74.4)),
}


def tasks_of(folder: Path, prepared: bool) -> list[Task]:
    study = load_study(folder)
    ready = core.prepare(study, None if prepared else AS_IN_FILE)
    labels = study.obs["class"].iloc[ready.samples]
    return study_tasks(
        folder.name, make_protocol(core.Geometry(ready.embedding_input), labels), Plan()
    )


def print_accuracies(rows: pd.DataFrame, column: str, position: int) -> None:
    shown = rows[(rows["dims"] == DIMS) & ~rows["pruned"]]
    ours = 100 * shown.pivot_table(column, "study", "method", sort=False)
    paper = pd.DataFrame([PAPER[study][position] for study in ours.index], ours.index, ours.columns)
    for table in (ours, paper):
        table.loc["Mean of the two-class studies"] = table.drop(MANY_CLASSES).mean()
    print(f"{measure_of(column).title} (%) in {DIMS} dimensions, with the paper's in brackets.\n")
    body = []
    for study, values in ours.iterrows():
        cells = [f"**{v:.1f}**" if np.isclose(v, values.max()) else f"{v:.1f}" for v in values]
        body.append([study, *map("{} ({:.1f})".format, cells, paper.loc[study])])
    print_table(["Study", *TITLES], body)


def print_conclusions(rows: pd.DataFrame) -> None:
    summary = summarise(rows[rows["study"] != MANY_CLASSES])
    print("Over the two-class studies, averaged over 2 to 10 dimensions.\n")
    means = summary.by_study.groupby(["pruned", "method"], sort=False).mean(numeric_only=True)
    print_table(
        ["Measure", "Genes", *TITLES],
        (
            [measure_of(name).title, "pruned" if pruned else "all", *means.loc[pruned][name]]
            for name in PAPER_MEASURES
            for pruned in (False, True)
        ),
    )
    print("Of the nine pairs, those where nonlinear / linear wins with p < 0.05.\n")
    tests = {"p_t": "t-test", "p_wilcoxon": "Wilcoxon", "p_t_holm": "t-test with Holm"}
    print_table(
        ["Measure", "Genes", *tests.values()],
        (
            [
                measure_of(name).title,
                "pruned" if pruned else "all",
                *(_wins(pairs, p) for p in tests),
            ]
            for name in PAPER_MEASURES
            for pruned, pairs in summary.tests[summary.tests["measure"] == name].groupby("pruned")
        ),
    )
    print(summary.sentence)


def _wins(pairs: pd.DataFrame, p_column: str) -> str:
    winners = pairs.loc[pairs[p_column] < ALPHA, "favours"]
    return f"{(winners == 'nonlinear').sum()} / {(winners == 'linear').sum()}"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--prepared", action="store_true", help="use the default preparation")
    parser.add_argument("--jobs", type=int, metavar="N", help="default: one process per core")
    arguments = parser.parse_args()
    tasks = [task for name in PAPER for task in tasks_of(arguments.data / name, arguments.prepared)]
    with TemporaryDirectory() as folder:
        rows = in_order(list(run_tasks(tasks, lambda: local_workers(arguments.jobs), Path(folder))))
    print_accuracies(rows, "accuracy", 0)
    print_accuracies(rows, "c45_accuracy", 1)
    print_conclusions(rows)


if __name__ == "__main__":
    main()
