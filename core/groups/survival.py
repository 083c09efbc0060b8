"""Kaplan-Meier curves and the log-rank test, for a group against other samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from core.columns import name_words
from core.errors import InputError
from core.folds import subject_codes
from core.groups.comparison import two_sides
from core.labels import Labels, label_text

EVENT_WORDS = {
    "dead", "deceased", "died", "death", "event", "relapse", "relapsed", "recurred", "recurrence",
    "progressed", "progression", "yes", "y", "true", "t",
}  # fmt: skip
NO_EVENT_WORDS = {"alive", "living", "censored", "free", "diseasefree", "no", "not", "n", "false"}
FEWEST_EXPECTED_EVENTS = 5
_Z_95 = float(special.ndtri(0.975))


@dataclass(frozen=True)
class Curve:
    """`steps` has time, at_risk, events, censored, survival, and its 95% band as low and high."""

    steps: pd.DataFrame
    n: int
    events: int
    median: float | None


@dataclass(frozen=True)
class Survival:
    group: Curve
    other: Curve
    expected_events: float
    chi_square: float
    p_value: float
    notes: tuple[str, ...]


def compare_survival(
    time: Any, event: Any, members: Any, others: Any = None, *, subjects: Labels = None
) -> Survival:
    """`event` may be 0/1, 1/2, true/false, or words such as alive and dead."""
    time = pd.to_numeric(pd.Series(time), errors="coerce").to_numpy(float, na_value=np.nan)
    happened, reading = read_events(pd.Series(event))
    members, others, overlap = two_sides(members, others, len(time))
    known = np.isfinite(time) & (time >= 0) & ~np.isnan(happened)
    notes = [reading, overlap]
    if unknown := int(((members | others) & ~known).sum()):
        notes.append(f"Samples without a usable time and event ({unknown:,}) are left out.")
    used, counted = _one_per_subject(known & (members | others), members, subjects)
    time, happened, inside = time[used], happened[used] == 1, members[used]
    if min(inside.sum(), (~inside).sum()) < 2:
        raise InputError("Survival needs follow-up for at least two subjects on each side.")
    expected, variance = _log_rank(time, happened, inside)
    if variance == 0:
        raise InputError("No event happens while both sides are followed, so they cannot differ.")
    chi_square = float((happened[inside].sum() - expected) ** 2 / variance)
    notes.append(counted)
    if min(expected, happened.sum() - expected) < FEWEST_EXPECTED_EVENTS:
        notes.append("Few events are expected on one side, so the p-value is only a rough guide.")
    group, other = (kaplan_meier(time[side], happened[side]) for side in (inside, ~inside))
    p_value = float(special.chdtrc(1, chi_square))
    return Survival(group, other, expected, chi_square, p_value, tuple(filter(None, notes)))


def kaplan_meier(time: np.ndarray, happened: np.ndarray) -> Curve:
    """The product-limit estimate, with Greenwood's variance on the log-log scale."""
    times = np.unique(time)
    at_risk, events = _risk_table(times, time, happened)
    survival = np.cumprod(1 - events / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(np.cumsum(events / (at_risk * (at_risk - events)))) / -np.log(survival)
    power = np.exp(_Z_95 * np.where((survival > 0) & (survival < 1), error, 0))
    columns = {
        "time": times,
        "at_risk": at_risk,
        "events": events,
        "censored": -np.diff(at_risk, append=0) - events,
        "survival": survival,
        "low": survival**power,
        "high": survival ** (1 / power),
    }
    halved = times[survival <= 0.5 + 1e-12]
    median = float(halved[0]) if halved.size else None
    return Curve(pd.DataFrame(columns), len(time), int(happened.sum()), median)


def read_events(column: pd.Series) -> tuple[np.ndarray, str]:
    """1 for an event, 0 for censored, NaN for unknown; and a sentence on how it was read."""
    codes, found = pd.factorize(column)
    texts = [label_text(value) for value in found]
    if set(texts) <= {"0", "1"} or set(texts) == {"1", "2"}:
        meaning = [float(text == ("2" if "2" in texts else "1")) for text in texts]
    else:
        meaning = [_word_meaning(text) for text in texts]
    if len(texts) == 2 and np.isnan(meaning).sum() == 1:
        meaning = list(np.nan_to_num(meaning, nan=1 - np.nansum(meaning)))
    if np.isnan(meaning).all():
        raise InputError(
            f"It is not clear which of {', '.join(texts[:4]) or 'its values'} marks an event in "
            f"{column.name or 'the event column'}. Use 1 for an event and 0 for censored."
        )
    events = [text for text, value in zip(texts, meaning, strict=True) if value == 1]
    note = f"An event is {column.name or 'the value'} = {' or '.join(events)}." if events else ""
    return np.append(meaning, np.nan)[codes], note


def _word_meaning(text: str) -> float:
    words = set(name_words(text))
    return 0.0 if words & NO_EVENT_WORDS else 1.0 if words & EVENT_WORDS else np.nan


def _one_per_subject(
    usable: np.ndarray, members: np.ndarray, subjects: Labels
) -> tuple[np.ndarray, str]:
    codes = subject_codes(subjects, len(usable))
    torn = np.intersect1d(codes[usable & members], codes[usable & ~members])
    samples = np.flatnonzero(usable & ~np.isin(codes, torn))
    used = samples[np.unique(codes[samples], return_index=True)[1]]
    note = "Each subject counts once." if len(used) < usable.sum() else ""
    if torn.size:
        note += f" Subjects with samples on both sides ({torn.size:,}) are left out."
    return used, note


def _risk_table(
    times: np.ndarray, time: np.ndarray, happened: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many are still followed at each of `times`, and how many have their event then."""
    places = np.searchsorted(times, time)
    leaving = np.bincount(places, minlength=len(times))
    return np.cumsum(leaving[::-1])[::-1], np.bincount(places[happened], minlength=len(times))


def _log_rank(time: np.ndarray, happened: np.ndarray, inside: np.ndarray) -> tuple[float, float]:
    """The mean and variance of the group's number of events, if both sides had one hazard."""
    times = np.unique(time)
    at_risk, events = _risk_table(times, time, happened)
    share = _risk_table(times, time[inside], happened[inside])[0] / at_risk
    variance = events * share * (1 - share) * (at_risk - events) / np.maximum(at_risk - 1, 1)
    return float(events @ share), float(variance.sum())
