"""Divide the samples into subtypes, with no labels and no number of clusters.

examples:
  eigenscope subtypes expression.csv --samples samples.csv --out subtypes.csv
  eigenscope subtypes golub/ alon/ shipp.h5ad --out results
"""

import argparse
from shlex import quote
from typing import TYPE_CHECKING, Any

from dashboard.cli import answers, options, output

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis
    from core.analysis.partition import Branch, Partition, Subtype

USAGE = (
    "%(prog)s FILE [--samples SHEET] --out TABLE [options]\n"
    "       %(prog)s FILE... [--jobs N | --scheduler ADDRESS] --out DIR [options]"
)


def configure(parser: argparse.ArgumentParser) -> None:
    with answers.shared_options(parser):
        add = parser.add_argument
        number = "cut the tree into N subtypes (default: the search decides)"
        add("--n-subtypes", type=options.count, metavar="N", help=number)
        causes = "take out a column, or a split's cause, before searching; repeat for several"
        add("--set-aside", action="append", metavar="CAUSE", help=causes)
        add("--within", metavar="CLASS", help="search inside one class of the label column")


def run(arguments: argparse.Namespace) -> None:
    settings = options.given(arguments, ("n_subtypes", "set_aside", "within"))
    answers.give(arguments, "Searching", answer, settings)


def answer(
    analysis: "Analysis",
    show: output.Show,
    n_subtypes: int | None = None,
    set_aside: list[str] | None = None,
    within: str | None = None,
) -> answers.Answer:
    from core.analysis.subtypes import partition_of, subtype_choices, subtypes_job
    from dashboard.cli.study import study_json, study_notes

    notes = study_notes(analysis.changed(panel=None), uses_labels=False)
    if within is not None:
        analysis = analysis.changed(subset=None)
        analysis = analysis.changed(subset=analysis.sample_group(within).origin)
    choices = subtype_choices(analysis, n_subtypes, set_aside)
    found = output.finish(subtypes_job(analysis, choices).steps(), show)
    partition = partition_of(analysis, found, choices)
    pathways = {each.name: analysis.pathway_line(each) for each in partition.subtypes}
    notes += partition.notes
    if (n_subtypes or 0) > len(found.splits) + 1:
        notes.append(f"The tree cannot be cut into more than {len(found.splits) + 1}.")
    summary = {
        "study": study_json(analysis),
        "headline": partition.headline,
        "within": analysis.subset,
        "set_aside": choices.set_aside,
        "subtypes": [_subtype_json(s) | {"pathways": pathways[s.name]} for s in partition.subtypes],
        "tree": _tree_json(partition.tree) if partition.subtypes else None,
    }
    return answers.Answer(partition.table, _lines(partition, pathways), summary, notes)


def _lines(partition: "Partition", pathways: dict[str, str]) -> list[str]:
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
    return lines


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
