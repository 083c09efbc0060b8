"""Pasted genes under the labels in use, which may have chosen them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from core.analysis.gene_names import human_symbols, study_names
from core.annotation.index import GeneIndex, Pasted
from core.ranking import GeneList, recognise_list

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def gene_list(analysis: Analysis, rows: Any) -> GeneList:
    """`rows` are positions in `analysis.genes`."""

    def recognise() -> GeneList:
        values, batches = analysis.prepared.measured, value_batches(analysis)
        return recognise_list(values, analysis.classes, rows, analysis.subjects, batches)

    whole = analysis.changed(panel=None, metric="euclidean")
    return whole.memoised("gene list", recognise, np.unique(rows).tolist())


def value_batches(analysis: Analysis) -> np.ndarray | None:
    """Values that are still sparse were too large to correct."""
    prepared = analysis.prepared
    return None if sparse.issparse(prepared.values) else prepared.batches


def choosers(analysis: Analysis) -> np.ndarray | None:
    """A pasted panel is judged anew, since the labels or samples may have changed since."""
    if (panel := analysis.panel) is None:
        return None
    if panel.chosen_on:
        return analysis.names.isin(panel.chosen_on)
    if not (analysis.label and panel.pasted):
        return None
    chosen = gene_list(analysis, analysis.embedded_genes).chosen_by_labels
    return analysis.classes.labelled if chosen else None


def pasted_genes(analysis: Analysis, pasted: str) -> tuple[np.ndarray, list[str]]:
    """The rows in `analysis.genes` that a list names in any way, and its names that match none."""
    found = read_pasted(analysis, pasted)
    return found.rows, found.unmatched


def read_pasted(analysis: Analysis, pasted: str) -> Pasted:
    return analysis.from_names("pasted genes", lambda: gene_index(analysis).read(pasted), pasted)


def gene_index(analysis: Analysis) -> GeneIndex:
    def index() -> GeneIndex:
        names = study_names(analysis)
        species = names.species or ("human" if names.n_named else None)
        return GeneIndex(analysis.genes, species, human_symbols(analysis))

    return analysis.from_names("gene index", index)
