"""Kaplan-Meier curves and the log-rank test."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.errors import InputError


@dataclass(frozen=True)
class Curve:
    """A Kaplan-Meier curve.

    Attributes
    ----------
    steps : pandas.DataFrame
        time, at_risk, events, censored, survival, and its 95% band as low and high.
    n, events : int
        The numbers of subjects and of events.
    median : float or None
        The median survival time, if it is reached.
    """

    steps: pd.DataFrame
    n: int
    events: int
    median: float | None


def kaplan_meier(time: np.ndarray, happened: np.ndarray) -> Curve:
    """The product-limit estimate, with Greenwood's variance on the log-log scale."""
    from scipy import stats

    curve = stats.ecdf(stats.CensoredData.right_censored(time, ~happened)).sf
    times, survival = curve.quantiles, curve.probabilities
    # SciPy has no band at 0 and 1, where it closes on the curve.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        band = curve.confidence_interval(method="log-log")
    inner = (survival > 0) & (survival < 1)
    at_risk = _at_risk(times, time)
    events = np.bincount(times.searchsorted(time[happened]), minlength=len(times))
    columns = {
        "time": times,
        "at_risk": at_risk,
        "events": events,
        "censored": -np.diff(at_risk, append=0) - events,
        "survival": survival,
        "low": np.where(inner, band.low.probabilities, survival),
        "high": np.where(inner, band.high.probabilities, survival),
    }
    halved = times[survival <= 0.5 + 1e-12]
    median = float(halved[0]) if halved.size else None
    return Curve(pd.DataFrame(columns), len(time), int(happened.sum()), median)


def log_rank(
    time: np.ndarray, happened: np.ndarray, sides: Sequence[np.ndarray]
) -> tuple[np.ndarray, float, int, float]:
    """Each side's events if all had one hazard; the chi-square, its degrees of freedom and p."""
    from scipy import stats

    moments, events = np.unique(time[happened], return_counts=True)
    at_risk = _at_risk(moments, time)
    shares = np.array([_at_risk(moments, time[side]) / at_risk for side in sides])
    expected = shares @ events
    excess = np.array([happened[side].sum() for side in sides]) - expected
    weights = events * (at_risk - events) / np.maximum(at_risk - 1, 1)
    covariance = np.diag(shares @ weights) - (shares * weights) @ shares.T
    # A side that is lost before the first event tells nothing, and one follows from the others.
    free = np.flatnonzero(np.diag(covariance) > 1e-9)[1:]
    if not free.size:
        raise InputError("No event happens while two sides are followed, so they cannot differ.")
    chi_square = float(excess[free] @ np.linalg.solve(covariance[np.ix_(free, free)], excess[free]))
    return expected, chi_square, free.size, float(stats.chi2.sf(chi_square, free.size))


def _at_risk(moments: np.ndarray, time: np.ndarray) -> np.ndarray:
    return len(time) - np.sort(time).searchsorted(moments)
