"""Judge a group of samples: is it distinct, the end of a gradient, a batch, or broken samples?

example:
  eigenscope group expression.csv --samples samples.csv --members members.txt
"""

import argparse
from pathlib import Path

from dashboard.cli import options, output
from dashboard.cli.one_study import opened, shared_options

USAGE = "%(prog)s FILE [--samples SHEET] (--members NAMES.txt | --class VALUE) [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser, help="write all markers to a .csv, .tsv or .xlsx file"):
        which = parser.add_mutually_exclusive_group(required=True).add_argument
        which("--members", type=Path, metavar="NAMES.txt", help="the group's samples, one per line")
        which("--class", dest="value", metavar="VALUE", help="a class of the label column instead")
        columns = "covariates of the hazard ratio, or none (default: age, stage and grade)"
        parser.add_argument("--adjust", nargs="*", metavar="COLUMN", help=columns)
        options.add_metric(parser)


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments, "Judging") as (analysis, view, _):
        from dashboard.cli import judging

        judged = judging.judge(analysis, view, arguments)
    if arguments.out:
        output.write_table(judged.markers, arguments.out)
    if arguments.json:
        output.print_json(judging.as_json(analysis, judged))
    else:
        output.print_notes(judged.notes)
        print(judging.as_text(judged))
