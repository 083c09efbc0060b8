"""Write one HTML file with the figures, verdicts, tables and methods. It works offline.

If --out ends in .h5ad, the whole analysis is written for scanpy instead. Such a file can itself
be FILE, and then brings its groups and settings.

example:
  eigenscope report expression.csv --samples samples.csv --label class --out report.html
"""

import argparse
from pathlib import Path

from dashboard.commands import options, output

USAGE = "%(prog)s FILE [--samples SHEET] [--label COLUMN] --out report.html [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_labels(parser)
    options.add_picture(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".html or .h5ad")
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    output.check_target(arguments.out, options.inputs(arguments))
    with output.progress("Reading") as show:
        from dashboard.commands.study import open_analysis, study_json, study_notes
        from dashboard.export import h5ad, report
        from dashboard.export.coordinates import picture_axes

        analysis, view = open_analysis(arguments)
        if method := arguments.method:
            # The dashboard would fall back on another picture; a command must refuse.
            analysis.embedding(method, view.get("kappa", 10), picture_axes(method))
            view.settings |= {"method": method, "flip": []}
        export = h5ad if arguments.out.suffix.lower() == ".h5ad" else report
        result = output.finish(export.steps(analysis, view.settings, None), show)
        with output.writing(arguments.out) as path:
            export.write(analysis, view, result, path)
    notes = study_notes(analysis, uses_labels=True)
    if arguments.json:
        output.print_json({"study": study_json(analysis), "notes": notes, "out": arguments.out})
    else:
        output.print_notes(notes)
        print(f"Wrote {output.printable(arguments.out)}")
