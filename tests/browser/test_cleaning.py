"""The Data tab's preparation, quality and batch cards."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.delays import EDITS, hold
from tests.browser.driver import retype
from tests.preparation.simulated import counts, log_levels, study_of


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, setting, text):
    retype(page.locator(f"#preparation-{setting}"), text)
    page.keyboard.press("Enter")


def test_the_recipe_is_edited_refused_and_reset(open_study):
    study = study_of(counts(np.geomspace(4e5, 2e6, 20), genes=300))
    dashboard = open_study(study, tab="data")
    page, default = dashboard.page, dashboard.stored().recipe
    steps, refusal = page.locator("#preparation-steps"), page.locator("#recipe-refusal")
    expect(steps).to_contain_text("log2(x + 1)")
    expect(page.locator("#preparation-default")).to_have_attribute("aria-pressed", "true")

    enter(page, "variable_genes", "50")
    expect(steps).to_contain_text("the 50 most variable")
    enter(page, "offset", "0")
    expect(refusal).to_contain_text("A log needs positive values")
    enter(page, "offset", "1,5")
    expect(refusal).to_contain_text("must be a plain number")
    assert (dashboard.stored().recipe.offset, dashboard.stored().recipe.variable_genes) == (1, 50)

    press(page, "As in the file")
    expect(steps).to_contain_text("used as in the file")
    expect(refusal).to_be_empty()
    expect(page.locator("#preparation-log")).to_have_text("None")
    dashboard.choose("preparation-log", "log2")
    expect(steps).to_contain_text("log2(x + 1)")
    dashboard.choose("preparation-standardise", "Unit variance")
    expect(steps).to_contain_text("unit variance")
    page.reload()
    expect(steps).to_contain_text("unit variance")

    press(page, "Default")
    expect(steps).to_contain_text("log2(x + 1)")
    assert dashboard.stored().recipe == default
    np.testing.assert_array_equal(dashboard.stored().study.X, study.X)


@pytest.mark.usefixtures("no_background_jobs")
def test_bad_samples_are_excluded_in_one_click_and_come_back(open_study):
    X = log_levels(n=30, genes=200)
    X[-3:], X[5] = X[-3:, ::-1], X[2]
    study = study_of(X)
    study.obs_names = [*study.obs_names[:-1], "<b>S29</b>"]
    dashboard = open_study(study, tab="data")
    page, findings = dashboard.page, dashboard.page.locator("#quality-findings")
    expect(findings).to_contain_text("<b>S29</b>")
    expect(findings).to_contain_text("S5 (of S2)")

    press(page, "Exclude 3 samples")
    expect(findings).not_to_contain_text("failed")
    press(page, "Exclude 1 duplicate")
    expect(findings).to_contain_text("All 26 samples pass")
    findings.get_by_role("button", name="Undo").click()
    expect(findings).to_contain_text("S5 (of S2)")
    assert set(dashboard.stored().excluded) == {"S27", "S28", "<b>S29</b>"}
    dashboard.tab("Explore")
    dashboard.painted()
    assert len(dashboard.positions()) == 27

    dashboard.tab("Data")
    press(page, "Restore all")
    expect(findings).to_contain_text("3 samples of 30 failed")


def test_undo_takes_back_the_exclusion_that_is_still_on_its_way(open_study):
    X = log_levels(n=30, genes=200)
    X[0], X[5] = X[0, ::-1], X[2]
    dashboard = open_study(study_of(X), tab="data")
    page, findings = dashboard.page, dashboard.page.locator("#quality-findings")
    press(page, "Exclude 1 sample")
    expect(findings).not_to_contain_text("failed")
    release = hold(page, EDITS)
    press(page, "Exclude 1 duplicate")
    findings.get_by_role("button", name="Undo").click()
    release()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert dashboard.stored().excluded == ["S0"]


def test_a_double_click_excludes_only_the_samples_that_were_named(open_study):
    X = log_levels(n=30, genes=200)
    X[0] = X[0, ::-1]
    dashboard = open_study(study_of(X), tab="data")
    page, sent = dashboard.page, []
    page.on("request", lambda ask: "edits/" in ask.url and sent.append(ask.post_data_json))
    page.get_by_role("button", name="Exclude 1 sample").dblclick()
    expect(page.locator("#quality-findings")).to_contain_text("All 29 samples pass")
    assert {tuple(edit["details"]["names"]) for edit in sent} == {("S0",)}
    assert dashboard.stored().excluded == ["S0"]
    page.locator("#quality-findings").get_by_role("button", name="Undo").click()
    expect(page.locator("#quality-findings")).to_contain_text("1 sample of 30 failed")


def test_a_sample_clicked_in_a_plot_can_be_excluded(open_study):
    dashboard = open_study(study_of(counts(np.full(12, 1e5), genes=200)), tab="data")
    page = dashboard.page
    bar = page.locator("#quality-depth .point").nth(4)
    bar.scroll_into_view_if_needed()
    box = bar.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    expect(page.locator("#quality-sample")).to_contain_text("S4")
    press(page, "Exclude")
    expect(page.locator("#quality-findings")).to_contain_text("Excluded from every tab: S4.")
    expect(page.locator("#quality-exclude")).to_be_disabled()
    assert dashboard.stored().excluded == ["S4"]


def test_batches_are_previewed_corrected_and_refused(open_study):
    batch, label = np.repeat(["Mon", "Tue", "Wed"], [10, 10, 1]), np.array(["a", "b"] * 11)[:21]
    X = log_levels(n=21, genes=200)
    X[batch == "Tue", :100] += 2
    study = study_of(X, batch=batch, label=label, plate=np.where(label == "a", "P1", "P2"))
    dashboard = open_study(study, tab="data", label="label")
    page, cost = dashboard.page, dashboard.page.locator("#batches-cost")
    expect(page.locator("#batches-sentence")).to_contain_text("PC 1 follows batch")
    expect(cost).to_contain_text("A preview")
    expect(cost).to_contain_text("Wed (S20)")
    expect(page.locator("#batches-after .scatterlayer .point")).to_have_count(21)
    expect(page.locator("#batches-table tbody tr").first).to_have_text("Mon55")
    page.set_viewport_size({"width": 1366, "height": 1080})
    press(page, "Batches")
    page.wait_for_timeout(200)
    expect(page.locator("#data-nav [aria-current=true]")).to_have_text("Batches")

    press(page, "Correct batches")
    expect(cost).to_contain_text("Corrected in every tab")
    expect(page.locator("#batches-sentence")).not_to_contain_text("follows batch")
    for preset in ("As in the file", "Default"):
        press(page, preset)
        expect(page.get_by_role("button", name=preset)).to_have_attribute("aria-pressed", "true")
        assert dashboard.stored().recipe.batch == "batch"

    dashboard.choose("batches-column", "plate")
    expect(cost).to_contain_text("cannot be told apart")
    expect(page.locator("#batches-correct")).to_be_disabled()
    press(page, "Remove the correction")
    expect(page.locator("#batches-sentence")).to_contain_text("PC 1 follows batch")


@pytest.mark.parametrize("study", ["swiss-roll", "pbmc", "plasma", "tiny"])
def test_every_kind_of_study_draws(open_study, study):
    page = open_study(study_of(np.eye(3)) if study == "tiny" else study, tab="data").page
    expect(page.locator("#quality-findings")).to_contain_text("pass the quality checks")
    expect(page.locator("#values-prepared .point").first).to_be_attached()
    expect(page.locator("#batches-sentence")).not_to_be_empty()
