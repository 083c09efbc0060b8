"""The study's follow-up times and events, as the page, report, commands and script read them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from core.analysis.record import Record
from core.analysis.refitting import survival_columns
from core.analysis.sample_groups import GroupLike, compared_groups, other_samples
from core.common.errors import InputError
from core.outcomes.reading import Outcome, find_outcome, survival_table
from core.outcomes.survival import Survival, compare_survival
from core.samples.outcome_names import read_name

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def outcome(analysis: Analysis, time: str | None = None, event: str | None = None) -> Outcome:
    """How the sheet's follow-up is read. A subset reads it as the whole study does.

    Parameters
    ----------
    time, event : str, optional
        Columns to use in place of guessed ones. The analysis's `survival` decision comes first.

    Returns
    -------
    Outcome
        The columns, and what each value of the event column means.
    """
    choice, sheet = _choice(analysis.record, time=time, event=event), analysis.record.study.obs
    return analysis.memoised("outcome", lambda: find_outcome(sheet, **choice), choice)


def survival(
    analysis: Analysis,
    group: GroupLike,
    against: GroupLike | None = None,
    reading: Outcome | None = None,
) -> Survival:
    """Compare the survival of two groups, counting each subject once.

    Parameters
    ----------
    group, against : GroupLike
        See `sample_group`. By default the group is compared with the rest.
    reading : Outcome, optional
        By default `outcome()`.

    Returns
    -------
    Survival
        Both Kaplan-Meier curves and the log-rank test.
    """
    side, other = compared_groups(analysis, group, against)
    reading = reading or outcome(analysis)
    if side.origin and side.origin[0] in (reading.time, reading.last_seen, reading.event):
        raise InputError(
            f"This group is defined by “{side.origin[0]}”, so its survival is bound to differ. "
            "Choose a group that does not come from the outcome."
        )
    others = other_samples(analysis, side, other)
    return compare_survival(
        follow_up(analysis, reading), side.members, others, subjects=analysis.units
    )


def follow_up(analysis: Analysis, outcome: Outcome) -> pd.DataFrame:
    """The time and event of each sample in use."""
    sheet = analysis.record.study.obs
    table = analysis.memoised(
        "follow-up", lambda: survival_table(sheet, outcome), outcome.arguments
    )
    return table.iloc[analysis.samples]


def changed_choice(record: Record, part: str, value: Any, **columns: str | None) -> dict[str, Any]:
    """`Record.survival` once the user has set one part of the `Outcome`."""
    sheet, before = record.study.obs, _choice(record, **columns)
    now = find_outcome(sheet, **before)
    time: Any = now.time and [now.time, now.last_seen]
    event, values = now.event, before.get("values", {})
    # A column of another endpoint brings its partner along, if the sheet has one.
    moved = part in ("time", "event") and _endpoint(value) not in (
        None,
        _endpoint(getattr(now, part)),
    )
    if part == "values":
        values = values | value
    elif part == "last_seen":
        time = [now.time, value]
    elif part == "time":
        time, event = value, (moved and find_outcome(sheet, time=value).event) or event
    else:
        time, event = (moved and find_outcome(sheet, event=value).time) or time, value
    choice = {"time": time, "event": event, "values": values if event == now.event else {}}
    # This refuses a column that has gone, or a meaning that there is not.
    find_outcome(sheet, **choice)
    return choice


def _choice(record: Record, **columns: str | None) -> dict[str, Any]:
    """What the user chose, if the sheet still has those columns."""
    names = list(record.study.obs)
    choice = record.survival or {part: c for part, c in columns.items() if c in names}
    return choice if {*survival_columns(choice)} <= {*names} else {}


def _endpoint(column: str | None) -> str | None:
    return read_name(column).endpoint
