"""Small array operations that several stages use."""

from typing import Any

import numpy as np
from scipy import sparse


def evenly(size: int, most: int) -> np.ndarray:
    """At most `most` positions, spread over `range(size)`."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(int)


def row_medians(rows: np.ndarray) -> np.ndarray:
    """Row medians without NaN; several times faster than `np.nanmedian`. NaN for a blank row."""
    ordered = np.sort(rows, axis=1)
    count = (~np.isnan(ordered)).sum(axis=1)
    index = np.arange(len(rows))
    return (ordered[index, (count - 1) // 2] + ordered[index, count // 2]) / 2


def dense(block: Any) -> np.ndarray:
    """A float64 copy that the caller may overwrite."""
    if sparse.issparse(block):
        return block.toarray().astype(np.float64, copy=False)
    return np.array(block, dtype=np.float64)
