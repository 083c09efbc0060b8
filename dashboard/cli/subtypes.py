"""Divide the samples into subtypes, with no labels and no number of clusters.

example:
  eigenscope subtypes expression.csv --samples samples.csv --out subtypes.csv
"""

import argparse
import sys
from shlex import quote
from typing import TYPE_CHECKING, Any

from dashboard.cli import options, output
from dashboard.cli.one_study import opened, shared_options

if TYPE_CHECKING:
    from core.analysis.partition import Branch, Partition, Subtype

USAGE = "%(prog)s FILE [--samples SHEET] --out TABLE [options]"


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser):
        add = parser.add_argument
        number = "cut the tree into N subtypes (default: the search decides)"
        add("--n-subtypes", type=options.count, metavar="N", help=number)
        causes = "take out a column, or a split's cause, before searching; repeat for several"
        add("--set-aside", action="append", metavar="CAUSE", help=causes)
        add("--within", metavar="CLASS", help="search inside one class of the label column")


def run(arguments: argparse.Namespace) -> None:
    with opened(arguments, "Searching") as (analysis, _, show):
        from core.analysis.subtypes import partition_of, subtype_choices, subtypes_job
        from dashboard.cli.study import study_json, study_notes

        notes = study_notes(analysis.changed(panel=None), uses_labels=False)
        if arguments.within is not None:
            analysis = analysis.changed(subset=None)
            analysis = analysis.changed(subset=analysis.sample_group(arguments.within).origin)
        choices = subtype_choices(analysis, arguments.n_subtypes, arguments.set_aside)
        found = output.finish(subtypes_job(analysis, choices).steps(), show)
        partition = partition_of(analysis, found, choices)
        pathways = {each.name: analysis.pathway_line(each) for each in partition.subtypes}
    notes += partition.notes
    if (arguments.n_subtypes or 0) > len(found.splits) + 1:
        notes.append(f"The tree cannot be cut into more than {len(found.splits) + 1}.")
    if not arguments.json:
        # Standard output may be taken by the table.
        print(_as_text(partition, pathways), file=sys.stdout if arguments.out else sys.stderr)
    summary = {
        "study": study_json(analysis),
        "headline": partition.headline,
        "within": analysis.subset,
        "set_aside": choices.set_aside,
        "subtypes": [_subtype_json(s) | {"pathways": pathways[s.name]} for s in partition.subtypes],
        "tree": _tree_json(partition.tree) if partition.subtypes else None,
    }
    output.deliver(partition.table, "samples", summary, notes, arguments)


def _as_text(partition: "Partition", pathways: dict[str, str]) -> str:
    from core.analysis.subtypes import cause_name
    from core.common.wording import counted

    lines = [partition.headline, partition.detail]
    for each in partition.subtypes:
        size, genes = counted(each.size, "sample"), ", ".join(each.markers)
        lines.append(f"  {each.name}: {size}, {each.status}. {genes}")
        lines += [f"    {line}"] if (line := pathways[each.name]) else []
    lines += (
        f"A split follows {cause_name(cause)}. To take it out, add: --set-aside {quote(cause)}"
        for cause in partition.causes
    )
    return "\n".join(map(output.printable, lines))


def _subtype_json(subtype: "Subtype") -> dict[str, Any]:
    fields = ("name", "size", "status", "firm", "stability", "cause", "markers")
    return {name: getattr(subtype, name) for name in fields}


def _tree_json(branch: "Branch") -> dict[str, Any]:
    if branch.subtype:
        return {"subtype": branch.subtype.name}
    judged = None
    if split := branch.split:
        judged = {name: getattr(split, name) for name in ("firm", "stability", "cause")}
        judged |= {n: getattr(split.verdict, n) for n in ("conclusion", "p_value", "headline")}
    return {"split": judged, "children": list(map(_tree_json, branch.children))}
