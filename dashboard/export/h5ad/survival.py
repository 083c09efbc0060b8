"""The hazard ratios of the .h5ad file, in one table."""

from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from core.analysis.gradients import saved_scores
from core.analysis.job import Progress
from core.analysis.sample_groups import saved_groups
from core.analysis.survival import has_follow_up
from core.common.errors import InputError
from dashboard.export.h5ad.draft import Draft, Part
from dashboard.results.picture import Picture
from dashboard.results.settings import survival_columns
from dashboard.results.survival import ratio_table
from dashboard.results.verdict import side_names


def part(draft: Draft) -> Part:
    """For the labels, saved groups, scores, the plot's gene and the subtypes, named in `of`."""
    analysis, view, partition = draft.analysis, draft.view, draft.partition
    if not has_follow_up(reading := analysis.outcome(**survival_columns(view))):
        return
    columns = dict.fromkeys(filter(None, [analysis.label, *saved_scores(analysis)]))
    asked: list[Any] = [(n, partial(analysis.column_survival, n), ()) for n in columns]
    for side in saved_groups(analysis):
        asked.append((side.name, partial(analysis.survival, side), [side_names(analysis, side)]))
    if (row := analysis.gene_row(Picture.of(view, analysis).gene)) is not None:
        asked.append((analysis.genes["name"].iat[row], partial(analysis.gene_survival, row), ()))
    if partition:
        asked.append(("subtypes", partial(analysis.subtype_survival, partition), ()))
    tables = []
    for name, compare, sides in asked:
        yield Progress(0, "Relating survival")
        with suppress(InputError):
            tables.append(ratio_table(compare(reading=reading), *sides))
            tables[-1].insert(0, "of", name)
    if tables:
        draft.contents.own["hazard_ratios"] = pd.concat(tables, ignore_index=True).rename(index=str)
