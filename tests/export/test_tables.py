import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from core.common.errors import InputError
from core.reading import annotate_study
from dashboard.storage.spreadsheets import table_bytes

FORMULAS = ["=1+1", "+A1", "-cmd|x", "@SUM(1)", " =1", "\t=1"]
NAMES = ["007", "7", "2day", "A-1", "-1.5", "1e5", "Müller, 1", "{=1+1}", "http://example.org"]


def test_formulas_are_disarmed_in_csv_and_all_else_is_as_it_was():
    table = pd.DataFrame({"=name": pd.Categorical([*FORMULAS, *NAMES]), "value": -0.1})
    text = table_bytes(table, ".csv").decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    assert header == ["'=name", "value"]
    assert [row[0] for row in rows] == [*(f"'{text}" for text in FORMULAS), *NAMES]
    assert {row[1] for row in rows} == {"-0.1"}


def test_excel_is_told_of_greek_letters_and_programs_get_no_needless_mark():
    greek, plain = pd.DataFrame({"gene": ["TNF-α"]}), pd.DataFrame({"gene": ["TNF"]})
    assert table_bytes(greek, ".csv").startswith(b"\xef\xbb\xbfgene")
    assert pd.read_csv(io.BytesIO(table_bytes(greek, ".csv"))).equals(greek)
    assert table_bytes(greek, "").startswith(b"gene")
    assert table_bytes(plain, ".csv").startswith(b"gene")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_saved_sheet_comes_back_as_it_was(tmp_path, suffix):
    names = pd.Index(["-s1", "s2", "s3", "s4"])
    sheet = pd.DataFrame(
        {
            "+type": pd.Categorical(["+/+", "-/-", "+/-" if suffix == ".xlsx" else "'+/-", "=α"]),
            "scanned": pd.to_datetime(
                ["2020-03-04", "2020-04-03 10:30", None, "2021-01-01"], format="ISO8601"
            ),
        },
        names,
    )
    (path := tmp_path / f"s{suffix}").write_bytes(
        table_bytes(sheet.reset_index(names="sample"), suffix)
    )
    study = AnnData(np.ones((4, 2)), sheet[[]])
    pd.testing.assert_frame_equal(annotate_study(study, path).obs, sheet)


def test_every_name_stays_text_in_xlsx():
    table = pd.DataFrame({"=name": [*FORMULAS[:4], *NAMES, None], "value": [np.nan, *range(13)]})
    content = io.BytesIO(table_bytes(table, ".XLSX"))
    sheet = zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet
    back = pd.read_excel(content, engine="calamine", dtype={"=name": object})
    assert back["=name"].tolist()[:-1] == [*FORMULAS[:4], *NAMES]
    np.testing.assert_array_equal(back["value"], table["value"])


def test_xlsx_keeps_each_kind_of_cell():
    table = pd.DataFrame(
        {
            "gene": pd.Categorical(["SEPT2", None]),
            "count": pd.array([3, None], "Int64"),
            "fails": [True, False],
            "t": np.array([0.5, -np.inf], "f4"),
        }
    )
    content = io.BytesIO(table_bytes(table, ".xlsx"))
    back = pd.read_excel(content, engine="calamine", dtype=object, keep_default_na=False)
    rows = back.to_numpy().tolist()
    assert rows == [["SEPT2", 3, True, 0.5], ["", "", False, "-inf"]] and rows[0][2] is True


@pytest.mark.parametrize("cells", [np.zeros((2**20, 1)), np.zeros((1, 2**14 + 1)), ["a" * 2**15]])
def test_what_a_worksheet_would_cut_short_is_refused(cells):
    with pytest.raises(InputError, match="Save it as CSV"):
        table_bytes(pd.DataFrame(cells), ".xlsx")
