"""Dates as people, spreadsheets and instruments write them."""

import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.samples.columns import name_words
from core.samples.labels import label_text

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("day_first", "month_first", "year_first")
DATE_WORDS = {"date", "dates", "datetime", "timestamp", "datum", "fecha", "dob", "scanned"}
SPAN_WORDS = {"days", "months", "years", "weeks", "age", "since"}
# Excel counts days from here. Only counts from 1970 to 2064 are taken for dates.
EXCEL_EPOCH, EXCEL_DAYS = datetime(1899, 12, 30), (25_569, 60_000)
# In English, German, French and Spanish. Any beginning of three letters or more will do.
MONTHS = (
    "january januar janvier enero", "february februar février febrero", "march märz mrz mars marzo",
    "april avril abril", "may mai mayo", "june juni juin junio", "july juli juillet julio",
    "august août agosto", "september septembre septiembre", "october oktober octobre octubre",
    "november novembre noviembre", "december dezember décembre diciembre",
)  # fmt: skip
_MONTH = {
    name[:length]: number
    for number, names in enumerate(MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_CLOCK = re.compile(
    r"(?:,?\s+(?:at\s+)?|(?<=\d)[t:_])(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?"
    r"\s*(?:z|utc|gmt|[a-z]{1,3}t)?(?:([+-]\d\d):?(\d\d)?)?"
)
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b|\b(of|de)\b")


class _Written(NamedTuple):
    """The day under each order that fits, then the time of day and its offset from UTC."""

    days: dict[str, datetime]
    clock: timedelta
    offset: timedelta


def as_dates(column: pd.Series) -> pd.Series | None:
    """The column as dates, or None if it holds something else or can be read in two ways."""
    readings = list(date_readings(column).values())
    return readings[0] if len(readings) == 1 else None


def date_readings(column: pd.Series) -> dict[str, pd.Series]:
    """Each distinct way to read the whole column as dates, by its order: none, one or several.

    Bare numbers count only under a name such as `scan_date`. Words, such as "pending", are gaps.
    """
    if pd.api.types.is_datetime64_any_dtype(column):
        return {YEAR_FIRST: column}
    words = set(name_words(column.name))
    named = not words & SPAN_WORDS and bool(
        words & DATE_WORDS or re.search(r"(?i)(scan|run|birth|seq)date", str(column.name))
    )
    if pd.api.types.is_numeric_dtype(column) and not named:
        return {}
    codes, distinct = pd.factorize(column)
    found: dict[int, _Written] = {}
    for at, value in enumerate(distinct):
        text = label_text(value).strip().lower()
        if re.search(r"\d", text):
            if (written := _written(text, named)) is None:
                return {}
            found[at] = written
    if not found or 2 * len(found) < len(distinct):
        return {}
    zoned = len({written.offset for written in found.values()}) > 1
    readings: dict[str, pd.Series] = {}
    for order in _orders(list(found.values())):
        moments = np.full(len(distinct) + 1, "NaT", "datetime64[ns]")
        for at, written in found.items():
            moments[at] = written.days[order] + written.clock - zoned * written.offset
        dates = pd.Series(moments[codes], column.index, name=column.name)
        if not any(dates.equals(other) for other in readings.values()):
            readings[order] = dates
    return readings


def elapsed_days(dates: pd.Series) -> pd.Series:
    """Days after the earliest date, for what needs dates as numbers."""
    return (dates - dates.min()) / pd.Timedelta(days=1)


def _orders(cells: list[_Written]) -> list[str]:
    """The orders that fit every cell."""
    fitting = [order for order in ORDERS if all(order in cell.days for cell in cells)]
    if YEAR_FIRST in fitting[1:]:
        # 14-03-20 and 15-03-20 are rather two days of one year than one day of two years.
        years = {order: len({cell.days[order].year for cell in cells}) for order in fitting}
        if years[YEAR_FIRST] >= years[fitting[0]]:
            fitting.remove(YEAR_FIRST)
    return fitting


def _written(text: str, named: bool) -> _Written | None:
    clock = offset = timedelta()
    if time := _CLOCK.search(text):
        hours, minutes, seconds, half, zone_hours, zone_minutes = time.groups("")
        hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
        clock = timedelta(hours=hour, minutes=int(minutes), seconds=float(seconds or 0))
        if zone_hours:
            sign = zone_hours[0]
            offset = timedelta(hours=int(zone_hours), minutes=int(sign + (zone_minutes or "0")))
        text = f"{text[: time.start()]} {text[time.end() :]}".strip()
    days = _days(text, named or bool(time))
    return _Written(days, clock, offset) if days else None


def _days(text: str, named: bool) -> dict[str, datetime]:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        if not (named and EXCEL_DAYS[0] <= float(text) <= EXCEL_DAYS[1]):
            return {}
        return dict.fromkeys(ORDERS, EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86_400)))
    fields = _fields(text, named)
    days = {order: _day(*parts) for order, parts in fields.items()}
    return {order: day for order, day in days.items() if day}


def _fields(text: str, named: bool) -> dict[str, tuple[str, str, str]]:
    """Year, month and day under each order. An unmistakable spelling is the same under all."""
    if named and (compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text)):
        return dict.fromkeys(ORDERS, (compact[1], compact[2], compact[3]))
    parts = re.findall(r"\d+|[^\d\s,./_'年月日-]+", _FILLER.sub("", text))
    months = [part for part in parts if part in _MONTH]
    numbers = [part for part in parts if re.fullmatch(r"[0-9]{1,4}", part)]
    if len(months) > 1 or len(months) + len(numbers) != len(parts):
        return {}
    if months and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return dict.fromkeys(ORDERS, (year, str(_MONTH[months[0]]), day))
    if named and months and len(numbers) == 1 and (parts[0] in months or len(numbers[0]) == 4):
        return dict.fromkeys(ORDERS, (numbers[0], str(_MONTH[months[0]]), "1"))
    if named and (month := re.fullmatch(r"(\d{4})[-/](\d\d)", text)):
        return dict.fromkeys(ORDERS, (month[1], month[2], "1"))
    if months or len(numbers) != 3 or not (named or re.search(r"[-/.年]", text)):
        return {}
    first, second, third = numbers
    if len(first) == 4:
        return dict.fromkeys(ORDERS, (first, second, third))
    # 1.2.10 and 1-2-10 may as well be a version or a cage.
    if len(third) < 4 and not (named or "/" in text or re.fullmatch(r"\d\d(\.\d\d){2}", text)):
        return {}
    fields = {DAY_FIRST: (third, second, first), MONTH_FIRST: (third, first, second)}
    return fields if "/" in text else fields | {YEAR_FIRST: (first, second, third)}


def _day(year: str, month: str, day: str) -> datetime | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if 2000 + number <= date.today().year + 1 else 1900
    try:
        return datetime(number, int(month), int(day)) if 1900 <= number <= 2100 else None
    except ValueError:
        return None
