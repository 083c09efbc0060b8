"""What the quality plots show: each sample's distribution, and its correlation with the others."""

from typing import Any

import numpy as np

from core.common.arrays import dense, evenly
from core.quality.checks import SampleQuality
from core.quality.likeness import comparable_values, unit_rows

QUANTILES = (0.01, 0.25, 0.5, 0.75, 0.99)
MOST_GENES = 5000


def samples_to_show(quality: SampleQuality, most: int) -> np.ndarray:
    """At most `most` positions: up to half for failed samples and copies, the rest evenly."""
    flagged = np.union1d(np.flatnonzero(quality.failed), quality.duplicates)[: most // 2]
    others = np.setdiff1d(np.arange(len(quality.failed)), flagged)
    return np.union1d(flagged, others[evenly(len(others), most - len(flagged))])


def value_quantiles(values: Any, rows: np.ndarray) -> np.ndarray:
    """Samples x `QUANTILES`. Gaps are left out, and zeros, which would swamp a sparse study."""
    genes = evenly(values.shape[1], MOST_GENES)
    quantiles = np.zeros((len(rows), len(QUANTILES)))
    for place, row in enumerate(dense(values[rows][:, genes])):
        row = np.nan_to_num(row)
        if row.any():
            quantiles[place] = np.quantile(row[row != 0], QUANTILES)
    return quantiles


def clustered_correlations(values: Any, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`rows` reordered so that alike samples are adjacent, and their correlations in that order."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    block = dense(comparable_values(values[rows]))
    profiles = unit_rows(block - block.mean(axis=1, keepdims=True))
    correlations = profiles @ profiles.T
    distances = np.maximum(1 - correlations[np.triu_indices(len(rows), 1)], 0)
    order = leaves_list(linkage(distances, "average"))
    return rows[order], correlations[np.ix_(order, order)]
