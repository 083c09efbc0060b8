"""The survival of a group against that of other samples, of several classes, or by a number."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.differential.design import two_sides
from core.outcomes.cox import NoRatio
from core.outcomes.curves import Curve, kaplan_meier, log_rank
from core.outcomes.hazards import GROUP, OTHER, Hazards, hazards_of
from core.outcomes.subjects import Followed, followed_classes, followed_numbers
from core.samples.labels import UNLABELLED, Classes, Labels, encode_labels

FEWEST_EXPECTED_EVENTS = 5


@dataclass(frozen=True)
class Survival:
    """The survival of a group beside that of the others.

    Attributes
    ----------
    group, other : Curve
        Their Kaplan-Meier curves.
    expected_events : float
        The group's events if both sides fared alike.
    chi_square, p_value : float
        The log-rank test.
    time_title : str
        The name of the time axis.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    hazards : Hazards or None
        The group's hazard ratio, plain and adjusted. If there is none, `notes` says why.
    """

    group: Curve
    other: Curve
    expected_events: float
    chi_square: float
    p_value: float
    time_title: str
    notes: tuple[str, ...]
    hazards: Hazards | None = None


@dataclass(frozen=True)
class ClassSurvival:
    """The survival of several classes side by side.

    Attributes
    ----------
    curves : dict of Curve
        The Kaplan-Meier curve of each class that has follow-up.
    expected_events : dict of float
        Each class's events if all fared alike.
    chi_square, degrees_of_freedom, p_value
        The log-rank test of whether any class differs.
    time_title, notes, hazards
        As in `Survival`.
    split : float or None
        For a number, the median at which the two curves part.
    """

    curves: dict[str, Curve]
    expected_events: dict[str, float]
    chi_square: float
    degrees_of_freedom: int
    p_value: float
    time_title: str
    notes: tuple[str, ...]
    hazards: Hazards | None = None
    split: float | None = None


def compare_survival(
    outcome: pd.DataFrame,
    members: Any,
    others: Any = None,
    *,
    subjects: Labels = None,
    covariates: pd.DataFrame | None = None,
) -> Survival:
    """Compare two sets of samples by Kaplan-Meier curves, the log-rank test and Cox regression.

    Parameters
    ----------
    outcome : pandas.DataFrame
        A time and an event for each sample, as `read_survival` gives them.
    members, others : array of bool
        Masks of the two sides. By default `others` is the rest.
    subjects : array-like, optional
        The subject of each sample. Each subject counts once.
    covariates : pandas.DataFrame, optional
        Columns to adjust the hazard ratio for; see `hazard_ratios`.

    Returns
    -------
    Survival
        The two curves, the test and the hazard ratios.

    Raises
    ------
    InputError
        If a side has follow-up for fewer than two subjects.
    """
    members, others, overlap = two_sides(members, others, len(outcome))
    sides = Classes(np.select([members, others], [0, 1], UNLABELLED), (GROUP, OTHER))
    followed = followed_classes(outcome, sides, subjects)
    found = _with_hazards(_curves(outcome, followed), followed, None, covariates, OTHER)
    group, other = found.curves.values()
    test = found.expected_events[GROUP], found.chi_square, found.p_value
    notes = tuple(filter(None, [overlap, *found.notes]))
    return Survival(group, other, *test, found.time_title, notes, found.hazards)


def survival_by_class(
    outcome: pd.DataFrame,
    labels: Labels,
    *,
    subjects: Labels = None,
    covariates: pd.DataFrame | None = None,
    name: str | None = None,
) -> ClassSurvival:
    """Compare any number of classes by curves, the log-rank test and Cox regression.

    Parameters
    ----------
    outcome, subjects, covariates
        As for `compare_survival`.
    labels : array-like
        The class of each sample. Samples without one are left out.
    name : str, optional
        What the table of hazard ratios calls the labels.

    Returns
    -------
    ClassSurvival
        Its hazard ratios are against the largest class.

    Raises
    ------
    InputError
        If fewer than two classes have follow-up for two subjects.
    """
    followed = followed_classes(outcome, encode_labels(labels, len(outcome)), subjects)
    return _with_hazards(_curves(outcome, followed), followed, name, covariates)


def survival_by_number(
    outcome: pd.DataFrame,
    values: Any,
    *,
    subjects: Labels = None,
    covariates: pd.DataFrame | None = None,
    name: str | None = None,
) -> ClassSurvival:
    """Relate survival to a number, such as a score or a gene's values.

    Parameters
    ----------
    outcome, subjects, covariates, name
        As for `survival_by_class`.
    values : array-like
        A number for each sample, or NaN.

    Returns
    -------
    ClassSurvival
        Its hazard ratio is per standard deviation. The curves and the log-rank test divide the
        subjects at the median; no other cut is tried.
    """
    followed = followed_numbers(outcome, np.asarray(values, float), subjects)
    numbers = followed.compared
    # If most subjects share the highest value, none is above the median.
    if (middle := numbers.median()) < numbers.max():
        high, sides = numbers > middle, ["Above the median", "Median or below"]
    else:
        high, sides = numbers >= middle, ["Median or above", "Below the median"]
    halves = pd.Series(pd.Categorical.from_codes((~high).astype(int), sides))
    found = replace(_curves(outcome, replace(followed, compared=halves)), split=float(middle))
    return _with_hazards(found, followed, name, covariates)


def _curves(outcome: pd.DataFrame, followed: Followed) -> ClassSurvival:
    time, happened, classes = followed.time, followed.happened, followed.compared
    sides = {name: classes.eq(name).to_numpy() for name in classes.cat.categories}
    expected, chi_square, degrees, p_value = log_rank(time, happened, list(sides.values()))
    notes = [*followed.notes]
    if expected.min() < FEWEST_EXPECTED_EVENTS:
        where = "on one side" if len(sides) == 2 else "in some of the groups"
        notes.append(f"Few events are expected {where}, so the p-value is only a rough guide.")
    return ClassSurvival(
        {name: kaplan_meier(time[side], happened[side]) for name, side in sides.items()},
        dict(zip(sides, expected.tolist(), strict=True)),
        chi_square,
        degrees,
        p_value,
        outcome.attrs.get("time", "Time"),
        tuple(notes),
    )


def _with_hazards(
    found: ClassSurvival,
    followed: Followed,
    name: str | None,
    covariates: pd.DataFrame | None,
    reference: str | None = None,
) -> ClassSurvival:
    """The curves stand even if no ratio can be given."""
    try:
        hazards = hazards_of(followed, name, covariates, reference)
    except NoRatio as reason:
        return replace(found, notes=(str(reason), *found.notes))
    notes = tuple(dict.fromkeys([*hazards.notes, *found.notes]))
    return replace(found, notes=notes, hazards=hazards)
