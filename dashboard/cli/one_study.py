"""How every command on one study begins."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dashboard.cli import options, output
from dashboard.loading import loading_libraries

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis
    from dashboard.address import View

_TABLE: dict[str, Any] = {
    "metavar": "TABLE",
    "help": "a .csv, .tsv or .xlsx file (default: print CSV)",
}


@contextmanager
def shared_options(parser: argparse.ArgumentParser, **out: Any) -> Iterator[None]:
    """Adds them around the command's own. `out` describes --out, if that is not the table."""
    options.add_files(parser)
    options.add_labels(parser)
    yield
    parser.add_argument("--out", type=Path, **_TABLE | out)
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


@contextmanager
def opened(
    arguments: argparse.Namespace,
    task: str,
    endings: Sequence[str] = output.TABLE_ENDINGS,
    **reading: Any,
) -> Iterator[tuple["Analysis", "View", output.Show]]:
    """The study, under a progress bar. A bad --out is refused before anything is read."""
    if arguments.out:
        output.check_target(arguments.out, options.inputs(arguments), endings)
    with output.progress("Reading") as show:
        with loading_libraries():
            from dashboard.cli.study import open_analysis

        analysis, view = open_analysis(arguments, **reading)
        show(task)
        yield analysis, view, show
