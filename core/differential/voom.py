"""Counts as logs with weights (Law et al. 2014), after the usual filter and normalisation."""

import numpy as np

from core.differential.linear_model import Model
from core.stats.lowess import lowess

# The defaults of edgeR's filterByExpr (Chen et al. 2016).
FEWEST_READS, FEWEST_IN_ALL, LARGE_GROUP, SHARE_OF_GROUP = 10, 15, 10, 0.7
# What TMM trims from each end of the log ratios and of the levels (Robinson and Oshlack 2010).
RATIO_TRIM, LEVEL_TRIM = 0.3, 0.05
SPAN = 0.5


def expressed(counts: np.ndarray, smallest_group: float) -> np.ndarray:
    """The genes with enough reads in about as many samples as the smallest group has."""
    if smallest_group > LARGE_GROUP:
        smallest_group = LARGE_GROUP + (smallest_group - LARGE_GROUP) * SHARE_OF_GROUP
    totals = counts.sum(axis=1)
    enough = counts >= (FEWEST_READS * (totals / np.median(totals)))[:, None]
    return (enough.sum(axis=0) >= smallest_group - 1e-9) & (counts.sum(axis=0) >= FEWEST_IN_ALL)


def library_sizes(counts: np.ndarray) -> np.ndarray:
    """Each sample's total, corrected by its trimmed mean log ratio to a typical sample."""
    totals = counts.sum(axis=1)
    upper = np.array([_upper_quartile(row) for row in counts]) / totals
    typical = np.argmin(np.abs(upper - upper.mean()))
    if np.median(upper) < 1e-20:
        typical = np.argmax(np.sqrt(counts).sum(axis=1))
    counts = counts if counts[typical].all() else counts[:, counts[typical] > 0]
    reference = counts[typical] / totals[typical]
    about = reference, np.log2(reference), 1 / counts[typical] - 1 / totals[typical]
    logs = np.array([_trimmed_ratio(*own, *about) for own in zip(counts, totals, strict=True)])
    return totals * np.exp2(logs - logs.mean())


def log_cpm(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    logs = counts + 0.5
    logs *= (1e6 / (sizes + 1))[:, None]
    return np.log2(logs, out=logs)


def precision_weights(logs: np.ndarray, sizes: np.ndarray, model: Model) -> np.ndarray:
    """The inverse of the variance that genes have at each value's expected count."""
    depths = np.log2((sizes + 1) / 1e6)
    expected = model.fitted(logs)
    residuals = logs - expected
    variances = np.einsum("ij,ij->j", residuals, residuals) / model.residual_df
    levels = logs.mean(axis=0)
    corners, curve = lowess(levels + depths.mean(), variances**0.25, SPAN)
    # In order of level, interpolation finds each value's corners at once.
    order = np.argsort(levels)
    for row, depth in zip(expected, depths, strict=True):
        row[order] = np.interp(row[order], corners - depth, curve)
    np.square(np.square(expected, out=expected), out=expected)
    return np.reciprocal(np.maximum(expected, 1e-12, out=expected), out=expected)


def _upper_quartile(values: np.ndarray) -> float:
    below, share = divmod(0.75 * (len(values) - 1), 1)
    pair = np.sort(values)[int(below) : int(below) + 2]
    return float(pair[0] + share * (pair[-1] - pair[0]))


def _trimmed_ratio(
    counts: np.ndarray, total: float, reference: np.ndarray, logs: np.ndarray, noise: np.ndarray
) -> float:
    if not (seen := counts > 0).all():
        counts, reference, logs, noise = counts[seen], reference[seen], logs[seen], noise[seen]
    shares = counts / total
    ratios = np.log2(shares / reference)
    if not ratios.size or np.abs(ratios).max() < 1e-6:
        return 0.0
    kept = _central(ratios, RATIO_TRIM) & _central(np.log2(shares) + logs, LEVEL_TRIM)
    weights = kept / (1 / counts - 1 / total + noise)
    return float(weights @ ratios / weights.sum()) if kept.any() else 0.0


def _central(values: np.ndarray, trim: float) -> np.ndarray:
    """Those whose rank is not trimmed. Ties stay or go together, by their mean rank."""
    ordered, cut = np.sort(values), int(len(values) * trim)
    ends = ordered[[cut, -cut - 1]]
    ranks = (ordered.searchsorted(ends) + ordered.searchsorted(ends, side="right") - 1) / 2
    above = values >= ends[0] if ranks[0] >= cut else values > ends[0]
    return above & (values <= ends[1] if ranks[1] <= len(values) - cut - 1 else values < ends[1])
