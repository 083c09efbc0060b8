"""Cox regression with Efron's ties, and the check of proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError

# A Newton step that is still this long when the likelihood is flat leads to infinity.
_RUNAWAY = 1e-3


class NoRatio(InputError):
    """These subjects give no hazard ratio, though they may give curves."""


@dataclass(frozen=True)
class CoxFit:
    """`finite` is False where the likelihood only rises, as for a class without events."""

    coefficients: np.ndarray
    errors: np.ndarray
    finite: np.ndarray
    log_likelihood: float


def fit_cox(time: np.ndarray, happened: np.ndarray, X: np.ndarray) -> CoxFit:
    """`X` has full rank and no constant. With no columns it is the model of equal risk."""
    from scipy.optimize import minimize
    from statsmodels.duration.hazard_regression import PHReg

    if not (seen := informative(time, happened, X)).all():
        fit, (coefficients, errors) = (
            fit_cox(time, happened, X[:, seen]),
            np.full((2, len(seen)), np.nan),
        )
        finite = seen.copy()
        coefficients[seen], errors[seen], finite[seen] = fit.coefficients, fit.errors, fit.finite
        return CoxFit(coefficients, errors, finite, fit.log_likelihood)
    if not X.shape[1]:
        at_risk = _risk_sums(time, happened, np.ones((len(time), 1)))
        return CoxFit(np.empty(0), np.empty(0), np.empty(0, bool), -np.log(at_risk).sum())
    spread = X.std(axis=0)
    model = PHReg(time, (X - X.mean(axis=0)) / spread, happened.astype(int), ties="efron")
    # PHReg's own fit takes whole Newton steps, which overshoot for a small group at high risk.
    with np.errstate(all="ignore"):
        found = minimize(
            lambda beta: np.nan_to_num(-model.loglike(beta), nan=np.inf, neginf=np.inf),
            np.zeros(X.shape[1]),
            method="trust-exact",
            jac=lambda beta: -model.score(beta),
            hess=lambda beta: -np.nan_to_num(model.hessian(beta), posinf=0, neginf=0),
            options={"gtol": 1e-7, "maxiter": 60},
        )
    sizes, axes = np.linalg.eigh(found.hess)
    # A direction without curvature gets a huge variance, and not none.
    covariance = (axes / np.maximum(sizes, 1e-13)) @ axes.T
    step, errors = covariance @ -found.jac, np.sqrt(np.diag(covariance))
    if not np.isfinite([*step, found.fun]).all():
        raise NoRatio("The hazard ratios cannot be worked out from these subjects.")
    finite = (np.abs(step) < _RUNAWAY) & (errors < 1 / np.sqrt(_RUNAWAY))
    return CoxFit((found.x + step * finite) / spread, errors / spread, finite, -found.fun)


def at_risk_ever(time: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """Those who leave before the first event are never compared with anyone."""
    return time >= time[happened].min()


def informative(time: np.ndarray, happened: np.ndarray, X: np.ndarray) -> np.ndarray:
    """False for a column such as that of a class that is lost before the first event."""
    return np.ptp(X[at_risk_ever(time, happened)], axis=0) > 0


def proportional_hazards(
    time: np.ndarray, happened: np.ndarray, X: np.ndarray, fit: CoxFit, sets: Sequence[np.ndarray]
) -> list[tuple[float, int, float]]:
    """For each mask of columns: the chi-square, degrees of freedom and p of a drift in time.

    It is the score test of R's `cox.zph`, on the Kaplan-Meier scale of time.
    """
    from scipy.special import chdtrc

    risk = X @ np.nan_to_num(fit.coefficients)
    weights = np.exp(np.maximum(risk - risk.max(), -600))
    X = ((X - X.mean(axis=0)) / X.std(axis=0))[:, fit.finite]
    sums = _risk_sums(time, happened, np.column_stack([weights, weights[:, None] * X]))
    total, means = sums[:, 0], sums[:, 1:] / sums[:, :1]
    order, tied = _events(time, happened)
    clock = _kaplan_meier_time(time, time[order])
    first, past = (time[order].searchsorted(time, side) for side in ("left", "right"))

    def information(power: int) -> np.ndarray:
        """The sum over events of clock ** power times the covariance of those at risk."""
        share = clock**power / total
        whole, spent = (np.r_[0, np.cumsum(each)] for each in (share, share * tied))
        exposure = weights * (whole[past] - happened * (spent[past] - spent[first]))
        return (X.T * exposure) @ X - (means.T * clock**power) @ means

    score, cross = clock @ (X[order] - means), information(1)
    variance = information(2) - cross @ np.linalg.pinv(information(0), hermitian=True) @ cross

    def test(columns: np.ndarray) -> tuple[float, int, float]:
        own, degrees = variance[np.ix_(columns, columns)], int(columns.sum())
        if not degrees or np.linalg.eigvalsh(own)[0] < 1e-10:
            return np.nan, degrees, np.nan
        chi_square = float(score[columns] @ np.linalg.solve(own, score[columns]))
        return chi_square, degrees, float(chdtrc(degrees, chi_square))

    return [test(columns[fit.finite]) for columns in sets]


def _events(time: np.ndarray, happened: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The events in order of time, and the share of each one's ties that count as gone."""
    order = np.flatnonzero(happened)[np.argsort(time[happened], kind="stable")]
    first, past = (time[order].searchsorted(time[order], side) for side in ("left", "right"))
    return order, (np.arange(len(order)) - first) / (past - first)


def _risk_sums(time: np.ndarray, happened: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each of `_events`, the sum of `values` over those at risk, by Efron's rule."""
    order, tied = _events(time, happened)
    moments, moment_of = np.unique(time, return_inverse=True)
    leaving, failing = np.zeros((2, len(moments), values.shape[1]))
    np.add.at(leaving, moment_of, values)
    np.add.at(failing, moment_of[order], values[order])
    at_risk = np.cumsum(leaving[::-1], axis=0)[::-1]
    return at_risk[moment_of[order]] - tied[:, None] * failing[moment_of[order]]


def _kaplan_meier_time(time: np.ndarray, event_times: np.ndarray) -> np.ndarray:
    """The share that had failed just before each event, centred."""
    moments, moment_of, events = np.unique(event_times, return_inverse=True, return_counts=True)
    surviving = np.cumprod(1 - events / (len(time) - np.sort(time).searchsorted(moments)))
    failed = 1 - np.r_[1, surviving][moment_of]
    return failed - failed.mean()
