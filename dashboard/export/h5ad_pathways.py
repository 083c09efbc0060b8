"""The pathways in the .h5ad file: those of each group, and those of the differences."""

from collections.abc import Generator
from contextlib import suppress

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.partition import Subtype
from core.analysis.sample_groups import SampleGroup
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export.differences import shown_differences
from dashboard.export.h5ad_subtypes import COLUMN, Found
from dashboard.results.pathways import chosen_collection

KEY = "pathways"


def steps(
    analysis: Analysis, view: View, sides: list[SampleGroup], divided: Found | None
) -> Generator[Progress, None, dict[str, pd.DataFrame]]:
    """The tables for `uns`. Groups and subtypes list only the sets that stand out."""
    groups: list[tuple[str, SampleGroup | Subtype]]
    groups = [(side.origin[0], side) for side in sides if side.origin]
    groups += [(COLUMN, each) for each in (divided.partition.subtypes if divided else ())]
    tables, standing = {}, []
    for column, group in groups:
        yield Progress(1, f"Finding the pathways of {group.name}")
        with suppress(InputError):
            table = analysis.pathways(group).table
            standing.append(table[table["stands_out"]].assign(column=column, group=group.name))
    if standing := [table for table in standing if len(table)]:
        tables["groups"] = pd.concat(standing, ignore_index=True)
    with suppress(InputError):
        title = chosen_collection(view, "pathways", analysis)
        found = analysis.pathways(shown_differences(analysis, view), collections=title)
        tables["differences"] = found.table
    return {name: table.rename(index=str) for name, table in tables.items()}
