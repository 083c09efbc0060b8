"""Whether a group stands apart in another study, and whether its markers still move together."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, chdtrc, xlogy

FEWEST_EACH_SIDE = 3
SIMULATIONS = 1999


class Gap(NamedTuple):
    """The best cut of a score in two.

    Attributes
    ----------
    upper
        A mask of the samples above it.
    separation
        The distance between the sides' means, in deviations within them.
    p_value
        Against one normal cloud, cut as well as it can be.
    thin_p
        Against the middle being as crowded as the emptier side, as in a flat or skewed gradient.
    """

    upper: np.ndarray
    separation: float
    p_value: float
    thin_p: float


class Coherence(NamedTuple):
    """Markers that were lower in the group are turned over first.

    Attributes
    ----------
    correlation
        The mean over pairs of markers.
    agreeing
        The share of markers that rise with the mean of the others.
    p_value
        Against markers that are independent.
    """

    correlation: float
    agreeing: float
    p_value: float


def find_gap(score: np.ndarray) -> Gap:
    ordered = np.sort(score)
    gains = _gains(ordered[None])[0]
    upper = score >= ordered[FEWEST_EACH_SIDE + gains.argmax()]
    if upper.all():
        return Gap(upper, 0.0, 1.0, 1.0)
    high, low = score[upper], score[~upper]
    within = np.sqrt((high.var() * len(high) + low.var() * len(low)) / (len(score) - 2))
    p_value = (1 + np.sum(_normal_gains(len(score)) >= gains.max())) / (SIMULATIONS + 1)
    places = (score - np.median(low)) / (np.median(high) - np.median(low))
    first, middle, last = np.histogram(places, [-0.25, 0.25, 0.75, 1.25])[0]
    thin_p = bdtr(middle, middle + min(first, last), 0.5)
    separation = (high.mean() - low.mean()) / max(within, 1e-9)
    return Gap(upper, float(separation), float(p_value), float(thin_p))


def coherence(markers: np.ndarray) -> Coherence:
    """`markers` are samples x genes, signed so that all were higher in the group."""
    centred = markers - markers.mean(axis=0)
    z = centred / np.maximum(centred.std(axis=0), 1e-6)
    total, count = z.sum(axis=1), z.shape[1]
    with_others = (z * (total[:, None] - z)).mean(axis=0)
    correlation = with_others.mean() / max(count - 1, 1)
    p_value = chdtrc(len(z) - 1, (len(z) - 1) * (1 + with_others.mean()))
    return Coherence(float(correlation), float(np.mean(with_others > 0)), float(p_value))


def _gains(ordered: np.ndarray) -> np.ndarray:
    """For each row and cut, the log-likelihood of two normal groups over that of one."""
    n = ordered.shape[1]
    centred = ordered - ordered.mean(axis=1, keepdims=True)
    sizes = np.arange(FEWEST_EACH_SIDE, n - FEWEST_EACH_SIDE + 1)
    between = centred.cumsum(axis=1)[:, sizes - 1] ** 2 * n / (sizes * (n - sizes))
    explained = between / np.maximum((centred**2).sum(axis=1, keepdims=True), 1e-300)
    mixing = xlogy(sizes, sizes / n) + xlogy(n - sizes, 1 - sizes / n)
    return mixing - n / 2 * np.log(np.maximum(1 - explained, 1e-12))


@lru_cache(maxsize=8)
def _normal_gains(n: int) -> np.ndarray:
    clouds = np.random.default_rng(0).standard_normal((SIMULATIONS, n))
    return _gains(np.sort(clouds, axis=1)).max(axis=1)
