"""Rank every gene by how well it tells the classes apart. Unlabelled samples take part.

example:
  eigenscope rank expression.csv --samples samples.csv --label class --out genes.csv
"""

import argparse
from dataclasses import replace

from dashboard.commands import options, output
from dashboard.commands.one_study import opened, shared_options

USAGE = "%(prog)s FILE [--samples SHEET] [--label COLUMN] --method M --out TABLE [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser):
        add = parser.add_argument
        methods = "auto (default), semimm, lsdf, fisher, t or laplacian"
        add("--method", type=str.lower, metavar="M", help=methods)
        add(
            "--lambda",
            type=float,
            dest="lam",
            metavar="X",
            help="semimm's weight on the margin, 0 to 1",
        )
        add(
            "--k",
            type=options.count,
            metavar="N",
            help="neighbours, for semimm, lsdf and laplacian",
        )
        add(
            "--gamma",
            type=float,
            metavar="X",
            help="weight of same-class pairs, for semimm and lsdf",
        )
        add("--top", type=options.count, metavar="N", help="write only the best N (default: all)")


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments, "Ranking") as (analysis, view, _):
        from core.ranking.methods import find_ranking
        from dashboard.commands.study import study_json, study_notes
        from dashboard.genes import ranked
        from dashboard.genes.choice import Choice

        typed = options.given(arguments, ("method", "lam", "k", "gamma"))
        choice = replace(Choice.from_view(view), **typed)
        method = find_ranking(choice.method)
        analysis = ranked.on_all_genes(analysis)
        own = {choice.method: ranked.ranking(analysis, choice)}
        table = ranked.gene_table(analysis, choice, own)
    unused = typed.keys() - {"method", *method.settings}
    notes = [*study_notes(analysis, method.reads_labels), *table.attrs["notes"]]
    notes += [
        f"{method.title} has no setting {name}, which was ignored." for name in sorted(unused)
    ]
    if method.reads_labels and len(analysis.classes.names) > 1 and choice.per_class:
        notes.append(f"As in the saved analysis, {choice.per_class} labels per class are used.")
    summary = {"study": study_json(analysis), "method": choice.method}
    summary |= {name: getattr(choice, name) for name in method.settings}
    best = table.sort_values("rank").iloc[: arguments.top]
    best = best[["id", *best.columns.drop("id")]].rename(columns={"id": "gene"})
    output.deliver(best, "genes", summary, notes, arguments)
