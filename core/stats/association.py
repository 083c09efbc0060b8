"""Whether membership of a group goes with a number, a category or a set."""

import numpy as np
from scipy.special import betaln, ndtr


def auc_p_value(area: float, size: int, n: int) -> float:
    """Two-sided, for a group of `size` among `n` samples."""
    if area in (0, 1):  # The normal tail is far too wide for a handful of samples.
        return float(2 * np.exp(-_log_choose(n, size)))
    return float(2 * ndtr(-abs(area - 0.5) * np.sqrt(12 * size * (n - size) / (n + 1))))


def levels_p_value(codes: np.ndarray, members: np.ndarray) -> float:
    """The better of two exact bounds: one level stands out, or the whole table is unlikely."""
    _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    inside = np.bincount(codes, members).astype(int)
    n, size, levels = len(codes), int(members.sum()), len(sizes)
    tail = _fisher_tail(n, size, sizes, inside)
    if levels <= 2:
        return min(1.0, 2 * tail)
    tables = min(np.log1p(sizes).sum(), _log_choose(min(size, n - size) + levels - 1, levels - 1))
    whole = np.exp(min(tables + _log_choose(sizes, inside).sum() - _log_choose(n, size), 0))
    return float(min(1.0, 2 * min(2 * levels * tail, whole)))


def fisher_p_value(chosen: np.ndarray, members: np.ndarray) -> float:
    """Fisher's exact test of two yes-or-no columns: twice the smaller tail."""
    counts = int(members.sum()), int(chosen.sum()), int((chosen & members).sum())
    return min(1.0, 2 * _fisher_tail(len(members), *counts))


def stratified_p_value(chosen: np.ndarray, members: np.ndarray, strata: np.ndarray) -> float:
    """The exact Mantel-Haenszel test, one-sided: are members chosen more often within strata?"""
    chances = np.ones(1)
    for stratum in np.unique(strata[members]):
        here = strata == stratum
        size, level = int(members[here].sum()), int(chosen[here].sum())
        ours = _hypergeometric(np.arange(min(size, level) + 1), level, size, int(here.sum()))
        chances = np.convolve(chances, ours)
    return float(min(1, chances[(chosen & members).sum() :].sum()))


def phi(both: np.ndarray, first: np.ndarray, second: float, n: float) -> np.ndarray:
    """The correlation of two yes-or-no columns, from their counts."""
    spread = np.sqrt(1.0 * first * (n - first) * second * (n - second))
    return (1.0 * n * both - 1.0 * first * second) / np.maximum(spread, 1)


def hypergeometric_tail(hits: np.ndarray, sizes: np.ndarray, drawn: int, total: int) -> np.ndarray:
    """The chance of at least `hits` from a set of `sizes`, in `drawn` picks out of `total`.

    One table serves all sets of a size; SciPy's `hypergeom.sf` is too slow for thousands of sets.
    """
    distinct, which = np.unique(sizes, return_inverse=True)
    counts = np.arange(drawn + 1)
    chances = _hypergeometric(counts, distinct[:, None], drawn, total)
    return np.minimum(np.cumsum(chances[:, ::-1], axis=1)[:, ::-1][which, hits], 1)


def _fisher_tail(n: int, size: int, levels: np.ndarray | int, inside: np.ndarray | int) -> float:
    """The smallest one-sided tail of any level."""
    # By hand, since importing `scipy.stats` takes longer than most verdicts.
    levels, inside = np.atleast_1d(levels, inside)
    lengths = np.minimum(levels, size) + 1
    level = np.repeat(np.arange(len(levels)), lengths)
    hits = np.arange(len(level)) - (np.cumsum(lengths) - lengths)[level]
    chances = _hypergeometric(hits, levels[level], size, n)
    sides = hits >= inside[level], hits <= inside[level]
    return float(min(1, *(np.bincount(level, chances * side).min() for side in sides)))


def _hypergeometric(hits: np.ndarray, size: np.ndarray | int, drawn: int, total: int) -> np.ndarray:
    ways = _log_choose(size, hits) + _log_choose(total - size, drawn - hits)
    return np.exp(ways - _log_choose(total, drawn))


def _log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
    return -np.log1p(n) - betaln(n - k + 1, k + 1)
