"""The pathways in the .h5ad file: those of each group, and those of the differences."""

from contextlib import suppress

import pandas as pd

from core.analysis.job import Progress
from core.analysis.partition import Subtype
from core.analysis.sample_groups import SampleGroup
from core.common.errors import InputError
from dashboard.export.differences import shown_differences
from dashboard.export.h5ad.draft import Draft, Part
from dashboard.export.h5ad.samples import all_groups
from dashboard.export.h5ad.subtypes import COLUMN
from dashboard.results.pathways import chosen_collection


def part(draft: Draft) -> Part:
    """Groups and subtypes list only the sets that stand out."""
    analysis, view = draft.analysis, draft.view
    groups: list[tuple[str, SampleGroup | Subtype]]
    groups = [(side.origin[0], side) for side in all_groups(analysis) if side.origin]
    groups += [(COLUMN, each) for each in (draft.partition.subtypes if draft.partition else ())]
    tables, standing = {}, []
    for number, (column, group) in enumerate(groups):
        yield Progress(number / len(groups), f"Finding the pathways of {group.name}")
        with suppress(InputError):
            table = analysis.pathways(group).table
            standing.append(table[table["stands_out"]].assign(column=column, group=group.name))
    if standing := [table for table in standing if len(table)]:
        tables["groups"] = pd.concat(standing, ignore_index=True)
    with suppress(InputError):
        title = chosen_collection(view, "pathways", analysis)
        found = analysis.pathways(shown_differences(analysis, view), collections=title)
        tables["differences"] = found.table
    if tables:
        draft.contents.uns["pathways"] = {k: table.rename(index=str) for k, table in tables.items()}
