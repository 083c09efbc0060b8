"""Write one HTML file with the figures, verdicts, tables and methods. It works offline.

If --out ends in .h5ad, the whole analysis is written for scanpy instead. Such a file can itself
be FILE, and then brings its groups and settings.

example:
  eigenscope report expression.csv --samples samples.csv --label class --out report.html
"""

import argparse
from importlib import import_module

from dashboard.cli import options, output
from dashboard.cli.one_study import opened, shared_options
from dashboard.loading import for_good

USAGE = "%(prog)s FILE [--samples SHEET] [--label COLUMN] --out report.html [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser, required=True, metavar="FILE", help=".html or .h5ad"):
        options.add_picture(parser)


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments, "Preparing", (".html", ".h5ad")) as (analysis, view, show):
        kind = "h5ad" if arguments.out.suffix.lower() == ".h5ad" else "report"
        with for_good():
            from dashboard.cli.study import study_json, study_notes
            from dashboard.export.coordinates import picture_axes

            export = import_module(f"dashboard.export.{kind}")

        if method := arguments.method:
            # The dashboard would fall back on another picture; a command must refuse.
            analysis.embedding(method, view.get("kappa", 10), picture_axes(method))
            view.settings |= {"method": method, "flip": []}
        result = output.finish(export.steps(analysis, view.settings, None), show)
        with output.writing(arguments.out) as path:
            export.write(analysis, view, result, path)
    notes = study_notes(analysis, uses_labels=True)
    if arguments.json:
        output.print_json({"study": study_json(analysis), "notes": notes, "out": arguments.out})
    else:
        output.print_notes(notes)
        print(f"Wrote {output.printable(arguments.out)}")
