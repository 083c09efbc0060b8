"""Gene panels to embed with, and whose labels may choose them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from core.analysis import gene_ranking
from core.analysis.gene_lists import gene_list, pasted_genes
from core.analysis.record import Panel
from core.analysis.settings import RankingOptions
from core.common.errors import InputError
from core.common.wording import counted
from core.ranking import RANKINGS, gene_order
from core.samples.folds import stratified_split
from core.samples.labels import Classes

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


# At most this share of the samples may choose the genes; the others show whether they work.
CHOOSING_SHARE = 0.5


def gene_panel(
    analysis: Analysis, genes: Iterable[str] | str | None = None, **settings: Any
) -> Panel:
    """Choose genes to embed with, so that some labelled samples are left to test them.

    Parameters
    ----------
    genes : list of str, optional
        Gene names. By default the panel holds the top of a ranking.
    **settings
        `top`, the number of genes, and the arguments of `ranking`.

    Returns
    -------
    Panel
        For `Analysis(..., panel=)`. If most labels chose the genes, half choose them afresh.
    """
    analysis = gene_ranking.on_all_genes(analysis)
    if genes is None:
        return ranked_panel(analysis, RankingOptions(**settings))
    return pasted_panel(analysis, genes if isinstance(genes, str) else "\n".join(genes))


def pasted_panel(analysis: Analysis, pasted: str) -> Panel:
    """The list as it stands, unless the labels chose it: then half of them choose it afresh."""
    rows, _ = pasted_genes(analysis, pasted)
    if len(rows) < 2:
        raise InputError("Fewer than two of the pasted genes are in this study. Check the list.")
    listed = gene_list(analysis, rows)
    if not listed.chosen_by_labels:
        return replace(_panel(analysis, f"{len(rows):,} pasted genes", rows, None), pasted=True)
    units = analysis.independent_units(analysis.classes.codes)
    half = _half_of(analysis.classes, units)
    title = (
        f"{counted(len(rows), 'gene')} chosen afresh on half of the labels, in place of a "
        "pasted list that all of them seemed to have chosen"
    )
    fair = listed.fair_genes(gene_ranking.evidence(analysis, half))
    return _panel(analysis, title, fair, np.isin(units, units[half.labelled]), rows)


def ranked_panel(analysis: Analysis, choice: RankingOptions) -> Panel:
    """The table's top genes, unless most samples chose them: then half choose them afresh."""
    rows = gene_ranking.top_genes(gene_ranking.ranking(analysis, choice), choice.top)
    title = f"the top {counted(len(rows), 'gene')} by {RANKINGS[choice.method].title}"
    if not gene_ranking.reads_labels(analysis, choice):
        return _panel(analysis, title, rows, None)
    classes = gene_ranking.revealed(analysis, choice)
    units = analysis.independent_units(analysis.classes.codes)
    asked = rows
    if np.isin(units, units[classes.labelled]).mean() > CHOOSING_SHARE:
        classes = _half_of(classes, units)
        order = gene_order(gene_ranking.evidence(analysis, classes), choice.method, choice.settings)
        rows, title = order[: choice.top], f"{title}, chosen afresh on half of the labels"
    return _panel(analysis, title, rows, np.isin(units, units[classes.labelled]), asked)


def _half_of(classes: Classes, units: np.ndarray) -> Classes:
    half, _ = stratified_split(classes.codes, units, CHOOSING_SHARE, np.random.default_rng(0))
    return classes.among(half)


def _panel(
    analysis: Analysis, title: str, rows: np.ndarray, choosers: np.ndarray | None, asked: Any = ()
) -> Panel:
    names = [] if choosers is None else analysis.names[choosers].tolist()
    ids = analysis.genes["id"].iloc[list(asked)].tolist()
    label = analysis.label if names else None
    return Panel(title, analysis.prepared.genes[rows].tolist(), names, asked=ids, label=label)
