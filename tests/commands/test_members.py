import pandas as pd
import pytest

from core.common.errors import InputError
from dashboard.cli.members import read_members

NAMES = pd.Index(["1", "2", "007", "Müller, 1", "Patient 7"])
WANTED = ["007", "Müller, 1", "Patient 7"]
TABLE = pd.DataFrame({"id": [1, 2, 3], "Sample ID": WANTED, "class": "A"})
SAVINGS = {
    "a list": lambda path: path.write_text("\r\n".join(WANTED), "cp1252"),
    "a column": lambda path: TABLE["Sample ID"].to_csv(path, index=False, encoding="utf-8-sig"),
    "from R, with row numbers": lambda path: pd.Series(WANTED, [1, 2, 3], name="x").to_csv(path),
    "rows of a sheet": lambda path: TABLE.to_csv(path, sep=";"),
    "under a title": lambda path: path.write_text(f"My group\n\n{TABLE.to_csv()}", "utf-8"),
    "a workbook": lambda path: TABLE.to_excel(path, engine="xlsxwriter"),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_names_are_found_however_they_were_saved(tmp_path, save):
    save(path := tmp_path / "members.xlsx")
    assert NAMES[read_members(path, NAMES).members].tolist() == WANTED


@pytest.mark.parametrize(
    "content, reason",
    [
        (b"Patient 8\n007\n", "lacks: Patient 8"),
        (b"sample\n007\n008\n", "lacks: 008"),
        (b"\x1f\x8b\x81\x8d\x00", "binary data"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_no_name_is_passed_over_in_silence(tmp_path, content, reason):
    (path := tmp_path / "members.txt").write_bytes(content)
    with pytest.raises(InputError, match=reason):
        read_members(path, NAMES)
