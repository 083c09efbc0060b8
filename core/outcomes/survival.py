"""The survival of a group against that of other samples, or of several classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.wording import listed
from core.differential.design import two_sides
from core.outcomes.curves import Curve, kaplan_meier, log_rank
from core.samples.folds import subject_codes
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
    """

    group: Curve
    other: Curve
    expected_events: float
    chi_square: float
    p_value: float
    time_title: str
    notes: tuple[str, ...]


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
    time_title, notes
        As in `Survival`.
    """

    curves: dict[str, Curve]
    expected_events: dict[str, float]
    chi_square: float
    degrees_of_freedom: int
    p_value: float
    time_title: str
    notes: tuple[str, ...]


def compare_survival(
    outcome: pd.DataFrame, members: Any, others: Any = None, *, subjects: Labels = None
) -> Survival:
    """Compare two sets of samples by Kaplan-Meier curves and the log-rank test.

    Parameters
    ----------
    outcome : pandas.DataFrame
        A time and an event for each sample, as `read_survival` gives them.
    members, others : array of bool
        Masks of the two sides. By default `others` is the rest.
    subjects : array-like, optional
        The subject of each sample. Each subject counts once.

    Returns
    -------
    Survival
        The two curves and the test.

    Raises
    ------
    InputError
        If a side has follow-up for fewer than two subjects.
    """
    members, others, overlap = two_sides(members, others, len(outcome))
    sides = Classes(np.select([members, others], [0, 1], UNLABELLED), ("group", "other"))
    found = survival_by_class(outcome, sides, subjects=subjects)
    group, other = found.curves.values()
    test = found.expected_events["group"], found.chi_square, found.p_value
    notes = tuple(filter(None, [overlap, *found.notes]))
    return Survival(group, other, *test, found.time_title, notes)


def survival_by_class(
    outcome: pd.DataFrame, labels: Labels, *, subjects: Labels = None
) -> ClassSurvival:
    """Compare any number of classes by Kaplan-Meier curves and the log-rank test.

    Parameters
    ----------
    outcome, subjects
        As for `compare_survival`.
    labels : array-like
        The class of each sample. Samples without one are left out.

    Returns
    -------
    ClassSurvival

    Raises
    ------
    InputError
        If fewer than two classes have follow-up for two subjects.
    """
    time, event = outcome["time"].to_numpy(float), outcome["event"].to_numpy(float)
    classes = encode_labels(labels, len(time))
    codes, labelled = classes.codes, classes.codes != UNLABELLED
    known = ~np.isnan(time) & ~np.isnan(event)
    notes = [*outcome.attrs.get("notes", ())]
    if unknown := int((labelled & ~known).sum()):
        notes.append(f"Samples without a usable time and event ({unknown:,}) are left out.")
    used, counted = _one_per_subject(known & labelled, codes, time, event, subjects)
    notes.append(counted)
    enough = np.bincount(codes[used], minlength=len(classes.names)) >= 2
    if enough.sum() < 2:
        raise InputError("Survival needs follow-up for at least two subjects on each side.")
    if few := [f"“{classes.names[code]}”" for code in np.flatnonzero(~enough)]:
        notes.append(f"Left out, with follow-up for fewer than two subjects: {listed(few)}.")
    used = used[enough[codes[used]]]
    time, happened = time[used], event[used] == 1
    sides = {classes.names[code]: codes[used] == code for code in np.flatnonzero(enough)}
    expected, chi_square, degrees, p_value = log_rank(time, happened, list(sides.values()))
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
        tuple(filter(None, notes)),
    )


def _one_per_subject(
    usable: np.ndarray, sides: np.ndarray, time: np.ndarray, event: np.ndarray, subjects: Labels
) -> tuple[np.ndarray, str]:
    """Where a subject's samples differ, the one with the longest follow-up stands for them."""
    codes = subject_codes(subjects, len(usable))
    n_sides = pd.Series(sides[usable]).groupby(codes[usable]).nunique()
    torn = n_sides.index[n_sides > 1]
    samples = np.flatnonzero(usable & ~np.isin(codes, torn))
    samples = samples[np.lexsort((-event[samples], -time[samples]))]
    used = samples[np.unique(codes[samples], return_index=True)[1]]
    note = "Each subject counts once." if len(used) < usable.sum() else ""
    if torn.size:
        where = "on both sides" if sides.max() == 1 else "in several groups"
        note += f" Subjects with samples {where} ({torn.size:,}) are left out."
    return used, note
