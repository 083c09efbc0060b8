"""Judge a group of samples: is it distinct, the end of a gradient, a batch, or broken samples?

example:
  eigenscope group expression.csv --samples samples.csv --members members.txt
"""

import argparse
from pathlib import Path

from dashboard.commands import options, output

USAGE = "%(prog)s FILE [--samples SHEET] (--members NAMES.txt | --class VALUE) [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    which = parser.add_mutually_exclusive_group(required=True).add_argument
    which("--members", type=Path, metavar="NAMES.txt", help="the group's samples, one per line")
    which("--class", dest="value", metavar="VALUE", help="a class of the label column instead")
    options.add_labels(parser)
    options.add_metric(parser)
    parser.add_argument(
        "--out", type=Path, metavar="TABLE", help="write all markers to a .csv, .tsv or .xlsx file"
    )
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    output.check_target(arguments.out, options.inputs(arguments))
    with output.progress("Reading") as show:
        from dashboard.commands import judging
        from dashboard.commands.study import open_analysis

        analysis, _ = open_analysis(arguments)
        show("Judging")
        judged = judging.judge(analysis, arguments)
    if arguments.out:
        output.write_table(judged.markers, arguments.out)
    if arguments.json:
        output.print_json(judging.as_json(analysis, judged))
    else:
        output.print_notes(judged.notes)
        print(judging.as_text(judged))
