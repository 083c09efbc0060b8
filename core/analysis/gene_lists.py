"""Pasted genes under the labels in use, which may have chosen them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from core.ranking import GeneList, recognise_list

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

# A stored panel is known to be pasted by the end of its title.
PASTED = "pasted genes"


def gene_list(analysis: "Analysis", rows: Any) -> GeneList:
    """`rows` are positions in `analysis.genes`."""

    def recognise() -> GeneList:
        values, batches = analysis.prepared.measured, value_batches(analysis)
        return recognise_list(values, analysis.classes, rows, analysis.subjects, batches)

    whole = analysis.changed(panel=None, metric="euclidean")
    return whole.held("gene list", recognise, np.unique(rows).tolist())


def value_batches(analysis: "Analysis") -> np.ndarray | None:
    """Values that are still sparse were too large to correct."""
    prepared = analysis.prepared
    return None if sparse.issparse(prepared.values) else prepared.batches


def choosers(analysis: "Analysis") -> np.ndarray | None:
    """A pasted panel is judged anew, since the labels or samples may have changed since."""
    if (panel := analysis.panel) is None:
        return None
    if panel.chosen_on:
        return analysis.names.isin(panel.chosen_on)
    if not (analysis.label and panel.title.endswith(PASTED)):
        return None
    chosen = gene_list(analysis, analysis.embedded_genes).chosen_by_labels
    return analysis.classes.labelled if chosen else None
