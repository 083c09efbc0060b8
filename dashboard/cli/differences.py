"""Test every gene for a difference between classes, or along a number, with adjustments.

Without --class, all classes of --label are compared at once, or a trend is fitted to its numbers.

example:
  eigenscope differences expression.csv --samples samples.csv --label diagnosis --class AD \\
      --against control --adjust centre age sex --out genes.csv
"""

import argparse
from dataclasses import asdict
from typing import Any

from dashboard.cli import options, output, pathways
from dashboard.cli.one_study import opened, shared_options

USAGE = (
    "%(prog)s FILE --samples SHEET --label COLUMN --class A [--against B] [--adjust COLUMN...] "
    "--out TABLE [options]"
)
_FIELDS = ("level", "reference", "within", "interaction", "numeric", "method")


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser):
        add = parser.add_argument
        add("--class", dest="level", metavar="A", help="the class of interest")
        add("--against", dest="reference", metavar="B", help="its reference (default: the rest)")
        add("--adjust", nargs="+", action="extend", metavar="COLUMN", help="covariates")
        add("--within", nargs=2, metavar=("COLUMN", "CLASS"), help="use this class's samples only")
        add("--interaction", metavar="COLUMN", help="test whether the difference depends on it")
        add(
            "--numeric",
            action=argparse.BooleanOptionalAction,
            help="fit a trend to the label's numbers (default: guessed)",
        )
        methods = "auto (default), limma, trend or voom"
        add("--method", type=_method_name, metavar="M", help=methods)
        pathways.configure(parser)


def run(arguments: argparse.Namespace) -> None:
    # A column of measurements can be tested, though it cannot be the labels.
    column, arguments.label = arguments.label, None
    pathways.check(arguments)
    with opened(arguments, "Testing") as (analysis, _, _):
        from dashboard.cli.study import study_json, study_notes
        from dashboard.results import differences as results
        from dashboard.results.difference_settings import CutOffs

        known = analysis.all_columns
        covariates = [
            name.strip()
            for typed in arguments.adjust or ()
            for name in ([typed] if typed in known else typed.split(","))
        ]
        found = analysis.differences(
            column=column, covariates=covariates, **options.given(arguments, _FIELDS)
        )
        sets = arguments.pathways and pathways.find(analysis, found, arguments)
    answer = f"{found.title}: {results.design_sentence(found)} {results.headline(found, CutOffs())}"
    notes = [*study_notes(analysis.changed(panel=None), False), *found.notes, answer]
    summary: dict[str, Any] = {"study": study_json(analysis), "design": asdict(found.options)}
    summary |= {"method": found.method, "drawn": found.drawn, "adjusted": found.adjusted}
    table = results.saved_table(analysis, found)
    if arguments.json and not arguments.out:
        table = table.astype(object).where(table.notna(), None)
    if sets:
        pathways.deliver(sets, arguments.pathways, summary, notes)
    output.deliver(table, "genes", summary, notes, arguments)


def _method_name(text: str) -> str:
    """As the page spells it, such as limma-voom."""
    return text.lower().removeprefix("limma-")
