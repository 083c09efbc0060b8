"""From a real study to adjusted hazard ratios of a group, a score and a gene."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import core
from tests.browser.driver import retype
from tests.outcomes.studies import DOWN, cohort
from tests.shared_data import shared_study

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_a_glioma_group_gives_an_adjusted_hazard_ratio(open_study):
    study = shared_study("glioma-freije")
    dashboard = open_study(study, dims=2)
    page = dashboard.page
    places = dashboard.positions()
    dashboard.lasso_around(sorted(places, key=places.get)[:30])
    page.click("#selection-open-survival")
    lead = page.locator("#survival-page .lead")
    expect(lead).to_contain_text("Allowing for age and grade (“class”)")
    expect(page.locator("#survival-forest .scatterlayer .point")).to_have_count(4)
    with page.expect_download() as saved:
        page.click("#hazard-ratios-csv")
    ratios = pd.read_csv(saved.value.path())["hazard_ratio"]
    members = pd.RangeIndex(study.n_obs).isin(dashboard.selected())
    direct = core.hazard_ratios(core.read_survival(study.obs), members, study.obs[["age", "class"]])
    assert ratios.tolist() == pytest.approx(direct.table["hazard_ratio"].tolist())
    expect(lead).to_contain_text(f"hazard ratio {ratios[1]:.2f}, 95%")

    page.get_by_role("button", name="Do not adjust for age").click()
    expect(lead).to_contain_text("Allowing for grade (“class”),")
    dashboard.choose("survival-covariate", "age")
    expect(lead).to_contain_text("Allowing for grade (“class”) and age")
    page.click("#undo")
    expect(lead).to_contain_text("Allowing for grade (“class”),")
    assert dashboard.stored().covariates == ["class"]


def test_scores_are_made_related_to_survival_and_undone(open_study):
    study, _ = cohort()
    dashboard = open_study(study, dims=2)
    page = dashboard.page
    page.click("#selection-open-new-score")
    page.click("#new-score-set")
    page.keyboard.type("hypoxia")
    page.locator(".dash-dropdown-content").get_by_text("Hypoxia · Hallmark").click()
    expect(page.locator("#new-score-page")).to_contain_text("None of the")
    expect(page.locator("#new-score-save")).to_be_disabled()
    dashboard.press("new-score-source", "Pasted genes")
    retype(page.locator("#new-score-up"), "up1, UP2 up3\nnope")
    page.fill("#new-score-down", " ".join(DOWN))
    expect(page.locator("#new-score-page")).to_contain_text("Found 11 of 12 genes")
    retype(page.locator("#new-score-name"), "Mine")
    page.click("#new-score-save")
    expect(page.locator("#colour")).to_contain_text("Mine")
    expect(page.locator("#score-lists")).to_be_visible()

    page.click("#selection-open-survival-by")
    lead = page.locator("#survival-by-page .lead")
    expect(lead).to_contain_text("survival is shorter where “Mine” is higher")
    page.click("#survival-gene")
    page.keyboard.type("down0")
    page.locator(".dash-dropdown-content").get_by_text("DOWN0", exact=True).click()
    expect(lead).to_contain_text("survival is longer where “DOWN0” is higher")
    expect(page.locator("#gene")).to_contain_text("DOWN0")
    dashboard.choose("survival-column", "Mine")
    expect(lead).to_contain_text("“Mine”")
    page.click("#undo")
    expect(page.locator("#survival-by-page")).to_contain_text("Choose a gene")
    assert dashboard.stored().derived == {}
