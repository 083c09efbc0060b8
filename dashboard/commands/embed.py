"""Place the samples on the axes of an embedding, and write their coordinates.

example:
  eigenscope embed expression.csv --method isomap --kappa 8 --out coords.csv
"""

import argparse
from pathlib import Path

from dashboard.commands import options, output

USAGE = "%(prog)s FILE [--samples SHEET] [--label COLUMN] --method M --out TABLE [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_labels(parser)
    options.add_picture(parser)
    parser.add_argument("--dims", type=options.count, default=3, metavar="N", help="default: 3")
    parser.add_argument("--out", type=Path, metavar="TABLE", help=output.TABLE_HELP)
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    output.check_target(arguments.out, options.inputs(arguments))
    with output.progress("Reading") as show:
        from core.embeddings import METHODS
        from dashboard.commands.study import open_analysis, study_json, study_notes
        from dashboard.export.coordinates import coordinate_table

        analysis, view = open_analysis(arguments)
        show("Embedding")
        method = arguments.method or view.get("method", "pca")
        embedding = analysis.embedding(method, view.get("kappa", 10), arguments.dims)
    notes = [*study_notes(analysis, METHODS[method].uses_labels), *embedding.notes]
    summary = {
        "study": study_json(analysis),
        "method": method,
        "kappa": embedding.kappa,
        "pieces": embedding.pieces,
        "variance_shares": embedding.variance_shares,
    }
    table = coordinate_table(analysis, embedding)
    output.deliver(table, "coordinates", summary, notes, arguments)
