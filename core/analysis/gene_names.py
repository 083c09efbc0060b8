"""What a study's genes are called."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def gene_table(analysis: Analysis) -> pd.DataFrame:
    """`name` is the symbol if known, else the id."""
    genes = analysis.record.study.var.iloc[analysis.prepared.genes]
    text = genes.reindex(columns=["symbol", "description"]).astype(object)
    text = text.where(text.notna(), "").astype(str)
    ids, symbols = genes.index.astype(str).to_numpy(), text["symbol"].to_numpy()
    names = np.where(symbols == "", ids, symbols)
    return pd.DataFrame({"id": ids, "name": names, "description": text["description"].to_numpy()})


def human_symbols(analysis: Analysis) -> np.ndarray:
    """What gene sets know each row of `analysis.genes` by; "" if it has no such name."""
    return analysis.genes["name"].str.upper().to_numpy()
