"""Tests of whether two sets of scores differ, and corrections for making many tests."""

import numpy as np
from scipy.special import ndtri, stdtr

ALPHA = 0.05


def auc(scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The chance that a member outscores another sample, for each column of the two."""
    # A class unseen in training has margins of minus infinity, which have no last digit to spare.
    rows = np.nan_to_num(scores.reshape(len(scores), -1).T, nan=np.nan)
    wins, pairs = mann_whitney_u(rows, members.T.astype(bool))
    return wins / pairs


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
    # By hand, since importing `scipy.stats` takes longer than most tables of markers.
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))][::-1]
    stepped = p_values[order] * (order.size / np.arange(order.size, 0, -1))
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.minimum.accumulate(stepped), 1)
    return adjusted


def mann_whitney_u(scores: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """U and the number of pairs for each row, leaving out NaN. `inside` is one mask, or one a row.

    Sorting values is several times faster than sorting positions, so each value carries its side
    in its last binary digit. Rows with ties are sorted again with the digit flipped.
    """
    single = scores.dtype == np.float32
    # Adding zero makes a contiguous copy, and turns -0.0 into 0.0.
    values = np.add(scores, 0, order="C", dtype=np.float32 if single else np.float64)
    bits = values.view(np.uint32 if single else np.uint64)
    missing = np.isnan(values)
    n = values.shape[1]
    n_inside, n_measured = np.full(len(values), inside.sum(axis=-1)), np.full(len(values), n)
    bits |= 1
    bits ^= ~inside
    if missing.any():
        values[missing] = np.nextafter(np.finfo(values.dtype).max, 0)  # Last, and not a member.
        n_inside = n_inside - (missing & inside).sum(axis=1)
        n_measured = n_measured - missing.sum(axis=1)
    values.sort(axis=1)
    ranks = np.arange(n, dtype=bits.dtype)
    rank_sums = np.einsum("ij,j->i", bits & 1, ranks).astype(np.float64)
    tied = ((bits[:, 1:] ^ bits[:, :-1]) == 1).any(axis=1)
    if tied.any():
        flipped = bits[tied] ^ 1
        flipped.view(values.dtype).sort(axis=1)
        rank_sums[tied] = (rank_sums[tied] + np.einsum("ij,j->i", ~flipped & 1, ranks)) / 2
    return rank_sums - n_inside * (n_inside - 1) / 2, n_inside * (n_measured - n_inside)
