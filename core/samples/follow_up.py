"""Follow-up times, from numbers or from text."""

import re

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.samples.events import value_texts

# A plus sign marks a censored time in print.
_TIME = re.compile(r"(?P<number>[-+]?[\d.,]*\d(e[-+]?\d+)?)\.? ?\+? ?(?P<unit>[a-z]*)")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_UNIT = re.compile(r"|d|days?|w|wks?|weeks?|m|mos?|months?|y|yrs?|years?")
# Codes for an unknown time, if they are this many times the longest other.
_CODES, _BEYOND = (999, 9999, 99999), 3


def read_times(column: pd.Series) -> pd.Series:
    """NaN for a placeholder or a negative time. A number that cannot be read is an error."""
    if pd.api.types.is_timedelta64_dtype(column):
        column = column / pd.Timedelta(days=1)
    if not pd.api.types.is_numeric_dtype(column):
        column = column.astype(object).map(_numbers(column))
    times = column.astype(float)
    times = times.where(np.isfinite(times) & (times >= 0))
    coded = times.isin(_CODES)
    return times.mask(coded & (times > _BEYOND * times[~coded].max()))


def has_number(column: pd.Series) -> pd.Series:
    """False for a gap, and for a placeholder such as `[Not Available]`."""
    return column.notna() if pd.api.types.is_numeric_dtype(column) else column.isin(_cells(column))


def has_time(column: pd.Series) -> pd.Series:
    """As `has_number`, but a column without any gap may have 0 or -1 in their place."""
    given = has_number(column)
    return ~value_texts(column).isin(("0", "0.0", "-1")) if given.all() else given


def _cells(column: pd.Series) -> list[object]:
    return [cell for cell in column.dropna().unique() if re.search(r"\d", str(cell))]


def _numbers(column: pd.Series) -> dict[object, float]:
    found = {}
    for cell in _cells(column):
        match = _TIME.fullmatch(str(cell).strip().lower())
        if not match or not _UNIT.fullmatch(match["unit"]):
            raise _not_a_time(column, cell)
        found[cell] = match
    if len({match["unit"][0] for match in found.values() if match["unit"]}) > 1:
        raise InputError(f"“{column.name}” mixes units of time. Give every time in one unit.")
    grouped = all(_THOUSANDS.fullmatch(m["number"]) for m in found.values() if "," in m["number"])
    numbers = {}
    for cell, match in found.items():
        try:
            numbers[cell] = float(match["number"].replace(",", "" if grouped else "."))
        except ValueError:
            raise _not_a_time(column, cell) from None
    return numbers


def _not_a_time(column: pd.Series, cell: object) -> InputError:
    return InputError(
        f"“{column.name}” holds “{cell}”, which is not a length of time. "
        "Give the follow-up as a number of days, months or years."
    )
