"""Compare the embeddings on one or more labelled studies, and write the tables to a folder.

Each FILE is a matrix, or a folder that holds a matrix and its sample sheet. Finished work is kept
in DIR/parts, so the same command resumes after an interruption.

example:
  eigenscope compare golub/ alon/ shipp.h5ad --out results
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from core.common.errors import InputError
from dashboard.cli import many_studies, options
from dashboard.cli.output import print_json, print_notes, printable, write_table
from dashboard.loading import loading_libraries

if TYPE_CHECKING:
    from core.comparison.summary import Summary
    from core.comparison.tasks import Task

USAGE = "%(prog)s FILE... [--scheduler ADDRESS] --out DIR [options]"
TABLES = ("scores", "curves", "by_study", "paired_tests", "best_and_worst")


def configure(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, options.count
    many_studies.add_files(parser)
    add("--out", type=Path, required=True, metavar="DIR", help="where the tables go")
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
    many_studies.add_workers(parser)
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    with loading_libraries():
        from core.comparison.running import in_order
        from core.comparison.summary import summarise
        from core.comparison.tasks import run_task

    targets = [arguments.out / f"{name}.csv" for name in TABLES]
    many_studies.check_folder(arguments, targets)
    tasks, notes = _plan(arguments)
    print_notes(notes)
    rows = in_order(many_studies.compute(tasks, run_task, arguments, "Scored", "splits"))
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

    methods = tuple(checked_methods(arguments.methods or STANDARD_METHODS))
    plan = Plan(methods, tuple(sorted(set(arguments.dims))), arguments.kappa, arguments.prune)
    tasks, notes, most = [], [], arguments.max_samples or MOST_SAMPLES
    for name, analysis in many_studies.each_study(arguments):
        own, said = planned(analysis, name, plan, arguments.repeats, most)
        tasks += own
        steps = analysis.record.recipe.describe() if own else ()
        notes.append(" ".join([*said, *steps]))
    if not tasks:
        raise InputError(
            f"{' '.join(notes)} Name a sheet with --samples, or a column with --label."
        )
    return tasks, notes


def _print(summary: "Summary", averaging: str) -> None:
    unpruned = summary.by_study[~summary.by_study["pruned"]]
    table = unpruned.pivot_table("balanced_accuracy", "study", "method", sort=False)
    print(f"{summary.conclusion}\n{averaging}\n")
    print(table.rename(printable).rename_axis(index=None, columns=None).round(3).to_string())
    print(f"\n{summary.sentence}")
