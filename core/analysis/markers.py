"""The genes that mark a group."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from core.analysis.difference_options import independent_subjects
from core.analysis.differences import differences
from core.analysis.sample_groups import GroupLike, SampleGroup, compared_groups, other_samples
from core.common.errors import InputError
from core.groups.markers import Markers, find_markers

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def markers(
    analysis: Analysis,
    group: GroupLike,
    against: GroupLike | None = None,
    *,
    auc_genes: int | None = None,
) -> Markers:
    """Find the genes that differ between two groups.

    Only measured values count, never filled ones. A batch that the recipe corrects is a
    covariate, and each subject counts once.

    Parameters
    ----------
    group, against : GroupLike
        See `sample_group`. By default the group is compared with the rest, which for a class of
        the sheet means the other labelled samples.
    auc_genes : int, optional
        As for `core.find_markers`.

    Returns
    -------
    Markers
        Its `table` has a row per row of `genes`. If either group was picked by looking at the
        data, there are no p-values.
    """
    side, other = compared_groups(analysis, group, against)
    batch = analysis.record.recipe.batch

    def find() -> Markers:
        others = other_samples(analysis, side, other)
        drawn = side.drawn or (other is not None and other.drawn)
        subjects, doubts = independent_subjects(
            analysis, None, [side.members, others] * (not drawn)
        )
        found = find_markers(
            analysis.prepared.uncorrected,
            side.members,
            others,
            scale=analysis.prepared.scale,
            batch=analysis.column(batch) if batch else None,
            subjects=subjects,
            annotations=analysis.known_sheet,
            drawn=drawn,
            tests=_tests_of_reads(analysis, side, other),
            auc_genes=auc_genes,
        )
        return replace(found, notes=(*doubts, *found.notes))

    return analysis.memoised("markers", find, side.key, other and other.key, auc_genes)


def _tests_of_reads(
    analysis: Analysis, side: SampleGroup, other: SampleGroup | None
) -> pd.DataFrame | None:
    """Sequenced classes take their tests from `differences`. For other data its fit is the same."""
    if side.drawn or side.origin is None or analysis.prepared.scale.counts is None:
        return None
    column, level = side.origin
    if other and (other.origin is None or other.origin[0] != column):
        return None
    try:
        return differences(
            analysis, column=column, level=level, reference=other and other.name
        ).table
    except InputError:
        return None


def marker_table(
    analysis: Analysis, group: GroupLike, against: GroupLike | None = None
) -> pd.DataFrame:
    """The table of `markers` with the genes' names, best first.

    Parameters
    ----------
    group, against : GroupLike
        As for `markers`.

    Returns
    -------
    pandas.DataFrame
        Indexed by the row in `genes`.
    """
    return analysis.genes.join(markers(analysis, group, against).table).sort_values("rank")
