"""A time and an event for each sample, from a sample sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from core.common.errors import InputError
from core.common.wording import listed
from core.outcomes.pairing import Columns, death_time, event_endpoint, guess_pair, last_follow_up
from core.samples.events import MEANINGS, Meaning, value_meanings, value_text, value_texts
from core.samples.follow_up import has_number, has_time, read_times
from core.samples.outcome_columns import MOST_EVENT_VALUES, described, is_event
from core.samples.outcome_names import DAYS_IN, read_name

_GIVEN, _EMPTY, _BLANK = "a time is given", "no time is given", "blank"


@dataclass(frozen=True)
class Outcome:
    """How a sheet is read. A column or a meaning is None where the user must be asked.

    `last_seen` is the column with the time of the censored, often `time` itself. `cells` has each
    sample's value of the event, as a key of `values`.
    """

    time: str | None
    last_seen: str | None
    event: str | None
    values: dict[str, Meaning | None]
    cells: pd.Series

    @property
    def arguments(self) -> dict[str, Any]:
        """For `read_survival`, leaving nothing to guess."""
        return {"time": [self.time, self.last_seen], "event": self.event, "values": self.values}

    def meaning(self, meaning: Meaning | None) -> list[str]:
        return [value for value, its in self.values.items() if its == meaning]


def read_survival(
    sheet: pd.DataFrame,
    time: str | Sequence[str] | None = None,
    event: str | None = None,
    values: Mapping[Any, Meaning] | None = None,
) -> pd.DataFrame:
    """Read follow-up from a sample sheet. Columns that are not given are guessed.

    Parameters
    ----------
    sheet : pandas.DataFrame
        A row per sample.
    time : str or pair of str, optional
        One column, or two: the time of the event, and the last follow-up of those without one.
    event : str, optional
        The column that says who had the event.
    values : mapping, optional
        Which of its values are "event", "censored" or "unknown".

    Returns
    -------
    pandas.DataFrame
        A row per sample: `time`, and `event` as 1, 0 for censored or NaN for unknown.

    Raises
    ------
    InputError
        If a guess is not certain.
    """
    return survival_table(sheet, find_outcome(sheet, time, event, values))


def find_outcome(
    sheet: pd.DataFrame,
    time: str | Sequence[str] | None = None,
    event: str | None = None,
    values: Mapping[Any, Meaning] | None = None,
) -> Outcome:
    """As much of the reading as is certain. The arguments are those of `read_survival`."""
    if not isinstance(sheet, pd.DataFrame) or not sheet.columns.is_unique:
        raise InputError("The sample sheet must be a DataFrame whose columns have distinct names.")
    first, last_seen = _two_times(time)
    if absent := [key for key in (first, last_seen, event) if key is not None and key not in sheet]:
        raise InputError(f"The sheet has no column “{absent[0]}”. It has {listed(sheet, 20)}.")
    columns = {key: described(sheet[key]) for key in sheet}
    first, event = guess_pair(columns, first, event)
    death, contact = death_time(columns), last_follow_up(columns)
    if death and contact and first in (None, death, contact) and last_seen in (None, contact):
        if event is None and not any(map(is_event, columns.values())):
            first, last_seen, event = death, contact, death
        elif event is not None and event_endpoint(columns[event]) == "OS":
            first, last_seen = death, contact
    if event is None:
        return Outcome(first, last_seen or first, None, {}, pd.Series(dtype=object))
    cells, meanings = _events(columns, first, event)
    for value, meaning in (values or {}).items():
        if meaning not in MEANINGS:
            raise InputError(f"“{value}” can be {listed(MEANINGS)}, but not {meaning!r}.")
        if (text := value_text(value)) in meanings:
            meanings[text] = meaning
    if last_seen is None and first is not None and contact:
        censored = cells.map(meanings).eq("censored")
        last_seen = contact if has_time(columns[first])[censored].mean() < 0.5 else first
    return Outcome(first, last_seen or first, event, meanings, cells)


def survival_table(sheet: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """The table of `read_survival`."""
    if outcome.time is None or outcome.event is None:
        wanted = {"the follow-up time": outcome.time, "whether the event happened": outcome.event}
        unclear = " and which says ".join(what for what, key in wanted.items() if key is None)
        raise InputError(
            f"It is not clear which column of the sample sheet says {unclear}. Survival needs "
            "both: choose them, or add them to the sheet."
        )
    if not outcome.values and outcome.cells.notna().any():
        raise InputError(f"“{outcome.event}” has too many different values to be the event.")
    if unclear := _quoted(outcome.meaning(None)):
        raise InputError(
            f"It is not clear what is meant by {unclear} in “{outcome.event}”. Say which values "
            "are an event, which are censored (no event so far) and which are unknown."
        )
    event = outcome.cells.map(outcome.values).map({"event": 1.0, "censored": 0.0}).astype(float)
    first, last = described(sheet[outcome.time]), described(sheet[outcome.last_seen])
    time, seen = read_times(first), read_times(last) * _conversion(last, first)
    given = has_number(first)
    if outcome.last_seen != outcome.time:
        # The last visit of someone who has died is not the time of their death.
        time = time.where(event.eq(1), seen.where(event.eq(0)).fillna(time.where(time > 0)))
        time = time.where(event.notna(), time.fillna(seen))
        given |= has_number(last) & event.eq(0)
    if time.isna().all():
        raise InputError(f"“{outcome.time}” holds no follow-up times.")
    _require_both_kinds(outcome, given, event)
    table = pd.DataFrame({"time": time, "event": event})
    table.attrs = {"time": _title(outcome), "event": outcome.event, "notes": _notes(outcome)}
    return table


def _two_times(time: Any) -> tuple[str | None, str | None]:
    times = list(time) if isinstance(time, list | tuple) else [time]
    if len(times) not in (1, 2):
        raise InputError("Give one column of times, or two: the event's and the last follow-up's.")
    return times[0], times[1] if times[1:] else None


def _events(
    columns: Columns, time: str | None, event: str
) -> tuple[pd.Series, dict[str, Meaning | None]]:
    column = columns[event]
    if event == time:
        cells = has_time(column).map({True: _GIVEN, False: _EMPTY})
        return cells, {_GIVEN: "event", _EMPTY: "censored"}
    cells = value_texts(column)
    found = sorted(cells.dropna().unique())
    endpoint = None if time is None else read_name(columns[time].name).endpoint
    few = len(found) <= MOST_EVENT_VALUES
    meanings = value_meanings(column.name, found if few else [], endpoint)
    # Some sheets mark only those who died. Leaving the blanks out would lose every survivor.
    kinds = {meaning or value for value, meaning in meanings.items()} - {"unknown"}
    blank = cells.isna() & (time is not None and has_number(columns[time]))
    if len(kinds) == 1 and blank.sum() > 1:
        return cells.astype(object).mask(blank, _BLANK), meanings | {_BLANK: None}
    return cells, meanings


def _conversion(source: pd.Series, target: pd.Series) -> float:
    have, want = read_name(source.name).unit, read_name(target.name).unit
    return DAYS_IN[have] / DAYS_IN[want] if have and want else 1.0


def _require_both_kinds(outcome: Outcome, given: pd.Series, event: pd.Series) -> None:
    """Curves of only those who died, or only those who did not, would mislead."""
    for kind, who, key in ((0, "without", outcome.last_seen), (1, "with", outcome.time)):
        these, others = given[event.eq(kind)], given[event.eq(1 - kind)]
        if (lacking := int((~these).sum())) > 1 and these.mean() < others.mean() / 2:
            raise InputError(
                f"“{key}” has no time for {lacking:,} of the {len(these):,} samples {who} an "
                "event, and leaving them out would distort the curves. Choose the column that has "
                "their time, or add it to the sheet."
            )


def _title(outcome: Outcome) -> str:
    return " or ".join(map(str, dict.fromkeys([outcome.time, outcome.last_seen])))


def _notes(outcome: Outcome) -> tuple[str, ...]:
    found = [f"{m} for {_quoted(outcome.meaning(m))}" for m in MEANINGS if outcome.meaning(m)]
    times = f"Times are from “{outcome.time}”"
    if outcome.last_seen != outcome.time:
        times += f", and from “{outcome.last_seen}” for those without an event"
    return (f"{times}. “{outcome.event}” is read as {'; '.join(found)}.",)


def _quoted(values: list[str]) -> str:
    return listed((f"“{value}”" for value in values), MOST_EVENT_VALUES)
