"""Dates in a sample sheet."""

from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.reading.annotation import column_texts, sheet_column
from core.samples.dates import as_dates, date_readings
from core.samples.labels import encode_labels

DAYS = pd.to_datetime(["2020-03-14", "2019-11-02", "2020-01-05"])


def read(cells, name="when"):
    notes = []
    return pd.Series(sheet_column(name, cells, notes)), " ".join(notes)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"),
        *("%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d%b%Y", "%B %d %Y", "%b. %d, %Y", "%A, %d %B %Y"),
        *("%Y-%m-%dT00:00:00Z", "%Y-%m-%d 00:00:00+01:00", "%m/%d/%Y 12:00 AM", "%Y-%b-%d"),
        *("%a %b %d 00:00:00 %Y", "%d%b%Y:00:00:00"),
    ],
)
def test_spellings(spelling):
    column, notes = read([*DAYS.strftime(spelling), "", "NA", "unknown"])
    assert column[:3].tolist() == DAYS.tolist() and column[3:].isna().all() and not notes


def test_mixed_padding_times_and_zones():
    cells = ["3/14/2020 1:05 PM", "11/2/19", "2020-01-05", "1st May 2020", "3. März 2020"]
    shown = ["2020-03-14 13:05:00", "2019-11-02", "2020-01-05", "2020-05-01", "2020-03-03"]
    assert column_texts(read(cells)[0]) == shown
    zoned = read(["2020-03-14T10:00+02:00", "2020-03-14T09:00Z"])[0]
    assert zoned.dt.hour.tolist() == [8, 9]


@pytest.mark.parametrize(
    "cells", [["20200314", "20191102", "20200105"], ["43904", "43771", "43835"]]
)
def test_bare_numbers_are_dates_only_under_such_a_name(cells):
    assert read(cells, "ScanDate")[0].tolist() == DAYS.tolist()
    for name in ("reads", "days_to_last_date", "updated"):
        assert read(cells, name)[0].tolist() == list(map(int, cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["1-2-10", "1-3-14"],
        ["MARCH1", "SEPT9"],
        ["May", "June"],
        ["13/14/2020", "1/2/2020"],
        ["3+4"],
    ],
)
def test_labels_stay_labels(cells):
    assert read(cells)[0].tolist() == cells


def test_day_and_month_are_not_guessed():
    cells = ["01/01/2020", "01/02/2020", "03/04/2020"]
    column, notes = read(cells)
    assert column.tolist() == cells and "01/02/2020 could be 1 February 2020 or 2 January" in notes
    assert as_dates(column) is None and list(date_readings(column)) == ["day_first", "month_first"]
    assert read([*cells, "13/04/2020"])[0][1] == datetime(2020, 2, 1)
    assert read([*cells, "04/13/2020"])[0][1] == datetime(2020, 1, 2)


def test_a_word_among_dates_is_not_lost():
    column, notes = read(["2020-03-14", "2020-03-15", "pending"])
    assert column[2] == "pending" and "pending" in notes
    assert as_dates(column).isna().tolist() == [False, False, True]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), min_size=1, max_size=4))
def test_dates_survive_being_shown_and_typed(moments):
    assert read(column_texts(pd.Series(moments)))[0].tolist() == moments


def test_dates_serve_as_classes():
    classes = encode_labels(read(["14-Mar-20", "2-Nov-19", "", "14-Mar-20"])[0], 4)
    assert classes.names == ("2019-11-02", "2020-03-14") and classes.codes.tolist() == [1, 0, -1, 1]
