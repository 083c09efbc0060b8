import csv
import io
import zipfile

import numpy as np
import pandas as pd

from dashboard.export.tables import table_bytes

FORMULAS = ["=1+1", "+A1", "-cmd|x", "@SUM(1)", " =1", "\t=1"]
NAMES = ["007", "7", "2day", "A-1", "-1.5", "1e5", "Müller, 1", "{=1+1}", "http://example.org"]


def test_formulas_are_disarmed_in_csv_and_all_else_is_as_it_was():
    table = pd.DataFrame({"=name": pd.Categorical([*FORMULAS, *NAMES]), "value": -0.1})
    header, *rows = csv.reader(io.StringIO(table_bytes(table, ".csv").decode(), newline=""))
    assert header == ["'=name", "value"]
    assert [row[0] for row in rows] == [*(f"'{text}" for text in FORMULAS), *NAMES]
    assert {row[1] for row in rows} == {"-0.1"}


def test_every_name_stays_text_in_xlsx():
    table = pd.DataFrame({"=name": [*FORMULAS[:4], *NAMES, None], "value": [np.nan, *range(13)]})
    content = io.BytesIO(table_bytes(table, ".XLSX"))
    sheet = zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet
    back = pd.read_excel(content, engine="calamine", dtype={"=name": object})
    assert back["=name"].tolist()[:-1] == [*FORMULAS[:4], *NAMES]
    np.testing.assert_array_equal(back["value"], table["value"])
