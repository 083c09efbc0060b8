"""Who counts in a comparison of survival: each subject with follow-up, once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.wording import listed
from core.samples.folds import subject_codes
from core.samples.labels import Classes, Labels

FEWEST_FOR_NUMBER = 4


@dataclass(frozen=True)
class Followed:
    """An entry per subject. `samples` are those that stand for them; `compared` is their value."""

    samples: np.ndarray
    time: np.ndarray
    happened: np.ndarray
    compared: pd.Series
    subjects: np.ndarray
    notes: tuple[str, ...]

    def values(self, column: pd.Series) -> pd.Series:
        """Each subject's entry in a column; a gap is filled from their other samples."""
        column = column.reset_index(drop=True)
        filled = column.fillna(column.groupby(self.subjects).transform("first"))
        return filled.iloc[self.samples].reset_index(drop=True)


def followed_classes(outcome: pd.DataFrame, classes: Classes, subjects: Labels) -> Followed:
    """Without subjects who are in several classes, and classes of a single subject."""
    codes, units = classes.codes, subject_codes(subjects, len(outcome))
    usable, notes = _usable(outcome, classes.labelled)
    n_sides = pd.Series(codes[usable]).groupby(units[usable]).nunique()
    torn = n_sides.index[n_sides > 1]
    used = _representatives(outcome, usable & ~np.isin(units, torn), units)
    if len(used) < usable.sum():
        where = "on both sides" if codes.max() == 1 else "in several groups"
        lost = f" Subjects with samples {where} ({torn.size:,}) are left out." * bool(torn.size)
        notes.append(f"Each subject counts once.{lost}")
    enough = np.bincount(codes[used], minlength=len(classes.names)) >= 2
    if enough.sum() < 2:
        why = f" {torn.size:,} have samples on more than one side, and cannot count for either."
        raise InputError(
            "Survival needs follow-up for at least two subjects on each side."
            + why * bool(torn.size)
        )
    if few := [f"“{classes.names[code]}”" for code in np.flatnonzero(~enough)]:
        notes.append(f"Left out, with follow-up for fewer than two subjects: {listed(few)}.")
    used = used[enough[codes[used]]]
    compared = pd.Categorical.from_codes(codes[used], classes.names).remove_unused_categories()
    return _followed(outcome, used, compared, units, notes)


def followed_numbers(outcome: pd.DataFrame, values: np.ndarray, subjects: Labels) -> Followed:
    """A subject with several samples has the mean of their values."""
    if values.shape != (len(outcome),):
        raise InputError(f"There are {values.size} values for {len(outcome)} samples.")
    units, known = subject_codes(subjects, len(outcome)), np.isfinite(values)
    usable, notes = _usable(outcome, known)
    if not known.all():
        notes.append(f"Samples without a value ({(~known).sum():,}) are left out.")
    used = _representatives(outcome, usable, units)
    if len(used) < usable.sum():
        notes.append("Each subject counts once, with the mean of their samples.")
    if len(used) < FEWEST_FOR_NUMBER:
        raise InputError(f"Fewer than {FEWEST_FOR_NUMBER} subjects have a value and follow-up.")
    means = pd.Series(values).where(known).groupby(units).transform("mean").to_numpy()[used]
    if np.ptp(means) <= 1e-12 * np.abs(means).max():
        raise InputError("All subjects have the same value, so survival cannot follow it.")
    return _followed(outcome, used, means, units, notes)


def _usable(outcome: pd.DataFrame, wanted: np.ndarray) -> tuple[np.ndarray, list[str]]:
    known = outcome[["time", "event"]].notna().all(axis=1).to_numpy()
    notes = [*outcome.attrs.get("notes", ())]
    if unknown := int((wanted & ~known).sum()):
        notes.append(f"Samples without a usable time and event ({unknown:,}) are left out.")
    return known & wanted, notes


def _representatives(outcome: pd.DataFrame, usable: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Where a subject's samples differ, the one with the longest follow-up stands for them."""
    samples = np.flatnonzero(usable)
    time, event = outcome[["time", "event"]].iloc[samples].to_numpy(float).T
    samples = samples[np.lexsort((-event, -time))]
    return samples[np.unique(units[samples], return_index=True)[1]]


def _followed(
    outcome: pd.DataFrame, used: np.ndarray, compared: object, units: np.ndarray, notes: list[str]
) -> Followed:
    time, event = outcome[["time", "event"]].iloc[used].to_numpy(float).T
    return Followed(used, time, event == 1, pd.Series(compared), units, tuple(notes))
