"""Markers in the form of scanpy's `rank_genes_groups`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis

MARKERS = "rank_genes_groups"
# Markers are cut short only where very many classes would make their tables larger than this.
MOST_MARKER_ROWS = 1_000_000
_SCANPY_FIELDS = {
    "scores": "effect",
    "logfoldchanges": "log2_fold_change",
    "pvals": "p_value",
    "pvals_adj": "fdr",
}


@dataclass(frozen=True)
class MarkerTables:
    """Each class's `marker_rows`, and the classes' column in the file."""

    column: str
    tables: dict[str, pd.DataFrame]


def marker_rows(table: pd.DataFrame, n_sides: int) -> pd.DataFrame:
    """Highest in the group first, since scanpy takes the first rows for the group's own genes."""
    best = table.iloc[np.argsort(-np.abs(table["effect"].to_numpy()), kind="stable")]
    best = best.head(MOST_MARKER_ROWS // n_sides)
    return best.reindex(columns=_SCANPY_FIELDS.values()).sort_values("effect", ascending=False)


def scanpy_markers(analysis: Analysis, markers: MarkerTables, layer: str | None) -> dict[str, Any]:
    """A drawn group has no p-values, so they are NaN."""
    column, tables = markers.column, markers.tables
    ids, classes = analysis.genes["id"].to_numpy(object), list(tables)
    arrays = {"names": [ids[table.index] for table in tables.values()]}
    for field, ours in _SCANPY_FIELDS.items():
        arrays[field] = [table[ours].to_numpy(float) for table in tables.values()]
    parameters = {"groupby": column, "reference": "rest", "method": "eigenscope", "use_raw": False}
    parameters |= {"corr_method": "benjamini-hochberg"} | ({"layer": layer} if layer else {})
    records = {
        field: np.rec.fromarrays(parts, [(name, parts[0].dtype) for name in classes])
        for field, parts in arrays.items()
    }
    return {"params": parameters, **records}
