"""Place the samples on the axes of an embedding, and write their coordinates.

example:
  eigenscope embed expression.csv --method isomap --kappa 8 --out coords.csv
"""

import argparse

from dashboard.cli import options, output
from dashboard.cli.one_study import opened, shared_options

USAGE = "%(prog)s FILE [--samples SHEET] [--label COLUMN] --method M --out TABLE [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser):
        options.add_picture(parser)
        parser.add_argument("--dims", type=options.count, default=3, metavar="N", help="default: 3")


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments, "Embedding") as (analysis, view, _):
        from core.embeddings import METHODS
        from dashboard.cli.study import study_json, study_notes
        from dashboard.export.coordinates import coordinate_table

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
