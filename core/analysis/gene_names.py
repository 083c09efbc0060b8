"""What a study's genes are called. Names are worked out when asked for, and never stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.annotation.naming import GeneNames, name_genes

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def study_names(analysis: Analysis) -> GeneNames:
    """For all of the study's genes, those that the recipe drops included."""
    record = analysis.record
    key = "gene names", record.id, record.revisions.get("genes", record.revision)
    return analysis.cache.results.get(key, lambda: name_genes(record.study.var))


def gene_table(analysis: Analysis) -> pd.DataFrame:
    """`name` is the symbol if known, else the id."""
    known = study_names(analysis).table.iloc[analysis.prepared.genes]
    ids = analysis.record.study.var_names[analysis.prepared.genes].astype(str).to_numpy()
    names = np.where(known["symbol"] == "", ids, known["symbol"])
    return pd.DataFrame({"id": ids, "name": names, "description": known["description"].to_numpy()})


def human_symbols(analysis: Analysis) -> np.ndarray:
    """The current human symbol or orthologue of each row of `analysis.genes`; "" if it has none.

    A protein group or a probe of several genes gets its first gene's.
    """
    return study_names(analysis).table["human_symbol"].to_numpy()[analysis.prepared.genes]
