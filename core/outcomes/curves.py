"""Kaplan-Meier curves and the log-rank test."""

import warnings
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
    time: np.ndarray, happened: np.ndarray, inside: np.ndarray
) -> tuple[float, float, float]:
    """The events expected `inside` if both sides had one hazard, the chi-square and its p-value."""
    from scipy import stats

    moments = time[happened]
    shares = _at_risk(moments, time[inside]) / _at_risk(moments, time)
    sides = (stats.CensoredData.right_censored(time[s], ~happened[s]) for s in (inside, ~inside))
    with np.errstate(divide="ignore", invalid="ignore"):
        test = stats.logrank(*sides)
    if not np.isfinite(test.statistic):
        raise InputError("No event happens while both sides are followed, so they cannot differ.")
    return float(shares.sum()), float(test.statistic**2), float(test.pvalue)


def _at_risk(moments: np.ndarray, time: np.ndarray) -> np.ndarray:
    return len(time) - np.sort(time).searchsorted(moments)
