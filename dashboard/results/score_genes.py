"""The genes that follow a score, for the page and the report."""

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.common.arrays import dense
from dashboard.figures.score_trend import score_trend
from dashboard.figures.theme import Figure

AVERAGED = 10
CORRELATION = (
    "Pearson’s correlation of the gene’s measured values with the score, from −1 to 1. There is no "
    "p-value, because the score was made from these same genes."
)


def best_genes(analysis: Analysis, score: str, count: int) -> dict[str, pd.DataFrame]:
    """Those that "rise" and those that "fall", if any do."""
    table = analysis.score_genes(score)
    sides = {word: table[table["direction"] == f"{word}s"].head(count) for word in ("rise", "fall")}
    return {word: genes for word, genes in sides.items() if len(genes)}


def score_picture(analysis: Analysis, score: str) -> Figure:
    values = analysis.column(score).to_numpy(float, na_value=np.nan)
    rows, measured = np.isfinite(values), analysis.prepared.measured
    genes = {
        word: dense(measured[:, best.index.to_numpy()])[rows]
        for word, best in best_genes(analysis, score, AVERAGED).items()
    }
    return score_trend(score, values[rows], analysis.names[rows], genes)


def correlation_text(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")
