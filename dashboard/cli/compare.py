"""Compare the embeddings on one or more labelled studies, and write the tables to a folder.

Each FILE is a matrix, or a folder that holds a matrix and its sample sheet. Finished work is kept
in DIR/parts, so the same command resumes after an interruption.

example:
  eigenscope compare golub/ alon/ shipp.h5ad --out results
"""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.common.errors import InputError
from dashboard.cli import options
from dashboard.cli.loading import loading_libraries
from dashboard.cli.output import (
    check_target,
    print_json,
    print_notes,
    printable,
    progress,
    write_table,
)

if TYPE_CHECKING:
    import pandas as pd

    from core.analysis.analysis import Analysis
    from core.comparison.summary import Summary
    from core.comparison.tasks import Task

USAGE = "%(prog)s FILE... [--scheduler ADDRESS] --out DIR [options]"
SHEET_BESIDE = "samples.csv"
TABLES = ("scores", "curves", "by_study", "paired_tests", "best_and_worst")


def configure(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, options.count
    add("files", nargs="+", type=Path, metavar="FILE", help="a matrix, or a study's folder")
    add("--out", type=Path, required=True, metavar="DIR", help="where the tables go")
    add(
        "--samples",
        type=Path,
        action="append",
        metavar="SHEET",
        help=f"once for all files or once for each (default: a {SHEET_BESIDE} beside the file)",
    )
    options.add_labels(parser)
    options.add_metric(parser)
    add(
        "--methods",
        nargs="+",
        type=options.method_name,
        metavar="M",
        help="default: pca lda mds isomap lle lem",
    )
    add("--dims", nargs="+", type=count, default=range(2, 11), metavar="D", help="default: 2 to 10")
    add("--kappa", type=count, default=10, metavar="K", help="neighbours (default: 10)")
    add("--prune", type=float, default=0.1, metavar="SHARE", help="of genes kept (default: 0.1)")
    add("--repeats", type=count, default=10, metavar="N", help="splits per study (default: 10)")
    add("--max-samples", type=count, metavar="N", help="subsample past this (default: 1000)")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=count, metavar="N", help="local processes (default: one per core)")
    where("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    with loading_libraries():
        from core.comparison.summary import summarise

    if arguments.out.exists() and not arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a file. Give --out a folder.")
    targets = [arguments.out / f"{name}.csv" for name in TABLES]
    for target in filter(Path.exists, targets):
        check_target(target, [*arguments.files, *(arguments.samples or ())], [".csv"])
    tasks, notes = _plan(arguments)
    print_notes(notes)
    rows = _compute(tasks, arguments)
    summary = summarise(rows)
    tables = rows, summary.curves, summary.by_study, summary.tests, summary.extremes
    for table, target in zip(tables, targets, strict=True):
        write_table(table, target)
    if arguments.json:
        found = {"conclusion": summary.conclusion, "sentence": summary.sentence}
        by_study = summary.by_study.to_dict("records")
        print_json(found | {"by_study": by_study, "files": targets, "notes": notes})
        return
    _print(summary, tasks[0].plan.averaging)
    print(f"Wrote {', '.join(target.name for target in targets)} to {printable(arguments.out)}")


def _plan(arguments: argparse.Namespace) -> tuple[list["Task"], list[str]]:
    from core.analysis.assessment import MOST_SAMPLES
    from core.analysis.studies import planned
    from core.comparison.tasks import Plan
    from core.evaluation.curves import STANDARD_METHODS, checked_methods

    files, sheets = arguments.files, arguments.samples or [None]
    if len(sheets) not in (1, len(files)):
        raise InputError(f"Give --samples once, or once for each of the {len(files)} files.")
    methods = tuple(checked_methods(arguments.methods or STANDARD_METHODS))
    plan = Plan(methods, tuple(sorted(set(arguments.dims))), arguments.kappa, arguments.prune)
    tasks, notes, most = [], [], arguments.max_samples or MOST_SAMPLES
    with progress("Reading") as show:
        for number, (name, file) in enumerate(zip(_names(files), files, strict=True)):
            show(f"Reading {printable(name)}", number / len(files))
            analysis = _open(file, sheets[number % len(sheets)], arguments)
            own, said = planned(analysis, name, plan, arguments.repeats, most)
            tasks += own
            steps = analysis.record.recipe.describe() if own else ()
            notes.append(" ".join([*said, *steps]))
    if not tasks:
        raise InputError(
            f"{' '.join(notes)} Name a sheet with --samples, or a column with --label."
        )
    return tasks, notes


def _names(files: list[Path]) -> list[str]:
    """Files that all bear one name, such as expression.csv, go by their folders."""
    from core.analysis.studies import distinct_names

    paths = [file.absolute() for file in files]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A study is given twice, and would count twice in the tests.")
    stems = [path.name if path.is_dir() else path.name.partition(".")[0] for path in paths]
    named = zip(paths, stems, strict=True)
    return distinct_names([p.parent.name if stems.count(s) > 1 else s for p, s in named])


def _open(file: Path, sheet: Path | None, arguments: argparse.Namespace) -> "Analysis":
    """A matrix with no labels of its own takes them from the sample sheet beside it."""
    from dashboard.cli.study import open_analysis

    def with_sheet(samples: Path | None) -> "Analysis":
        files = {"file": file, "samples": samples, "genes": None}
        return open_analysis(argparse.Namespace(**vars(arguments) | files))[0]

    beside = file.parent / SHEET_BESIDE
    if sheet is not None or not (file.is_file() and beside.is_file()):
        return with_sheet(sheet)
    with suppress(InputError):
        if (alone := with_sheet(None)).label:
            return alone
    print_notes([f"{file} takes its labels from {beside}."])
    return with_sheet(beside)


def _compute(tasks: list["Task"], arguments: argparse.Namespace) -> "pd.DataFrame":
    from core.comparison.running import cluster_workers, in_order, local_workers, run_tasks
    from dashboard.storage.cache import code_version

    workers = partial(local_workers, arguments.jobs)
    if arguments.scheduler:
        workers = partial(cluster_workers, arguments.scheduler)
    finished = []
    with progress("Starting the workers") as show:
        for done in run_tasks(tasks, workers, arguments.out / "parts", code_version()):
            finished.append(done)
            show(f"Scored {len(finished)} of {len(tasks)} splits", len(finished) / len(tasks))
    if resumed := sum(done.resumed for done in finished):
        print_notes([f"Resumed: {resumed} of the {len(tasks)} splits were already done."])
    return in_order(finished)


def _print(summary: "Summary", averaging: str) -> None:
    unpruned = summary.by_study[~summary.by_study["pruned"]]
    table = unpruned.pivot_table("balanced_accuracy", "study", "method", sort=False)
    print(f"{summary.conclusion}\n{averaging}\n")
    print(table.rename(printable).rename_axis(index=None, columns=None).round(3).to_string())
    print(f"\n{summary.sentence}")
