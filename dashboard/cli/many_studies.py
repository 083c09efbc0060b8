"""What the commands that take many studies share: naming and opening them, and the workers."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.common.errors import InputError
from dashboard.cli import options
from dashboard.cli.output import check_target, print_notes, printable, progress
from dashboard.loading import loading_libraries

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis
    from core.comparison.running import Finished, Run

SHEET_BESIDE = "samples.csv"


def add_files(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="a matrix, archive or study's folder")
    sheets = f"once for all files or once for each (default for many: a {SHEET_BESIDE} beside each)"
    add("--samples", dest="sheets", type=Path, action="append", metavar="SHEET", help=sheets)


def add_workers(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--jobs", type=options.count, metavar="N", help="local processes (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")


def check_folder(arguments: argparse.Namespace, targets: Sequence[Path]) -> None:
    """Refuse an --out that is a file, or whose tables would replace an input."""
    if arguments.out.exists() and not arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a file. Give --out a folder.")
    beside = (file.parent / SHEET_BESIDE for file in arguments.files if file.is_file())
    inputs = [*options.inputs(arguments), *beside]
    for target in filter(Path.exists, targets):
        check_target(target, inputs, [".csv"])


def study_names(files: list[Path]) -> list[str]:
    """Files that all bear one name, such as expression.csv, go by their folders."""
    with loading_libraries():
        from core.analysis.studies import distinct_names

    paths = [file.absolute() for file in files]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A study is given twice, and would count twice.")
    stems = [path.name if path.is_dir() else path.name.partition(".")[0] for path in paths]
    named = zip(paths, stems, strict=True)
    return distinct_names([p.parent.name if stems.count(s) > 1 else s for p, s in named])


def sheets_of(arguments: argparse.Namespace) -> list[Path | None]:
    """One for each file."""
    count, sheets = len(arguments.files), arguments.sheets or [None]
    if len(sheets) not in (1, count):
        raise InputError(f"Give --samples once, or once for each file ({count}).")
    return sheets * (count // len(sheets))


def each_study(arguments: argparse.Namespace, **reading: Any) -> Iterator[tuple[str, "Analysis"]]:
    """Each file's name and analysis, under a progress bar."""
    files, sheets = arguments.files, sheets_of(arguments)
    with progress("Reading") as show:
        for number, name in enumerate(study_names(files)):
            show(f"Reading {printable(name)}", number / len(files))
            yield name, _open(files[number], sheets[number], arguments, reading)


def compute(
    tasks: Sequence[Any], run: "Run", arguments: argparse.Namespace, verb: str, things: str
) -> list["Finished"]:
    """On the workers that the options name, and in the tasks' order."""
    from core.comparison.running import cluster_workers, local_workers, run_tasks
    from dashboard.storage.cache import code_version

    workers = partial(local_workers, arguments.jobs)
    if arguments.scheduler:
        workers = partial(cluster_workers, arguments.scheduler)
    finished = []
    with progress("Starting the workers") as show:
        for done in run_tasks(tasks, workers, arguments.out / "parts", code_version(), run):
            finished.append(done)
            show(f"{verb} {len(finished)} of {len(tasks)} {things}", len(finished) / len(tasks))
    if resumed := sum(done.resumed for done in finished):
        print_notes([f"Resumed: {resumed} of the {len(tasks)} {things} were already done."])
    return sorted(finished, key=lambda done: done.position)


def _open(
    file: Path, sheet: Path | None, arguments: argparse.Namespace, reading: dict[str, Any]
) -> "Analysis":
    """A matrix with no labels of its own takes them from the sample sheet beside it."""
    from dashboard.cli.study import open_analysis

    def with_sheet(samples: Path | None) -> "Analysis":
        given = {"genes": None} | vars(arguments) | {"file": file, "samples": samples}
        return open_analysis(argparse.Namespace(**given), **reading)[0]

    beside = file.parent / SHEET_BESIDE
    if sheet is not None or not (file.is_file() and beside.is_file()):
        return with_sheet(sheet)
    with suppress(InputError):
        if (alone := with_sheet(None)).label:
            return alone
    print_notes([f"{file} takes its labels from {beside}."])
    return with_sheet(beside)
