"""Compare the embeddings on one or more labelled studies, and write the tables to a folder.

Each FILE is a matrix, or a folder that holds a matrix and its sample sheet. Finished work is kept
in DIR/parts, so the same command resumes after an interruption.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import InputError
from dashboard.commands.output import print_notes, printable, progress, write_table

if TYPE_CHECKING:
    import pandas as pd

    from core.comparison.summary import Summary
    from core.comparison.tasks import Task
    from dashboard.analysis import Analysis

SHEET_BESIDE = "samples.csv"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="a matrix, or a study's folder")
    add("--out", type=Path, required=True, metavar="DIR", help="where the tables go")
    add(
        "--samples",
        type=Path,
        action="append",
        metavar="SHEET",
        help=f"once for all files or once for each (default: a {SHEET_BESIDE} beside the file)",
    )
    add("--label", metavar="COLUMN", help="the column of classes (default: guessed per study)")
    add("--subject", metavar="COLUMN", help="used in the studies that have it (default: guessed)")
    add("--as-is", action="store_true", help="use the values as in the files, without preparing")
    add("--metric", choices=("euclidean", "correlation"), default="euclidean")
    add("--methods", nargs="+", metavar="M", help="default: pca lda mds isomap lle lem")
    add(
        "--dims", nargs="+", type=_count, default=range(2, 11), metavar="D", help="default: 2 to 10"
    )
    add("--kappa", type=_count, default=10, metavar="K", help="neighbours (default: 10)")
    add("--prune", type=float, default=0.1, metavar="SHARE", help="of genes kept (default: 0.1)")
    add("--repeats", type=_count, default=10, metavar="N", help="splits per study (default: 10)")
    add("--max-samples", type=_count, metavar="N", help="subsample past this (default: 1000)")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=_count, metavar="N", help="local processes (default: one per core)")
    where("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")


def run(arguments: argparse.Namespace) -> None:
    from core.comparison.summary import summarise

    if arguments.out.exists() and not arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a file. Give --out a folder.")
    tasks, notes = _plan(arguments)
    print_notes(notes)
    rows = _compute(tasks, arguments)
    summary = summarise(rows)
    tables = {
        "scores": rows,
        "curves": summary.curves,
        "by_study": summary.by_study,
        "paired_tests": summary.tests,
        "best_and_worst": summary.extremes,
    }
    for name, table in tables.items():
        write_table(table, arguments.out / f"{name}.csv")
    _print(summary)
    print(f"Wrote {', '.join(f'{name}.csv' for name in tables)} to {printable(arguments.out)}")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _plan(arguments: argparse.Namespace) -> tuple[list["Task"], list[str]]:
    from core.comparison.tasks import Plan
    from core.evaluation.curves import STANDARD_METHODS, checked_methods
    from dashboard.compare.studies import planned
    from dashboard.compare.work import MOST_SAMPLES

    files, sheets = arguments.files, arguments.samples or [None]
    if len(sheets) not in (1, len(files)):
        raise InputError(f"Give --samples once, or once for each of the {len(files)} files.")
    methods = tuple(checked_methods(arguments.methods or STANDARD_METHODS))
    plan = Plan(methods, tuple(sorted(set(arguments.dims))), arguments.kappa, arguments.prune)
    tasks, notes, most = [], [], arguments.max_samples or MOST_SAMPLES
    with progress("Reading") as show:
        for number, (name, file) in enumerate(zip(_names(files), files, strict=True)):
            show(f"Reading {printable(name)}", number / len(files))
            analysis = _open(name, file, sheets[number % len(sheets)], arguments)
            own, said = planned(analysis, name, plan, arguments.repeats, most)
            if not own:
                raise InputError(f"{said[0]} Name its sheet with --samples, or its --label.")
            tasks += own
            notes += said
    return tasks, notes


def _names(files: list[Path]) -> list[str]:
    """Files that all bear one name, such as expression.csv, go by their folders."""
    from dashboard.compare.studies import distinct_names

    paths = [file.absolute() for file in files]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A study is given twice, and would count twice in the tests.")
    stems = [path.name if path.is_dir() else path.name.partition(".")[0] for path in paths]
    named = zip(paths, stems, strict=True)
    return distinct_names([p.parent.name if stems.count(s) > 1 else s for p, s in named])


def _open(name: str, file: Path, sheet: Path | None, arguments: argparse.Namespace) -> "Analysis":
    from dataclasses import replace

    from core.columns import guess_label
    from core.preparation import AS_IN_FILE
    from core.reading import read_study
    from dashboard.analysis import Analysis, Scope
    from dashboard.storage.cache import Cache
    from dashboard.storage.record import Record

    study, beside = read_study(file, sheet), file.parent / SHEET_BESIDE
    label = arguments.label or guess_label(study.obs)
    if label not in study.obs and sheet is None and file.is_file() and beside.is_file():
        print_notes([f"{name} takes its labels from {beside}."])
        return _open(name, file, beside, arguments)
    if arguments.label and label not in study.obs:
        raise InputError(
            f"{name} has no column “{label}”. It has: {', '.join(study.obs) or 'none'}."
        )
    record = Record.of(study, name)
    if arguments.subject in study.obs:
        record = replace(record, subject=arguments.subject)
    elif arguments.subject:
        print_notes([f"{name} has no column “{arguments.subject}”, so --subject does not apply."])
    if arguments.as_is:
        record = replace(record, recipe=AS_IN_FILE)
    return Analysis(record, Scope(record.id, label, metric=arguments.metric), Cache())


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


def _print(summary: "Summary") -> None:
    unpruned = summary.by_study[~summary.by_study["pruned"]]
    table = unpruned.pivot_table("balanced_accuracy", "study", "method", sort=False)
    print("SVM balanced accuracy on all genes, averaged over dimensions and splits:\n")
    print(table.rename(printable).rename_axis(index=None, columns=None).round(3).to_string())
    print(f"\n{summary.sentence}")
