"""The Predict tab within a study: from a few labels to a saved table, and labelling there."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import point_at, retype
from tests.browser.studies import blobs
from tests.planted_study import planted_study
from tests.shared_data import shared_path


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_three_labels_a_class_lead_to_a_saved_table_of_all_samples(open_study, tmp_path):
    dashboard, folder = open_study(blobs(12), tab="data"), shared_path("data", "srbct-gems")
    page, truth = dashboard.page, pd.read_csv(folder / "samples.csv", index_col=0)["class"]
    few = truth.groupby(truth).sample(3, random_state=0)
    few.reindex(truth.index).to_csv(tmp_path / "samples.csv")
    with page.expect_event("load"):
        dashboard.upload("data-upload", folder / "expression.csv.gz", tmp_path / "samples.csv")
    dashboard.tab("Predict")
    answer = page.locator("#predict-answer")
    expect(answer).to_contain_text("71 unlabelled samples now have a class")
    expect(answer).to_contain_text("too few labels to measure accuracy")

    with page.expect_download() as download:
        page.locator("#predictions-csv").click()
    saved = pd.read_csv(download.value.path(), index_col="sample")
    assert sorted(saved.index) == sorted(truth.index) and saved["class"].notna().all()
    assert (saved["class"] == truth[saved.index]).mean() > 0.85

    press(page, "Keep as a column")
    expect(page.locator("#predict-keep")).to_have_text("Kept as the column “Predicted class”.")
    assert dashboard.stored().derived["Predicted class"].kind == "prediction"
    expect(answer).to_contain_text("71 unlabelled samples")
    dashboard.choose("label", "Predicted class")
    expect(answer).to_contain_text("“Predicted class” holds predictions.")
    press(page, "Use “class” as the labels")
    expect(answer).to_contain_text("71 unlabelled samples")


def test_from_no_labels_by_list_table_and_map_to_predictions_and_back(open_study):
    dashboard = open_study(planted_study(), tab="predict", label="")
    page = dashboard.page
    answer, bar = page.locator("#predict-answer"), page.locator("#predict-labelling")
    expect(answer).to_contain_text("No sample has a label yet.")

    def label_as(name):
        retype(page.locator("#predict-class"), name)
        page.keyboard.press("Enter")
        expect(bar).to_be_hidden()

    (first := page.locator("#predict-next button").first).click()
    expect(bar).to_contain_text(f"Label {(name := first.inner_text())} as")
    label_as("<b>one")
    expect(answer).to_contain_text("Every label so far is “<b>one”.")
    page.locator("#predictions-grid .ag-row[row-index='2'] [col-id=sample]").click()
    label_as("two")
    expect(answer).to_contain_text("70 unlabelled samples now have a class, none of them")

    expect(page.locator("#predict-plot .legend")).to_contain_text("two")
    (point := page.locator("#predict-plot .scatterlayer .point").first).scroll_into_view_if_needed()
    point_at(point)
    page.locator("#predict-plot .hovertext").wait_for()
    page.mouse.down()
    page.mouse.up()
    label_as(" TWO")
    labels = dashboard.stored().study.obs["Labels (edited)"]
    assert set(labels.dropna()) <= {"<b>one", "two"} and (labels == "two").sum() == 2

    for _ in range(2):
        page.locator("#undo").click()
        dashboard.stored()
    expect(answer).to_contain_text("Every label so far is “<b>one”.")
    assert dashboard.stored().study.obs["Labels (edited)"].dropna().to_dict() == {name: "<b>one"}
