"""Edits in the Data, Genes and Compare tabs: quick ones, refused ones, and two windows'."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from dashboard.storage.changes import cells_change
from dashboard.storage.store import Store
from tests.browser.delays import CALLBACKS, EDITS, answering, hold
from tests.browser.driver import point_at, retype
from tests.browser.studies import blobs


def study():
    made = blobs(24)
    made.obs["batch"] = np.repeat(["Mon", "Tue"], 12)
    made.obs["2020"] = np.tile(["true", "null", "1e5", "a,b"], 6)
    made.obs["patient"] = [f"P{number // 2}" for number in range(24)]
    return made


def other_window(dashboard, change):
    Store(dashboard.server.home).edit(dashboard.study(), change)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def cell(page, row, column="c0", grid="data-grid"):
    """A row has no id until it is loaded."""
    return page.locator(f'#{grid} .ag-row[row-id][row-index="{row}"] [col-id="{column}"]')


def type_down(page, row, texts):
    cell(page, row).click()
    for text in texts:
        page.keyboard.type(text, delay=30)
        page.keyboard.press("Enter")


def enter(page, setting, text):
    retype(page.locator(f"#preparation-{setting}"), text)
    page.keyboard.press("Enter")


def role(page, column, title):
    return page.locator(f'.data-role:has([title="{column}"])').get_by_role("button", name=title)


def test_edits_behind_a_slow_one_all_arrive_and_end_in_the_last_state(open_study):
    dashboard = open_study(study(), tab="data")
    page = dashboard.page
    release = hold(page, EDITS)
    type_down(page, 0, ["first", "NA", "007"])
    type_down(page, 0, ["last"])
    for title in ("Biological", "Technical", "Biological"):
        role(page, "batch", title).click()
    role(page, "2020", "Technical").click()
    for genes in ("10", "30", "20"):
        enter(page, "variable_genes", genes)
    dashboard.choose("preparation-standardise", "Unit variance")
    for subject in ("None", "2020"):
        dashboard.choose("data-subject", subject)
    expect(page.locator("#saved")).to_have_text("Saving…")
    release()
    saved(page)

    for _ in ("as edited", "as reloaded"):
        for row, text in enumerate(["last", "", "007", "A"]):
            expect(cell(page, row)).to_have_text(text)
        expect(page.locator("#preparation-variable_genes")).to_have_value("20")
        expect(page.locator("#data-subject")).to_have_text("2020")
        expect(role(page, "2020", "Technical")).to_have_attribute("aria-pressed", "true")
        record = dashboard.stored()
        assert record.study.obs["class"].iloc[:4].dropna().tolist() == ["last", "007", "A"]
        assert record.roles == {"batch": "biological", "2020": "technical"}
        assert (record.recipe.variable_genes, record.recipe.standardise) == (20, True)
        assert record.subject == "2020"
        page.reload()


def test_a_window_writes_only_what_was_changed_in_it(open_study):
    dashboard = open_study(study(), tab="data")
    page = dashboard.page
    page.route("**/revision", lambda route: route.fulfill(json={}))
    retype(page.locator("#data-value"), "mine")
    retype(page.locator("#data-search"), "Tue")
    page.click("#data-fill")
    expect(cell(page, 11)).to_have_text("mine")
    other_window(dashboard, cells_change("class", {12: "theirs"}))
    other_window(dashboard, lambda now: {"recipe": replace(now.recipe, standardise=True)})
    enter(page, "floor", "1")
    expect(page.locator("#preparation-standardise")).to_have_text("Unit variance")
    page.click("#data-undo")
    expect(cell(page, 1)).to_have_text("B")
    record = dashboard.stored()
    assert record.study.obs["class"].iloc[11:14].tolist() == ["C", "theirs", "B"]
    assert (record.recipe.floor, record.recipe.standardise) == (1, True)


def test_undo_takes_back_an_edit_that_is_still_on_its_way(open_study):
    dashboard = open_study(study(), tab="data")
    page = dashboard.page
    type_down(page, 0, ["kept"])
    expect(page.locator("#data-undo")).to_be_enabled()
    release = hold(page, EDITS)
    type_down(page, 1, ["slip"])
    release.arrived()
    page.click("#data-undo")
    release()
    expect(cell(page, 1)).to_have_text("B")
    assert dashboard.stored().study.obs["class"].iloc[:2].tolist() == ["kept", "B"]


def test_the_side_tables_are_saved(open_study):
    dashboard = open_study(study(), tab="data", **{"compare-to": 3, "compare-repeats": 3})

    def table(name):
        with dashboard.page.expect_download() as download:
            dashboard.page.click(f"#{name}-csv")
        return pd.read_csv(download.value.path())

    assert table("batches-counts").values.tolist() == [["Mon", 4, 4, 4], ["Tue", 4, 4, 4]]
    assert table("batches-drivers").iloc[0][["column", "axis"]].tolist() == ["class", "PC 1"]
    dashboard.tab("Genes")
    assert {"auto", "random"} < set(table("genes-panels")["method"])
    dashboard.tab("Compare")
    assert set(table("compare-rules")["outcome"]) == {"A", "B", "C"}
    dashboard.press("compare-view", "Several studies")
    assert set(table("compare-by_study")["study"]) == {"Test study"}


def test_what_is_refused_leaves_the_screen(open_study):
    dashboard = open_study(study(), tab="data")
    page = dashboard.page
    page.route(EDITS, lambda route: route.fulfill(json={"error": "The disk is full."}))
    type_down(page, 0, ["lost"])
    expect(page.locator("#toast-box")).to_have_text("The disk is full.")
    expect(cell(page, 0)).to_have_text("A")
    dashboard.choose("preparation-standardise", "Unit variance")
    expect(page.locator("#recipe-refusal")).to_have_text("Not applied. The disk is full.")
    expect(page.locator("#preparation-standardise")).to_have_text("None")
    dashboard.tab("Compare")
    dashboard.choose("compare-subject", "None")
    saved(page)
    expect(page.locator("#compare-subject")).to_have_text("patient")


def test_typing_in_a_cell_outlasts_the_answers_to_earlier_edits(open_study):
    dashboard = open_study(study(), tab="data")
    page = dashboard.page
    expect(cell(page, 0)).to_have_text("A")
    release = hold(page, "**/data/rows")
    role(page, "batch", "Biological").click()
    release.arrived()
    type_down(page, 0, ["new"])
    page.keyboard.type("half", delay=30)
    with page.expect_response(lambda answer: "data/rows" in answer.url and "new" in answer.text()):
        release()
    page.keyboard.type(" typed", delay=30)
    # The grid tells of an edit a moment after the key, and until then the page reads "Saved".
    with page.expect_request(EDITS):
        page.keyboard.press("Enter")
    expect(cell(page, 0)).to_have_text("new")
    expect(cell(page, 1)).to_have_text("half typed")
    saved(page)
    assert dashboard.stored().study.obs["class"].iloc[:2].tolist() == ["new", "half typed"]


def test_a_row_takes_no_edit_until_it_is_loaded(open_study):
    dashboard = open_study(blobs(150), tab="data")
    page = dashboard.page
    expect(cell(page, 0)).to_have_text("A")
    release = hold(page, "**/data/rows", lambda request: request.post_data_json["start"] == 100)
    point_at(cell(page, 0))
    page.mouse.wheel(0, 29 * 96)
    release.arrived()
    waiting = page.locator('#data-grid .ag-row[row-index="100"]:not([row-id]) [col-id=c0]')
    waiting.dblclick()
    page.keyboard.type("early")
    assert page.locator("#data-grid .ag-cell-inline-editing").count() == 0
    release()
    type_down(page, 100, ["later"])
    expect(page.locator("#data-undo")).to_be_enabled()
    assert dashboard.stored().study.obs["class"].iloc[99:102].tolist() == ["A", "later", "C"]


def test_a_slow_answer_leaves_the_batch_column_that_was_chosen_since(open_study):
    dashboard = open_study(study(), tab="data")
    page, column = dashboard.page, dashboard.page.locator("#batches-column")
    expect(column).to_have_text("batch")
    release = hold(page, CALLBACKS, answering("batches-column.options"))
    other_window(dashboard, cells_change("run", {row: f"R{row % 2}" for row in range(24)}))
    page.evaluate("dispatchEvent(new Event('focus'))")
    release.arrived()
    dashboard.choose("batches-column", "2020")
    release()
    column.click()
    expect(page.locator(".dash-dropdown-content")).to_contain_text("run")
    expect(column).to_have_text("2020")


def test_quick_labels_in_the_genes_tab_go_to_one_copy(open_study):
    dashboard = open_study(study(), tab="genes", **{"genes-side": "labels"})
    page = dashboard.page
    release = hold(page, EDITS)
    for sample, label in {"S1": "x", "S2": "y"}.items():
        page.locator("#genes-samples").get_by_text(sample, exact=True).click()
        retype(page.locator("#genes-class"), label)
        page.click("#genes-label")
    release()
    expect(cell(page, 2, "label", "genes-samples")).to_have_text("y")
    edited = dashboard.stored().study.obs.filter(like="edited").iloc[:4]
    assert edited.to_dict("list") == {"class (edited)": ["A", "x", "y", "A"]}


def test_slow_answers_in_the_genes_tab_give_way_to_newer_ones(open_study):
    dashboard = open_study(study(), tab="genes")
    page = dashboard.page
    ticks = page.locator("#genes-heatmap .ytick text")
    expect(ticks).to_have_count(20)

    heatmap = hold(page, CALLBACKS, answering("genes-heatmap"))
    retype(page.locator("#genes-top input[type=number]").last, "5")
    page.keyboard.press("Enter")
    heatmap.arrived()
    retype(page.locator("#genes-top input[type=number]").last, "8")
    page.keyboard.press("Enter")
    expect(ticks).to_have_count(8)

    colour = hold(page, CALLBACKS, lambda request: '"gene"' in request.post_data)
    cell(page, 1, "name", "genes-grid").click()
    colour.arrived()
    cell(page, 2, "name", "genes-grid").click()
    name = cell(page, 2, "name", "genes-grid").inner_text()
    expect(page.locator("#gene")).to_have_text(name)

    rows = hold(page, "**/genes/rows", lambda request: '"search":"G1"' in request.post_data)
    retype(page.locator("#genes-search"), "G1")
    rows.arrived()
    retype(page.locator("#genes-search"), "G39")
    for release in (heatmap, colour, rows):
        release()
    expect(page.locator("#genes-count")).to_have_text("1 of 40 genes")
    expect(cell(page, 0, "name", "genes-grid")).to_have_text("G39")
    expect(ticks).to_have_count(8)
    expect(page.locator("#gene")).to_have_text(name)


def test_a_slow_scorecard_gives_way_to_a_newer_one(open_study):
    quick = {"compare-to": 3, "compare-repeats": 3}
    dashboard = open_study(blobs(24), tab="compare", **quick)
    page, scorecard = dashboard.page, dashboard.page.locator("#compare-scorecard")
    expect(page.locator("#compare-advice > .lead")).to_be_visible()
    expect(page.locator("#compare-tab progress")).to_have_count(0)
    release = hold(page, CALLBACKS, answering("compare-scorecard"))
    dashboard.press("compare-genes", "Top genes")
    release.arrived()
    dashboard.choose("label", "No labels")
    expect(scorecard.locator("th")).to_have_count(3)
    release()
    page.wait_for_timeout(500)
    expect(scorecard.locator("th")).to_have_count(3)


def test_the_controls_come_back(open_study):
    dashboard = open_study(study(), tab="data", **{"compare-to": 3, "compare-repeats": 3})
    page = dashboard.page
    dashboard.choose("label", "2020")
    dashboard.press("batches-colour", "Class")
    dashboard.choose("batches-column", "2020")
    retype(page.locator("#data-search"), "null")
    page.click("#data-grid .ag-header-cell[col-id=name]")
    dashboard.tab("Genes")
    dashboard.press("genes-side", "Edit labels")
    retype(page.locator("#genes-search"), "1")
    point_at(page.locator("#genes-grid .ag-header-cell[col-id=rank]"))
    page.click("#genes-grid [col-id=rank] .ag-header-cell-filter-button")
    retype(page.locator(".ag-filter input").first, "30")
    page.wait_for_url(re.compile("genes-grid-filters"))
    page.keyboard.press("Escape")
    page.click("#genes-grid .ag-header-cell[col-id=name]")
    dashboard.tab("Compare")
    dashboard.choose("compare-measure", "SD of radius, a,b")
    page.wait_for_url(re.compile("compare-measure=spread"))
    saved(page)
    count = page.locator("#genes-count").text_content()
    assert int(count.split()[0]) < 13

    page.reload()
    expect(page.locator("#compare-validity .ytitle")).to_have_text("SD of radius, a,b")
    dashboard.tab("Genes")
    expect(page.locator("#genes-labelling")).to_be_visible()
    expect(page.locator("#genes-count")).to_have_text(count)
    name = page.locator("#genes-grid .ag-header-cell[col-id=name]")
    expect(name).to_have_attribute("aria-sort", "ascending")
    dashboard.tab("Data")
    expect(page.locator("#batches-column")).to_have_text("2020")
    expect(page.locator("#batches-colour input[value=class]")).to_be_checked()
    expect(page.locator("#data-fill")).to_have_text("Set for 6 samples")
    expect(cell(page, 1, "name")).to_have_text("S13")
