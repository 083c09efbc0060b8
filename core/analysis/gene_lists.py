"""Pasted genes under the labels in use, which may have chosen them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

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


class GeneIndex:
    """Finds genes by name, identifier or description, whatever the letter case."""

    def __init__(self, genes: pd.DataFrame) -> None:
        both = (genes["name"] + ";" + genes["id"]).str.lower()
        self._texts = (both + " " + genes["description"].str.lower()).astype("string[pyarrow]")
        # A probe or protein group can stand for several genes, joined by ; or ///.
        parts = both.str.replace("///", ";").str.split(";").explode().str.strip()
        self._names = pd.concat([parts, genes["name"].str.lower(), genes["id"].str.lower()])

    def mentioning(self, typed: str) -> np.ndarray:
        """A mask of the genes whose text has every typed word."""
        found = [self._texts.str.contains(word, regex=False) for word in typed.lower().split()]
        return np.all([mask.to_numpy(bool) for mask in found], axis=0)

    def named(self, pasted: str) -> tuple[np.ndarray, list[str]]:
        """The rows of the genes in a pasted list, and the names that match none."""
        known = set(self._names)
        names: list[str] = []
        for item in re.split(r"[\r\n\t,]", pasted):
            item = item.strip(" \"'")
            names += [item] if item.lower() in known else re.split(r"[\s;]+", item)
        names = list(dict.fromkeys(filter(None, names)))
        rows = self._names.index[self._names.isin([name.lower() for name in names])]
        return np.unique(rows), [name for name in names if name.lower() not in known]


def pasted_genes(analysis: Analysis, pasted: str) -> tuple[np.ndarray, list[str]]:
    return analysis.from_names("pasted genes", lambda: gene_index(analysis).named(pasted), pasted)


def gene_index(analysis: Analysis) -> GeneIndex:
    return analysis.from_names("gene index", lambda: GeneIndex(analysis.genes))
