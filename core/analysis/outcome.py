"""The study's follow-up times and events, as the page, report, commands and script read them."""

from typing import Any

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.record import Record, survival_columns
from core.outcomes.reading import Outcome, find_outcome, survival_table
from core.samples.outcome_names import read_name
from dashboard.address import View

# Until the user chooses, the page's address may name the columns.
IN_ADDRESS = {"time": "survival-time", "event": "survival-event"}


def study_outcome(analysis: Analysis, view: View) -> Outcome:
    """Judged on the whole sheet, so that a subset reads it the same way."""
    choice, sheet = _choice(analysis.record, view), analysis.record.study.obs
    return analysis.held("outcome", lambda: find_outcome(sheet, **choice), choice)


def follow_up(analysis: Analysis, outcome: Outcome) -> pd.DataFrame:
    """The time and event of each sample in use."""
    sheet = analysis.record.study.obs
    table = analysis.held("follow-up", lambda: survival_table(sheet, outcome), outcome.arguments)
    return table.iloc[analysis.samples]


def changed_choice(record: Record, view: View, part: str, value: Any) -> dict[str, Any]:
    """`Record.survival` once the user has set one part of the `Outcome`."""
    sheet, before = record.study.obs, _choice(record, view)
    now = find_outcome(sheet, **before)
    time: Any = now.time and [now.time, now.last_seen]
    event, values = now.event, before.get("values", {})
    # A column of another endpoint brings its partner along, if the sheet has one.
    moved = part in IN_ADDRESS and _endpoint(value) not in (None, _endpoint(getattr(now, part)))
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


def _choice(record: Record, view: View) -> dict[str, Any]:
    """What the user chose, if the sheet still has those columns."""
    names = list(record.study.obs)
    choice = record.survival or {part: view.get(id, None, names) for part, id in IN_ADDRESS.items()}
    return choice if {*survival_columns(choice)} <= {*names} else {}


def _endpoint(column: str | None) -> str | None:
    return read_name(column).endpoint
