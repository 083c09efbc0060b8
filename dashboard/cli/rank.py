"""Rank every gene by how well it tells the classes apart. Unlabelled samples take part.

example:
  eigenscope rank expression.csv --samples samples.csv --label class --out genes.csv
"""

import argparse
from collections.abc import Callable
from dataclasses import asdict, replace

from dashboard.cli import options, output
from dashboard.cli.one_study import opened, shared_options

USAGE = "%(prog)s FILE [--samples SHEET] [--label COLUMN] --method M --out TABLE [options]"
# The option that sets each field of `RankSettings`.
SETTINGS: dict[str, tuple[str, Callable[[str], float], str]] = {
    "lam": ("--lambda", float, "semimm's weight on the margin, 0 to 1"),
    "k": ("--k", options.count, "neighbours, for semimm, lsdf and laplacian"),
    "gamma": ("--gamma", float, "weight of same-class pairs, for semimm and lsdf"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser):
        add = parser.add_argument
        methods = "auto (default), semimm, lsdf, fisher, t or laplacian"
        add("--method", type=options.method_name, metavar="M", help=methods)
        for name, (flag, kind, text) in SETTINGS.items():
            add(flag, dest=name, type=kind, metavar="X", help=text)
        add("--top", type=options.count, metavar="N", help="write only the best N (default: all)")


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments, "Ranking") as (analysis, view, _):
        from core.ranking.methods import find_ranking
        from dashboard.cli.study import study_json, study_notes
        from dashboard.results.settings import ranking_options

        typed = options.given(arguments, ("method", *SETTINGS))
        choice = replace(ranking_options(view), **typed)
        method = find_ranking(choice.method)
        table = analysis.ranking(**asdict(choice))
    unused = sorted(typed.keys() - {"method", *method.settings})
    notes = [*study_notes(analysis.changed(panel=None), method.reads_labels), *table.attrs["notes"]]
    notes += [f"{method.title} ignores {SETTINGS[name][0]}." for name in unused]
    if method.reads_labels and len(analysis.classes.names) > 1 and choice.per_class:
        notes.append(f"As in the saved analysis, {choice.per_class} labels per class are used.")
    summary = {"study": study_json(analysis), "method": choice.method}
    summary |= {name: getattr(choice, name) for name in method.settings}
    best = table.iloc[: arguments.top]
    best = best[["id", *best.columns.drop("id")]].rename(columns={"id": "gene"})
    output.deliver(best, "genes", summary, notes, arguments)
