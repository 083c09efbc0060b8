"""The columns of a sample sheet that hold an outcome."""

import pandas as pd

from core.errors import InputError
from core.outcomes.events import speaks_of_life, value_meanings, value_texts
from core.outcomes.names import read_name
from core.outcomes.times import read_times

MOST_EVENT_VALUES = 12
# A time course has a few times, each of them repeated.
MOST_TIME_POINTS = 8
_CLASS_WORDS = ("class", "label", "labels", "group", "condition", "y")
_CALENDAR_YEAR = 1900


def outcome_columns(sheet: pd.DataFrame) -> list[str]:
    """Every column about what became of the patients: times, events, causes of death."""
    times = follow_up_columns(sheet)
    events = event_columns(sheet) if times else []

    def is_outcome(name: str) -> bool:
        column = read_name(name)
        if column.has(*_CLASS_WORDS) and not column.endpoint:
            return False
        named = column.endpoint or column.has("censored", "cnsr", "censor", "cens", "censoring")
        if named or column.phrase in ("event", "fu stat") or name in times:
            return True
        values = event_values(sheet[name])
        meanings = value_meanings(name, values)
        if name in events:
            return None not in meanings.values() or all(map(str.isdigit, values))
        worded = column.may_be_event and not any(value[:1].isdigit() for value in values)
        understood = None not in meanings.values() and "event" in meanings.values()
        return understood and (worded or speaks_of_life(values))

    return [name for name in sheet if is_outcome(name)]


def follow_up_columns(sheet: pd.DataFrame) -> list[str]:
    """The times to an event or to the last contact. The `time` of a time course is not one."""
    times = time_columns(sheet)
    plain = [name for name in times if not (read_name(name).endpoint or read_name(name).follow_up)]
    if plain and any(_reads_as_event(sheet[name]) for name in event_columns(sheet)):
        return times
    return [name for name in times if name not in plain]


def time_columns(sheet: pd.DataFrame) -> list[str]:
    """Columns whose name and values fit a follow-up time."""
    return [name for name in sheet if _is_time(sheet[name])]


def event_columns(sheet: pd.DataFrame) -> list[str]:
    """Columns whose name and values fit an event, though their coding may be unclear."""

    def is_event(name: str) -> bool:
        if not read_name(name).may_be_event or _is_time(sheet[name]):
            return False
        meanings = value_meanings(name, event_values(sheet[name]))
        return any(meaning != "unknown" for meaning in meanings.values())

    return [name for name in sheet if is_event(name)]


def event_values(column: pd.Series) -> list[str]:
    """The distinct values, or none if there are too many for an event column."""
    if column.nunique() > MOST_EVENT_VALUES:
        return []
    return sorted(value_texts(column).dropna().unique())


def _reads_as_event(column: pd.Series) -> bool:
    values = event_values(column)
    meanings = value_meanings(column.name, values)
    return all(meanings[value] or value.isdigit() for value in values)


def _is_time(column: pd.Series) -> bool:
    name = read_name(column.name)
    if not (name.may_be_time or (name.endpoint and name.unit and name.has("to"))):
        return False
    try:
        times = read_times(column).dropna()
    except InputError:
        # Reading it will say which cell is at fault.
        return bool(name.endpoint or name.follow_up) and not name.may_be_event
    if times.isin((0, 1)).all() or (name.unit == "year" and times.median() > _CALENDAR_YEAR):
        return False
    if name.may_be_event:
        return not times.isin((0, 1, 2, 3, 4, 9, 99)).all()
    repeated = times.nunique() <= min(MOST_TIME_POINTS, len(times) / 2)
    return bool(name.endpoint or name.follow_up) or not repeated
