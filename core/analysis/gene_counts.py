"""Accuracy by number of genes: how few are enough."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from core.analysis import gene_ranking
from core.analysis.gene_lists import gene_list, pasted_genes, value_batches
from core.analysis.job import Job, Progress
from core.analysis.settings import CurveOptions, RankingOptions
from core.ranking import (
    COUNTS,
    RANDOM,
    CurvePlan,
    RankSettings,
    curve_steps,
    list_method,
)

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


# With more labels to train on than this, each fit is slow, and the curve takes longer strides.
MANY_LABELS = 250
FEW_COUNTS = (5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300)


def accuracy_by_gene_count(
    analysis: Analysis,
    protocol: str = CurveOptions.protocol,
    genes: Iterable[str] | str = (),
    **settings: Any,
) -> pd.DataFrame:
    """Test each ranking's top genes on samples that had no say in choosing them.

    Parameters
    ----------
    protocol : {"revealed", "paper"}
        With `per_class`, whether the classifier learns from the same few labels or from all
        training labels.
    genes : list of str, optional
        Names of genes to test as a list of their own.
    **settings
        `per_class`, `lam`, `k` and `gamma`, as for `ranking`.

    Returns
    -------
    pandas.DataFrame
        A row per ranking, number of genes and split, as from `core.accuracy_by_gene_count`.
    """
    pasted = genes if isinstance(genes, str) else "\n".join(genes)
    return curve_job(
        gene_ranking.on_all_genes(analysis), RankingOptions(**settings), protocol, pasted
    ).result()


def curve_job(
    analysis: Analysis,
    choice: RankingOptions,
    protocol: str = CurveOptions.protocol,
    pasted: str | None = None,
) -> Job:
    """Its result is the table of `core.accuracy_by_gene_count`, with any pasted list first."""
    return Job(
        _curve_steps,
        analysis,
        methods=[*gene_ranking.usable_methods(analysis, choice), RANDOM],
        genes=pasted_genes(analysis, pasted)[0].tolist() if pasted else [],
        per_class=choice.per_class or None,
        protocol=protocol if choice.per_class else CurveOptions.protocol,
        **asdict(choice.settings),
    )


def _curve_steps(
    analysis: Analysis,
    methods: list[str],
    genes: list[int],
    per_class: int | None,
    protocol: str,
    **settings: Any,
) -> Iterator[Progress]:
    few = per_class and protocol == "revealed"
    counts = COUNTS if few or analysis.classes.labelled.sum() <= MANY_LABELS else FEW_COUNTS
    listed = gene_list(analysis, genes) if genes else None
    methods = [list_method(listed), *methods] if listed else methods
    plan = CurvePlan(
        tuple(methods),
        counts,
        per_class,
        protocol=protocol,
        settings=RankSettings(**settings),
        listed=listed,
    )
    values, batches = analysis.prepared.measured, value_batches(analysis)
    units = analysis.independent_units(analysis.classes.codes)
    steps = curve_steps(values, analysis.classes, plan, units, batches)
    shown = None
    for step, curve in enumerate(steps, start=1):
        splits, left_over = divmod(step, len(methods))
        shown = shown if left_over else curve
        share = step / (len(methods) * plan.repeats)
        yield Progress(share, f"{splits} of {plan.repeats} splits tested", shown)
