"""Freezing a classifier, keeping it, and applying it to another study or to a dropped file."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import core
from core.analysis.record import Record
from dashboard.export.report.markup import markup
from dashboard.storage.store import Store
from tests.browser.driver import retype
from tests.shared_data import shared_path, shared_study
from tests.small_study import small_study

OTHER = {"tab": "predict", "predict-part": "other"}
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  const event = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
  document.querySelector(".other-answer h2").dispatchEvent(event);
}"""
pytestmark = pytest.mark.usefixtures("no_background_jobs")


def saved(page, click):
    with page.expect_download() as download:
        click()
    return Path(download.value.path())


def test_a_subtype_of_one_glioma_cohort_is_tested_in_another(open_study, server):
    second = core.read_study(shared_path("cohorts", "glioma-phillips"))
    Store(server.home).add(Record.of(second, "Phillips"), {"compare-to": 2, "compare-repeats": 3})
    dashboard = open_study(shared_study("glioma-freije"), **OTHER)
    page, answer = dashboard.page, dashboard.page.locator(".other-answer")
    dashboard.choose("other-classes", "Subtypes found here")
    expect(page.locator("#other-freeze")).to_contain_text(" high")
    page.click("#other-freeze-now")
    expect(answer).to_contain_text("is frozen")
    model = core.load_classifier(saved(page, page.get_by_text("Save as a file", exact=True).click))
    expected = core.Analysis(second).replication(model)
    assert model.origin.drawn and expected.status in ("replicated", "partly")

    dashboard.choose("other-target", "Phillips")
    expect(answer.locator("h2")).to_have_text(expected.headline)
    for group in expected.groups:
        expect(page.locator(".other-evidence")).to_contain_text(group.survival.text)
    expect(page.locator("#other-survival")).to_contain_text("hazard ratio")
    expect(page.locator("#replication-survival-curves")).to_contain_text("At risk")
    expect(page.locator("#replication-eigenplot .scatterlayer .point")).to_have_count(85 + 100)
    expect(page.locator(".cross-table")).to_contain_text("grade IV")
    table = pd.read_csv(saved(page, page.locator("#classes-csv").click))
    assert table["label"].tolist() == expected.predictions["label"].tolist()
    page.get_by_role("button", name="Keep as a column").click()
    expect(page.locator(".other-keep")).to_have_text("Kept as the column “Predicted class”.")

    page.click("#export-open")
    report = saved(page, page.locator("[data-kind=report]").click).read_text("utf-8")
    assert markup(expected.headline) in report and "replication-survival-curves" in report
    assert all(markup(group.survival.text) in report for group in expected.groups)


def test_a_classifiers_file_is_kept_and_tells_the_class_of_one_sample(open_study, server, tmp_path):
    study, store = small_study(), Store(server.home)
    core.train_classifier(study[:30].copy(), "class").save(good := tmp_path / "three.json")
    (cut := tmp_path / "cut.json").write_bytes(good.read_bytes()[:5000])
    dashboard = open_study("khan", **OTHER)
    page, answer = dashboard.page, dashboard.page.locator(".other-answer")
    dashboard.upload("other-upload", good)
    expect(answer).to_contain_text("“three” cannot be applied to these samples.")
    dashboard.upload("other-upload", cut)
    expect(page.locator("#toast-box")).to_contain_text("damaged or incomplete")

    studies, one = len(store.entries()), study[32].to_df().T.set_axis(["<b>Ann"], axis=1)
    page.evaluate(DROP, ["empty.csv", "gene,Ann\n"])
    expect(page.locator("#other-outcome")).to_contain_text("The file was not used.")
    page.evaluate(DROP, ["ann.csv", one.to_csv(index_label="gene")])
    expect(answer.locator("h2")).to_contain_text("“<b>Ann” is most like “B”")
    expect(page.locator("#replication-eigenplot .scatterlayer .point")).to_have_count(30 + 1)
    expect(page.locator("#other-outcome")).to_be_hidden()
    assert len(store.entries()) == studies and not [*server.home.glob("uploads/*/*.csv")]

    page.get_by_text("Rename", exact=True).click()
    retype(page.get_by_label("Name of the classifier"), "Three classes")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text("“Three classes” was learnt")
    page.locator("#other-tools").get_by_text("Remove").click()
    expect(answer).not_to_contain_text("Ann")
    page.click("#undo")
    expect(answer).to_contain_text("“Three classes” was learnt")
    page.click("#undo")
    expect(page.locator("#other-classifier")).to_contain_text("three")
    page.get_by_text("Forget them now").click()
    expect(answer).to_contain_text("cannot be applied")
