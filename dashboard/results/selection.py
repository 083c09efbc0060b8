"""Figures of a selection that need more of the study than one result."""

import numpy as np

from core.analysis.analysis import Analysis
from core.analysis.provenance import pool, searched
from core.analysis.sample_groups import SampleGroup, other_samples
from core.differential.design import two_sides
from core.samples.columns import column_kind
from core.samples.labels import Classes
from dashboard.figures.class_styles import class_styles
from dashboard.figures.heatmap import heatmap
from dashboard.figures.heatmap_parts import Bar
from dashboard.figures.separation import separation
from dashboard.figures.theme import Figure, Style
from dashboard.results.verdict import side_names

HEATMAP_GENES = 40
_MOST_BARS = 4


def verdict_picture(analysis: Analysis, side: SampleGroup) -> Figure | None:
    """The samples along the separating direction, if the verdict has one."""
    projection = analysis.verdict(side).projection
    if projection is None:
        return None
    if side.source:
        found_in = searched(analysis, side.source)
        names = found_in.names[pool(found_in, side.source)]
        return separation(projection, names.isin(analysis.names[side.members]), names)
    shown = side.members | other_samples(analysis, side)
    return separation(projection[shown], side.members[shown], analysis.names[shown])


def marker_heatmap(
    analysis: Analysis, side: SampleGroup, other: SampleGroup | None = None
) -> Figure:
    """The best higher and lower markers, under bars for the labels and any column that matches."""
    found = analysis.markers(side, other)
    genes = np.concatenate([found.strongest(HEATMAP_GENES // 2, sign) for sign in (1, -1)])
    others = other_samples(analysis, side, other)
    members, others, _ = two_sides(side.members, others, len(others))
    rows = np.flatnonzero(members | others)
    names = side_names(analysis, side, other)
    # Greys, so that they are not taken for classes.
    styles = {names[0]: Style("#4b5563", "circle"), names[1]: Style("#d1d5db", "circle")}
    bars = [Bar("Compared", Classes((~members[rows]).astype(int), names), styles)]
    for name in _bar_columns(analysis, side):
        labels = analysis.column(name).iloc[rows]
        if labels.nunique(dropna=False) > 1:
            bars.append(Bar(name, labels, class_styles(analysis, name)))
    values = analysis.prepared.measured
    return heatmap(
        values[:, genes][rows], analysis.names[rows], analysis.genes["name"].iloc[genes], bars
    )


def _bar_columns(analysis: Analysis, side: SampleGroup) -> list[str]:
    matching = analysis.verdict(side).explained_by
    wanted = dict.fromkeys([analysis.label, analysis.record.recipe.batch, *matching])
    usable = [
        name
        for name in wanted
        if name is not None
        and name in analysis.all_columns
        and column_kind(analysis.all_columns[name]) == "categorical"
    ]
    return usable[: _MOST_BARS - 1]
