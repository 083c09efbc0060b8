"""Scores: that of a gradient, and the genes that follow any."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.columns import is_continuous
from core.analysis.decisions import require_column
from core.analysis.provenance import pool, searched
from core.analysis.record import Derivation
from core.analysis.sample_groups import GroupLike, SampleGroup
from core.common.errors import InputError
from core.common.wording import class_title, counted
from core.groups.gradient_score import Trend, follow_trend, gene_correlations
from core.groups.results import FEWEST

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

SCORE = "score"


@dataclass(frozen=True)
class Score:
    """A number for each sample, computed from the matrix.

    Attributes
    ----------
    values : pandas.Series
        By sample name.
    derivation : Derivation
        For `with_column`.
    """

    values: pd.Series
    derivation: Derivation


@dataclass(frozen=True)
class GradientScore(Score):
    """A `Score` with the group's median at 1 and that of the samples compared with it at 0.

    Attributes
    ----------
    curved : bool
        Whether it runs along a curve, and not along a straight axis.
    """

    curved: bool


def gradient_score(analysis: Analysis, group: GroupLike) -> GradientScore:
    """Score the samples along the trend that a group lies at one end of.

    Like the verdict, it uses label-free genes and the samples that the group was found among.

    Parameters
    ----------
    group : GroupLike
        See `sample_group`.

    Returns
    -------
    GradientScore

    Raises
    ------
    InputError
        If the group's direction cannot be told from noise.
    """
    side = analysis.sample_group(group)
    return analysis.memoised("gradient score", lambda: _score(analysis, side), side.key)


def score_genes(analysis: Analysis, score: str | Score) -> pd.DataFrame:
    """Rank the genes by how closely they rise or fall with a score.

    Only measured values count. There are no p-values, since a score is made from these genes.

    Parameters
    ----------
    score : str or Score
        A column of numbers, or a result such as that of `gradient_score`.

    Returns
    -------
    pandas.DataFrame
        The genes' names, `rank`, `correlation` (Pearson's), `direction` ("rises" or "falls") and
        the number of `samples` used, indexed by the row in `genes`. Genes that are flat, or
        measured in under a third of the scored samples, are left out.
    """
    if isinstance(score, str):
        require_column(analysis.all_columns, score)
        if not pd.api.types.is_numeric_dtype(analysis.all_columns[score]):
            raise InputError(f"“{score}” holds text, so no gene can rise or fall with it.")
    column = analysis.column(score) if isinstance(score, str) else score.values
    values = column.reindex(analysis.names).to_numpy(float, na_value=np.nan)
    if np.isfinite(values).sum() < FEWEST:
        raise InputError(f"Fewer than {FEWEST} of these samples have a score.")
    correlation, samples = analysis.memoised(
        "score genes", lambda: gene_correlations(analysis.prepared.measured, values), values
    )
    table = analysis.genes.assign(
        correlation=correlation,
        direction=np.where(correlation > 0, "rises", "falls"),
        samples=samples,
    ).dropna(subset="correlation")
    table = table.sort_values("correlation", key=np.abs, ascending=False, kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table


def saved_scores(analysis: Analysis) -> list[str]:
    """The score columns that still hold numbers."""
    derived, columns = analysis.record.derived, analysis.all_columns
    return [n for n, made in derived.items() if made.kind == SCORE and is_continuous(columns[n])]


def _score(analysis: Analysis, side: SampleGroup) -> GradientScore:
    found_in = searched(analysis, side.source) if side.source else analysis.changed(panel=None)
    among = pool(found_in, side.source)
    names = found_in.names[among]
    geometry = found_in.geometry if among.all() else found_in.geometry.subset(among)
    try:
        trend = follow_trend(geometry, names.isin(analysis.names[side.members]))
    except InputError:
        # A direction that lives in a few genes may be real and yet lie on no leading axis.
        verdict = analysis.verdict(side)
        if verdict.projection is None or verdict.kind not in ("gradient", "distinct"):
            raise
        trend = Trend(verdict.projection, curved=False)
    group = class_title(*side.origin) if side.origin else counted(side.size, "selected sample")
    description = (
        f"Each sample’s place along a {'curved' if trend.curved else 'straight'} trend in "
        f"expression, with the middle of {group} at 1 and that of the other "
        f"{len(names) - side.size:,} at 0."
    )
    values = pd.Series(trend.places.round(4), names)
    return GradientScore(values, Derivation(SCORE, description), trend.curved)
