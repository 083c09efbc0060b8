"""Tests of whether two sets of scores differ, and corrections for making many tests."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

ALPHA = 0.05


def auc(scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The chance that a member outscores another sample, for each column of the two."""
    ranks = pd.DataFrame(scores).rank().to_numpy()
    inside = members.reshape(len(members), -1)
    size = inside.sum(axis=0)
    return ((ranks * inside).sum(axis=0) / size - (size + 1) / 2) / (len(members) - size)


def t_test(mean: float, error: float, degrees: int) -> float:
    """Two-sided p-value of a mean against 0, given its standard error."""
    if abs(mean) < 1e-12 or degrees < 1:
        return 1.0
    return float(2 * stdtr(degrees, -abs(mean) / error)) if error > 0 else 0.0


def resampled_error(values: np.ndarray, overlap: float = 0.0) -> float:
    """Standard error of a mean over repeats.

    `overlap` is test size over training size, which gives Nadeau and Bengio's correction for
    splits that reuse the same samples. At 0 the repeats count as independent.
    """
    if values.size < 2:
        return 0.0
    return float(np.sqrt((1 / values.size + overlap) * values.var(ddof=1)))


def paired_t(differences: np.ndarray, overlap: float = 0.0) -> float:
    """The paired t-test's p-value; with `overlap`, the corrected resampled t-test's."""
    error = resampled_error(differences, overlap)
    return t_test(float(differences.mean()), error, differences.size - 1)


def signed_rank(differences: np.ndarray) -> float:
    """Wilcoxon's p-value, exact for up to 50 untied differences. Zeros are left out."""
    from scipy.stats import wilcoxon

    differences = differences[np.abs(differences) > 1e-12]
    return float(wilcoxon(differences).pvalue) if differences.size > 1 else 1.0


def wilson_lower(share: float, trials: float) -> float:
    """The lower end of Wilson's 95% interval for a share, which stays below 1 at a share of 1."""
    weight = ndtri(1 - ALPHA / 2) ** 2 / trials
    reach = np.sqrt(weight * (share * (1 - share) + weight / 4))
    return max(float((share + weight / 2 - reach) / (1 + weight)), 0.0)


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values adjusted so that the chance of any false finding stays at the nominal level."""
    order = np.argsort(p_values)
    stepped = p_values[order] * np.arange(p_values.size, 0, -1)
    adjusted = np.empty(p_values.size)
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return adjusted


def false_discovery_rate(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment, over the values that are not NaN."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))][::-1]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum.accumulate(scaled)
    return adjusted
