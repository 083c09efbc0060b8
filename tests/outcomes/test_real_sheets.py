import json

import pytest

import core
from core.samples.columns import guess_label
from tests.shared_data import shared_path, shared_study

FOLDER = shared_path("failing")
CASES = [case for case in json.loads((FOLDER / "expected.json").read_text()) if "survival" in case]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_clinical_exports_are_read_right(case):
    study = core.read_study(FOLDER / case["matrix"], samples=FOLDER / case["annotations"])
    known = core.read_survival(study.obs).dropna()
    found = len(known), known["event"].sum(), known["time"].sum()
    assert dict(zip(("subjects", "events", "total_time"), found, strict=True)) == case["survival"]
    assert guess_label(study.obs) is None


def test_of_two_times_the_deaths_go_with_survival():
    sheet = shared_study("proteomics-ovarian-coscia").obs
    table = core.read_survival(sheet)
    assert table["time"].equals(sheet["survival_days"].astype(float))
    assert table["event"].eq(1).equals(sheet["status"].eq("deceased"))
