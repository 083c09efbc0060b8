"""Which follow-up time goes with which event, where a sheet has several."""

from typing import Any

import pandas as pd

from core.samples.events import speaks_of_life, value_meanings, value_texts
from core.samples.follow_up import has_number, has_time
from core.samples.outcome_columns import event_values, is_event, is_time
from core.samples.outcome_names import ENDPOINTS, read_name

Columns = dict[str, pd.Series]

_PREFERRED = ["OS", None, *ENDPOINTS]
# A column called "relapse" or "progression" is the event of these times too.
_RETURN_OF_DISEASE = ("DFS", "DFI", "RFS", "PFS", "PFI")


def guess_pair(
    columns: Columns, time: str | None, event: str | None
) -> tuple[str | None, str | None]:
    """Fills in whichever is None, if it is certain. Overall survival comes first."""
    times = {k: read_name(c.name).endpoint for k, c in columns.items() if k == time or is_time(c)}
    events = {k: event_endpoint(c) for k, c in columns.items() if k == event or is_event(c)}
    without_event = set(times.values()) - {None, *events.values()}

    def fits(t: str, e: str) -> bool:
        if t == e or time not in (None, t) or event not in (None, e):
            return False
        if times[t] == events[e]:
            return True
        if times[t] in without_event and {times[t], events[e]} <= set(_RETURN_OF_DISEASE):
            return not read_name(columns[e].name).has(*map(str.lower, _RETURN_OF_DISEASE), "free")
        if events[e] is None or (times[t] == "DSS" and not read_name(columns[e].name).endpoint):
            return without_event == {times[t]}
        until_death = events[e] == "OS" and read_name(columns[t].name).follow_up
        return times[t] is None and (until_death or set(events.values()) <= {None, events[e]})

    def preference(t: str, e: str) -> tuple[Any, ...]:
        names = read_name(columns[t].name), read_name(columns[e].name)
        return (
            _PREFERRED.index(times[t] or events[e]),
            times[t] != events[e],
            None in value_meanings(columns[e].name, event_values(columns[e]), times[t]).values(),
            not (times[t] or names[0].follow_up),
            sum(name.strange_words for name in names),
            -len(set(names[0].words) & set(names[1].words)),
            -int(has_number(columns[t]).sum()),
        )

    ranks = {(t, e): preference(t, e) for t in times for e in events if fits(t, e)}
    if not ranks:
        return time, event
    best, *tied = (pair for pair, rank in ranks.items() if rank == min(ranks.values()))
    one_time = all(_same_order(columns[best[0]], columns[t]) for t, _ in tied)
    one_event = not any(_disagree(columns[best[1]], columns[e]) for _, e in tied)
    return best[0] if one_time else time, best[1] if one_event else event


def event_endpoint(column: pd.Series) -> str | None:
    """By its name; a plain `status` of alive and dead is that of overall survival."""
    name = read_name(column.name)
    life = speaks_of_life([*event_values(column), *name.legend.values()])
    return name.endpoint or ("OS" if life else None)


def death_time(columns: Columns) -> str | None:
    """A column such as TCGA's `days_to_death`, which only the dead have."""
    found = (
        key
        for key, column in columns.items()
        if (name := read_name(column.name)).has("death") and name.endpoint == "OS"
        if is_time(column) and not name.follow_up and not has_time(column).all()
    )
    return next(found, None)


def last_follow_up(columns: Columns) -> str | None:
    """The fullest column of times to the last contact."""
    found = {
        key: int(has_number(column).sum())
        for key, column in columns.items()
        if (name := read_name(column.name)).follow_up and not name.endpoint and is_time(column)
    }
    return max(found, key=lambda key: found[key], default=None)


def _same_order(*times: pd.Series) -> bool:
    """True of one time given in days and again in rounded months."""
    one, other = (pd.to_numeric(value_texts(time), errors="coerce") for time in times)
    both = pd.DataFrame({"one": one, "other": other}).dropna().sort_values(["one", "other"])
    return bool(both["other"].is_monotonic_increasing)


def _disagree(*events: pd.Series) -> bool:
    one, other = (value_texts(e).map(value_meanings(e.name, event_values(e))) for e in events)
    known = one.isin(("event", "censored")) & other.isin(("event", "censored"))
    return bool((known & (one != other)).any())
