"""Two tests of whether a set's genes move more than the other genes do.

`holds` is a sets x genes incidence throughout.
"""

from typing import Any

import numpy as np
from scipy import sparse, special

# The correlation between a set's genes that limma's camera assumes unless told otherwise.
USUAL_CORRELATION = 0.01
# The excess kurtosis that is allowed for in a set's score across samples.
SCORE_KURTOSIS = 2


def normal_scores(t: np.ndarray, df: Any) -> np.ndarray:
    """The z with the tail of each t, by Hill's (1970) series, which holds where tails underflow."""
    a = np.minimum(df, 1e100) - 0.5
    b = 48 * a * a
    y = a * np.log1p(t * t / (a + 0.5))
    series = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b) + y + 3
    return np.sign(t) * (series / b + 1) * np.sqrt(y)


def contrast(holds: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """The mean inside each set less the mean outside it, of a vector or of each column."""
    n, sizes = holds.shape[1], np.diff(holds.indptr)
    inside = (holds @ values).T / sizes
    return ((inside - values.mean(axis=0, dtype=float)[..., None]) * (n / (n - sizes))).T


def camera(holds: sparse.csr_array, z: np.ndarray) -> np.ndarray:
    """Two-sided p-values of Wu and Smyth's (2012) test, at `USUAL_CORRELATION`.

    It asks whether a set's genes lie further along the ranking than the others.
    """
    n, sizes = len(z), np.diff(holds.indptr).astype(float)
    shift, others = contrast(holds, z), n - sizes
    pooled = ((n - 1) * z.var(ddof=1) - shift**2 * sizes * others / n) / (n - 2)
    inflation = 1 + (sizes - 1) * USUAL_CORRELATION
    return _two_sided(shift, pooled * (inflation / sizes + 1 / others), n - 2)


def across_samples(
    holds: sparse.csr_array, t: np.ndarray, residuals: np.ndarray, signs: np.ndarray, most_df: float
) -> np.ndarray:
    """Two-sided p-values for each set's score, judged by how that score varies between samples.

    `t` is each gene's unmoderated statistic, and `residuals` (degrees of freedom x genes) are
    independent and have a mean square of 1. Each gene is scaled by its spread with the difference
    left in, which no relabelling changes. So for normal errors the test is exact, whatever the
    correlation between genes. A score that moves against `signs` gets 1.
    """
    if not len(residuals):
        return np.ones(holds.shape[0])
    effects = np.empty((len(t), len(residuals) + 1), dtype=np.float32)
    effects[:, 0], effects[:, 1:] = t, residuals.T
    effects /= np.sqrt(len(residuals) + t**2)[:, None]
    scores = contrast(holds, effects)
    noise = np.einsum("ij,ij->i", scores[:, 1:], scores[:, 1:]) / len(residuals)
    p_values = _two_sided(scores[:, 0], noise, min(len(residuals), most_df))
    return np.where(scores[:, 0] * signs > 0, p_values, 1)


def trusted_df(tested: np.ndarray) -> float:
    """The most degrees of freedom that a contrast with this column deserves.

    The mean of three samples keeps their long tails, however many samples stand against them. A
    contrast has the scores' kurtosis times the sum of its weights to the fourth power, and t has
    about 6 / df. Sides of similar size are not affected.
    """
    weights = np.square(tested - tested.mean())
    return float(6 / SCORE_KURTOSIS * weights.sum() ** 2 / np.square(weights).sum())


def _two_sided(effect: np.ndarray, variance: np.ndarray, df: float) -> np.ndarray:
    return 2 * special.stdtr(df, -np.abs(effect) / np.sqrt(np.maximum(variance, 1e-30)))
