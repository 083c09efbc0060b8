"""The options of `eigenscope differences` that test gene sets."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.common.errors import InputError
from dashboard.cli import options, output

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis
    from core.analysis.differences import Differences
    from core.pathways.results import Pathways


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "append", "default": []}
    add("--pathways", type=Path, metavar="TABLE", help="also test gene sets, and write them here")
    add("--gene-sets", type=Path, metavar="GMT", help="your own sets; may be repeated", **several)
    only = "test only this collection, such as Hallmark; may be repeated"
    add("--collection", metavar="TITLE", help=only, **several)


def check(arguments: argparse.Namespace) -> None:
    """Refuse before anything is read."""
    if not (target := arguments.pathways):
        if arguments.gene_sets or arguments.collection:
            raise InputError("Gene sets are tested only with --pathways. Add it, with a file name.")
        return
    if arguments.out and target.resolve() == arguments.out.resolve():
        raise InputError("--pathways and --out name the same file. Give each its own.")
    inputs = [*options.inputs(arguments), *arguments.gene_sets]
    output.check_target(target, inputs, output.TABLE_ENDINGS, "--pathways")


def find(analysis: "Analysis", found: "Differences", arguments: argparse.Namespace) -> "Pathways":
    from core.analysis.analysis import Analysis
    from core.analysis.gene_sets import collection_titles, require_match
    from core.pathways.collections import Collection, free_title, title_of
    from core.reading import read_gene_sets

    own: dict[str, Collection] = {}
    for path in arguments.gene_sets:
        require_match(analysis, sets := Collection.of(read_gene_sets(path)))
        own[free_title(title_of(path), [*collection_titles(analysis), *own])] = sets
    analysis = Analysis(replace(analysis.record, collections=own), analysis.scope, analysis.cache)
    spelled = {title.casefold(): title for title in collection_titles(analysis)}
    titles = [spelled.get(typed.strip().casefold(), typed) for typed in arguments.collection]
    return analysis.pathways(found, collections=titles)


def deliver(found: "Pathways", target: Path, summary: dict[str, Any], notes: list[str]) -> None:
    """Write the table, and add the answer to the command's `summary` and `notes`."""
    output.write_table(found.table, target)
    summary["pathways"] = {"headline": found.headline, "line": found.line, "out": target}
    said = [f"Pathways in {target}:", found.headline, found.line]
    notes += [*found.notes, " ".join(filter(None, said))]
