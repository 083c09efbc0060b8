"""The genes that mark a group, and the gene sets that they belong to."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from core.analysis.sample_groups import GroupLike, compared_groups, other_samples
from core.groups.enrichment import Enrichment, MatchedSets, enrich_markers, match_gene_sets
from core.groups.markers import Markers, find_markers
from core.reading import read_gene_sets

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def markers(analysis: Analysis, group: GroupLike, against: GroupLike | None = None) -> Markers:
    """Find the genes that differ between two groups.

    Only measured values count, never filled ones. A batch that the recipe corrects is a
    covariate, and each subject counts once.

    Parameters
    ----------
    group, against : GroupLike
        See `sample_group`. By default the group is compared with the rest, which for a class of
        the sheet means the other labelled samples.

    Returns
    -------
    Markers
        Its `table` has a row per row of `genes`. If either group was picked by looking at the
        data, there are no p-values.
    """
    side, other = compared_groups(analysis, group, against)
    batch = analysis.record.recipe.batch

    def find() -> Markers:
        return find_markers(
            analysis.prepared.uncorrected,
            side.members,
            other_samples(analysis, side, other),
            scale=analysis.prepared.scale,
            batch=analysis.column(batch) if batch else None,
            subjects=analysis.units,
            annotations=analysis.known_sheet,
            drawn=side.drawn or (other is not None and other.drawn),
        )

    return analysis.memoised("markers", find, side.key, other and other.key)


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


def enrichment(
    analysis: Analysis,
    group: GroupLike,
    against: GroupLike | None = None,
    gene_sets: Mapping[str, list[str]] | str | Path | None = None,
) -> Enrichment:
    """Look the best markers up in gene sets, with the measured genes as background.

    Parameters
    ----------
    group, against : GroupLike
        As for `markers`.
    gene_sets : dict or path, optional
        Gene names by set, or a GMT file. By default, the sets kept with the study.

    Returns
    -------
    Enrichment
    """
    if isinstance(gene_sets, str | Path):
        gene_sets = read_gene_sets(Path(gene_sets))
    if gene_sets is None:
        record = analysis.record
        stored = record.id, record.revisions.get("gene_sets"), record.revisions.get("genes")
        matched = analysis.memoised(
            "sets", lambda: matched_sets(analysis, record.gene_sets), stored
        )
    else:
        matched = matched_sets(analysis, gene_sets)
    return enrich_markers(markers(analysis, group, against), matched)


def matched_sets(analysis: Analysis, gene_sets: Mapping[str, list[str]]) -> MatchedSets:
    genes = analysis.genes
    return match_gene_sets(dict(gene_sets), genes["name"].tolist(), genes["id"].tolist())
