"""The survival of a group against that of other samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.differential.design import two_sides
from core.outcomes.curves import Curve, kaplan_meier, log_rank
from core.samples.folds import subject_codes
from core.samples.labels import Labels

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
    time, event = outcome["time"].to_numpy(float), outcome["event"].to_numpy(float)
    members, others, overlap = two_sides(members, others, len(time))
    known = ~np.isnan(time) & ~np.isnan(event)
    notes = [*outcome.attrs.get("notes", ()), overlap]
    if unknown := int(((members | others) & ~known).sum()):
        notes.append(f"Samples without a usable time and event ({unknown:,}) are left out.")
    used, counted = _one_per_subject(known & (members | others), members, time, event, subjects)
    time, happened, inside = time[used], event[used] == 1, members[used]
    if min(inside.sum(), (~inside).sum()) < 2:
        raise InputError("Survival needs follow-up for at least two subjects on each side.")
    expected, chi_square, p_value = log_rank(time, happened, inside)
    notes.append(counted)
    if min(expected, happened.sum() - expected) < FEWEST_EXPECTED_EVENTS:
        notes.append("Few events are expected on one side, so the p-value is only a rough guide.")
    group, other = (kaplan_meier(time[side], happened[side]) for side in (inside, ~inside))
    title = outcome.attrs.get("time", "Time")
    return Survival(group, other, expected, chi_square, p_value, title, tuple(filter(None, notes)))


def _one_per_subject(
    usable: np.ndarray, members: np.ndarray, time: np.ndarray, event: np.ndarray, subjects: Labels
) -> tuple[np.ndarray, str]:
    """Where a subject's samples differ, the one with the longest follow-up stands for them."""
    codes = subject_codes(subjects, len(usable))
    torn = np.intersect1d(codes[usable & members], codes[usable & ~members])
    samples = np.flatnonzero(usable & ~np.isin(codes, torn))
    samples = samples[np.lexsort((-event[samples], -time[samples]))]
    used = samples[np.unique(codes[samples], return_index=True)[1]]
    note = "Each subject counts once." if len(used) < usable.sum() else ""
    if torn.size:
        note += f" Subjects with samples on both sides ({torn.size:,}) are left out."
    return used, note
