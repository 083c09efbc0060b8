"""One Cox model of named columns, and its table of hazard ratios."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.outcomes.covariates import is_number
from core.outcomes.cox import CoxFit, fit_cox, proportional_hazards

PER_SD, PER_DECADE = "per standard deviation", "per 10 years"
ALL_TERMS = "All terms"
_Z = 1.959963984540054


class Term(NamedTuple):
    """A value per subject. Classes are set against `reference`; a number counts `per` a step."""

    name: str
    values: pd.Series
    reference: str | None = None
    per: str = PER_SD


@dataclass(frozen=True)
class CoxModel:
    """A Cox regression. Its first term is what is compared, and any others are covariates.

    Attributes
    ----------
    ratios : pandas.DataFrame
        A row per number, and per class other than the reference: `term`, `level` (the class, or
        the step of a number), `reference`, `subjects`, `events`, `hazard_ratio`, its 95% interval
        as `low` and `high`, Wald's `p_value`, and the term's `proportional_p`. A ratio without a
        finite estimate is 0, infinity or NaN, and has no interval.
    p_value : float
        Of the first term: Wald's for one finite ratio, and else the likelihood-ratio test's.
    proportional : pandas.DataFrame
        The check of proportional hazards: `chi_square`, `degrees` and `p_value` for each term,
        and last for all.
    """

    ratios: pd.DataFrame
    p_value: float
    proportional: pd.DataFrame

    @property
    def compared(self) -> pd.DataFrame:
        """The rows of `ratios` that are not covariates."""
        return self.ratios[self.ratios["term"] == self.ratios["term"].iat[0]]


def cox_model(time: np.ndarray, happened: np.ndarray, terms: list[Term]) -> CoxModel:
    from scipy.special import chdtrc

    X, rows = design(terms, happened)
    fit = fit_cox(time, happened, X)
    sets = [rows["term"].eq(term.name).to_numpy() for term in terms]
    checks = proportional_hazards(time, happened, X, fit, [*sets, np.ones(len(rows), bool)])
    names = [*(term.name for term in terms), ALL_TERMS]
    proportional = pd.DataFrame(checks, names, ["chi_square", "degrees", "p_value"])
    ratios = rows.assign(
        **_ratios(fit), proportional_p=rows["term"].map(proportional["p_value"].iloc[:-1])
    )
    p_value = ratios["p_value"].iat[0]
    if sets[0].sum() > 1 or not fit.finite[0]:
        gain = fit.log_likelihood - fit_cox(time, happened, X[:, ~sets[0]]).log_likelihood
        p_value = chdtrc(sets[0].sum(), max(2 * gain, 0))
    return CoxModel(ratios, float(p_value), proportional)


def design(terms: list[Term], happened: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """The model's columns, and a row that describes each."""
    columns, rows = [], []
    for term in terms:
        if is_number(term.values):
            step = term.values.std() if term.per == PER_SD else 10
            columns.append(term.values.to_numpy() / step)
            rows.append((term.name, term.per, "", len(happened), happened.sum()))
            continue
        levels = term.values.cat.remove_unused_categories().cat.categories
        members = {level: term.values.eq(level).to_numpy() for level in levels}
        reference = term.reference or _reference(members, happened, term.values.cat.ordered)
        for level in levels.drop(reference):
            columns.append(own := members[level])
            rows.append((term.name, level, reference, own.sum(), happened[own].sum()))
    about = pd.DataFrame(rows, columns=["term", "level", "reference", "subjects", "events"])
    return np.array(columns, float).reshape(-1, len(happened)).T, about


def _reference(members: dict[str, np.ndarray], happened: np.ndarray, ordered: bool) -> str:
    """The lowest stage or the largest class. Against one without events no ratio is finite."""
    levels = [level for level, own in members.items() if happened[own].any()] or list(members)
    return levels[0] if ordered else max(levels, key=lambda level: members[level].sum())


def _ratios(fit: CoxFit) -> dict[str, Any]:
    from scipy.special import ndtr

    errors = np.where(fit.finite, fit.errors, np.nan)
    beta = np.where(fit.finite, 1, np.inf) * fit.coefficients
    with np.errstate(over="ignore"):
        return {
            "hazard_ratio": np.exp(beta),
            "low": np.exp(beta - _Z * errors),
            "high": np.exp(beta + _Z * errors),
            "p_value": 2 * ndtr(-np.abs(beta / errors)),
        }
