"""The columns of a sample sheet that hold an outcome."""

import re

import pandas as pd

from core.common.errors import InputError
from core.samples.events import speaks_of_life, value_meanings, value_text, value_texts
from core.samples.follow_up import read_times
from core.samples.outcome_names import read_name

MOST_EVENT_VALUES = 12
# A time course has a few times, each of them repeated.
MOST_TIME_POINTS = 8
# Whatever such a column holds, the user has said that it is the class.
_CLASS_NAMES = ("class", "label", "labels", "y")
# The time to one of these is an outcome; the time to freezing or to collection is not.
_LATER_EVENTS = ("resistance", "response", "remission", "failure", "bcr", "conversion", "discharge")
_CALENDAR_YEAR = 1900
_CHARACTERISTIC = re.compile(r"([A-Za-z].*?): ")


def outcome_columns(sheet: pd.DataFrame) -> list[str]:
    """Every column about what became of the patients: times, events, causes of death."""
    times = follow_up_columns(sheet)

    def is_outcome(column: pd.Series) -> bool:
        name = read_name(column.name)
        if name.endpoint or name.has("censored", "cnsr", "censor", "cens", "censoring"):
            return True
        if name.has("to") and name.has(*_LATER_EVENTS):
            return True
        if name.phrase in _CLASS_NAMES:
            return False
        if not is_event(column):
            return False
        # Without a follow-up time, a `status` of 0 and 1 is as likely a diagnosis.
        coded = all(value[:1].isdigit() and value[-1].isdigit() for value in event_values(column))
        return bool(times) or not coded or name.phrase == "event"

    return [key for key in sheet if key in times or is_outcome(described(sheet[key]))]


def follow_up_columns(sheet: pd.DataFrame) -> list[str]:
    """The times to an event or to the last contact. The `time` of a time course is not one."""
    columns = {key: described(sheet[key]) for key in sheet}
    times = {key: read_name(column.name) for key, column in columns.items() if is_time(column)}
    if times and any(map(is_event, columns.values())):
        return list(times)
    return [key for key, name in times.items() if name.endpoint or name.follow_up]


def time_choices(sheet: pd.DataFrame, *chosen: str | None) -> list[str]:
    """The columns that a user could mean as a time, whatever their names."""

    def could_be(column: pd.Series) -> bool:
        try:
            return is_time(column) or read_times(column).nunique() > 2
        except InputError:
            return False

    return [key for key in sheet if key in chosen or could_be(described(sheet[key]))]


def event_choices(sheet: pd.DataFrame, chosen: str | None) -> list[str]:
    """The columns that a user could mean as the event, whatever their names."""
    few = sheet.columns[(sheet.nunique(dropna=False) > 1) & (sheet.nunique() <= MOST_EVENT_VALUES)]
    return [key for key in sheet if key == chosen or key in few]


def described(column: pd.Series) -> pd.Series:
    """GEO writes `vital status: dead` in the cells, under a name that says nothing."""
    if not read_name(column.name).has("characteristics"):
        return column
    texts = value_texts(column).dropna()
    keys = {match and match[1] for match in map(_CHARACTERISTIC.match, texts.unique())} - {None}
    if len(keys) != 1:
        return column
    key = keys.pop()
    return value_texts(column).str.removeprefix(f"{key}:").str.strip().rename(key)


def is_time(column: pd.Series) -> bool:
    """Whether the name and the values fit a follow-up time."""
    name = read_name(column.name)
    if not name.may_be_time:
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


def is_event(column: pd.Series) -> bool:
    """Whether the name and the values fit an event, though their coding may be unclear."""
    name = read_name(column.name)
    if not name.may_be_event:
        if name.beside_the_point or name.unit or pd.api.types.is_numeric_dtype(column):
            return False
        values = event_values(column)
        return speaks_of_life(values) and None not in value_meanings(column.name, values).values()
    if is_time(column):
        return False
    meanings = value_meanings(column.name, event_values(column))
    known = [value for value, meaning in meanings.items() if meaning != "unknown"]
    if name.endpoint and not name.strange_words:
        return bool(known)
    return any(meanings[value] or value.isdigit() for value in known)


def event_values(column: pd.Series) -> list[str]:
    """The distinct values, or none if there are too many for an event column."""
    found = column.dropna().unique()
    return [] if len(found) > MOST_EVENT_VALUES else sorted({value_text(v) for v in found.tolist()})
