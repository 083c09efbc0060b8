"""The Data tab: uploading, correcting a reading, and editing the sample sheet."""

from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.storage.store import Store
from tests.browser.delays import CALLBACKS, hold
from tests.browser.driver import retype
from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")

SAMPLES = [f"{group}_{i}" for group in ("ctrl", "drug") for i in range(1, 7)]


@pytest.fixture
def files(tmp_path):
    values = np.random.default_rng(0).normal(8, 1, (40, 12)).round(2)
    table = pd.DataFrame(values, [f"G{i}" for i in range(40)], SAMPLES).rename_axis("gene")
    table.assign(Length=range(500, 540)).to_csv(tmp_path / "liver.csv", sep=";", decimal=",")
    rows = [f"{name},{name[:4]},b{i % 2},p{i % 6}" for i, name in enumerate(SAMPLES[1:])]
    (tmp_path / "sheet.csv").write_text(
        "\n".join(["id,class,batch,donor", *rows, "<b>x</b>,a,b0,p0"])
    )
    return tmp_path


def record_of(dashboard):
    study = parse_qs(urlsplit(dashboard.page.url).query)["study"][0]
    return Store(dashboard.server.home).load(study)


def reloading(dashboard, action):
    with dashboard.page.expect_event("load"):
        action()
    dashboard.page.wait_for_selector("#data-grid .ag-cell")


def uploaded(open_study, *paths):
    dashboard = open_study(blobs(12), tab="data")
    reloading(dashboard, lambda: dashboard.upload("data-upload", *paths))
    return dashboard


def cell(page, row, column):
    return page.locator(f'#data-grid .ag-row[row-id][row-index="{row}"] [col-id="{column}"]')


def test_upload_correct_and_explore(open_study, files):
    dashboard = uploaded(open_study, files / "liver.csv", files / "sheet.csv")
    page = dashboard.page
    expect(page.locator("#data-section-reading")).to_contain_text("12 samples × 40 genes")
    expect(page.locator("#data-matches")).to_contain_text("Not in the sheet: ctrl_1")
    expect(page.locator("#data-matches")).to_contain_text("Not in the matrix: <b>x</b>")
    expect(page.locator("#data-subject")).to_contain_text("donor")

    cell(page, 0, "c0").dblclick()
    page.keyboard.type("ctrl")
    page.keyboard.press("Enter")
    expect(page.locator("#data-undo")).to_be_enabled()
    first = record_of(dashboard).id

    length = page.locator("#data-reading .ag-row", has_text="Length")
    reloading(dashboard, length.locator('[col-id="value"] input').click)
    expect(page.locator("#data-section-reading")).to_contain_text("13 samples × 40 genes")
    assert record_of(dashboard).study.obs.loc["ctrl_1", "class"] == "ctrl"
    assert first not in [entry.id for entry in Store(dashboard.server.home).entries()]

    second = dashboard.study()
    dashboard.open(study=first, tab="data", gene=3)
    assert dashboard.study() == second
    expect(page.locator("#gene")).not_to_contain_text("G3")

    dashboard.repainting(page.get_by_text("Explore this study").click)
    assert len(dashboard.positions()) == 13


def test_bad_files_leave_the_study_and_questions_are_answered(open_study, files):
    dashboard = uploaded(open_study, files / "liver.csv")
    page, before = dashboard.page, record_of(dashboard).id
    (files / "header.csv").write_text("gene,a,b\n")
    dashboard.upload("data-upload", files / "header.csv")
    expect(page.locator("#data-open-outcome")).to_contain_text("no expression values")
    assert record_of(dashboard).id == before

    dashboard.choose('data-reading [aria-label="Separator"] button', "tab")
    expect(page.locator("#data-reread-outcome")).to_contain_text("Nothing was changed")
    expect(page.locator('#data-reading [aria-label="Separator"]')).to_contain_text("semicolon")

    reloading(dashboard, page.locator("#data-reading label", has_text="Samples").click)
    turned = record_of(dashboard).study
    assert turned.shape == (40, 12) and "Length" in turned.obs

    (files / "odd.csv").write_text("gene\ta\tb\tc\nA\t1,234\t5\t1\nB\t7\tlow\t2\nC\t3\t4\t9\n")
    dashboard.upload("data-upload", files / "odd.csv")
    page.get_by_role("button", name="1,234 is 1234").click()
    expect(page.locator("#data-open-outcome")).to_contain_text("Row 3 (B), column b")
    reloading(dashboard, page.get_by_role("button", name="Read low as missing").click)
    np.testing.assert_array_equal(record_of(dashboard).study.X[:2], [[1234, 7, 3], [5, np.nan, 4]])


def test_a_reading_cannot_be_corrected_while_the_files_are_read_again(open_study, files):
    dashboard = uploaded(open_study, files / "liver.csv")
    page = dashboard.page
    separator = page.locator('#data-reading [aria-label="Separator"] button')
    release = hold(page, CALLBACKS, lambda request: "data-option" in request.post_data)
    dashboard.choose('data-reading [aria-label="Separator"] button', "tab")
    release.arrived()
    expect(separator).to_be_disabled()
    release()
    expect(page.locator("#data-reread-outcome")).to_contain_text("Nothing was changed")
    expect(separator).to_be_enabled()


def test_labelling_an_open_study(open_study, files):
    dashboard = uploaded(open_study, files / "liver.csv")
    page = dashboard.page
    page.click("#data-use-names")
    expect(page.locator("#label")).to_contain_text("from names")
    expect(cell(page, 6, "c0")).to_have_text("drug")

    page.click("#data-fill")
    expect(page.locator("#toast-box")).to_contain_text("Type the label")
    page.click("#toast-box")
    retype(page.locator("#data-search"), "drug _1")
    expect(page.locator("#data-fill")).to_have_text("Set for 1 sample")
    retype(page.locator("#data-column"), "from names")
    retype(page.locator("#data-value"), "failed")
    page.click("#data-fill")
    expect(cell(page, 0, "c0")).to_have_text("failed")
    page.click("#data-undo")
    expect(cell(page, 0, "c0")).to_have_text("drug")

    (files / "genes.csv").write_text("gene,Gene name\nG0,TP53\nG1,MYC\nG2,KRAS\n")
    dashboard.upload("data-annotate", files / "sheet.csv", files / "genes.csv")
    expect(page.locator("#data-matches")).to_contain_text("11 of 12 samples matched")
    page.locator(".data-role", has_text="batch").get_by_text("Biological").click(force=True)
    expect(page.locator("#data-subject")).to_contain_text("donor")
    with page.expect_download() as saved:
        page.click("#samples-csv")
    assert pd.read_csv(saved.value.path())["sample"].tolist() == SAMPLES
    record = record_of(dashboard)
    assert record.roles == {"batch": "biological"}
    assert record.study.var["symbol"].tolist()[:2] == ["TP53", "MYC"]
    assert record.study.obs["from names"].tolist() == [name[:4] for name in SAMPLES]
